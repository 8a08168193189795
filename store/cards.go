package store

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"gitmem/internal/lesson"
	"gitmem/internal/privacy"
)

// An archive file holds cards: dated text from many lessons. A card is as
// private as its lesson, so it follows the lesson out of the shared history.

const (
	archiveDir        = lessonsDir + "archive/"
	privateArchiveDir = archiveDir + "private/"
)

// withoutCards returns an archive file, or the archive's index, without the
// entries of the lessons that are gone, and the cards among those. Entries that
// spared also holds stay. rest is nil if nothing goes.
func withoutCards(name string, data, spared []byte, gone func(id string) bool) (rest []byte, taken []lesson.Card) {
	if !isArchive(name) && !isArchiveIndex(name) {
		return nil, nil
	}
	text, sparedText := textOf(data), textOf(spared)
	var kept string
	if isArchive(name) {
		kept, taken = lesson.TakeCards(text, func(c lesson.Card) bool { return gone(c.Source) && !strings.Contains(sparedText, c.Text) })
	} else {
		kept = strings.Join(slices.DeleteFunc(slices.Collect(strings.Lines(text)), func(line string) bool {
			source, listed := lesson.ListedSource(line)
			return listed && gone(source) && !strings.Contains(sparedText, line)
		}), "")
	}
	if kept == text {
		return nil, nil
	}
	return []byte(kept), taken
}

// withoutStrays is withoutCards for the unpublished cards of lessons that are
// not shared now, or may be meant as private. The other lessons' cards then go on.
func (d *door) withoutStrays(name string, data []byte) (rest []byte, taken []lesson.Card) {
	if !isArchive(name) && !isArchiveIndex(name) {
		return nil, nil
	}
	published, _ := d.store.Blob(d.published[name])
	return withoutCards(name, data, published, func(id string) bool {
		source := LessonPath(id)
		if d.present[source] != "" {
			return d.private.doubtful[privacy.Stem(id)] == id
		}
		versions := slices.Concat([]string{d.published[source]}, d.private.drafts[source], d.versions[source])
		last := versions[len(versions)-1]
		// An imported archive may cite lessons that this store never had.
		return d.private.paths[source] || last != "" && !d.stillShared(last)
	})
}

// stillShared reports whether a shared file has this very version, as after a plain rename.
func (d *door) stillShared(blob string) bool {
	if d.holders == nil {
		d.holders = map[string]string{}
		for name, version := range d.present {
			d.holders[version] = name
		}
	}
	return d.holders[blob] != "" && d.kept[d.holders[blob]].Cause == ""
}

// stow moves the cards that take picks from a shared archive file to the private one.
func (tx *Tx) stow(name string, take func(name string, data []byte) ([]byte, []lesson.Card)) error {
	data, err := tx.Read(name)
	if err != nil {
		return err
	}
	rest, cards := take(name, data)
	if rest == nil {
		return nil
	}
	tx.edits[name] = edit{data: rest}
	if len(cards) == 0 {
		return nil
	}
	if published, _ := tx.store.shared.blobAt(tx.store.shared.pushedTip(), name); published == "" && len(lesson.Cards(string(rest))) == 0 {
		tx.edits[name] = edit{}
	}
	to := privateArchiveDir + path.Base(name)
	old, err := tx.Read(to)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	sources := map[string]bool{}
	for i := range cards {
		cards[i].Kind, _ = lesson.ArchiveKind(to)
		sources[cards[i].Source] = true
	}
	tx.edits[to] = edit{[]byte(lesson.AddCards(textOf(old), cards)), true}
	for _, id := range sortedKeys(sources) {
		tx.store.warn(fmt.Errorf("the archived text of %s is now in %s, since that lesson is not shared", id, to))
		if err := tx.pointToPrivateArchive(LessonPath(id), path.Base(name)); err != nil {
			return err
		}
	}
	return nil
}

// pointToPrivateArchive mends the links of a lesson whose cards have moved.
func (tx *Tx) pointToPrivateArchive(name, archive string) error {
	data, err := tx.Read(name)
	if private, _ := tx.IsPrivate(name); err != nil || !private {
		return nil // it has been removed or renamed, or is held
	}
	body := parseOrEmpty(data).Body
	if !strings.Contains(body, "archive/"+archive) {
		return nil
	}
	data, err = lesson.SetBody(data, strings.ReplaceAll(body, "archive/"+archive, "archive/private/"+archive))
	if err == nil {
		tx.edits[name] = edit{data, true}
	}
	return err
}
