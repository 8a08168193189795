package memory

import (
	"reflect"
	"strings"
	"testing"

	"gitmem/store"
)

func TestOutlinesHaveWhatUpkeepAndTheGraphRead(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_DATA_HOME", t.TempDir())
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	m, err := OpenPersonal(t.Context(), Options{})
	check(err)
	defer m.Close()
	headers := map[string]string{
		"plain": "name: other\nvalid_at: 2026-01-01", "anchored": "anchors: [a.go:1-2]", "due": "reverify_after: 2026-01-01",
		"archived": "status: archived\narchived_on: 2026-01-01", "confirmed": "last_confirmed: 2026-01-01",
		"old": "", "new": "supersedes: [old]", "titled": "title: Own words", "long": "", "branched": "from_branch: topic",
	}
	check(m.Store.Update(t.Context(), "Add", func(tx *store.Tx) error {
		for id, header := range headers {
			body := "See [[plain]].\n"
			if id == "long" {
				body = strings.Repeat(body, 200)
			}
			check(tx.Write(store.LessonPath(id), []byte("---\ndescription: About "+id+"\n"+header+"\n---\n"+body)))
		}
		return nil
	}))
	whole, err := m.Lessons(t.Context(), Filter{All: true})
	check(err)
	outlines, err := m.Outlines(t.Context(), Filter{All: true})
	check(err)
	needed := func(d *Detail) []any {
		l := d.Lesson
		return []any{d.Item, d.Body, d.Anchors, d.ReverifyAfter, d.ArchivedOn, d.LastConfirmed, l.ID, l.Name, l.Title, l.Description,
			l.Body, l.Anchors, l.FromBranch, l.Status, l.Supersedes, l.SupersededBy, l.ValidAt, l.InvalidAt, l.Private}
	}
	var unread []string
	for i, outline := range outlines {
		if got, want := needed(outline), needed(whole[i]); !reflect.DeepEqual(got, want) {
			t.Errorf("%s:\ngot  %v\nwant %v", outline.ID, got, want)
		}
		if outline.Raw == nil {
			unread = append(unread, outline.ID)
		}
	}
	if got := strings.Join(unread, " "); got != "branched old plain" {
		t.Errorf("these were not read: %s", got)
	}
}
