package rules

import (
	"slices"
	"strings"

	"gitmem/internal/index/words"
	"gitmem/internal/shell"
)

// The steps that other packages have to name.
const (
	StepCommit   = "commit"
	StepDelegate = "delegate" // a sub-agent is launched
	StepFinish   = "finish"   // a turn that edited ends
)

// A step is a part of the work that has many spellings.
//
// In its lists, commas separate the entries and spaces the words. "a|b" is either word, and
// "a*" is any that starts so. In a command, "-x" is an option that it must have, "!-x" one that
// it must not have, "_" any operand, and "$" the end of the operands.
type step struct {
	name     string
	commands string
	tasks    string // of a task runner, as in "make test" and "npm run test:unit"
	scripts  string // programs that are named after the step, such as deploy-prod.sh
	tools    string // an MCP tool's own name is enough
	verbs    string // these ask for it where a request starts, and elsewhere may be nouns
	requests string // these ask for it anywhere. Articles are left out
	mentions string // these only speak of it
	lasts    bool   // once done, it need not be done again after an edit
}

const (
	taskRunners = "make|just|task|rake|mage|turbo|nx|npm|pnpm|yarn|bun|deno|composer|gradle|gradlew|mise|poe|pdm|hatch"
	makes       = "make|create|do|open|raise|submit|file|start|cut|prepare|draft|write|put|send"
	makesInRu   = "сдела*|созда*|откр*|оформ*|завед*|завест*|подготов*|состав*|напиш*|выпуст*"
)

