package upkeep

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"gitmem/internal/lesson"
	"gitmem/internal/markdown"
	"gitmem/internal/memory"
	"gitmem/internal/textutil"
	"gitmem/store"
)

const (
	sharedArchive  = "archive"
	privateArchive = "archive/private"
)

// A Move is old precedents or markers going from a lesson to an archive file.
type Move struct {
	ID    string `json:"id"`
	Kind  string `json:"kind"` // "precedent" or "marker"
	Count int    `json:"count"`
	To    string `json:"to"`
}

// ArchiveDated moves the old precedents and markers out of one lesson.
func ArchiveDated(ctx context.Context, m *memory.Memory, id string) ([]Move, error) {
	return archiveDated(ctx, m, func() ([]*memory.Detail, error) {
		d, err := m.Get(ctx, id, memory.View{})
		if err != nil || d.ID != id || !m.Owns(d.Item) {
			return nil, nil // whoever wrote it has been told what is wrong with it
		}
		return []*memory.Detail{d}, nil
	})
}

func archiveDated(ctx context.Context, m *memory.Memory, load func() ([]*memory.Detail, error)) ([]Move, error) {
	var edits *editSet
	var moves []Move
	plan := func() error {
		lessons, err := load()
		if err == nil {
			edits, err = newEditSet(m)
		}
		if err == nil {
			moves, err = edits.moveDated(lessons)
		}
		return err
	}
	// Usually there is nothing to do, and then no writer should have to wait.
	if err := plan(); err != nil || len(moves) == 0 {
		return nil, err
	}
	_, err := m.Update(ctx, "Auto-archive old text of", func(tx *memory.Tx) error {
		tx.SetAction(store.ActionArchive)
		if err := plan(); err != nil {
			return err
		}
		return edits.write(tx)
	})
	return moves, err
}

// daysAgo returns the zero time, before which nothing is dated, for a period that is turned off.
func daysAgo(days int) time.Time {
	if days <= 0 {
		return time.Time{}
	}
	return memory.Today().AddDate(0, 0, -days)
}

// moveDated takes the old precedents and markers out of lessons, and leaves
// each lesson's Body as it then is.
func (e *editSet) moveDated(lessons []*memory.Detail) (moves []Move, err error) {
	settings := &e.memory.Rules().Settings
	opts := lesson.CutOptions{
		Keyword:          settings.Precedent.Keyword,
		PrecedentsBefore: daysAgo(settings.Precedent.ArchiveDays),
		MarkersBefore:    daysAgo(settings.Marker.ArchiveDays),
	}
	cards, sizes := map[string][]lesson.Card{}, map[string]int{}
	for _, l := range lessons {
		// A sensitive lesson's text would lose that mark in another file.
		if !l.Current() || l.Sensitive || isOverflow(l.ID) || e.unsettled[store.LessonPath(l.ID)] {
			continue
		}
		body := lesson.CutCards(l.ID, l.Body, opts, func(c lesson.Card) string {
			to, placeErr := e.placeFor(c, l.Private, sizes)
			cards[to], moves, err = append(cards[to], c), countMove(moves, c, to), errors.Join(err, placeErr)
			link := strings.Repeat("../", strings.Count(l.ID, "/")) + to + ".md"
			return strings.TrimSpace(settings.Precedent.Pointer + " " + markdown.Link(to+".md", link))
		})
		if body != l.Body {
			l.Body = body
			setBody := func(old []byte) ([]byte, error) { return lesson.SetBody(old, body) }
			err = errors.Join(err, e.edit(store.LessonPath(l.ID), l.Private, setBody))
		}
	}
	folders := map[string]bool{}
	for to, more := range cards {
		folders[path.Dir(to)] = true
		addCards := func(old string) string { return lesson.AddCards(old, more) }
		err = errors.Join(err, e.editText(store.LessonPath(to), path.Dir(to) == privateArchive, addCards))
	}
	for folder := range folders {
		err = errors.Join(err, e.indexArchive(folder))
	}
	return moves, err
}

// placeFor returns the id of the archive file that a card goes to. Those files are
// written last, so sizes counts what each has been given so far.
func (e *editSet) placeFor(c lesson.Card, private bool, sizes map[string]int) (string, error) {
	id := path.Join(sharedArchive, c.Stem())
	if private {
		id = path.Join(privateArchive, c.Stem())
	}
	sizes[id] += len(c.Text) + len(c.Source) + len("## 2006-01-02 (.md)")
	if part := sizes[id] / (lesson.MaxSize / 4); part > 0 {
		id += fmt.Sprintf("-part%d", part+1)
	}
	return e.roomFor(id, private, len(c.Text))
}

func countMove(moves []Move, c lesson.Card, to string) []Move {
	for i := len(moves) - 1; i >= 0 && moves[i].ID == c.Source; i-- {
		if moves[i].To == to {
			moves[i].Count++
			return moves
		}
	}
	move := Move{ID: c.Source, Kind: "precedent", Count: 1, To: to}
	if c.Kind == lesson.Marker {
		move.Kind = "marker"
	}
	return append(moves, move)
}

// indexArchive lists which lessons each of a folder's archive files draws on.
// The shared index names shared files alone.
func (e *editSet) indexArchive(folder string) error {
	committed, err := e.memory.Store.Files(e.head)
	if err != nil {
		return err
	}
	dir, private := "lessons/"+folder, folder == privateArchive
	indexFile, files := dir+"/INDEX.md", map[string]bool{}
	for _, f := range committed {
		files[f.Path] = true
		if strings.EqualFold(f.Path, indexFile) {
			indexFile = f.Path
		}
	}
	for file := range e.edited {
		files[file] = true
	}
	var list strings.Builder
	for _, file := range slices.Sorted(maps.Keys(files)) {
		if _, isArchive := lesson.ArchiveKind(file); !isArchive || path.Dir(file) != dir {
			continue
		}
		f, err := e.read(file)
		if err != nil {
			return err
		}
		listed := map[string]bool{}
		for _, c := range lesson.Cards(textutil.Readable(f.data)) {
			// Each line stands alone, so that two clones' indexes merge by line.
			link := markdown.Link(path.Base(file), path.Base(file))
			line := "- " + c.Date.Format(time.DateOnly) + " " + markdown.Inline(c.Source) + ": " + link + "\n"
			if (private || !f.private) && !listed[line] {
				listed[line] = true
				list.WriteString(line)
			}
		}
	}
	if e.unsettled[indexFile] {
		return nil
	}
	return e.editText(indexFile, private, func(old string) string {
		return memory.WithList(cmp.Or(old, "# Archive\n"), "\n"+list.String())
	})
}
