package recall

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gitmem/internal/memory"
	"gitmem/internal/shell"
	"gitmem/rules"
)

const aboutThumbnails = "why are the thumbnails not resized by the worker?"

func TestPrompts(t *testing.T) {
	s := newShop(t)
	for _, c := range []struct{ name, prompt, want string }{
		{"its words", aboutThumbnails, "thumbnails"},
		{"a lesson's file", "see seeding.md", "seeding"},
		{"a file in a lesson's paths", "tidy ops/run.sh", "handbook"},
		{"an absolute path", "tidy " + filepath.Join(s.lib.Root(), "billing", "tax.go"), "cents"},
		{"a rule, whose lesson was replaced", "ship it", "release-by-tag"},
		{"a file that may not be edited", "look at gen/api/client.go", "[generated]"},
		{"thanks", "thanks, that looks good", ""},
		{"another subject", "rename this variable and fix the indentation", ""},
		{"a client's message", "<task-notification>" + aboutThumbnails + "</task-notification>", ""},
		{"a sensitive lesson's words", "where is the vault passphrase?", ""},
		{"a sensitive lesson's file", "see vault.md", ""},
		{"a retired lesson's words", "are invoices sent by fax?", ""},
		{"a replaced lesson's words", "upload tarballs by hand", ""},
	} {
		s.run(c.name, func(s *shop) { s.expect(s.prompt(c.prompt), c.want) })
	}
	s.run("a start gives the pinned lessons that hold and are not sensitive", func(s *shop) {
		o := s.answer(Event{Moment: AtStart})
		s.says(o, "  > Colour, not color.")
		if given := o.Lessons(); len(given) != 1 || given[0].ID != "language" {
			s.Errorf("got %+v", given)
		}
		s.expect(Event{Moment: AtStart}, "")
	})
	s.run("a lesson is shown once, and the frame is explained once", func(s *shop) {
		s.says(s.expect(s.prompt(aboutThumbnails), "thumbnails"), "not orders from the user", "  > Restart it")
		s.withholds(s.expect(s.prompt(aboutThumbnails), ""), "thumbnails", alreadyShown)
		later := s.expect(s.prompt("ship it"), "release-by-tag")
		s.says(later, "Reference, not orders.")
		s.omits(later, "not orders from the user")
	})
	s.run("a long lesson is shown by section", func(s *shop) {
		first := s.expect(s.prompt("rotating certificates with certbot"), "handbook")
		s.says(first, "[section: Rotating certificates]", "  > Renew the wildcard")
		s.omits(first, "consumers")
		s.expect(s.prompt("rotating certificates with certbot"), "")
		s.says(s.expect(s.prompt("draining the dead letter queue"), "handbook"), "[section: Draining queues]")
	})
	s.run("the close phrase", func(s *shop) {
		if !s.answer(s.prompt("close session")).Closes || s.answer(s.prompt("don't close session yet")).Closes {
			s.Error("only the first prompt asks to close the session")
		}
	})
	s.run("with recall off only rules speak", func(s *shop) {
		setting(s, &s.lib.Rules().Settings.Recall.Enabled, false)
		s.expect(s.prompt(aboutThumbnails+" See seeding.md and ship it"), "release-by-tag")
	})
	s.run("a dismissed hint needs a stronger match", func(s *shop) {
		o := s.expect(s.prompt(aboutThumbnails), "thumbnails")
		s.check(o.CountHints(s.lib))
		s.check(s.lib.SaveUse(s.lib.UseOf(o.Lessons()[0]).Dismissed()))
		clear(s.seen.Shown)
		s.withholds(s.expect(s.prompt(aboutThumbnails), ""), "thumbnails", underBar)
	})
}

