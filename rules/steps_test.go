package rules

import (
	"strings"
	"testing"
)

func wantSteps(t *testing.T, stepsOf func(string) []string, cases map[string][]string) {
	t.Helper()
	for want, texts := range cases {
		for _, text := range texts {
			if got := strings.Join(stepsOf(text), " "); got != want {
				t.Errorf("%q: got %q, want %q", text, got, want)
			}
		}
	}
}

func TestStepsOfCommands(t *testing.T) {
	wantSteps(t, func(line string) []string { return About(Command, line).Steps() }, map[string][]string{
		"commit":      {"git -C api -c a=b commit -m 'push it'", "jj describe -m x", "sudo git commit --amend"},
		"commit push": {"git add -A && git commit -m x && git push", `bash -c "git commit; git push"`},
		"push":        {"git push -u origin topic", "jj git push", "git push 2>&1 | tail -3", "GIT_TRACE=1 git push"},
		"pr":          {"gh pr create --fill", "gh -R a/b pr create -t 'Merge it'", "glab mr create"},
		"merge":       {"git merge --no-ff topic", "gh pr merge 3 --squash", "glab mr merge"},
		"branch":      {"git checkout -b fix", "git switch -c fix", "git branch fix", "git worktree add ../x"},
		"test": {
			"go test ./...", "npm test", "npm run test:unit", "pnpm --filter web test", "yarn workspace web test", "make lint test",
			"uv run pytest -x", "python3 -m pytest", "python -m unittest", "npx vitest run", "bundle exec rspec",
			"./gradlew :app:test", "./mvnw clean verify", "cargo +nightly test", "python manage.py test", "bash run-tests.sh",
			"docker compose exec api pytest", "timeout 60 go test", "npx playwright test", "just test",
		},
		"install": {"npm i left-pad", "npm ci", "pnpm add -D vitest", "yarn", "python -m pip install pytest", "uv add ruff"},
		"release": {"npm publish", "git tag -a v1 -m One", "gh release create v1", "./scripts/release.sh", "cargo publish"},
		"deploy":  {"terraform apply", "kubectl -n a apply -f x", "npm run deploy:prod", "npx wrangler deploy", "sh deploy.sh"},
		"": {
			"git status", "git log --grep commit", "git merge-base a b", "git merge --abort", "git push --dry-run", "git push -n",
			"git branch", "git branch --show-current", "git branch -a --contains abc", "git tag", "git tag -l 'v*'",
			"git checkout main -- a.go", "git stash push", "gh pr view 3", "gh pr create --help", "echo git push",
			"cat pytest.ini deploy.sh", "which pytest", "test -f a", "ssh deploy@host ls", "npm run build", "npm version",
			"kubectl get deploy", "cargo build --release", "yarn --version", "make -n build", "git add deploy.sh", "vercel --version",
			"gh run view deploy", "npm view release", "pnpm why test", "make -C test build",
		},
	})
}

func TestStepsOfTools(t *testing.T) {
	wantSteps(t, func(name string) []string { return StepsOfTool(name) }, map[string][]string{
		"pr": {"mcp__github__create_pull_request"}, "plan": {"ExitPlanMode", "update_plan"}, "delegate": {"Task"},
		"": {"Bash", "TaskStop", "mcp__github__get_pull_request"},
	})
}

func TestStepsAskedFor(t *testing.T) {
	wantSteps(t, StepsAskedFor, map[string][]string{
		"commit": {
			"commit", "/commit", "Looks good, commit it.", "please make a commit", "commit, but don't push", "закоммить",
			"сделай коммит", "закоммить, но не пушь", "Can you commit this?",
		},
		"commit push": {"commit and push", "ok commit & push", "закоммить и запушь"},
		"push":        {"push", "Push!", "now `git push`", "запушь это"},
		"pr":          {"open a PR", "create a draft pull request", "создай пул-реквест", "открой PR"},
		"merge":       {"merge it", "смержи ветку"},
		"branch":      {"do it on a new branch", "создай ветку"},
		"test":        {"run all the tests", "прогони тесты", "fix it and test"},
		"release":     {"cut a release", "выпусти релиз"},
		"deploy":      {"deploy to staging", "задеплой"},
		"plan":        {"make a plan first", "составь план"},
		"delegate":    {"use subagents for this"},
		"": {
			"the last commit broke the build", "Push notifications are late", "do not push yet", "push later", "why is this test slow",
			"я закоммитил вчера", "не коммить", "see commit.go and deploy.sh", "what does the release script do?",
			"look:\n```\ngit push\nmake test\n```\n", "test files are in src",
		},
	})
}

func TestStepsNamed(t *testing.T) {
	wantSteps(t, StepsNamed, map[string][]string{
		"push pr": {"Never push or open a pull request without being asked"},
		"commit":  {"Sign off before committing", "Коммиты пишем по-английски"},
		"":        {"Push notifications need a token"},
	})
}
