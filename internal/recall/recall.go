// Package recall decides what to put before an agent unasked, and lays it out
// within a budget.
//
// The For functions choose notes; [Layout.Compose] turns them into text.
// [Preview] does both as the prompt hook would for a fresh session.
package recall

import (
	"cmp"
	"context"
	"errors"
	"hash/adler32"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"gitmem/internal/glob"
	"gitmem/internal/memory"
	"gitmem/internal/project"
	"gitmem/internal/shell"
	"gitmem/internal/text/dedupe"
	"gitmem/rules"
	"gitmem/templates"
)

// A Note is one thing to show: a lesson, or a text under a heading.
type Note struct {
	Lesson  *memory.Item
	Heading string
	Text    string

	Action rules.Action
	Rule   string // the rule that asked for it, if one did
	Why    string // for people: what made it fire
	// Whole asks for the lesson's body, where otherwise only the best short one has it.
	Whole bool
	// Surplus marks a match beyond the limit, which is counted and not shown.
	Surplus bool
}

// Key names the note in a context's record of what it has been shown.
func (n Note) Key() string {
	if n.Lesson != nil {
		return n.Lesson.Key()
	}
	return "text:" + n.Heading + strconv.FormatUint(uint64(adler32.Checksum([]byte(n.Text))), 36)
}

// Preview returns what the prompt hook would show a fresh session in dir.
func Preview(ctx context.Context, m *memory.Memory, dir, prompt string) (Page, error) {
	notes, err := ForPrompt(ctx, m, dir, prompt, nil)
	return NewLayout(m).Compose(nil, notes), err
}

// ForPrompt returns the notes for what a user typed in dir: those of rules, of
// paths that it names, and of its words. touched are the session's files. On an
// error the notes found so far are still returned.
func ForPrompt(ctx context.Context, m *memory.Memory, dir, prompt string, touched []string) ([]Note, error) {
	if FromClient(prompt) {
		return nil, nil
	}
	byRule, ruleErr := ForRules(ctx, m, rules.Prompt, prompt)
	byPath, pathErr := forMentions(ctx, m, dir, prompt)
	byWords, wordErr := ForWords(ctx, m, prompt, touched)
	// A folder with hundreds of lessons must not crowd out those that the words
	// ask for, nor yield a new page each time that it is named.
	kept := len(byPath)
	if limit := m.Rules().Settings.Recall.Limit; limit > 0 {
		kept = min(kept, limit)
	}
	for i := kept; i < len(byPath); i++ {
		byPath[i].Surplus = byPath[i].Rule == ""
	}
	return Merge(byRule, byPath[:kept], byWords, forMeaning(ctx, m, prompt, byWords), byPath[kept:]), errors.Join(ruleErr, pathErr, wordErr)
}

// FromClient reports whether a prompt is the client's news of a finished
// background task, which it sends as if the user had typed it.
func FromClient(prompt string) bool {
	return strings.HasPrefix(strings.TrimSpace(prompt), "<task-notification>")
}

// maxMentions bounds the work on a pasted log.
const maxMentions = 500

// Mentions returns the project-relative paths that a text typed in dir may name.
func Mentions(m *memory.Memory, dir, text string) []string {
	mentioned := shell.MentionedPaths(text)
	if len(mentioned) == 0 || m.Project == nil {
		return nil
	}
	here, _ := m.Project.Rel(dir)
	roots := m.Project.Roots()
	var paths []string
	for _, path := range mentioned[:min(len(mentioned), maxMentions)] {
		if filepath.IsAbs(path) {
			if rel, ok := project.Innermost(roots, path); ok {
				paths = append(paths, rel)
			}
			continue
		}
		// People name files from the top of the project, or from where they are.
		for _, from := range slices.Compact([]string{".", cmp.Or(here, ".")}) {
			if rel := filepath.Join(from, path); filepath.IsLocal(rel) {
				paths = append(paths, filepath.ToSlash(rel))
			}
		}
	}
	return paths
}

func forMentions(ctx context.Context, m *memory.Memory, dir, text string) ([]Note, error) {
	paths := Mentions(m, dir, text)
	read, readErr := ForPaths(ctx, m, rules.Read, paths)
	edit, editErr := ForRules(ctx, m, rules.Edit, paths...)
	notes := Merge(read, edit)
	for i := range notes {
		notes[i].Action, notes[i].Whole = rules.Show, false // naming a file is not yet touching it
	}
	return notes, errors.Join(readErr, editErr)
}