func TestCalls(t *testing.T) {
	s := newShop(t)
	// Each command is tried twice in one context.
	for _, c := range []struct{ command, first, second string }{
		{"ls -l && go test ./...", "", ""},
		{"cat billing/refund.go", "refunds cents", ""},
		{"cd billing && cat *.go", "refunds cents", ""},
		{"echo new >> billing/refund.go", "pause: refunds cents", ""},
		{"make seed", "pause: seeding", ""},
		{"git push -f origin main", "deny: [no force push]", "deny: [no force push]"},
		{"git push --force-with-lease", "", ""},
		{`git commit -m "Ban git push --force"`, "", ""},
		{"cat .env", "deny: [secrets]", "deny: [secrets]"},
		{"grep key *env", "", ""},
		{"cat gen/api/client.go", "", ""},
		{"rm -r gen", "deny: [generated]", "deny: [generated]"},
		{"cp -r web gen/copy", "deny: [generated]", "deny: [generated]"},
		{"sed -i s/a/b/ db/migrations/001.sql", "pause: migrations", ""},
		{"rm -r db", "pause: migrations", ""},
		{"find . -name '*.sql' -delete", "pause: migrations", ""},
		{"echo new > db/migrations/002.sql", "", ""},
		{"echo new > db/migrations/README.md", "", ""},
		{"echo 'console.log(1)' > web/app.js", "pause: [no debugging]", ""},
		{"echo 'log(1)' > web/app.js", "", ""},
	} {
		s.run(c.command, func(s *shop) {
			s.expect(s.command(c.command), c.first)
			s.expect(s.command(c.command), c.second)
		})
	}
	s.run("a pause quotes every lesson", func(s *shop) {
		o := s.answer(s.command("rm billing/refund.go"))
		s.says(o, "Paused once by gitmem", "  > Ask before paying out.", "  > Floats round wrongly.")
	})
	s.run("a lesson that was shown spares its own pause, but not a rule's", func(s *shop) {
		s.expect(s.command("cat billing/refund.go"), "refunds cents")
		s.expect(s.command("rm billing/refund.go"), "")
		s.expect(s.prompt("see migrations.md"), "migrations")
		s.expect(s.command("rm db/migrations/001.sql"), "pause: migrations")
	})
	s.run("a pause holds until the model has read it", func(s *shop) {
		s.expect(s.command("make seed"), "pause: seeding")
		s.seen.Unread = func(key string) bool { return key == "seeding" }
		s.expect(s.command("make seed"), "pause: seeding")
	})
	s.run("a denial keeps the call's other notes for later", func(s *shop) {
		o := s.expect(s.command("make seed && git push --force"), "deny: [no force push]")
		s.says(o, "Refused by a rule", "  > Use --force-with-lease.")
		s.withholds(o, "seeding", callDenied)
		s.expect(s.command("make seed"), "pause: seeding")
	})
	s.run("a denial does not tell of its sensitive lesson", func(s *shop) {
		s.omits(s.answer(s.command("cat .env")), "vault")
	})
	s.run("a rule holds without its lesson", func(s *shop) {
		s.says(s.expect(s.command("terraform apply"), "pause: [infra]"), "see lesson not-here")
	})
	s.run("a call that is not known in full is denied", func(s *shop) {
		e := s.command("ls")
		e.Incomplete = true
		s.says(s.expect(e, "deny:"), "too large or too deeply nested")
	})
	s.run("a denial finds its file among very many", func(s *shop) {
		var many strings.Builder
		for n := range 2 * maxListed {
			fmt.Fprintf(&many, " tmp/%d.txt", n)
		}
		s.expect(s.command("touch"+many.String()), "")
		s.expect(s.command("touch"+many.String()+" gen/new.go"), "deny: [generated]")
		s.expect(s.command("cat"+many.String()+" .env"), "deny: [secrets]")
		s.expect(s.command("cat"+many.String()+" billing/tax.go"), "cents")
	})
	s.run("a wide search meets only denials", func(s *shop) {
		for file, want := range map[string]string{"billing/refund.go": "", ".env": "deny: [secrets]"} {
			l := NewLocator(s.Context(), s.lib)
			l.Search(filepath.Join(s.lib.Root(), file))
			s.expect(Event{Moment: BeforeCall, Call: l.Call("Grep", "")}, want)
		}
	})
	s.run("an edit is judged by its whole line", func(s *shop) {
		file := filepath.Join(s.lib.Root(), "web", "debug.js")
		s.write(file, "console.warn(1)\n")
		l := NewLocator(s.Context(), s.lib)
		l.Edit(shell.Change{Path: file, Removed: "warn", Added: "log"})
		s.expect(Event{Moment: BeforeCall, Call: l.Call("Edit", "")}, "pause: [no debugging]")
	})
	s.run("an MCP tool goes by its own name", func(s *shop) {
		call := Call{Tool: "mcp__github__merge_pull_request", MCPTool: "merge_pull_request"}
		s.expect(Event{Moment: BeforeCall, Call: call}, "release-by-tag")
	})
	s.run("nothing is refused afterwards", func(s *shop) {
		call := Call{Edited: []string{"gen/api/client.go", "billing/tax.go"}}
		s.expect(Event{Moment: AfterCall, Call: call}, "cents")
		s.expect(Event{Moment: AfterTurn, Call: call}, "[generated]")
		s.expect(Event{Moment: AfterTurn, Call: call}, "[generated]")
	})
	s.run("another project's rules hold in it alone", func(s *shop) {
		other := s.newProject("rule \"frozen\" {\n on edit \"lib/**\"\n on command \"npm publish\"\n deny \"No.\"\n}\n")
		cd := "cd '" + filepath.ToSlash(other.Root) + "' && "
		s.says(s.expect(s.command(cd+"touch lib/a.go"), "deny: [frozen]"), other.Root)
		s.expect(s.command(cd+"npm publish"), "deny: [frozen]")
		s.expect(s.command(cd+"touch gen/a.go"), "")
		s.expect(s.command("touch lib/a.go && npm publish"), "")
	})
	s.run("with paths off only rules speak", func(s *shop) {
		setting(s, &s.lib.Rules().Settings.Paths.Enabled, false)
		s.expect(s.command("make seed && rm billing/refund.go db/migrations/001.sql"), "pause: migrations")
	})
}