// steps is the one table of steps.
var steps = [...]step{
	{
		name:     StepCommit,
		commands: "git|hg|svn|sl|cz commit, hg|svn ci, jj commit|ci|describe|desc",
		tools:    "git_commit",
		verbs:    "commit|amend|коммит|комит",
		requests: makes + " commit|commits, закоммит*|закомит*|закоммич*|коммить|коммитить|коммитим|коммитни, " +
			makesInRu + " коммит*, зафиксиру* изменения",
		mentions: "commits|committed|committing|коммит*",
	},
	{
		name:     "push",
		commands: "git|hg|sl push, jj git push, git subtree push, gt submit",
		tools:    "git_push|push_files",
		verbs:    "push|force-push|пуш",
		requests: "запуш*|пушь|пушни|пушить|пушим|пушай, " + makesInRu + " пуш|push, отправ*|залей|залить изменения|ветку",
		mentions: "pushes|pushed|pushing|force-push*|пуша|пушем|пуше",
	},
	{
		name:     "pr",
		commands: "gh pr create|new|edit|ready, glab mr create|new|update, hub pull-request, az repos pr create",
		tools:    "create_pull_request|update_pull_request|create_merge_request|update_merge_request",
		verbs:    "pr",
		requests: makes + "|update|new|" + makesInRu + " pr|prs|mr|пр|мр|пулреквест*|пул-реквест*|пулл-реквест*, " +
			makes + "|update|new|" + makesInRu + " pull|merge|пул|пулл|мерж request*|реквест*",
		mentions: "prs|pull-request*|пулреквест*|пул-реквест*|пулл-реквест*, pull|merge|пул|пулл request*|реквест*",
	},
	{
		name:     "merge",
		commands: "git|hg merge, gh pr merge, glab mr merge|accept",
		tools:    "merge_pull_request|merge_merge_request|git_merge",
		verbs:    "merge|squash-merge|мерж|мердж",
		requests: "смерж*|смердж*|замерж*|замердж*|вмерж*|мержи|мержить|мерджи|мерджить, слей|слить|влей|влить ветку|в",
		mentions: "merges|merged|merging|мерж*|мердж*|слияни*",
	},
	{
		name: "branch",
		commands: "git checkout -b|-B|--orphan, git switch _, git worktree add, git branch _ " +
			"!-l|--list|-a|--all|-r|--remotes|--contains|--merged|--no-merged|--points-at|--sort|--format, " +
			"jj bookmark|branch create|c, gh pr checkout, gh issue develop, glab mr checkout, gt create",
		tools: "create_branch|git_create_branch|enterworktree",
		requests: makes + "|new|separate branch|worktree, " + makes + " feature branch, branch off|from, " +
			"on|in|into new|separate branch|worktree, " + makesInRu + "|нов*|отдельн* ветк*",
		mentions: "branch|branches|branching|worktree|worktrees|ветк*",
		lasts:    true,
	},
	{
		name: "test",
		commands: "go|cargo|dotnet|mix|swift|flutter|dart|bazel|sbt|stack|cabal|rails|playwright|manage.py|artisan|" +
			"meson|xcodebuild|ng|forge test, zig build test, cargo nextest, npm t, mvn|mvnw test|verify, " +
			"gradle|gradlew check, yarn workspace _ test|test:*, cypress run, node --test, " +
			"pytest|py.test|unittest|tox|nox|jest|vitest|mocha|ava|rspec|phpunit|pest|ctest|gotestsum|bats",
		tasks:   "test|tests",
		scripts: "run-tests|run_tests|runtests|test.sh",
		tools:   "run_tests|runtests",
		verbs:   "test|retest",
		requests: "run|rerun|re-run|running test|tests|specs, run|rerun|re-run unit|integration|e2e|full test|tests, " +
			"протестир*|потестир*, запуст*|прогон*|прогна*|перезапуст* тест*",
		mentions: "tests|tested|testing|тест*",
	},
	{
		name: "install",
		commands: "npm install|ci|update, pnpm|yarn|bun install|add|i|update|upgrade, yarn $, deno add|install, " +
			"pip|pipx|pipenv|conda|mamba|gem|brew|apt|apt-get|dnf|yum|pod install, apk add, uv add|sync, " +
			"uv pip|tool install, poetry|pdm|bundle|cargo add|install, go get|install, " +
			"composer require|install|update, dotnet add|restore, mix deps.get, flutter|dart pub add|get",
		verbs: "install|reinstall",
		requests: "add|upgrade|update|bump|new dependency|dependencies|deps, установи|установить|переустанови*, " +
			"добав*|обнов*|постав* зависимост*|пакет*|библиотек*",
		mentions: "installs|installed|installing|установк*",
	},
	{
		name: "release",
		commands: "gh|glab release create, npm|pnpm|yarn|lerna version _, " +
			"cargo|poetry|uv|flit|changeset|lerna|vsce|jsr publish, cargo release, twine upload, gem|docker push, " +
			"dotnet nuget push, mvn|mvnw deploy|release:*, goreleaser release, semantic-release|release-it, " +
			"git tag _ !-l|--list|-d|-v|--verify|-n|--contains|--merged|--points-at|--sort",
		tasks:   "release|publish",
		scripts: "release|publish",
		tools:   "create_release",
		verbs:   "release|publish|релиз",
		requests: makes + "|tag|ship|new release, bump|tag|ship version, зарелиз*|релизни|релизить|опубликуй*, " +
			makesInRu + " релиз*|версию",
		mentions: "releases|released|releasing|publishing|релиз*",
	},
	{
		name: "deploy",
		commands: "terraform|tofu|terragrunt apply, pulumi|railway up, kubectl|oc apply, kubectl rollout restart, " +
			"helm install|upgrade, ansible-playbook, vercel --prod, vercel $, wrangler publish, " +
			"fly|flyctl|vercel|netlify|wrangler|firebase|cdk|serverless|sls|sam|sst|kamal|cap deploy, " +
			"gcloud app|run|functions deploy, aws cloudformation deploy, wrangler pages deploy, " +
			"supabase functions deploy, docker stack deploy",
		tasks:   "deploy",
		scripts: "deploy",
		verbs:   "deploy|redeploy|деплой",
		requests: "roll out, ship to prod|production|staging, задепло*|деплоить|деплоим|выкати|выкатить|выкатывай, " +
			makesInRu + " деплой",
		mentions: "deploys|deployed|deploying|deployment|deployments|депло*|выкатк*",
	},
	{
		name:  "plan",
		tools: "enterplanmode|exitplanmode|enter_plan_mode|exit_plan_mode|update_plan|create_plan|plan_enter|plan_exit",
		verbs: "plan|план",
		requests: makes + "|propose|with|me plan, implementation plan, plan mode, спланир*|распланир*, " +
			makesInRu + "|предлож* план",
		mentions: "plans|planned|planning|план*",
		lasts:    true,
	},
	{
		name:  StepDelegate,
		tools: "task|agent|spawn_agent",
		verbs: "delegate",
		requests: "use|using|spawn|launch|start|run|with|parallel subagent*|sub-agent*, spawn|launch|parallel agent|agents, " +
			"делегир*, запуст*|использ*|через субагент*|сабагент*|подагент*|агентов",
		mentions: "subagent*|sub-agent*|delegat*|субагент*|сабагент*|подагент*",
		lasts:    true,
	},
	{
		name:     StepFinish,
		requests: "wrap|finish up, wrap it|this up, заканчивай|закругляйся|завершай",
		mentions: "finishing, before|when|declar*|claim* done|finish|finished|complete, перед завершением",
	},
}

