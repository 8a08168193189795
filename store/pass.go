package store

import (
	"maps"

	"gitmem/internal/fsutil"
)

// passedFile maps each file that a person has passed to the version that they saw.
const passedFile = "passed.json"

// Pass records that a person wants the present text of a shared file published,
// with the other sides of its conflict, even where it repeats private text.
func (tx *Tx) Pass(path string) error {
	files, err := tx.store.ConflictFiles(tx.head)
	if err != nil {
		return err
	}
	tx.passed = append(tx.passed, path)
	for _, f := range files {
		if subject, _ := ConflictOf(f.Path); subject == path {
			tx.passed = append(tx.passed, f.Path)
		}
	}
	return nil
}

// savePasses also forgets those of files that are private again, or published.
func (tx *Tx) savePasses(head Revision) error {
	s := tx.store
	old := fsutil.ReadState[map[string]string](s.Local(passedFile))
	passed := map[string]string{}
	for name, blob := range old {
		published, _ := s.shared.blobAt(s.shared.pushedTip(), name)
		if published != blob && !tx.edits[name].private {
			passed[name] = blob
		}
	}
	for _, name := range tx.passed {
		if blob, _ := s.shared.blobAt(head.Shared, name); blob != "" {
			passed[name] = blob
		}
	}
	if maps.Equal(old, passed) {
		return nil
	}
	return fsutil.WriteJSON(s.Local(passedFile), passed)
}

// passes returns the passed versions of the files that are shared now. A pass
// follows a file that is renamed as it is.
func (d *door) passes() map[string][]string {
	holders := map[string]string{}
	for _, name := range d.outgoing() {
		holders[d.present[name]] = name
	}
	passes := map[string][]string{}
	add := func(name, blob string) {
		if d.present[name] == "" {
			name = holders[blob]
		}
		if name != "" {
			passes[name] = append(passes[name], blob)
		}
	}
	for name, blob := range fsutil.ReadState[map[string]string](d.store.Local(passedFile)) {
		add(name, blob)
	}
	// The first release kept no such file, but its commits tell.
	for _, commit := range d.commits {
		for _, c := range commit.Changes {
			if commit.Action == ActionShare && c.Old == "" {
				add(c.Path, c.New)
			}
		}
	}
	return passes
}
