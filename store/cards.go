package store

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"gitmem/internal/lesson"
)

// An archive file holds cards: dated text from many lessons. A card is as
// private as its lesson, so it follows the lesson out of the shared history.

func holdsCards(name string) bool { return isArchive(name) || isArchiveIndex(name) }

// withoutCards returns an archive file, or the archive's index, without the
// entries of the lessons that are gone, and the cards among those. Entries that
// spared also holds stay. rest is nil if nothing goes.
func withoutCards(name string, data, spared []byte, gone func(id string) bool) (rest []byte, taken []lesson.Card) {
	if !holdsCards(name) {
		return nil, nil
	}
	text, sparedText := textOf(data), textOf(spared)
	var kept string
	if isArchive(name) {
		kept, taken = lesson.TakeCards(text, func(c lesson.Card) bool {
			return gone(c.Source) && !strings.Contains(sparedText, c.Text)
		})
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

// moveCards moves the cards that take picks from a shared archive file to the private one.
func (tx *Tx) moveCards(name string, take func(name string, data []byte) ([]byte, []lesson.Card)) error {
	data, err := tx.Read(name)
	if err != nil {
		return err
	}
	rest, cards := take(name, data)
	if rest == nil {
		return nil
	}
	tx.set(name, rest, false)
	if len(cards) == 0 {
		return nil
	}
	if tx.store.shared.pushedBlob(name) == "" && len(lesson.Cards(string(rest))) == 0 {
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
	tx.set(to, []byte(lesson.AddCards(textOf(old), cards)), true)
	for _, id := range sortedKeys(sources) {
		tx.store.warn(Effectf("the archived text of %s is now in %s, since that lesson is not shared", id, to))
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
		tx.set(name, data, true)
	}
	return err
}
