package rules

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func onCommand(t testing.TB, patterns string) *Set {
	return mustCompile(t, "rule \"r\" {\n on command "+patterns+"\n deny \"x\"\n}")
}

func heredoc(command, text string) string { return command + " <<'EOF'\n" + text + "\nEOF" }

func commitWith(message string) string {
	return `git commit -m "$(` + heredoc("cat", message) + "\n)\""
}

var commandCases = []struct {
	patterns     string
	fires, quiet []string
}{
	{`"git push --force"`, []string{
		"git push -f", "git -C api push -uf origin main", "git push origin main --force", "git push origin +main", "git --no-pager push -f",
		"git push origin +HEAD:main", `FLAGS="-u -f"; git push $FLAGS`, `CMD="git push -f"; $CMD`, "retry 3 git push -f",
		"git submodule foreach git push -f", "git submodule foreach 'git push -f'", `git rebase -x "git push -f" main`, "GIT.EXE push -f",
		"git push -f; echo 'stray", `pwsh -Command "git push -f"`, "if ($ok) { git push -f }", "& git push `\n -f",
	}, []string{
		"git push", "git push --force-with-lease", "git push --force-with-lease=main --force-if-includes", "git push -o f", "git push -ofast",
		"git stash push -f", "git fetch -f && git push", "git push | grep -f x", "git log --grep 'git push --force'",
		`git commit -m "Say why git push --force is banned"`, `git commit -am"no git push -f"`, `git tag -a v1 --message="git push -f"`,
		commitWith("Ban\n\ngit push --force"), heredoc("git commit -F -", "git push -f"), heredoc("cat > notes.md", "git push -f"),
		`gh pr create -t "git push -f" -b "git push -f"`, `gitmem add -d "Never git push --force" "git push -f"`, "rg 'git push -f' docs",
		`sed -i 's/git push -f/x/' a`, `MSG="no git push -f"; git commit -m "$MSG"`, `bash -c 'git commit -m "git push -f"'`,
		`ssh box "echo git push -f"`, "echo git push -f", "# git push -f", `git commit -m "git push -f"; echo 'stray`,
	}},
	{`"rm -rf"`, []string{
		"rm -fr a", "rm -Recurse -Force a", "rm -r -f a", "rm a -Rf", "rm --force --recursive a", "/bin/rm -rfv a", "ls | xargs rm -fr", "find . -exec rm -fr {} +",
		"ssh box 'rm -fr /srv/x'", "ssh -p 22 box sudo rm -fr x", "docker exec -it web rm -fr x", `docker compose exec web sh -c "rm -fr x"`,
		"kubectl exec pod -- rm -fr x", `su -c "rm -fr x" app`, "watch -n1 'rm -fr x'", `echo "rm -fr x" | sh`, `printf 'rm %s x\n' -fr | sudo bash`,
		heredoc("ssh box", "rm -fr x"), heredoc("python3 -", `run(["rm", "-fr", x])`), `node -e "execSync('rm -fr x')"`, `bash <<< "rm -fr x"`,
		`echo "rm -fr x" > a.sh && sh a.sh`, `echo "rm -fr x" > a.sh && ./a.sh`, `eval "$(echo rm -fr x)"`, `echo "$(rm -fr x)"`,
		`sh <(echo "rm -fr x")`, `echo "rm -fr x" | xargs -I{} sh -c {}`, `mytool --run "rm -fr x"`, "npx cross-env A=1 rm -fr x",
	}, []string{
		"rm -r a", "rm -f a; ls -r", "rm -- -rf", "git rm -rf --cached a", "docker run --rm -rf", "docker exec -f web rm -r x",
		`for s in "rm -rf out"; do echo "$s" | wc -c; done`, `echo "rm -rf x" > a.sh`, `echo '{"c":"rm -rf x"}' | node hook.js`,
		`docker exec web grep "rm -rf" a`, `find . -exec grep "rm -rf" {} +`, `wc -l "$(grep -l 'rm -rf' a)"`, `cat <<< "rm -rf x"`,
		`[ "$x" = "rm -rf" ]`, `find . -name "rm -rf*"`, `mytool --message "never rm -rf"`, heredoc("python3 count.py", "rm -rf x"),
	}},
	{`"git commit --no-verify"`, []string{`git commit -m "Tidy" --no-verify`, "git commit -nm x", "git commit -am x -n"},
		[]string{"git commit -m -n", "git commit -m --no-verify", "git commit -mn", "git commit -uno", "git log -n 1"}},
	{`"kubectl delete"`, []string{"kubectl -n billing delete pod a", "kubectl --context=prod --as admin delete -f a"},
		[]string{"kubectl -n delete get pods", "kubectl get pod delete", "kubectl auth can-i delete pods"}},
	{`"kubectl delete namespace"`, []string{"kubectl delete --wait=false ns a"}, []string{"kubectl delete pod namespace"}},
	{`"npm publish"`, []string{"npm -w api publish", "npm --otp 1 publish"}, []string{"npm --silent run publish", "npm view publish"}},
	{`"npm install -g"`, []string{"npm i --global a", "npm -g add a"}, []string{"npm install a"}},
	{`"terraform apply -auto-approve"`, []string{"terraform -chdir=infra apply -var a=b --auto-approve"},
		[]string{"terraform apply", "terraform apply -auto-approve=false"}},
	{`"docker compose down -v"`, []string{"docker-compose -f a.yml down --volumes"}, []string{"docker compose down", "docker compose run -v a:b down"}},
	{`"docker run -v"`, []string{"docker run --volume a:b img"}, []string{"docker run img grep -v x"}},
	{`"git branch -D"`, []string{"git branch --delete --force a", "git branch -fd a"}, []string{"git branch -d a"}},
	{`"git push origin main"`, []string{"git push -u origin main", "git push origin HEAD:main"}, []string{"git push origin main-menu"}},
	{`"git merge"`, []string{"git merge a"}, []string{"git merge-base a b"}},
	{`"git add ."`, []string{"git add -v ./"}, []string{"git add .github"}},
	{`"rm -rf /", "rm -rf ~", "rm -rf /srv"`, []string{"rm -fr a /", "rm -fr /*", `rm -fr "$HOME/"`, "rm -fr /srv/x"}, []string{"rm -rf /tmp/x", "rm -rf /srv2"}},
	{`"find -delete"`, []string{"find . -name a -delete"}, []string{"find . -depth -ls -print"}},
	{`"shipit release --env prod"`, []string{"shipit --env=prod release", "./bin/shipit -c a.yml release --env prod", "npx shipit release -v --env prod"},
		[]string{"shipit release --env dev", "shipit status release --env prod", `git commit -m "shipit release --env prod"`}},
	{`"shipit nuke"`, []string{"shipit --region eu nuke"}, []string{`echo "Shipit nuke is gone"`}},
	{`"mytool rm -f"`, []string{"mytool -f rm a"}, nil},
	{`"prisma migrate reset"`, []string{"pnpm --filter api exec prisma migrate --schema a reset", "npx prisma@latest migrate reset"}, []string{"prisma migrate dev --name reset"}},
	{`"push --force", "rm --cached"`, []string{"git push -f", "git rm -r --cached a"}, []string{"rm -f a"}},
	{`"--no-verify"`, []string{"git push --no-verify"}, []string{`git commit -m "Ban --no-verify"`, "echo --no-verify"}},
	{`"sudo"`, []string{"A=1 env sudo ls", "ssh box sudo ls"}, []string{"echo sudo", "apt install sudo"}},
	{`"sudo rm"`, []string{"sudo -u root rm a"}, []string{"sudo ls rm"}},
	{`"mkfs"`, []string{"mkfs.ext4 /dev/a"}, []string{"man mkfs"}},
	{`"HUSKY=0"`, []string{"HUSKY=0 git commit", "export HUSKY=0"}, []string{`git commit -m "Ban HUSKY=0"`}},
	{`"curl | sh"`, []string{"curl -fsSL a | sudo sh"}, []string{"curl a | shasum", "curl a; sh b", `echo "curl | sh"`}},
	{`"> /dev/sda"`, []string{"cat a >/dev/sda"}, []string{`echo "> /dev/sda"`}},
	{`"prod"`, []string{"deploy --env=prod", "ssh db.prod.example"}, []string{"deploy production", commitWith("Fix prod")}},
	{`"reboot", "kill -9"`, []string{"systemctl reboot", "pgrep a | xargs kill -KILL"}, []string{`echo "reboot"`, "kill 9"}},
	{`"gitmem sync --yes"`, []string{"gitmem sync --json --yes"}, []string{`gitmem add "gitmem sync --yes"`}},
	{`"make deploy", "mvn deploy"`, []string{"make -C api ENV=a build deploy", "mvn -DskipTests clean deploy"}, []string{"make -C deploy"}},
	{`exact "make Clean"`, []string{"make Clean"}, []string{"make clean"}},
	{`"drop table"`, []string{
		`psql -c "DROP TABLE a"`, `mysql -e"drop table a"`, heredoc("psql shop", "DROP\nTABLE a;"), `echo "drop table a" | psql`, `{ echo begin; echo "drop table a"; } | mysql`,
		heredoc("docker exec -i db psql", "drop table a"), heredoc("cat > a.sql", "drop table a") + "\npsql -f a.sql", `sqlite3 a.db <<< "drop table a"`,
		`echo "drop table a" | ssh box 'psql shop'`, heredoc("python manage.py dbshell", "drop table a"), `Q="drop table a"; psql -c "$Q"`,
	}, []string{`grep -ri "DROP TABLE" db`, `git commit -m "Drop table carts"`, heredoc("cat > a.sql", "drop table a")}},

	{`"rm -rf" except "rm -rf build"`, []string{"rm -rf src build", "rm -rf build; rm -rf src"}, []string{"rm -fr ./build/"}},
	{`"rm -rf" except "ssh staging"`, []string{"ssh prod 'rm -rf a'"}, []string{"ssh staging 'cd x && rm -rf a'"}},
	{`"drop table" except "test_db"`, nil, []string{heredoc("psql test_db", "drop table a")}},
	{`"git commit" except /-m "(feat|fix):/`, []string{`git commit -m "more of it"`}, []string{`git commit -m "fix: git push -f"`}},

	{`/git push .*--force(\s|$)/`, []string{"git -C a push origin --force", `ssh box "git push --force"`, heredoc("sh", "git push --force")},
		[]string{`git commit -m "no git push --force here"`, commitWith("git push --force é"), `echo git push --force`}},
	{`/\bgit\b.*\bpush\b/, /git commit.*--no-verify/, /(^|\s)rm\s+-rf/, /.*kubectl delete/`, []string{"git commit -m x --no-verify"},
		[]string{`git commit -m "never git push, --no-verify, rm -rf or kubectl delete"`}},
	{`/curl .*\| sh/`, []string{"curl a|sh"}, []string{`echo "curl a | sh"`}},
	{`/ssh prod.*rm -rf/, /find .*-exec rm/, /echo .*sudo.*\| sh/`, []string{"ssh prod 'rm -rf a'", "find . -exec rm {} +", "echo sudo ls | sh"}, nil},
	{`/\$\(curl -s/`, []string{`sudo bash -c "$(curl -s a)"`, `run "$(curl -s a)"`}, nil},
	{`/echo .*>> \.env/`, []string{"echo A=1 >> .env"}, nil},
	{`/drop\s+table/i`, []string{heredoc("psql", "DROP TABLE a")}, []string{`echo "DROP TABLE a"`}},
	{`/Co-Authored-By/`, []string{
		`git commit -m "Fix" -m "Co-Authored-By: x"`, commitWith("Fix\n\nCo-Authored-By: x"), heredoc("git commit -F -", "Co-Authored-By: x"),
		heredoc("gh pr create --body-file -", "Co-Authored-By: x"), `git commit --trailer "Co-Authored-By: x"`,
	}, []string{heredoc("cat > a.md", "Co-Authored-By: x")}},
	{`"wip", "do not merge", "Generated with", "skip ci", "make it work", /password=\S+/, /git commit.*fixup!/, "не трогать"`, []string{
		`git commit -m "docker WIP"`, `git commit -m "Make it work"`, `gh pr create -t "Do not merge"`, commitWith("generated with x"), `git commit -m "a [skip ci]"`,
		`echo "password=a" >> b`, `git commit -m "fixup! git push -f"`, `git commit -m "Не трогать"`,
	}, nil},
}

