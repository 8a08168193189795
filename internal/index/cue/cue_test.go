package cue

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"gitmem/internal/lesson"
	"gitmem/internal/shell"
)

func derive(t *testing.T, text string) []Cue {
	t.Helper()
	l, err := lesson.Parse("a", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return Derive(l, false)
}

// texts lists the cues of one kind in order, with "!" before a warning.
func texts(cues []Cue, kind Kind) string {
	var found []string
	for _, c := range cues {
		if c.Kind == kind && c.Warned {
			found = append(found, "!"+c.Text)
		} else if c.Kind == kind {
			found = append(found, c.Text)
		}
	}
	slices.Sort(found)
	return strings.Join(found, "; ")
}

const header = "---\ndescription: A lesson\n---\n"

func TestDerive(t *testing.T) {
	for _, c := range []struct {
		kind       Kind
		body, want string
	}{
		{File, "See `src/billing/refund.go`.", "src/billing/refund.go"},
		{File, "It is in refund.go (see ./lib/tax.py:12).", "lib/tax.py; refund.go"},
		{File, "Both `src/a/index.ts` and later `index.ts`.", "src/a/index.ts"},
		{File, "[the worker](../../src/worker.rs#L4), `src\\win\\path.cs`", "src/win/path.cs; src/worker.rs"},
		{File, "`/home/me/shop/api/db/pool.ts` and `app/[id]/page.tsx`", "api/db/pool.ts; app/[id]/page.tsx"},
		{File, "`Dockerfile`, `.npmrc` and `scripts/deploy`", ".npmrc; Dockerfile; scripts/deploy"},
		{File, "Файл «src/отчёт.py» читается первым.", "src/отчёт.py"},
		{File, "`index.ts`, README.md, `package.json`, Node.js, and/or e.g. `src/`, `*.go`, https://example.com/a.js", ""},
		{File, "Never edit `README.md`, and see `package.json`.", "./README.md"},

		{Name, "Do not `import pandas` here.", "!pandas"},
		{Name, "Call `drainOutboxQueue()` before exit.", "drainOutboxQueue"},
		{Name, "Keep retry_budget and MAX_POOL, as GitHub and macOS need them.", "MAX_POOL; retry_budget"},
		{Name, "Set `pool.idle = 4`, `scroll-snap-type` and `--frozen-lockfile`.", "--frozen-lockfile; pool.idle; scroll-snap-type"},
		{Name, "Keep `autoescape` on, and `true` or `return` say nothing.", "autoescape"},
		{Name, "Вызывайте `ПолучитьДанные` один раз.", "ПолучитьДанные"},
		{Name, "```go\nreturn store.flushAll(ctx)\n```\nA well-known word.", "flushAll"},
		{Name, "Use `textContent` instead of `innerHTML`.", "!innerHTML; textContent"},
		{Name, "Never call `closePool` before `drainQueue`. Do not remove `holdLock`.", "closePool; drainQueue; holdLock"},

		{Command, "Never run `git commit --no-gpg-sign`; unlock the key.", "!git commit --no-gpg-sign"},
		{Command, "Do not\nrun `npm install` or `yarn add <name>` here.", "!npm install; !yarn add"},
		{Command, "`prisma db push` wipes the seed data.", "!prisma db push"},
		{Command, "Никогда не запускайте `git stash`.", "!git stash"},
		{Command, "Don't use docker compose down -v here. Never run 'git stash', and do not use make for it.", "!docker compose down -v; !git stash"},
		{Command, "Don't pass `--no-verify`.", "!--no-verify"},
		{Command, "Wrong:\n```sh\ncd infra\nterraform apply -auto-approve\n# Right\nmake test\n```", "!terraform apply -auto-approve"},
		{Command, "Run `sudo systemctl reload nginx` after that.", "systemctl reload nginx"},
		{Command, "Run `npm test` and `git status`. CI does not run `go vet`.", ""},
		{Command, "Do not `git add` its files. `git add` is quick. Wait, `git add`, and `git add` again.", ""},
		{Command, "Never `ls`. Avoid `x !== undefined` and `new Pool(size)`.", ""},
	} {
		if got := texts(derive(t, header+c.body), c.kind); got != c.want {
			t.Errorf("%s cues of %q:\n got %s\nwant %s", c.kind, c.body, got, c.want)
		}
	}
}

func TestSteps(t *testing.T) {
	for keys, want := range map[string]string{
		"description: Never push or open a pull request without being asked":    "push",
		"description: Run the linter before every commit":                       "commit",
		"description: Перед коммитом запускай линтер":                           "commit",
		"description: Ask about push/merge/rebase\ntype: feedback":              "merge; push",
		"description: Never run tests without a timeout":                        "test",
		"description: The user starts the app for manual tests\ntype: feedback": "",
		"description: Fragments must not merge into a text block":               "",
		"description: Do not deploy on Fridays":                                 "deploy",
		"description: The merge queue stalled on a closed PR":                   "",
		"description: Never push unasked\ncommands: [git push --force]":         "",
	} {
		if got := texts(derive(t, "---\n"+keys+"\n---\n"), Step); got != want {
			t.Errorf("%s: got %q, want %q", keys, got, want)
		}
	}
}

func TestLearnedInAndOptOut(t *testing.T) {
	const keys = "---\ndescription: Mind `drainOutboxQueue`\norigin_files: [src/a.go]\n"
	if got := texts(derive(t, keys+"---\n"), LearnedIn); got != "src/a.go" {
		t.Errorf("learned in: %q", got)
	}
	if cues := derive(t, keys+"no_cues: true\n---\n"); cues != nil {
		t.Errorf("a lesson that opts out has cues: %v", cues)
	}
}

func TestOriginFilesAmong(t *testing.T) {
	var many []string
	for n := range maxOriginFiles + 1 {
		many = append(many, fmt.Sprintf("src/%d.go", n))
	}
	for _, c := range []struct{ files, want []string }{
		{[]string{"go.sum", "docs/a.md", "src/a_test.go", "src/a.go"}, []string{"src/a.go"}},
		{[]string{"pnpm-lock.yaml", "docs/a.md"}, []string{"docs/a.md"}},
		{many, nil},
	} {
		if got := OriginFilesAmong(c.files); !slices.Equal(got, c.want) {
			t.Errorf("OriginFilesAmong(%v) = %v, want %v", c.files, got, c.want)
		}
	}
}

func TestALongLessonIsAboutWhatItRepeats(t *testing.T) {
	filler := strings.Repeat("Some words that name nothing at all. ", 200)
	cues := derive(t, "---\ndescription: Keep `drainOutboxQueue`\n---\n`drainOutboxQueue` again, `drainOutboxQueue`, and `logStartup`.\n"+filler)
	if len(cues) != 2 || cues[0].Text != "drainOutboxQueue" || cues[0].Focus < 3*cues[1].Focus {
		t.Errorf("cues: %v", cues)
	}
}

func TestNewEdit(t *testing.T) {
	if e := NewEdit("a.yml", "name: shop\ngracePeriod: 90 # slow", "name: shop\ngracePeriod: 10"); !slices.Equal(e.Kept, []string{"gracePeriod"}) {
		t.Errorf("kept %v", e.Kept)
	}
	for _, c := range []struct{ before, after, removed, added string }{
		{"drainQueue()\nexit(code)", "exit(code)", "drainQueue", ""},
		{"openPool()\ndrainQueue()", "  drainQueue()\n  openPool()\r\n", "", ""},
		{"drainQueue(old)", "drainQueue(fresh)", "", "fresh"},
		{"drainQueue()", "// drainQueue()", "drainQueue", ""},
		{"// see drainQueue", "// also see drainQueue", "", "also"},
		{"run --frozen-lockfile", "run cfg.size", "--frozen-lockfile", "size cfg.size"},
	} {
		e := NewEdit("a.go", c.before, c.after)
		if removed, added := strings.Join(e.Removed, " "), strings.Join(e.Added, " "); removed != c.removed || added != c.added {
			t.Errorf("%q to %q: removed %q, added %q", c.before, c.after, removed, added)
		}
	}
}

func TestForceFollowsEvidence(t *testing.T) {
	name := func(focus float64, lessons int, fate Fate) Evidence {
		return Evidence{Matches: []Match{{Cue{Kind: Name, Text: "drainQueue", Focus: focus}, lessons, fate}}}
	}
	file := func(text string, lessons int) Evidence {
		return Evidence{Matches: []Match{{Cue: Cue{Kind: File, Text: text, Focus: 0.8}, Lessons: lessons}}}
	}
	warned := name(0.8, 1, Added)
	warned.Matches[0].Warned = true
	for what, c := range map[string]struct {
		evidence   Evidence
		file, want string
	}{
		"removing its subject":              {name(0.8, 1, Removed), "a.go", "pause"},
		"adding what it warns against":      {warned, "a.go", "pause"},
		"removing a name that it repeats":   {name(0.45, 1, Removed), "a.go", "line"},
		"the same in a test":                {name(0.45, 1, Removed), "a_test.go", "silence"},
		"removing its subject from a guide": {name(0.8, 1, Removed), "a.md", "line"},
		"adding its subject":                {name(0.8, 1, Added), "a.go", "line"},
		"changing its subject's value":      {name(0.8, 1, Kept), "a.go", "line"},
		"its words alone":                   {Evidence{Lead: 0.3}, "a.go", "line"},
		"its file":                          {file("src/a.go", 1), "src/a.go", "line"},
		"its file, and that of many":        {file("src/a.go", 50), "src/a.go", "line"},
		"a passing mention":                 {name(0.1, 1, Removed), "a.go", "silence"},
		"a name in many lessons":            {name(0.6, 15, Removed), "a.go", "silence"},
		"a bare name in many lessons":       {file("config.go", 30), "a/config.go", "silence"},
	} {
		got := "silence"
		if v := c.evidence.Weigh(c.file, 100); v.Pauses {
			got = "pause"
		} else if v.Score >= Enough {
			got = "line"
		}
		if got != c.want {
			t.Errorf("%s: %s, want %s", what, got, c.want)
		}
	}
}

func TestWeighCommand(t *testing.T) {
	quoted := derive(t, header+"Never run `npm install`; use `npm install --ignore-scripts`. Then `make seed-db`.")
	for command, want := range map[string]string{
		"cd web && npm install lodash":  "npm install true",
		"npm install --ignore-scripts":  " false",
		"pnpm install":                  " false",
		"git commit -m 'npm install x'": " false",
		"make seed-db":                  "make seed-db false",
	} {
		v := WeighCommand(quoted, shell.Parse(command, "/p"))
		if got := fmt.Sprintf("%s %v", v.Reason.Text, v.Pauses); got != want {
			t.Errorf("%s: %q, want %q", command, got, want)
		}
	}
}

func TestSignatures(t *testing.T) {
	passing := strings.Repeat("  ✓ renders the checkout error page (12 ms)\nPASS src/cart.test.ts\n", 5000)
	for output, want := range map[string]string{
		"Exit code 1\n" + passing[:len(passing)/100] + "\x1b[31mError: connect ECONNREFUSED 127.0.0.1:5432\x1b[0m\n    at run (/app/db.js:4:2)\n" + passing + "Tests: 1 failed, 80 passed": "Error connect ECONNREFUSED",
		"src/a.ts(4,2): error TS2564: Property 'id' has no initializer\nsrc/b.ts(9,1): error TS2564: Property 'id' has no initializer":                                                     "error TS2564 Property id has no initializer",
		"Traceback (most recent call last):\n  File \"/app/x.py\", line 3\nModuleNotFoundError: No module named 'yaml'":                                                                    "ModuleNotFoundError No module named yaml",
		"Error: Cannot find module '@shop/core' from '/app/src/a.js' at 4f9c2ab7":                                                                                                          "Error Cannot find module shop/core from at",
		"the lease is held by another worker": "the lease is held by another worker",
		"Exit code 3":                         "",
		passing:                               "",
	} {
		if got := strings.Join(Signatures(output), "; "); got != want {
			t.Errorf("%.60q:\n got %q\nwant %q", output, got, want)
		}
	}
}

func FuzzCues(f *testing.F) {
	f.Add("Never run `git push --force` on src/a.go:3, see ``x`` and\n```sh\n# bad\nrm -rf ~/a\n```")
	f.Add("Error: \x1b[31m'/a' C:\\b ~ / `--` `$ ` `\"` ](")
	f.Fuzz(func(t *testing.T, text string) {
		text = strings.ToValidUTF8(text, "")
		for _, c := range Derive(&lesson.Lesson{Description: text, Body: text}, false) {
			if c.Text == "" || !utf8.ValidString(c.Text) || c.Focus <= 0 || c.Focus > 1 {
				t.Errorf("bad cue %+v", c)
			}
		}
		if e := NewEdit("a.go", text, text); e.Lines != "" || e.Removed != nil || e.Added != nil {
			t.Errorf("no change gives %+v", e)
		}
		if found := Signatures(text); len(found) > maxSignatures || slices.Contains(found, "") {
			t.Errorf("signatures %q", found)
		}
	})
}
