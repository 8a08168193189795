package upkeep

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"gitmem/internal/lesson"
	"gitmem/internal/memory"
	"gitmem/internal/memory/catalog"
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

func cutOptions(m *memory.Memory) lesson.CutOptions {
	before := func(days int) (t time.Time) {
		if days > 0 {
			t = memory.Today().AddDate(0, 0, -days)
		}
		return t
	}
	s := &m.Rules().Settings
	return lesson.CutOptions{Keyword: s.Precedent.Keyword, PrecedentsBefore: before(s.Precedent.ArchiveDays), MarkersBefore: before(s.Marker.ArchiveDays)}
}

// moveDated takes the old precedents and markers out of lessons, and leaves
// each lesson's Body as it then is.
func (d *draft) moveDated(lessons []*memory.Detail) (moves []Move, err error) {
	opts := cutOptions(d.memory)
	cards, sizes := map[string][]lesson.Card{}, map[string]int{}
	for _, l := range lessons {
		// A sensitive lesson's text would lose that mark in another file.
		if !l.Current() || l.Sensitive || isOverflow(l.ID) || d.unsettled[store.LessonPath(l.ID)] {
			continue
		}
		body := lesson.CutCards(l.ID, l.Body, opts, func(c lesson.Card) string {
			stem := path.Join(sharedArchive, c.Stem())
			if l.Private {
				stem = path.Join(privateArchive, c.Stem())
			}
			// The file is written last, so count what it has been promised.
			sizes[stem] += len(c.Text) + len(c.Source) + len("## 2006-01-02 (.md)")
			if part := sizes[stem] / (lesson.MaxSize / 4); part > 0 {
				stem += fmt.Sprintf("-part%d", part+1)
			}
			to, roomErr := d.roomFor(stem, l.Private, len(c.Text))
			cards[to], err = append(cards[to], c), errors.Join(err, roomErr)
			moves = countMove(moves, c, to)
			link := strings.Repeat("../", strings.Count(l.ID, "/")) + to + ".md"
			return strings.TrimSpace(d.memory.Rules().Settings.Precedent.Pointer + " " + catalog.Link(to+".md", link))
		})
		if body != l.Body {
			l.Body = body
			err = errors.Join(err, d.edit(store.LessonPath(l.ID), l.Private, func(old []byte) ([]byte, error) { return lesson.SetBody(old, body) }))
		}
	}
	folders := map[string]bool{}
	for to, more := range cards {
		folders[path.Dir(to)] = true
		err = errors.Join(err, d.editText(store.LessonPath(to), path.Dir(to) == privateArchive, func(old string) string { return lesson.AddCards(old, more) }))
	}
	for folder := range folders {
		err = errors.Join(err, d.indexArchive(folder))
	}
	return moves, err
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
func (d *draft) indexArchive(folder string) error {
	committed, err := d.memory.Store.Files(d.head)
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
	for _, file := range d.changed() {
		files[file] = true
	}
	var list strings.Builder
	for _, file := range slices.Sorted(maps.Keys(files)) {
		if _, isArchive := lesson.ArchiveKind(file); !isArchive || path.Dir(file) != dir {
			continue
		}
		f, err := d.read(file)
		if err != nil {
			return err
		}
		listed := map[string]bool{}
		for _, c := range lesson.Cards(textutil.Readable(f.data)) {
			// Each line stands alone, so that two clones' indexes merge by line.
			line := "- " + c.Date.Format(time.DateOnly) + " " + catalog.Text(c.Source) + ": " + catalog.Link(path.Base(file), path.Base(file)) + "\n"
			if (private || !f.private) && !listed[line] {
				listed[line] = true
				list.WriteString(line)
			}
		}
	}
	if d.unsettled[indexFile] {
		return nil
	}
	return d.editText(indexFile, private, func(old string) string { return catalog.Splice(cmp.Or(old, "# Archive\n"), "\n"+list.String()) })
}