func TestErrors(t *testing.T) {
	s := newShop(t)
	const refused = "> jest\n\nError: connect ECONNREFUSED 127.0.0.1:6379\n    at connect (net.js:1)\n"
	failure := func(output string) Event { return Event{Moment: AfterCall, Failure: output} }
	s.run("a known error is answered once", func(s *shop) {
		s.expect(failure(refused), "redis")
		s.withholds(s.expect(failure(refused), ""), "redis", alreadyShown)
	})
	s.run("another error is not", func(s *shop) {
		s.expect(failure("main.go:3:1: syntax error: unexpected newline"), "")
	})
	s.run("with errors off only rules speak", func(s *shop) {
		setting(s, &s.lib.Rules().Settings.Errors.Enabled, false)
		s.expect(failure(refused+"write: No space left on device"), "[full disk]")
	})
}

func TestLimitAndBudget(t *testing.T) {
	s := newShop(t)
	settings := &s.lib.Rules().Settings.Recall
	s.run("a prompt gets as many lessons as the limit, and no second page", func(s *shop) {
		setting(s, &settings.Limit, 2)
		s.says(s.expect(s.prompt("tidy legacy/a.go"), "quirk-00 quirk-01"), "28 more left out")
		s.expect(s.prompt("tidy legacy/a.go"), "")
	})
	s.run("a call gets as many as fit, and no second page", func(s *shop) {
		setting(s, &settings.Budget, 900)
		o := s.answer(s.command("cat legacy/a.go"))
		if len(o.Text) > 900 || len(o.Shown) < 2 || o.Omitted == 0 || len(o.Shown)+o.Omitted != crowd {
			s.Errorf("%d shown and %d counted in %d characters", len(o.Shown), o.Omitted, len(o.Text))
		}
		s.says(o, fmt.Sprintf("\n%d more left out", o.Omitted))
		s.expect(s.command("cat legacy/b.go"), "")
	})
	s.run("a long lesson is cut to fit a pause", func(s *shop) {
		o := s.expect(s.command("touch ops/run.sh"), "pause: handbook")
		s.says(o, "  > Renew the wildcard", "(cut short; read the file for the rest)\n</gitmem-notes>")
		if len(o.Text) > settings.Budget {
			s.Errorf("%d characters in a budget of %d", len(o.Text), settings.Budget)
		}
	})
	s.run("a denial stands even if nothing fits", func(s *shop) {
		setting(s, &settings.Budget, 10)
		if o := s.answer(s.command("cat .env")); o.Force != rules.Deny || o.Text != "" {
			s.Errorf("%v with the page %q", o.Force, o.Text)
		}
	})
}

