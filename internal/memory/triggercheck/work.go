package triggercheck

import (
	"context"
	"slices"
	"strings"
	"time"
	"unicode"

	"gitmem/internal/git"
	"gitmem/internal/memory/replay"
	"gitmem/internal/secret"
	"gitmem/internal/shell"
	"gitmem/internal/textutil"
	"gitmem/rules"
)

// This file tries a lesson's triggers on the mistake that its writer has just made or mended.
//
// Nothing says which of a session's edits and commands a lesson is about, and often it is none.
// So a miss is reported only where something ties the two together, such as a name in both.

// Work is what agents have done on this machine. The zero Work is nothing.
type Work struct {
	Attempts           // of the session that writes the lesson
	Turn     time.Time // when its present turn began
	Base     string    // the commit at which it began
	Edited   []string  // the files that it has just edited, by any means
	// Commands returns the recent commands of all sessions. It may be nil.
	Commands func() []string
}

// Attempts are the latest things that a session did and that may have been mistakes, oldest first.
type Attempts struct {
	Edits    []Edit    `json:"edits,omitempty"`
	Failures []Failure `json:"failures,omitempty"`
	// Corrected are the commands that ran just before the user's last correction.
	Corrected []string `json:"corrected,omitempty"`
}

// An Edit is a change that a session made or tried to make, with the lines that differ.
type Edit struct {
	At      time.Time `json:"at"`
	Path    string    `json:"path"`
	Removed string    `json:"removed,omitempty"`
	Added   string    `json:"added,omitempty"`
	Created bool      `json:"created,omitempty"`
	Deleted bool      `json:"deleted,omitempty"`
	Cut     bool      `json:"cut,omitempty"` // the text is not all there
}

// A Failure is a command that failed.
type Failure struct {
	Command string `json:"command"`
	Output  string `json:"output,omitempty"` // none if it was too long to keep
	Mended  bool   `json:"mended,omitempty"` // a changed command has worked since
}

// Made returns the edit as it was made.
func (e Edit) Made() rules.Change {
	return rules.Change{Path: e.Path, Kind: kindOf(e.Created, e.Deleted), Removed: e.Removed, Added: e.Added}
}

// undone returns the edit that would bring back what this one mended.
func (e Edit) undone() rules.Change {
	return rules.Change{Path: e.Path, Kind: kindOf(e.Deleted, e.Created), Removed: e.Added, Added: e.Removed}
}

func kindOf(creates, deletes bool) rules.Kind {
	switch {
	case creates:
		return rules.Create
	case deletes:
		return rules.Delete
	}
	return rules.Modify
}

// A suspect is a change that may be a lesson's mistake.
type suspect struct {
	rules.Change
	cut    bool
	latest bool // it undoes the last edit of the present turn
}

// maxDiffed is how many of the files that were just edited are compared with the session's start.
const maxDiffed = 8

// suspects lists, latest first, what the session's edits took away, and what those of earlier
// turns brought in, since the user may have corrected that. The checkout's diff adds what
// commands changed, and the whole of long edits.
func (c *checker) suspects(ctx context.Context) (all []suspect) {
	for i, e := range slices.Backward(c.Work.Edits) {
		earlier := e.At.Before(c.Work.Turn)
		all = append(all, suspect{e.undone(), e.Cut, i == len(c.Work.Edits)-1 && !earlier})
		if earlier {
			all = append(all, suspect{Change: e.Made(), cut: e.Cut})
		}
	}
	edited := c.Work.Edited[max(0, len(c.Work.Edited)-maxDiffed):]
	if len(edited) == 0 || c.Work.Base == "" {
		return all
	}
	// If that commit has been rebased away, the edits above must do.
	diffs, _ := c.Project.Git().Diff(ctx, c.Work.Base, git.WorkingTree, git.DiffOptions{Paths: edited, Patch: true})
	for _, d := range replay.Edits(diffs) {
		e := Edit{Path: d.Path, Removed: d.Removed, Added: d.Added}
		e.Created, e.Deleted = d.Kind == rules.Create, d.Kind == rules.Delete
		all = append(all, suspect{Change: e.undone()})
	}
	return all
}

// missed says what the session did that a lesson seems to be about and none of its lines fires on, or "".
func (c *checker) missed(l *Lesson, lines []*line, suspects []suspect) string {
	onEdits := only(lines, (*line).isOnEdits)
	onCommands := only(lines, func(l *line) bool { return l.trigger.Kind() == rules.Command })
	onErrors := only(lines, func(l *line) bool { return l.trigger.Kind() == rules.Error })
	if c.meetsEdit(onEdits, suspects) || c.meetsCommand(lines) {
		return ""
	}
	words := wordsOf(l.Text)
	if s, text := c.missedEdit(words, onEdits, suspects); s.Path != "" && text != "" {
		return c.say("triggers.missed_edit", "id", l.ID, "file", s.Path, "text", quoted(text))
	}
	if command := c.missedCommand(words, onCommands); command != "" {
		return c.say("triggers.missed_command", "id", l.ID, "command", quoted(command))
	}
	for _, f := range slices.Backward(c.Work.Failures) {
		if len(onErrors) > 0 && f.Output != "" && (f.Mended || namesCommand(words, words, f.Command)) {
			return c.say("triggers.missed_error", "id", l.ID, "command", quoted(f.Command))
		}
	}
	return ""
}

