package learn

import (
	"path"
	"slices"
	"strings"

	"gitmem/internal/glob"
	"gitmem/internal/recall"
	"gitmem/internal/textutil"
	"gitmem/rules"
)

// maxRule is the most bytes of a rule that is offered.
const maxRule = 1200

// Rule returns a rule that stops the mistake, with tests that pass, for a project that has some rules already.
// It is "" if nothing says what to stop, or if the lesson is not the team's, since gitmem.rules is.
func (r *Repeat) Rule(existing *rules.Set) string {
	trigger := r.Trigger
	if trigger == nil && r.forbidden != "" {
		trigger, _ = rules.ParseTrigger("", r.guessTrigger())
	}
	if trigger == nil || r.Lesson.Private || r.Lesson.Sensitive || r.Lesson.Global {
		return ""
	}
	// A guess is only paused, and so is a place or a step, which has its right uses too.
	action := rules.Pause
	if r.Trigger != nil && namesMistake(trigger) {
		action = rules.Deny
	}
	name := r.Lesson.ID
	for n := 2; slices.ContainsFunc(existing.Rules(), func(other rules.Rule) bool { return other.Name == name }); n++ {
		name = textutil.Numbered(r.Lesson.ID, n)
	}
	lines := []string{
		"rule " + rules.Quote(name) + " {",
		"on " + trigger.String(),
		action.String() + " lesson " + rules.Quote(r.Lesson.ID),
	}
	text := strings.Join(append(lines, r.tests(trigger)...), "\n  ") + "\n}"
	if len(text) > maxRule || recall.Inert(text) != text || !passes(text) {
		return ""
	}
	return text
}

// guessTrigger returns a line that fires wherever the forbidden word is used as the mistake used it.
func (r *Repeat) guessTrigger() string {
	hasWord := func(part string) bool { return strings.Contains(part, r.forbidden) }
	switch m := r.Mistake; {
	case m.Command != "":
		arguments := strings.Fields(m.Command)
		at, phrase := slices.IndexFunc(arguments, hasWord), []string{}
		for i, argument := range arguments {
			isOption := strings.HasPrefix(argument, "-")
			isSubcommand := i == 1 && at > 1 && !isOption
			if i == 0 || i == at || isSubcommand || isOption && strings.Contains(r.Lesson.Description, " "+argument) {
				phrase = append(phrase, argument)
			}
		}
		return "command " + rules.Quote(strings.Join(phrase, " "))
	case m.Line != "":
		files := "**/" + path.Base(m.Edit.Path)
		if extension := path.Ext(m.Edit.Path); extension != "" {
			files = "*" + extension
		}
		return "edit " + rules.Quote(files) + " adding " + rules.Quote(r.forbidden)
	default:
		parts := strings.Split(m.Edit.Path, "/")
		return "edit " + rules.Quote(strings.Join(parts[:slices.IndexFunc(parts, hasWord)+1], "/"))
	}
}

// tests returns a rule's fires and quiet lines: the mistake, and the nearest thing that is none.
func (r *Repeat) tests(t *rules.Trigger) (lines []string) {
	fires := func(m Mistake) bool { return t.Match(m.subject(), glob.MindCase).Fires }
	mistake := r.Mistake
	var harmless []Mistake
	if mistake.Command != "" {
		program, _, _ := strings.Cut(mistake.Command, " ")
		harmless = []Mistake{{Command: program + " --version"}, {Command: "git status"}, {Command: "ls"}}
	} else {
		// As little of the edit's text as will do.
		for _, text := range [][2]string{{"", ""}, {mistake.Line, ""}, {"", mistake.Line}} {
			short := mistake
			if short.Edit.Added, short.Edit.Removed = text[0], text[1]; fires(short) {
				mistake = short
				break
			}
		}
		mended := rules.Change{Path: mistake.Edit.Path, Removed: mistake.Edit.Added, Added: mistake.Edit.Removed}
		harmless = []Mistake{
			{Edit: mended}, {Edit: rules.Change{Path: "README.md"}}, {Edit: rules.Change{Path: "gitmem.rules"}},
		}
	}
	lines = []string{"fires " + mistake.example()}
	// `rules check` wants a test for each glob that matches no file yet.
	for _, pattern := range t.Globs() {
		if other := mistake; mistake.Command == "" && !glob.Match(pattern, mistake.Edit.Path) {
			other.Edit.Path = pathMatching(pattern)
			lines = append(lines, "fires "+other.example())
		}
	}
	if duty := t.Without(); duty != nil && duty.Kind() == rules.Command && len(duty.Words()) > 0 {
		done, subject := Mistake{Command: duty.Words()[0]}, mistake.subject()
		if subject.Past = rules.Earlier(done.subject()); !t.Match(subject, glob.MindCase).Fires {
			return append(lines, "quiet "+mistake.example()+" after "+done.example())
		}
	}
	if at := slices.IndexFunc(harmless, func(m Mistake) bool { return !fires(m) }); at >= 0 {
		lines = append(lines, "quiet "+harmless[at].example())
	}
	return lines
}

// example returns a mistake as a rule's test spells it.
func (m Mistake) example() string {
	if m.Command != "" {
		return "command " + quoteInert(m.Command)
	}
	kind := rules.Edit // which modifies
	if m.Edit.Kind == rules.Create || m.Edit.Kind == rules.Delete {
		kind = m.Edit.Kind
	}
	text := kind.String() + " " + rules.Quote(m.Edit.Path)
	if m.Edit.Removed != "" {
		text += " removing " + quoteInert(m.Edit.Removed)
	}
	if m.Edit.Added != "" {
		text += " adding " + quoteInert(m.Edit.Added)
	}
	return text
}

// quoteInert quotes a text so that a notice need not alter what looks like markup in it.
func quoteInert(text string) string {
	quoted := rules.Quote(text)
	if recall.Inert(quoted) != quoted {
		return strings.ReplaceAll(quoted, "<", `\u003c`)
	}
	return quoted
}

// pathMatching makes up a path that a glob is likely to match.
func pathMatching(pattern string) string {
	if alternatives, _ := glob.Expand(pattern); len(alternatives) > 0 {
		pattern = alternatives[0]
	}
	made := strings.NewReplacer("**/", "", "**", "example", "*", "example", "?", "x").Replace(pattern)
	return strings.Trim(strings.TrimPrefix(made, "./"), "/")
}

// passes reports whether a text is one sound rule, with a test for each of its globs, and all its tests hold.
func passes(text string) bool {
	set := rules.Compile(rules.File{Data: []byte(text)})
	if len(set.Problems) > 0 || len(set.Rules()) != 1 {
		return false
	}
	rule := set.Rules()[0]
	for _, g := range rule.Globs {
		covers := func(t rules.Test) bool { return t.Fires && glob.Match(g.Text, t.Subject) }
		if !slices.ContainsFunc(rule.Tests, covers) {
			return false
		}
	}
	return !slices.ContainsFunc(rule.Tests, func(t rules.Test) bool {
		subject := t.About()
		if len(t.After) > 0 {
			subject.Past = rules.Earlier(t.After[0].About())
		}
		return len(set.Match(subject)) > 0 != t.Fires
	})
}