// StepNames lists the steps.
func StepNames() []string { return stepsWhere(func(*step) bool { return true }) }

func stepsWhere(holds func(*step) bool) (names []string) {
	for i := range steps {
		if holds(&steps[i]) {
			names = append(names, steps[i].name)
		}
	}
	return names
}

// StepsOfCommands returns the steps that a command line takes.
func StepsOfCommands(statements ...*shell.Statement) []string {
	var invocations []shell.Invocation
	for _, statement := range statements {
		invocations = append(invocations, statement.Invocations()...)
	}
	invocations = slices.DeleteFunc(invocations, func(in shell.Invocation) bool {
		return hasOption(in, "--help|--version|--dry-run|--abort|--collect-only")
	})
	return stepsWhere(func(s *step) bool { return slices.ContainsFunc(invocations, s.isTakenBy) })
}

func (s *step) isTakenBy(in shell.Invocation) bool {
	if namesTask(s.scripts, in.Program) {
		return true
	}
	if s.tasks != "" && isOneOf(taskRunners, in.Program) {
		for _, o := range in.Operands {
			// Gradle and nx put a project before the task, as in ":app:test".
			if namesTask(s.tasks, o.Text) || isOneOf(s.tasks, o.Text[strings.LastIndexByte(o.Text, ':')+1:]) {
				return true
			}
			if !o.Skippable && o.Text != "run" && o.Text != "task" {
				break
			}
		}
	}
	if !strings.Contains(s.commands, in.Program) { // most programs end here
		return false
	}
	for spelling := range strings.SplitSeq(s.commands, ", ") {
		if program, rest, _ := strings.Cut(spelling, " "); isOneOf(program, in.Program) && hasArguments(in, rest) {
			return true
		}
	}
	return false
}

// namesTask reports whether a name is one of some tasks, perhaps with more after it, as in "test:unit".
func namesTask(tasks, name string) bool {
	for task := range strings.SplitSeq(tasks, "|") {
		rest, ok := strings.CutPrefix(name, task)
		if ok && task != "" && (rest == "" || strings.IndexAny(rest, ":-_.") == 0) {
			return true
		}
	}
	return false
}

func hasArguments(in shell.Invocation, wanted string) bool {
	operands := in.Operands
	for want := range strings.FieldsSeq(wanted) {
		switch want[0] {
		case '-', '!':
			if hasOption(in, strings.TrimPrefix(want, "!")) == (want[0] == '!') {
				return false
			}
		case '$':
			return len(operands) == 0
		default:
			fits := func(o shell.Operand) bool { return want == "_" || isOneOf(want, o.Text) }
			at := slices.IndexFunc(operands, func(o shell.Operand) bool { return fits(o) || !o.Skippable })
			if at < 0 || !fits(operands[at]) {
				return false
			}
			operands = operands[at+1:]
		}
	}
	return true
}

func hasOption(in shell.Invocation, options string) bool {
	return slices.ContainsFunc(in.Options, func(option string) bool { return isOneOf(options, option) })
}

// isOneOf compares a word with a word of the table.
func isOneOf(choices, word string) bool {
	for choices != "" {
		var choice string
		choice, choices, _ = strings.Cut(choices, "|")
		if start, open := strings.CutSuffix(choice, "*"); choice == word || open && strings.HasPrefix(word, start) {
			return true
		}
	}
	return false
}

// StepsOfTool returns the steps that a call of a tool takes, given the tool's names.
func StepsOfTool(names ...string) []string {
	return stepsWhere(func(s *step) bool {
		return slices.ContainsFunc(names, func(name string) bool {
			name = strings.ToLower(name)
			if at := strings.LastIndex(name, "__"); at >= 0 {
				name = name[at+2:]
			}
			return isOneOf(s.tools, name)
		})
	})
}

