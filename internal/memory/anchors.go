package memory

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"path"
	"slices"
	"strings"

	"gitmem/internal/lesson"
	"gitmem/internal/local"
	"gitmem/internal/memory/anchor"
	"gitmem/internal/textutil"
	"gitmem/store"
)

// stampAnchors adds to anchors the commit and the hash of their code as it stands.
func (m *Memory) stampAnchors(ctx context.Context, anchors []lesson.Anchor) (stamped []lesson.Anchor, err error) {
	if len(anchors) > 0 && (m.Project == nil || m.Project.Bare) {
		return nil, errors.New("an anchor needs a project's checkout, so a personal lesson cannot have one")
	}
	checkout := anchor.NewCheckout(m.Project)
	for _, a := range anchors {
		a, err = checkout.Stamp(ctx, a)
		if err != nil {
			return nil, err
		}
		stamped = append(stamped, a)
	}
	return textutil.Unique(stamped), nil
}

// typedAnchorKeys stamps the anchors that were typed into a lesson, whose earlier version
// may be nil. One that cannot be stamped stays as it is, for `stale` to report.
func (m *Memory) typedAnchorKeys(l, before *lesson.Lesson) []lesson.Change {
	// Setting the key would drop an anchor that could not be read.
	unread := slices.ContainsFunc(l.Warnings, func(p lesson.Problem) bool {
		return strings.Contains(p.Cause, "anchor")
	})
	if len(l.Anchors) == 0 || !m.HasCodeOf(l.Project) || unread {
		return nil
	}
	before = cmp.Or(before, &lesson.Lesson{})
	checkout, anchors := anchor.NewCheckout(m.Project), slices.Clone(l.Anchors)
	for i, a := range anchors {
		samePlace := slices.IndexFunc(before.Anchors, func(b lesson.Anchor) bool {
			return anchor.Stamped(b) && b.File == a.File && b.From == a.From && b.To == a.To
		})
		sameHash := slices.ContainsFunc(before.Anchors, func(b lesson.Anchor) bool { return b.Hash == a.Hash })
		if repointed := samePlace < 0 && sameHash; anchor.Stamped(a) && !repointed {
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
	return append(m.projectKeys(l), lesson.SetList("anchors", anchorStrings(anchors)))
}

// projectKeys limits a lesson in a pool to this project, since no other has its code or its branch.
func (m *Memory) projectKeys(l *lesson.Lesson) []lesson.Change {
	if l.Project != "" || !m.Pooled() {
		return nil
	}
	return []lesson.Change{lesson.Set("project", m.ProjectNames()[0])}
}

// renewAnchors ties a lesson's anchors to their code as it is now, wherever that has moved.
func (m *Memory) renewAnchors(ctx context.Context, l *lesson.Lesson) []lesson.Change {
	if len(l.Anchors) == 0 || !m.HasCodeOf(l.Project) {
		return nil
	}
	checkout := anchor.NewCheckout(m.Project)
	var renewed []lesson.Anchor
	for _, a := range l.Anchors {
		now, exists := checkout.Renew(ctx, a)
		if !exists {
			m.Warn(store.Effectf("%s: dropped the anchor %s, whose code is gone; `gitmem confirm --anchor` sets another",
				l.ID, anchor.Place(a)))
			continue
		}
		// The code may have moved to a file that the team has not seen. The old name still leads there.
		if now.File != path.Clean(a.File) && len(m.Project.Published(ctx, []string{now.File})) == 0 {
			now.File = a.File
		}
		renewed = append(renewed, now)
	}
	return []lesson.Change{lesson.SetList("anchors", anchorStrings(renewed))}
}

func anchorStrings(anchors []lesson.Anchor) []string {
	texts := make([]string, len(anchors))
	for i, a := range anchors {
		texts[i] = a.String()
	}
	return texts
}

// A CodeChange marks a lesson whose code is no longer as it was: an anchor's
// lines have changed, or something that it names is gone.
type CodeChange struct {
	Anchor string `json:"anchor"`          // as the lesson has it; empty for a name
	File   string `json:"file"`            // an anchor's by its present name, or the one that had the name
	Since  string `json:"since,omitempty"` // the commit at which it was anchored
	// Commit is the last one to touch an anchor's file, or the one that removed the name.
	Commit    string `json:"commit,omitempty"`
	Name      string `json:"name,omitempty"`      // the file or identifier that is gone
	Successor string `json:"successor,omitempty"` // its new name, if git shows one
}

// Note says in a few words why the lesson is in doubt.
func (c *CodeChange) Note() string {
	if c.Name != "" {
		return c.Name + " is gone"
	}
	return "the code changed since " + cmp.Or(c.Since, "it was anchored")
}

// concerns reports whether a lesson still has the anchor or the name.
func (c *CodeChange) concerns(l *lesson.Lesson) bool {
	if c.Name != "" {
		return anchor.ReliesOn(l, c.Name)
	}
	return slices.Contains(anchorStrings(l.Anchors), c.Anchor)
}

// A codeMark is a lesson's entry in [local.CodeChanges], which lets a hook mark
// lessons without looking at code. Worktrees differ, so each has its own.
type codeMark struct {
	Rev string `json:"rev"`
	CodeChange
}

// codeChange returns a lesson's mark, unless an edit has taken out what it is about.
func (lib *Library) codeChange(item Item) *CodeChange {
	mark, found := lib.readCodeMarks()[item.ID]
	if found && mark.Rev != item.Rev {
		d, err := lib.Load(item)
		found = err == nil && mark.concerns(d.Lesson)
	}
	if !found {
		return nil
	}
	return new(mark.CodeChange)
}

func (lib *Library) readCodeMarks() map[string]codeMark {
	if lib.codeMarks == nil {
		lib.codeMarks, lib.markedAt = local.Last[map[string]codeMark](lib.local, local.CodeChanges.For(lib.Project.Root))
	}
	if main := lib.Project.MainRoot(); lib.codeMarks == nil && main != lib.Project.Root {
		lib.codeMarks, _ = local.Last[map[string]codeMark](lib.local, local.CodeChanges.For(main)) // a new worktree
	}
	if lib.codeMarks == nil {
		lib.codeMarks = map[string]codeMark{}
	}
	return lib.codeMarks
}

// SaveCodeChanges makes these the lessons that are marked in this checkout, as checked at a commit.
func (m *Memory) SaveCodeChanges(head string, items []Item) {
	m.codeMarks, m.markedAt = map[string]codeMark{}, head
	for _, item := range items {
		m.codeMarks[item.ID] = codeMark{item.Rev, *item.CodeChanged}
	}
	m.saveCodeMarks()
}

// CodeHasMoved reports whether HEAD is not where the last check of this checkout found it. It starts no process.
func (lib *Library) CodeHasMoved() bool {
	if lib.Project == nil || lib.Project.Bare {
		return false
	}
	lib.readCodeMarks()
	head := lib.Project.Head()
	return head != "" && head != lib.markedAt
}

// saveCodeMarks has the commit as its key. The marks hold all the same until the next check replaces them.
func (m *Memory) saveCodeMarks() {
	m.local.Keep(local.CodeChanges.For(m.Project.Root), m.markedAt, m.codeMarks)
}

func (m *Memory) dropCodeMark(id string) {
	if m.Project != nil && m.readCodeMarks()[id].Rev != "" {
		delete(m.codeMarks, id)
		m.saveCodeMarks()
	}
}

// trimCodeMarks drops the marks of lessons that are gone, in every checkout.
func (lib *Library) trimCodeMarks() error {
	lib.codeMarks = nil
	return local.Trim(lib.local, local.CodeChanges, func(marks *map[string]codeMark) {
		maps.DeleteFunc(*marks, func(id string, _ codeMark) bool { return lib.RevOf(id) == "" })
	})
}
