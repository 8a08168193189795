package memory

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"gitmem/internal/lesson"
	"gitmem/internal/local"
	"gitmem/internal/memory/anchor"
)

// HasCodeOf reports whether this checkout holds the code that a lesson with this
// project key speaks of. In a pool it may be another project's.
func (lib *Library) HasCodeOf(project string) bool {
	return lib.Project != nil && !lib.Project.Bare && lib.appliesHere(project, false)
}

func (w *Memory) stampAll(ctx context.Context, anchors []lesson.Anchor) (stamped []lesson.Anchor, err error) {
	if len(anchors) > 0 && (w.Project == nil || w.Project.Bare) {
		return nil, errors.New("an anchor needs a project's checkout, so a personal lesson cannot have one")
	}
	checkout := anchor.NewCheckout(w.Project)
	for _, a := range anchors {
		a, err = checkout.Stamp(ctx, a)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(stamped, a) {
			stamped = append(stamped, a)
		}
	}
	return stamped, nil
}

func (w *Memory) stampDraft(ctx context.Context, d *Draft) (err error) {
	d.Anchors, err = w.stampAll(ctx, d.Anchors)
	if len(d.Anchors) > 0 && d.Project == "" && w.Pooled() {
		d.Project = w.ProjectNames()[0] // or the pool's other projects would find the code gone
	}
	return err
}

// stampWritten stamps the anchors that were typed into a lesson. One that
// cannot be stamped stays as it is, for `stale` to report.
func (m *Memory) stampWritten(l *lesson.Lesson, old []byte) []lesson.Change {
	if len(l.Anchors) == 0 || !m.HasCodeOf(l.Project) {
		return nil
	}
	// Setting the key would drop an anchor that could not be read.
	if slices.ContainsFunc(l.Warnings, isAnchorWarning) {
		return nil
	}
	before, err := lesson.Parse(l.ID, old)
	if err != nil {
		before = &lesson.Lesson{}
	}
	checkout, anchors := anchor.NewCheckout(m.Project), slices.Clone(l.Anchors)
	for i, a := range anchors {
		samePlace := slices.IndexFunc(before.Anchors, func(b lesson.Anchor) bool {
			return anchor.Stamped(b) && b.File == a.File && b.From == a.From && b.To == a.To
		})
		repointed := samePlace < 0 && slices.ContainsFunc(before.Anchors, func(b lesson.Anchor) bool { return b.Hash == a.Hash })
		if anchor.Stamped(a) && !repointed {
			continue
		}
		if samePlace >= 0 && l.Fingerprint() == before.Fingerprint() {
			anchors[i] = before.Anchors[samePlace] // saving the same text again confirms nothing
		} else if stamped, err := checkout.Stamp(context.Background(), a); err == nil {
			anchors[i] = stamped
		}
	}
	if slices.Equal(anchors, l.Anchors) {
		return nil
	}
	changes := []lesson.Change{lesson.SetList("anchors", anchorStrings(anchors))}
	if l.Project == "" && m.Pooled() {
		changes = append(changes, lesson.Set("project", m.ProjectNames()[0]))
	}
	return changes
}

func isAnchorWarning(p lesson.Problem) bool { return strings.Contains(p.Cause, "anchor") }

// A CodeChange marks a lesson whose anchored code is no longer as it was.
type CodeChange struct {
	Anchor string `json:"anchor"`           // as the lesson has it
	File   string `json:"file"`             // by its present name
	Since  string `json:"since,omitempty"`  // the commit at which it was anchored
	Commit string `json:"commit,omitempty"` // the last one to touch the file
}

// Note says in a few words why the lesson is in doubt.
func (c *CodeChange) Note() string {
	return "the code changed since " + cmp.Or(c.Since, "it was anchored")
}

// flagged is a lesson's entry in [local.CodeChanges], which lets a hook mark
// lessons without looking at code. Worktrees differ, so each has its own.
type flagged struct {
	Rev string `json:"rev"`
	CodeChange
}

// trimFlags drops the marks of lessons that are gone, in every checkout.
func (lib *Library) trimFlags() error {
	lib.flagged = nil
	return local.Trim(lib.local, local.CodeChanges, func(flags *map[string]flagged) {
		maps.DeleteFunc(*flags, func(id string, _ flagged) bool { return lib.RevOf(id) == "" })
	})
}

// SaveCodeChanges makes these the lessons that are marked in this checkout.
func (m *Memory) SaveCodeChanges(items []Item) {
	m.flagged = map[string]flagged{}
	for _, item := range items {
		m.flagged[item.ID] = flagged{item.Rev, *item.CodeChanged}
	}
	m.saveFlags()
}

// saveFlags gives no key: the marks hold until the next check replaces them.
func (m *Memory) saveFlags() { m.local.Keep(local.CodeChanges.For(m.Project.Root), "", m.flagged) }

func (lib *Library) flags() map[string]flagged {
	if lib.flagged == nil {
		lib.flagged, _ = local.Last[map[string]flagged](lib.local, local.CodeChanges.For(lib.Project.Root))
	}
	if main := lib.Project.MainRoot(); lib.flagged == nil && main != lib.Project.Root {
		lib.flagged, _ = local.Last[map[string]flagged](lib.local, local.CodeChanges.For(main)) // a new worktree
	}
	if lib.flagged == nil {
		lib.flagged = map[string]flagged{}
	}
	return lib.flagged
}

// flag marks a lesson whose work is lacking here, and one that still has the anchor
// that was found changed.
func (lib *Library) flag(item *Item, view View) {
	if item.ID == "" || item.Global || view.AsOf != "" || lib.Project == nil {
		return
	}
	item.Unlanded = lib.unlanded(item.entry)
	f, found := lib.flags()[item.ID]
	if found && f.Rev != item.Rev {
		d, err := lib.Load(*item)
		found = err == nil && slices.Contains(anchorStrings(d.Anchors), f.Anchor)
	}
	if found {
		item.CodeChanged = &f.CodeChange
	}
}

func (m *Memory) unflag(id string) {
	if m.Project != nil && m.flags()[id].Rev != "" {
		delete(m.flagged, id)
		m.saveFlags()
	}
}
