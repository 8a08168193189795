package memory

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"gitmem/internal/textutil"
	"gitmem/store"
)

// A Conflict is a lesson that has other versions which could not be merged.
type Conflict struct {
	ID       string `json:"id"`
	Rev      string `json:"rev"`     // the version that counts until it is resolved
	Current  string `json:"current"` // its text
	Others   []Side `json:"others"`
	Private  bool   `json:"private"`
	Recorded        // of the version that counts

	path string
}

// A Side is the other version in a conflict.
type Side struct {
	Rev     string `json:"rev"`
	File    string `json:"file"`
	Deleted bool   `json:"deleted,omitempty"` // that side removed the lesson
	Text    string `json:"text"`
	Diff    string `json:"diff"` // from the current version
	Recorded
}

// Recorded says who wrote a version, and when. Only [Memory.AuthoredConflicts] fills it in.
type Recorded struct {
	Author string    `json:"author,omitempty"`
	Date   time.Time `json:"date,omitzero"`
}

// Conflicts lists the unresolved conflicts by id. Never nil.
func (m *Memory) Conflicts() ([]Conflict, error) {
	head, err := m.Store.Head()
	if err != nil {
		return nil, err
	}
	files, err := m.Store.ConflictFiles(head)
	if err != nil {
		return nil, err
	}
	conflicts := []Conflict{}
	for _, f := range files {
		subject, _ := store.ConflictOf(f.Path)
		current, err := m.Store.Lookup(head, subject)
		if err != nil {
			return nil, err
		}
		versions, err := m.Store.Blobs(current.Blob, f.Blob)
		if err != nil {
			return nil, err
		}
		at := slices.IndexFunc(conflicts, func(c Conflict) bool { return c.path == subject })
		if at < 0 {
			at = len(conflicts)
			conflicts = append(conflicts, Conflict{
				ID: nameOf(subject), Rev: current.Blob, Current: textutil.Readable(versions[0]),
				Private: f.Private, path: subject,
			})
		}
		conflicts[at].Others = append(conflicts[at].Others, Side{
			Rev: f.Blob, File: filepath.Join(m.Store.Dir(), filepath.FromSlash(f.Path)), Deleted: len(versions[1]) == 0,
			Text: textutil.Readable(versions[1]), Diff: Difference("current", "other", versions[0], versions[1]),
		})
	}
	slices.SortFunc(conflicts, func(a, b Conflict) int { return strings.Compare(a.ID, b.ID) })
	return conflicts, nil
}

// AuthoredConflicts is [Memory.Conflicts] with the author of each version, which takes a look at the history.
func (m *Memory) AuthoredConflicts(ctx context.Context) ([]Conflict, error) {
	conflicts, err := m.Conflicts()
	if err != nil || len(conflicts) == 0 {
		return conflicts, err
	}
	recorded, err := m.recordedVersions(ctx)
	for i := range conflicts {
		c := &conflicts[i]
		of := func(rev string) Recorded { return cmp.Or(recorded[version{c.ID, rev}], recorded[version{"", rev}]) }
		c.Recorded = of(c.Rev)
		for j, side := range c.Others {
			if side.Deleted {
				side.Rev = ""
			}
			c.Others[j].Recorded = of(side.Rev)
		}
	}
	return conflicts, err
}

// A version is a lesson at a rev, which is empty for its removal. An empty id
// stands for any file: a version that lost at once was only ever a conflict file.
type version struct{ id, rev string }

// recordedVersions returns who first wrote each version, and not who later put it back. For a removal it names the
// last to remove it.
func (m *Memory) recordedVersions(ctx context.Context) (map[version]Recorded, error) {
	entries, err := m.Log(ctx, LogQuery{})
	found := map[version]Recorded{}
	for _, e := range entries { // newest first
		for _, change := range e.Changes {
			by := Recorded{e.Author, e.Date}
			if change.Rev != "" {
				found[version{change.ID, change.Rev}] = by
				found[version{"", change.Rev}] = by
			} else if _, known := found[version{change.ID, ""}]; !known {
				found[version{change.ID, ""}] = by
			}
		}
	}
	return found, err
}

// The choices of [Memory.Resolve], besides the rev of one side.
const (
	KeepCurrent = "current"
	keepOther   = "other"
)

// Resolve ends a lesson's conflict with the chosen version, or with text if that
// is not nil. The versions that lose stay in history.
func (m *Memory) Resolve(ctx context.Context, ref, keep string, text []byte) (Written, error) {
	return only(m.Update(ctx, "Resolve", func(tx *Tx) error {
		conflicts, err := m.Conflicts()
		if err != nil {
			return err
		}
		id, _ := m.ownID(ctx, ref) // the lesson may have been removed, or be another kind of file
		at := slices.IndexFunc(conflicts, func(c Conflict) bool {
			return c.ID == id || c.ID == ref || id == "" && path.Base(c.ID) == ref
		})
		if at < 0 {
			return fmt.Errorf("%s has no conflict; `gitmem conflicts` lists those that do", ref)
		}
		tx.Report(conflicts[at].ID)
		if err := m.choose(tx, conflicts[at], keep, text); err != nil {
			return err
		}
		return m.dropConflicts(tx, conflicts[at].path)
	}))
}

// choose writes the version that ends a conflict.
func (m *Memory) choose(tx *Tx, c Conflict, keep string, text []byte) error {
	if text != nil {
		if id, isLesson := store.LessonID(c.path); isLesson {
			return tx.put(id, text, c.Private)
		}
		return tx.WriteAs(c.path, text, c.Private)
	}
	if keep == KeepCurrent || keep != "" && keep == c.Rev {
		return nil
	}
	chosen := slices.DeleteFunc(slices.Clone(c.Others), func(s Side) bool {
		return keep == "" || keep != keepOther && !strings.HasPrefix(s.Rev, keep)
	})
	switch {
	case len(chosen) != 1:
		return fmt.Errorf("%q does not pick one version of %s; give current, other if there is just one, "+
			"or a rev from `gitmem conflicts`", keep, c.ID)
	case chosen[0].Deleted && c.Rev == "":
		return nil
	case chosen[0].Deleted:
		return tx.Remove(c.path)
	}
	data, err := m.Store.Blob(chosen[0].Rev)
	if err != nil {
		return err
	}
	return tx.WriteAs(c.path, data, c.Private)
}

func (m *Memory) dropConflicts(tx *Tx, path string) error {
	files, err := m.Store.ConflictFiles(tx.Head())
	for _, f := range files {
		if subject, _ := store.ConflictOf(f.Path); subject == path {
			err = errors.Join(err, tx.Remove(f.Path))
		}
	}
	return err
}