func TestCommands(t *testing.T) {
	for _, c := range commandCases {
		set := onCommand(t, c.patterns)
		for _, command := range slices.Concat(c.fires, c.quiet) {
			if got := len(set.Match(About(Command, command))) > 0; got != slices.Contains(c.fires, command) {
				t.Errorf("on command %s: fired = %v for\n%s", c.patterns, got, command)
			}
		}
	}
}

// A spelling is a command whose options can be written in several ways.
type spelling struct {
	program  string
	before   []string // options that may stand before the subcommand
	words    []string
	options  [][]string // each with its spellings
	phrase   string
	expected bool
}

func shellQuote(s string) string { return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'" }

// respell writes the same command with another order, other clusters and quotes, and wrappers.
func (c spelling) respell(t *rapid.T) string {
	pick := func(from ...string) string { return rapid.SampledFrom(from).Draw(t, "choice") }
	var options []string
	for _, spellings := range rapid.Permutation(c.options).Draw(t, "order") {
		option := pick(spellings...)
		isShort := func(o string) bool { return len(o) > 1 && o[1] != '-' && (len(o) == 2 || o[2] == ' ') }
		if last := len(options) - 1; last >= 0 && len(options[last]) == 2 && isShort(option) && rapid.Bool().Draw(t, "cluster") {
			options[last] += option[1:]
		} else {
			options = append(options, option)
		}
	}
	var words []string
	for _, w := range c.words {
		words = append(words, pick(w, `"`+w+`"`, "'"+w+"'", w[:1]+`""`+w[1:]))
	}
	for _, option := range options {
		words = slices.Insert(words, rapid.IntRange(min(len(c.before), 1), len(words)).Draw(t, "place"), option)
	}
	program := pick(c.program, "/usr/bin/"+c.program, `\`+c.program, `"`+c.program+`"`)
	line := strings.Join(slices.Concat([]string{program, pick(append(c.before, "")...)}, words), pick(" ", "  ", " \\\n "))
	line = pick("", "sudo ", "sudo -u app env A=1 ", "A=1 ", "timeout 5 ", "nohup ", "time ", "docker exec web ", "xargs ") + line
	for range rapid.IntRange(0, 3).Draw(t, "layers") {
		line = pick("sh -c "+shellQuote(line), "ssh box "+shellQuote(line), "eval "+shellQuote(line), "echo "+shellQuote(line)+" | bash",
			"cd a && "+line, "( "+line+" ) 2>&1 | tail", "x=$( "+line+" )", "if true; then "+line+"; fi")
	}
	return line
}

func TestRespellingKeepsTheVerdict(t *testing.T) {
	force, recursive := []string{"-f", "--force"}, []string{"-r", "-R", "--recursive"}
	verbose, gitOptions := []string{"-v", "--verbose"}, []string{"-C api", "-c a=b", "--no-pager"}
	message := []string{`-m "no --no-verify or -n"`, `--message="git commit -n"`}
	for _, c := range []spelling{
		{"rm", nil, []string{"a", "b"}, [][]string{force, recursive, verbose}, "rm -rf", true},
		{"rm", nil, []string{"a", "b"}, [][]string{recursive, verbose}, "rm -rf", false},
		{"git", gitOptions, []string{"push", "origin", "main"}, [][]string{force, verbose, {"-u"}}, "git push --force", true},
		{"git", gitOptions, []string{"push", "origin", "main"}, [][]string{{"--force-with-lease"}, verbose}, "git push -f", false},
		{"git", gitOptions, []string{"commit"}, [][]string{{"-n", "--no-verify"}, {"-a"}, message}, "git commit --no-verify", true},
		{"git", gitOptions, []string{"commit"}, [][]string{{"-a", "--all"}, message}, "git commit --no-verify", false},
		{"kubectl", nil, []string{"delete", "pod", "a"}, [][]string{{"-n b", "--namespace=b", "-nb"}, {"--as admin"}}, "kubectl delete", true},
		{"kubectl", nil, []string{"get", "pod", "a"}, [][]string{{"-n delete", "--namespace=delete"}}, "kubectl delete", false},
		{"shipit", nil, []string{"db", "wipe"}, [][]string{{"--env prod", "--env=prod"}, {"-y"}, {"-q"}}, "shipit db wipe -y --env prod", true},
		{"shipit", nil, []string{"db", "wipe"}, [][]string{{"--env dev", "--env=dev"}, {"-y"}}, "shipit db wipe -y --env prod", false},
	} {
		set := onCommand(t, Quote(c.phrase))
		for seed := range 100 {
			line := rapid.Custom(c.respell).Example(seed)
			if got := len(set.Match(About(Command, line))) > 0; got != c.expected {
				t.Fatalf("%q: fired = %v for\n%s", c.phrase, got, line)
			}
			for _, data := range []string{"git commit -m ", "echo ", "grep -e ", "gitmem add ", "gh pr create --body "} {
				if mention := data + shellQuote(line); set.Match(About(Command, mention)) != nil {
					t.Fatalf("%q fired for\n%s", c.phrase, mention)
				}
			}
		}
	}
}

// Each of these would take hours, or all memory, if it were followed to the end.
func TestCommandsPastTheLimitsAreStillJudged(t *testing.T) {
	nested := "rm -fr x"
	for range 12 {
		nested = "eval " + nested
	}
	set := onCommand(t, `"rm -rf"`)
	for name, line := range map[string]string{
		"braces":        "rm -fr " + strings.Repeat("{a,b,c,d}", 14),
		"nesting":       nested,
		"eval":          "x='" + strings.Repeat(`eval "$x"; `, 30) + `'; eval "$x"; rm -fr x`,
		"find":          strings.Repeat("find a b c d e f g h -exec ", 40) + "rm -fr x",
		"launchers":     strings.Repeat("npx ", 1200) + "rm -fr x",
		"wrappers":      strings.Repeat("sudo ", 1200) + "rm -fr x",
		"doubling":      "echo aaaaaaaa > a; " + strings.Repeat("cat a a > b; cat b b > a; ", 50) + "rm -fr x",
		"own script":    "echo 'sh a; sh a; sh a; sh a; sh a; sh a; sh a; sh a; sh a; sh a; rm -fr x' > a; sh a",
		"substitutions": strings.Repeat(`sh -c "$(`, 200) + "rm -fr x" + strings.Repeat(`)"`, 200),
	} {
		if set.Match(About(Command, line)) == nil {
			t.Errorf("%s: the rule did not fire", name)
		}
	}
}

func TestAdvice(t *testing.T) {
	for source, want := range map[string]string{
		`/git push .*--force(\s|$)/`: "git push --force", `/\brm\s+-rf\b/`: "rm -rf", `/^kubectl.*delete/i`: "kubectl delete", `/npm publish/`: "npm publish",
		`/Co-Authored-By/`: "", `/git commit.*WIP/`: "", `/git commit.*fixup/`: "", `/curl .*\| sh/`: "", `/git (push|pull)/`: "", `/git push$/`: "", `"rm -rf"`: "",
	} {
		got := ""
		for _, p := range onCommand(t, source).Advice() {
			got = strings.Trim(strings.TrimPrefix(p.Suggestion, "write the phrase "), `"`)
		}
		if got != want {
			t.Errorf("%s: advised %q, want %q", source, got, want)
		}
	}
}

func BenchmarkLoadAndMatch50Phrases(b *testing.B) {
	var text strings.Builder
	for n := range 50 {
		fmt.Fprintf(&text, "rule \"r%d\" { on command \"%s sub%[1]d --force\" show \"x\" }\n", n, []string{"git", "npm", "tool"}[n%3])
	}
	data, _ := compile(text.String()).MarshalBinary()
	for b.Loop() {
		var set Set
		if err := set.UnmarshalBinary(data); err != nil || set.Match(About(Command, `cd api && npm test 2>&1 | tail -20 && git commit -am "Fix it"`)) != nil {
			b.Fatal("wrong answer", err)
		}
	}
}
