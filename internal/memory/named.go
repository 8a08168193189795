package memory

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"gitmem/internal/git"
	"gitmem/internal/lesson"
	"gitmem/internal/local"
	"gitmem/rules"
	"gitmem/store"
	"gitmem/templates"
)

// This file keeps track of the lessons that rules name, since a rule outlives its lesson.

// RulesNaming lists the rules that show a lesson: by naming it, or one that it has replaced.
// Each is written as `"NAME" (FILE:LINE)`.
func (lib *Library) RulesNaming(ctx context.Context, item Item) []string {
	return lib.rulesWith(func(ref string) bool {
		named, err := lib.Find(ctx, ref, View{})
		if err == nil && named.Key() != item.Key() {
			named, _, err = lib.Successor(ctx, named)
		}
		return err == nil && named.Key() == item.Key()
	})
}

func (lib *Library) rulesWith(isIt func(ref string) bool) (found []string) {
	for _, r := range lib.Rules().Rules() {
		if slices.ContainsFunc(r.Lessons, func(ref rules.Reference) bool { return isIt(ref.Text) }) {
			found = append(found, fmt.Sprintf("%s (%s:%d)", rules.Quote(r.Name), r.File, r.Line))
		}
	}
	return found
}

// NamedByRules returns a sentence for each of some lessons that a rule would lose with it.
// A reference that names no lesson is left for the write to report.
func (lib *Library) NamedByRules(ctx context.Context, refs ...string) (warnings []string) {
	for _, ref := range refs {
		if item, err := lib.Find(ctx, ref, View{}); err == nil && lib.Owns(item) {
			warnings = append(warnings, lib.namedBy(item.ID, lib.RulesNaming(ctx, item))...)
		}
	}
	return warnings
}

func (lib *Library) namedBy(id string, ruleNames []string) []string {
	if len(ruleNames) == 0 {
		return nil
	}
	say := templates.MessagesFor(&lib.Rules().Settings)
	return []string{say.Text("named.rule", "id", id, "rules", say.List(ruleNames))}
}

// LostToRules is [Library.NamedByRules] for the lessons whose files have been deleted or closed since a revision.
func (m *Memory) LostToRules(ctx context.Context, since store.Revision) (warnings []string) {
	head, err := m.Store.Head()
	if err != nil || head == since || since == (store.Revision{}) || len(m.Rules().Rules()) == 0 {
		return nil
	}
	changes, _ := m.Store.Diff(since, head) // a purge may have removed that revision
	for _, c := range changes {
		id, isLesson := store.LessonID(c.Path)
		if !isLesson || c.Old == "" {
			continue
		}
		data, _ := m.Store.Blob(c.Old) // then its id alone counts
		old, names := parseOrEmpty(data), lesson.NewResolver()
		names.Add(id, old.Name)
		warnings = append(warnings, m.namedBy(id, m.rulesWith(func(ref string) bool {
			if lesson.Closed(old.Status) || len(names.Resolve(ref)) == 0 {
				return false
			}
			item, err := m.Find(ctx, ref, View{})
			if err == nil {
				_, holds, _ := m.Successor(ctx, item)
				return !holds
			}
			return errors.Is(err, ErrNotFound)
		}))...)
	}
	return warnings
}

// PauseRetiring refuses once to retire a lesson that a rule names. It is for an agent that no hook watches.
func (m *Memory) PauseRetiring(ctx context.Context, ref string) error {
	warnings := m.NamedByRules(ctx, ref)
	if len(warnings) == 0 {
		return nil
	}
	paused := local.Claim{On: "retire:" + local.Digest(warnings[0]), Session: m.opts.Session}
	if m.wasPaused(paused) {
		return nil
	}
	if err := m.local.Claim(paused); err != nil {
		m.Warn(errors.Join(errors.New(warnings[0]), err)) // the retry would be refused too
		return nil
	}
	return errors.New(templates.MessagesFor(&m.Rules().Settings).Text("named.paused", "warnings", warnings[0]))
}

// OnceHad reports whether a reference may name a lesson that has been removed or made private. branch is
// the one given to [Library.UseFetched], if there is no store. Where its history is cut short, any may.
func (lib *Library) OnceHad(ctx context.Context, ref, branch string) (bool, error) {
	names := lesson.NewResolver()
	add := func(path string, data []byte) {
		if id, isLesson := store.LessonID(path); isLesson {
			names.Add(id, parseOrEmpty(data).Name)
		}
	}
	if lib.Initialized() {
		commits, err := lib.own.store.Log(ctx, store.LogFilter{})
		for _, commit := range commits {
			for _, c := range commit.Changes {
				if c.New == "" {
					data, _ := lib.own.store.Blob(c.Old) // then its id alone counts
					add(c.Path, data)
				}
			}
		}
		return len(names.Resolve(ref)) > 0, err
	}
	ctx = git.Offline(ctx)
	commits, err := lib.Project.Commits(ctx, branch, 0)
	objects := lib.Project.Git().Objects(ctx)
	defer objects.Close()
	for _, commit := range commits {
		// A store's first commit has no lesson, so one that seems to is the end of a shallow fetch.
		isLesson := func(c git.Change) bool { return strings.HasPrefix(c.Path, "lessons/") }
		if len(commit.Parents) == 0 && lib.Project.Shallow() &&
			(len(commits) == 1 || slices.ContainsFunc(commit.Changes, isLesson)) {
			return true, err
		}
		for _, c := range commit.Changes {
			if c.Kind == git.Deleted {
				_, data, _ := objects.Read(c.Old, lesson.MaxSize)
				add(c.Path, data)
			}
		}
	}
	return len(names.Resolve(ref)) > 0, err
}
