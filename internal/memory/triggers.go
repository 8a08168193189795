package memory

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"gitmem/internal/lesson"
	"gitmem/internal/memory/triggercheck"
	"gitmem/rules"
	"gitmem/templates"
)

// This file puts lessons to [triggercheck.Check].

// A writer waits for the check of a lesson. In a large project it stops searching after
// writePatience, and it gives up after writeTimeout.
const writePatience, writeTimeout = 650 * time.Millisecond, 5 * time.Second

// LacksTriggers reports whether a lesson can be shown at an action only by a guess from its text.
func (it Item) LacksTriggers() bool {
	return !it.HasWhen() && len(it.Paths)+len(it.Commands) == 0 && !it.Pinned && !it.Sensitive
}

// LackingTriggers returns the lessons that lack triggers.
func LackingTriggers(items []Item) []Item {
	return slices.DeleteFunc(slices.Clone(items), func(it Item) bool { return !it.LacksTriggers() })
}

// WrittenBy names the agent session whose mistakes a written lesson is tried on, if that is not [Library.Session].
func (lib *Library) WrittenBy(session string) { lib.writer = session }

// CheckText checks the triggers in the text of a lesson, which need not have been saved. It is quick in any project.
func (lib *Library) CheckText(ctx context.Context, id string, data []byte) (triggercheck.Result, error) {
	l, err := lesson.Parse(id, data)
	if err != nil {
		return triggercheck.Result{}, err
	}
	checked := lib.toCheck(l, false)
	checked.Text = l.Description + "\n" + l.Body
	setting := lib.checkSetting(cmp.Or(lib.writer, lib.Session()))
	setting.Patience = writePatience
	ctx, cancel := context.WithTimeout(ctx, writeTimeout)
	defer cancel()
	results, err := lib.check(ctx, setting, checked)
	if ctx.Err() != nil {
		err = nil // that only leaves less to say
	}
	return results[0], err
}

// CheckTriggers checks stored lessons, in the whole project. One lesson alone is also
// tried on the session's mistakes, as when it was written.
func (lib *Library) CheckTriggers(ctx context.Context, items []Item) ([]triggercheck.Result, error) {
	lessons, session := make([]triggercheck.Lesson, len(items)), ""
	for i, item := range items {
		lessons[i] = lib.toCheck(&lesson.Lesson{
			ID: item.ID, Project: item.Project, When: item.When, Paths: item.Paths, Commands: item.Commands,
			ImportedFrom: item.ImportedFrom, Pinned: item.Pinned, Sensitive: item.Sensitive,
		}, item.Global)
	}
	if len(items) == 1 {
		d, err := lib.Load(items[0])
		if err != nil {
			return nil, err
		}
		lessons[0].Text, session = d.Description+"\n"+d.Body, lib.Session()
	}
	return lib.check(ctx, lib.checkSetting(session), lessons...)
}

func (lib *Library) check(
	ctx context.Context, setting triggercheck.Setting, lessons ...triggercheck.Lesson,
) ([]triggercheck.Result, error) {
	results, err := triggercheck.Check(ctx, setting, lessons)
	if lib.Project != nil {
		triggercheck.UpdateWide(lib.local, lib.Project, results)
	}
	return results, err
}

func (lib *Library) toCheck(l *lesson.Lesson, global bool) triggercheck.Lesson {
	all := rules.OfLesson(l)
	return triggercheck.Lesson{
		ID: l.ID, When: l.When, LessonTriggers: all, Lacks: len(all.Triggers) == 0 && !l.Pinned && !l.Sensitive,
		ImportedFrom: l.ImportedFrom, Elsewhere: !lib.appliesHere(l.Project, global),
	}
}

func (lib *Library) checkSetting(session string) triggercheck.Setting {
	set := lib.Rules()
	setting := triggercheck.Setting{Project: lib.Project, Case: set.Case}
	setting.Messages = templates.MessagesFor(&set.Settings)
	if lib.opts.Work != nil {
		setting.Work = lib.opts.Work(lib.local, session)
	}
	return setting
}

// IsTooWide reports whether a lesson's trigger has been found to fire on much of the project's ordinary work.
func (lib *Library) IsTooWide(t *rules.Trigger) bool {
	if lib.Project == nil {
		return false
	}
	if lib.wide == nil {
		wide, _ := triggercheck.ReadWide(lib.local, lib.Project)
		lib.wide = &wide
	}
	return lib.wide.Has(t)
}

// widthState changes with each write to either store, and each day, as the project's history moves on.
func (lib *Library) widthState() string {
	state := Today().Format(time.DateOnly)
	for _, s := range []*indexedStore{lib.own, lib.personalStore()} {
		if s.store != nil {
			head, _ := s.store.Head() // whoever needs the lessons reports that they cannot be read
			state += fmt.Sprint(" ", head)
		}
	}
	return state
}

// NeedsWidthCheck reports whether [Library.CheckWidths] has work to do. It starts no process.
func (lib *Library) NeedsWidthCheck() bool {
	if lib.Project == nil {
		return false
	}
	_, state := triggercheck.ReadWide(lib.local, lib.Project)
	return state != lib.widthState()
}

// CheckWidths finds the lines that are too wide in all lessons, since those that
// arrive by sync or import have not been checked here.
func (lib *Library) CheckWidths(ctx context.Context) error {
	if !lib.NeedsWidthCheck() {
		return nil
	}
	state := lib.widthState()
	items, err := lib.List(ctx, Filter{Unasked: true})
	if err != nil {
		return err
	}
	var lessons []triggercheck.Lesson
	for _, item := range items {
		if item.HasWhen() {
			compiled := rules.LessonTriggers{Triggers: item.Triggers()}
			lessons = append(lessons, triggercheck.Lesson{LessonTriggers: compiled})
		}
	}
	setting := triggercheck.Setting{Project: lib.Project, Case: lib.Rules().Case, HistoryOnly: true}
	results, err := triggercheck.Check(ctx, setting, lessons)
	if err == nil {
		triggercheck.ReplaceWide(lib.local, lib.Project, state, results)
	}
	return err
}