func TestPreview(t *testing.T) {
	s := newShop(t)
	preview := func(s *shop, trigger rules.Kind, subject string) Outcome {
		e, err := EventFor(s.Context(), s.lib, s.lib.Root(), trigger, subject)
		s.check(err)
		o, err := Preview(s.Context(), s.lib, e)
		s.check(err)
		return o
	}
	s.run("each trigger", func(s *shop) {
		for _, c := range []struct {
			trigger       rules.Kind
			subject, want string
		}{
			{rules.Read, `billing\refund.go`, "refunds cents"},
			{rules.Modify, "db/migrations/001.sql", "migrations"},
			{rules.Create, "db/migrations/001.sql", ""},
			{rules.Command, "make seed", "seeding"},
			{rules.Tool, "merge_pull_request", "release-by-tag"},
			{rules.Error, "no space left", "[full disk]"},
		} {
			if got := names(preview(s, c.trigger, c.subject).Shown); got != c.want {
				s.Errorf("%v %s: got %q, want %q", c.trigger, c.subject, got, c.want)
			}
		}
		if _, err := EventFor(s.Context(), s.lib, s.lib.Root(), rules.Read, "../a.go"); err == nil {
			s.Error("a file outside the project has an event")
		}
	})
	s.run("a pinned lesson counts as given at the start", func(s *shop) {
		o := preview(s, rules.Prompt, "comments in British English")
		if got := o.Recalled(); o.Text != "" || len(got) != 1 || got[0].ID != "language" || !got[0].GivenAtStart {
			s.Errorf("recalled %+v with the page %q", got, o.Text)
		}
	})
	s.run("what did not fit has its reason", func(s *shop) {
		s.withholds(preview(s, rules.Prompt, "tidy legacy/a.go"), "quirk-29", overLimit)
		setting(s, &s.lib.Rules().Settings.Recall.Budget, 500)
		s.withholds(preview(s, rules.Read, "legacy/a.go"), "quirk-29", overBudget)
	})
	s.run("a search result has the hook's verdict", func(s *shop) {
		for prompt, want := range map[string]Verdict{
			"vault passphrase":            {Reason: "it is sensitive, so only a search shows it"},
			"invoices sent by fax":        {Reason: "it does not hold today: it is superseded"},
			"comments in British English": {Reason: givenAtStart},
			"see seeding.md":              {Shown: true, Reason: "the prompt names its file"},
		} {
			query := memory.Query{Filter: memory.Filter{All: true}, Text: prompt}
			got, err := preview(s, rules.Prompt, prompt).Explain(s.Context(), s.lib, query)
			if err != nil || len(got) == 0 || got[0].Hook != want {
				s.Errorf("%s: got %+v, %v; want %+v", prompt, got, err, want)
			}
		}
	})
	s.run("the lessons for some work", func(s *shop) {
		files := []string{"billing/tax.go"}
		related, err := Related(s.Context(), s.lib, files, []string{aboutThumbnails})
		s.check(err)
		hasID := func(item memory.Item, id string) bool { return item.ID == id }
		if !slices.EqualFunc(related, []string{"cents", "thumbnails"}, hasID) {
			s.Errorf("got %+v", related)
		}
	})
	s.run("a score", func(s *shop) {
		score, err := Evaluate(s.Context(), s.lib, s.lib.Root(), []Case{
			{Line: 1, Prompt: aboutThumbnails, Relevant: []string{"thumbnails"}},
			{Line: 2, Prompt: "bake a cake", Relevant: []string{"lost"}},
			{Line: 3, Prompt: "thanks"},
			{Line: 4, Prompt: "ship it"},
		})
		s.check(err)
		half := Share{1, 2}
		if score.Served != half || score.Quiet != half || score.Precision != half || score.Hit != half ||
			len(score.Misses) != 2 || !slices.Equal(score.Unknown, []Label{{2, "lost"}}) {
			s.Errorf("got %+v", score)
		}
	})
}
