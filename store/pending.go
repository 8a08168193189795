package store

import (
	"context"
	"slices"

	"gitmem/internal/local"
)

// Pending is what is in the folder but could not be committed.
type Pending struct {
	// Held files stay exactly as they were typed until they are mended.
	Held []Refusal `json:"held,omitempty"`
	// Missing files were deleted in such numbers that it may be an accident.
	// They still count until [Store.SettleMissing].
	Missing []string `json:"missing,omitempty"`
}

// Pending returns what the last capture left uncommitted, without looking again.
func (s *Store) Pending() Pending { return local.Load[Pending](s.local, local.Pending) }

func (p Pending) empty() bool { return len(p.Held) == 0 && len(p.Missing) == 0 }

func (p Pending) refusalOf(path string) *Refusal {
	if at := slices.IndexFunc(p.Held, func(r Refusal) bool { return r.Path == path }); at >= 0 {
		return &p.Held[at]
	}
	return nil
}

func (p Pending) without(sortedPaths []string) Pending {
	listed := func(path string) bool { return inSorted(sortedPaths, path) }
	return Pending{
		Held:    slices.DeleteFunc(slices.Clone(p.Held), func(r Refusal) bool { return listed(r.Path) }),
		Missing: slices.DeleteFunc(slices.Clone(p.Missing), listed),
	}
}

func inSorted(paths []string, path string) bool {
	_, found := slices.BinarySearch(paths, path)
	return found
}

func (s *Store) savePending(p Pending) error {
	if old := s.Pending(); slices.Equal(old.Held, p.Held) && slices.Equal(old.Missing, p.Missing) {
		return nil
	}
	if err := s.local.Save(local.Pending, p); err != nil {
		return err
	}
	head, err := s.Head()
	if err != nil {
		return err
	}
	return s.writeExclude(head)
}

// The loss of massDeletion files at once is always suspect, and that of
// fewDeletions if they are most of the store.
const (
	massDeletion = 10
	fewDeletions = 3
)

// captureDeleted removes the files, or returns them as missing if a person must
// decide. Those in restored are to be checked out again instead.
func (tx *Tx) captureDeleted(deleted []changedFile) (missing, restored []string, err error) {
	if len(deleted) == 0 {
		return nil, nil, nil
	}
	renamed := map[string]bool{}
	for _, blob := range tx.seen {
		renamed[blob] = true
	}
	remove := func(path string) { tx.edits[path], tx.seen[path] = edit{}, "" }
	for _, f := range deleted {
		switch _, isBehind := tx.behind[f.Path]; {
		case isBehind || tx.held(f.Path) != nil:
			// Deleting edits that were never committed brings back what was.
			tx.seen[f.Path], restored = "", append(restored, f.Path)
		case renamed[f.Blob]:
			remove(f.Path)
		default:
			missing = append(missing, f.Path)
		}
	}
	files, err := tx.store.Files(tx.head)
	total := len(files) - 1 // FORMAT
	mostly := len(missing) >= fewDeletions && 2*len(missing) > total
	if err != nil || len(missing) >= massDeletion || mostly || !tx.store.exists(lessonsDir) {
		return missing, restored, err
	}
	for _, path := range missing {
		remove(path)
	}
	return nil, restored, nil
}

// SettleMissing ends the wait after a mass deletion, by bringing the files back
// or by committing their removal. It returns their paths.
func (s *Store) SettleMissing(ctx context.Context, restore bool) (missing []string, err error) {
	err = s.Update(ctx, "Remove", func(tx *Tx) error {
		missing = tx.pending.Missing
		for _, path := range missing {
			tx.seen[path] = "" // which has it checked out again, unless it is removed
			if !restore {
				tx.edits[path] = edit{}
			}
		}
		return nil
	})
	if err == nil && restore {
		_, err = s.Capture(ctx, false)
	}
	return missing, err
}
