package shell

import "strings"

// canonicalProgram gives one name to the versions of a program.
func canonicalProgram(name string) string {
	if at := strings.IndexByte(name, '@'); at > 0 && among(name[:at], otherPrograms) { // npx prisma@latest
		return name[:at]
	}
	switch {
	case name == "docker-compose":
		return "docker"
	case strings.HasPrefix(name, "p"):
		if base := strings.TrimRight(name, "0123456789."); base == "python" || base == "pip" {
			return base
		}
	}
	return name
}

// canonicalSubcommand gives one name to the spellings of a command's next word.
// It returns "" for a word that may be left out.
func canonicalSubcommand(command, name string) string {
	switch command + " " + name {
	case "npm i", "npm add", "pnpm i":
		return "install"
	case "npm rm", "npm remove", "npm un", "helm delete", "helm del":
		return "uninstall"
	case "npm run-script":
		return "run"
	case "docker container":
		return ""
	case "docker remove", "docker volume remove", "docker image remove":
		return "rm"
	case "kubectl delete ns", "kubectl delete namespaces":
		return "namespace"
	case "kubectl delete po", "kubectl delete pods":
		return "pod"
	case "kubectl delete deploy", "kubectl delete deployments":
		return "deployment"
	}
	return name
}

// runsByName reports whether "PROGRAM SCRIPT" means "PROGRAM run SCRIPT", and no command of the program's own.
func runsByName(program, script string) bool {
	if program == "npm" {
		return among(script, "test start")
	}
	const own = "add audit bin cache check config create dedupe deploy dlx doctor env exec fetch help i import " +
		"info init install licenses link list login ls node outdated pack patch prune publish rebuild remove rm " +
		"root server set setup store un uninstall unlink up update upgrade version why workspace workspaces"
	return among(program, "pnpm yarn") && !among(script, own)
}

// hasWordOptions reports whether -abc is one option of a program, not three.
func hasWordOptions(program string) bool {
	return among(program, "find go mvn gradle gradlew terraform tofu terragrunt java ffmpeg openssl gcc clang "+
		"xcodebuild kill pkill killall pwsh powershell remove-item")
}