func (c *checker) meetsEdit(lines []*line, suspects []suspect) bool {
	for _, s := range suspects {
		subject := rules.AboutChange(s.Change)
		for _, l := range lines {
			// The mistake of a line with "without" is an edit that was not made, so no edit shows it.
			if c.fires(l, subject) || l.trigger.Without() != nil {
				return true
			}
		}
	}
	return false
}

func (c *checker) meetsCommand(lines []*line) bool {
	var subjects []*rules.Subject
	for _, f := range c.Work.Failures {
		subjects = append(subjects, rules.About(rules.Command, f.Command), rules.About(rules.Error, f.Output))
	}
	for _, command := range c.Work.Corrected {
		subjects = append(subjects, rules.About(rules.Command, command))
	}
	return slices.ContainsFunc(subjects, func(s *rules.Subject) bool {
		return slices.ContainsFunc(lines, func(l *line) bool { return c.fires(l, s) })
	})
}

// missedEdit returns the suspect that is most surely the lesson's mistake, with its telling line.
func (c *checker) missedEdit(words map[string]bool, lines []*line, suspects []suspect) (suspect, string) {
	if len(lines) == 0 {
		return suspect{}, ""
	}
	// It has the very text that a line looks for, in a file that the line does not name.
	for _, s := range suspects {
		for _, l := range lines {
			if !l.trigger.Adds() || l.isWide() {
				continue
			}
			anywhere, subject := l.trigger.Anywhere(), rules.AboutChange(s.Change)
			if at := anywhere.LinesAdded(subject, c.Case); len(at) > 0 && anywhere.Match(subject, c.Case).Fires {
				return s, strings.Split(s.Added, "\n")[at[0]-1]
			}
		}
	}
	whole := only(suspects, func(s suspect) bool { return !s.cut })
	// It brings in a name that the lesson quotes.
	for _, s := range whole {
		if text := lineWithNewWord(s.Change, func(word string) bool { return words["`"+word] }); text != "" {
			return s, text
		}
	}
	// It was mended just now, in a line's own files, and that line's text has never been seen anywhere.
	for _, s := range whole {
		unseen := func(l *line) bool { return l.trigger.NeedsText(s.Change, c.Case) && !l.hasMatched() }
		if s.latest && slices.ContainsFunc(lines, unseen) {
			return s, lineWithNewWord(s.Change, func(string) bool { return true })
		}
	}
	return suspect{}, ""
}

// minName is the length from which a word tells one piece of code from another.
const minName = 4

// lineWithNewWord returns the first line in which a change brings in a wanted word, or "".
func lineWithNewWord(change rules.Change, wanted func(string) bool) string {
	had := wordsOf(change.Removed)
	isNew := func(word string) bool { return len(word) >= minName && !had[word] && wanted(word) }
	for text := range strings.Lines(change.Added) {
		if slices.ContainsFunc(splitWords(text), isNew) {
			return text
		}
	}
	return ""
}

// missedCommand returns the latest failed or corrected command that the lines were meant for, or "".
func (c *checker) missedCommand(words map[string]bool, lines []*line) string {
	if len(lines) == 0 {
		return ""
	}
	var texts []string
	for _, l := range lines {
		texts = append(texts, strings.NewReplacer(`\b`, " ", `\s`, " ").Replace(l.trigger.Line()))
	}
	programs := wordsOf(strings.Join(texts, " "))
	for _, f := range slices.Backward(c.Work.Failures) {
		if namesCommand(programs, words, f.Command) || namesCommand(words, words, f.Command) ||
			f.Mended && namesProgram(programs, f.Command) {
			return f.Command
		}
	}
	for _, command := range slices.Backward(c.Work.Corrected) {
		if namesCommand(programs, words, command) {
			return command
		}
	}
	return ""
}

// namesCommand reports whether a command line runs one of the programs with one of the words as an argument.
func namesCommand(programs, words map[string]bool, commandLine string) bool {
	return slices.ContainsFunc(commandsIn(commandLine), func(command []string) bool {
		isNamed := func(argument string) bool { return len(argument) > 2 && words[argument] }
		return programs[command[0]] && (len(command) == 1 || slices.ContainsFunc(command[1:], isNamed))
	})
}

func namesProgram(programs map[string]bool, commandLine string) bool {
	return slices.ContainsFunc(commandsIn(commandLine), func(command []string) bool { return programs[command[0]] })
}

// commandsIn returns the words of each command of a command line.
func commandsIn(commandLine string) (commands [][]string) {
	for _, command := range shell.Parse(commandLine, "/").Commands {
		if words := splitWords(command); len(words) > 0 {
			commands = append(commands, words)
		}
	}
	return commands
}

// wordsOf returns a text's words. One that is spelled or quoted as code is also there after a backtick.
func wordsOf(text string) map[string]bool {
	words := map[string]bool{}
	for i, part := range strings.Split(text, "`") {
		for _, word := range splitWords(part) {
			words[word] = true
			if i%2 == 1 || strings.Contains(part, word+"(") || isCoined(word) {
				words["`"+word] = true
			}
		}
	}
	return words
}

// isCoined reports whether a word is spelled in snake case or camel case.
func isCoined(word string) bool {
	return strings.Contains(word, "_") || unicode.IsLower([]rune(word)[0]) && word != strings.ToLower(word)
}

func splitWords(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool {
		return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r)
	})
}

// quoted returns a piece of the session's work for a message.
func quoted(text string) string {
	const length = 100
	return textutil.Shorten(secret.Mask(text), length)
}