// maxRequest is how much of each end of a long prompt is read for steps. A request comes first or last.
const maxRequest = 2000

// StepsAskedFor returns the steps that a prompt asks for, in English or Russian. "Commit it" asks
// for one. "The last commit is wrong", "don't commit" and pasted text do not.
func StepsAskedFor(prompt string) []string {
	var typed strings.Builder
	for stretch, pasted := range words.Stretches(prompt) {
		if !pasted || !strings.Contains(stretch, "\n") {
			typed.WriteString(stretch)
		}
	}
	request := typed.String()
	if len(request) > 2*maxRequest {
		request = request[:maxRequest] + "\n" + request[len(request)-maxRequest:]
	}
	return stepsInClauses(request, (*step).isAskedAt)
}

// StepsNamed returns the steps that a sentence speaks of in any way, as "never push unasked" does.
func StepsNamed(sentence string) []string {
	return stepsInClauses(sentence, func(s *step, clause []string, at int) bool {
		return s.isVerbAt(clause, at) || startsWithEntry(clause[at:], s.requests) ||
			startsWithEntry(clause[at:], s.mentions)
	})
}

func stepsInClauses(sentences string, holds func(s *step, clause []string, at int) bool) []string {
	var clauses [][]string
	// A full stop inside a word is part of a file's name.
	spaced := strings.ReplaceAll(fold(normalize(sentences))+" ", ". ", "\n")
	for clause := range strings.FieldsFuncSeq(spaced, func(r rune) bool { return r != '.' && endsClause(r) }) {
		var kept []string
		for word := range strings.FieldsSeq(clause) {
			if word = strings.Trim(word, "`\"'“”«»*./"); word != "" {
				kept = append(kept, word)
			}
		}
		clauses = append(clauses, kept)
	}
	return stepsWhere(func(s *step) bool {
		return slices.ContainsFunc(clauses, func(clause []string) bool {
			for at := range clause {
				if holds(s, clause, at) {
					return true
				}
			}
			return false
		})
	})
}

const (
	// beforeRequest are the words after which a request can start.
	beforeRequest = "and|then|please|pls|now|just|also|to|you|we|let's|lets|ok|okay|yes|yeah|go|ahead|so|should|" +
		"first|finally|git|force|&|&&|+|-|и|потом|затем|теперь|давай|пожалуйста|да|ок"
	// afterNoun are the words that show the one before them to be a noun.
	afterNoun = "is|are|was|were|has|have|does|doesn't|isn't|fails|failed|failing|broke|notification*|hash|history|" +
		"log|id|file|files|case|cases|data|coverage|button|event|events|sort|уведомлени*"
	// inPastInRu are the endings of a Russian verb that tells what was done.
	inPastInRu = "ил ила или ал ала али ен ена ено ены"
	// fillers may stand between the words of an entry.
	fillers = "a|an|the|all|my|our|this|some|new|up|draft|все|мне|новую|новый"
)

func (s *step) isVerbAt(clause []string, at int) bool {
	return isOneOf(s.verbs, clause[at]) && (at+1 == len(clause) || !isOneOf(afterNoun, clause[at+1]))
}

func (s *step) isAskedAt(clause []string, at int) bool {
	asks := s.isVerbAt(clause, at) && (at == 0 || isOneOf(beforeRequest, clause[at-1])) ||
		startsWithEntry(clause[at:], s.requests)
	if !asks {
		return false
	}
	for ending := range strings.FieldsSeq(inPastInRu) {
		if strings.HasSuffix(clause[at], ending) {
			return false
		}
	}
	return !negatedBefore(strings.Join(clause[:at], " ")) && !negatedAfter(strings.Join(clause[at+1:], " "))
}

// startsWithEntry reports whether some words start with an entry of a list in the table.
func startsWithEntry(clause []string, list string) bool {
entries:
	for entry := range strings.SplitSeq(list, ", ") {
		rest := clause
		for want := range strings.SplitSeq(entry, " ") {
			for len(rest) > 0 && len(rest) < len(clause) && !isOneOf(want, rest[0]) && isOneOf(fillers, rest[0]) {
				rest = rest[1:]
			}
			if len(rest) == 0 || !isOneOf(want, rest[0]) {
				continue entries
			}
			rest = rest[1:]
		}
		return true
	}
	return false
}