// maxCounted bounds the count of matches beyond the limit.
const maxCounted = 1000

// ForWords returns the lessons that match a text well enough to show unasked.
func ForWords(ctx context.Context, m *memory.Memory, text string, touched []string) ([]Note, error) {
	settings := m.Rules().Settings.Recall
	if !settings.Enabled {
		return nil, nil
	}
	items, err := m.Search(ctx, memory.Query{
		Filter: memory.Filter{Unasked: true}, Text: text, Files: touched, Limit: maxCounted, OnlyConfident: true,
	})
	var notes []Note
	for i := range items {
		notes = append(notes, Note{Lesson: &items[i], Why: "its words match", Surplus: settings.Limit > 0 && i >= settings.Limit})
	}
	return notes, err
}

// ForPaths returns the notes of rules and lessons for reading or editing
// project-relative paths.
func ForPaths(ctx context.Context, m *memory.Memory, trigger rules.Trigger, paths []string) ([]Note, error) {
	if len(paths) == 0 {
		return nil, nil
	}
	notes, ruleErr := ForRules(ctx, m, trigger, paths...)
	if !m.Rules().Settings.Paths.Enabled {
		return notes, ruleErr
	}
	items, err := m.ForPaths(ctx, paths)
	byPath := make([]Note, len(items))
	narrowness := map[*memory.Item]int{}
	for i := range items {
		pattern := matching(items[i].Paths, paths)
		byPath[i], narrowness[&items[i]] = Note{Lesson: &items[i], Why: "its paths include " + pattern}, len(glob.Prefix(pattern))
		if trigger == rules.Edit {
			byPath[i].Action, byPath[i].Whole = rules.Pause, true
		}
	}
	// If not all fit, a lesson about this very file beats one about every file.
	slices.SortStableFunc(byPath, func(a, b Note) int { return narrowness[b.Lesson] - narrowness[a.Lesson] })
	return append(notes, byPath...), errors.Join(ruleErr, err)
}

func matching(patterns, paths []string) string {
	for _, pattern := range patterns {
		if slices.ContainsFunc(paths, func(path string) bool { return glob.Match(pattern, path) }) {
			return pattern
		}
	}
	return ""
}

// ForError returns the notes for the output of a failed command.
func ForError(ctx context.Context, m *memory.Memory, output string) ([]Note, error) {
	notes, ruleErr := ForRules(ctx, m, rules.Error, output)
	if !m.Rules().Settings.Errors.Enabled {
		return notes, ruleErr
	}
	// Tools state the error first or last; the middle of a long log is noise.
	const edge = 2000
	if len(output) > 2*edge {
		output = strings.ToValidUTF8(output[:edge]+"\n"+output[len(output)-edge:], "")
	}
	byWords, err := ForWords(ctx, m, output, nil)
	return Merge(notes, byWords), errors.Join(ruleErr, err)
}

// ForRules returns the notes of the rules that match. A rule holds even when
// its lesson cannot be had.
func ForRules(ctx context.Context, m *memory.Memory, trigger rules.Trigger, subjects ...string) (notes []Note, err error) {
	set := m.Rules()
	for _, firing := range set.Match(trigger, subjects...) {
		messages := templates.MessagesFor(&set.Settings)
		base := Note{Action: firing.Action, Rule: firing.Rule, Why: "rule " + rules.Quote(firing.Rule) + " matches " + firing.Pattern}
		texts := []string{firing.Text}
		var lessons []Note
		for _, ref := range firing.Lessons {
			item, found, findErr := m.ForRule(ctx, ref)
			err = errors.Join(err, findErr)
			if found {
				note := base
				note.Lesson, note.Whole = &item, firing.Action != rules.Show
				lessons = append(lessons, note)
			} else if firing.Action != rules.Show && item.ID == "" {
				texts = append(texts, messages.Text("notes.missing", "id", ref))
			}
		}
		base.Heading, base.Text = messages.Text("notes.rule", "rule", firing.Rule), strings.TrimSpace(strings.Join(texts, "\n"))
		if base.Text != "" || firing.Action == rules.Deny {
			notes = append(notes, base)
		}
		notes = append(notes, lessons...)
	}
	return notes, err
}

// Merge joins lists of notes, keeping the first of each.
func Merge(lists ...[]Note) []Note {
	return dedupe.By(slices.Concat(lists...), Note.Key)
}