// optionsOf describes the commands that people most often guard. An entry lists
// the spellings of one option:
//
//	-f,--force            two spellings; the last is the canonical one
//	-m,--message=         it takes a value
//	-S,--gpg-sign?        it may have a value, in the same word
//	-D>--delete,--force   it stands for both of these
//	...                   the operands are a list, whose order does not matter
//
// A subcommand also has the options of the commands above it, except git's own.
// An option that is not here still matches its own spelling.
func optionsOf(command string) string {
	switch command {
	case "rm":
		return "... -r,-R,--recurse,--recursive -f,--force -d,--dir -v,--verbose -i"
	case "remove-item":
		return "... -r,--recurse --force"
	case "cp", "mv", "ln":
		return "... -r,-R,--recursive -f,--force -a,--archive -s,--symbolic"
	case "chmod", "chown", "chgrp":
		return "... -R,--recursive"
	case "cat", "dd", "touch", "mkdir", "rmdir", "tee", "head", "tail", "shred", "truncate":
		return "..."
	case "kill", "pkill", "killall":
		return "... -9,--kill,--sigkill -f,--full"
	case "sed":
		return "... -i,--in-place? -e,--expression= -n,--quiet -r,-E,--regexp-extended"
	case "rsync":
		return "... -a,--archive -n,--dry-run -r,--recursive -e,--rsh= --del,--delete-during --delete"
	case "curl":
		return "... -k,--insecure -X,--request= -d,--data= -H,--header= -o,--output= -u,--user= " +
			"-L,--location -s,--silent -S,--show-error -f,--fail"
	case "make":
		return "... -C,--directory= -f,--file= -j,--jobs? -n,--dry-run -B,--always-make"
	case "mvn", "mvnw", "gradle", "gradlew", "rake":
		return "..."
	case "sudo":
		return "-u,--user= -g,--group= -i,--login -s,--shell -E,--preserve-env -n,--non-interactive"

	case "git":
		return "-C,--directory= -c,--config= --git-dir= --work-tree= --namespace= " +
			"-p,--paginate -P,--no-pager --bare --literal-pathspecs"
	case "git push":
		return "... -f,--force -d,--delete -n,--dry-run -u,--set-upstream -o,--push-option= -q,--quiet -v,--verbose"
	case "git commit":
		return "... -n,--no-verify -a,--all -m,--message= -F,--file= -C,--reuse-message= " +
			"-c,--reedit-message= -s,--signoff -q,--quiet -u,--untracked-files? -S,--gpg-sign? --author= --date="
	case "git add":
		return "... -A,--all -f,--force -u,--update -p,--patch -n,--dry-run"
	case "git clean":
		return "... -f,--force -n,--dry-run -e,--exclude= -d -x -X"
	case "git branch":
		return "... -d,--delete -f,--force -D>--delete,--force -m,--move -M>--move,--force"
	case "git tag":
		return "... -d,--delete -f,--force -a,--annotate -m,--message="
	case "git checkout":
		return "... -f,--force -b -B"
	case "git switch":
		return "... -f,--force,--discard-changes -c,--create -C,--force-create"
	case "git restore":
		return "... -S,--staged -W,--worktree -s,--source="
	case "git rebase":
		return "... -i,--interactive -x,--exec="
	case "git merge":
		return "... -m,--message= -s,--strategy= -X,--strategy-option="
	case "git pull":
		return "... -r,--rebase -f,--force"
	case "git reset":
		return "... --hard --soft --mixed"
	case "git rm":
		return "... -f,--force -r -n,--dry-run"
	case "git stash":
		return "-m,--message= -u,--include-untracked -a,--all -q,--quiet"
	case "git worktree":
		return "-f,--force"
	case "gh":
		return "-R,--repo="
	case "gh pr", "gh release":
		return "-t,--title= -b,--body="
	case "gh pr merge":
		return "... -s,--squash -r,--rebase -m,--merge -d,--delete-branch --admin --auto"
	case "gh api":
		return "-X,--method= -H,--header= -f,--raw-field= -F,--field= -q,--jq="

	case "npm":
		return "-g,--global -f,--force -s,--silent -w,--workspace= --workspaces -C,--prefix= --registry= --tag="
	case "pnpm":
		return "-g,--global -r,--recursive -s,--silent -w,--workspace-root -F,--filter= -C,--dir="
	case "yarn":
		return "-s,--silent --cwd="
	case "npm install", "npm uninstall", "pnpm install", "pnpm add", "yarn add":
		return "... -D,--dev,--save-dev -E,--exact,--save-exact"
	case "npm run", "pnpm run", "yarn run":
		return "--if-present"
	case "npx":
		return "-y,--yes -p,--package="
	case "pip":
		return "-q,--quiet"
	case "pip install":
		return "... -U,--upgrade -r,--requirement= -e,--editable= -i,--index-url="

	case "docker", "podman":
		return "-H,--host= --context= -D,--debug"
	case "docker rm", "docker rmi", "docker volume rm", "docker image rm", "podman rm":
		return "... -f,--force -v,--volumes"
	case "docker system", "docker volume", "docker image", "docker network", "docker builder":
		return "-a,--all -f,--force --volumes"
	case "docker run", "docker exec", "docker compose run", "docker compose exec", "podman run", "podman exec":
		return "-i,--interactive -t,--tty -T -d,--detach -e,--env= -v,--volume= -p,--publish= " +
			"-u,--user= -w,--workdir= --name= --net,--network= --entrypoint= --rm --privileged"
	case "docker compose":
		return "-f,--file= -p,--project-name= --profile= --env-file="
	case "docker compose down":
		return "-v,--volumes"
	case "docker compose rm":
		return "-f,--force -v,--volumes"
	case "kubectl", "oc":
		return "-n,--namespace= -A,--all-namespaces -f,--filename= -l,--selector= -o,--output= " +
			"-c,--container= --context= --kubeconfig= -i,--stdin -t,--tty"
	case "kubectl delete":
		return "--all --force"
	case "helm":
		return "-n,--namespace= -f,--values= --kube-context="
	case "terraform", "tofu":
		return "--chdir= --var= --var-file= --target= --auto-approve --destroy"
	case "aws":
		return "--profile= --region= --recursive"
	}
	return ""
}
