package index

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"gitmem/internal/lesson"
	"gitmem/rules"
)

func day(n int) time.Time { return time.Date(2026, 3, n, 0, 0, 0, 0, time.UTC) }

func TestEntryKeepsWhatTheLessonSays(t *testing.T) {
	text := note("Short", "Body.", "name: nick", "type: feedback", "topic: t", "subtopic: s", "project: p",
		"paths: [src/**]", "valid_at: 2026-03-01", "invalid_at: 2026-03-09", "sensitive: true", "pinned: true")
	ix := build(t, "a", text, "fits", note("d", strings.Repeat("я", 1999)), "long", note("d", strings.Repeat("x", 2001)))
	got, _ := ix.Get("a")
	want := Entry{
		ID: "a", Rev: got.Rev, Name: "nick", Description: "Short", Type: "feedback", Topic: "t", Subtopic: "s", Status: "active",
		Project: "p", Paths: []string{"src/**"}, ValidAt: day(1), InvalidAt: day(9),
		Private: true, Sensitive: true, Pinned: true, Size: len(text), Body: "Body.\n",
	}
	want.triggers = rules.EncodeTriggers(rules.OfLesson(&lesson.Lesson{Paths: want.Paths}).Triggers)
	if !reflect.DeepEqual(got, want) || got.Rev == "" {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
	fits, _ := ix.Get("fits")
	if long, _ := ix.Get("long"); fits.Body == "" || long.Body != "" {
		t.Errorf("bodies of %d and %d bytes", len(fits.Body), len(long.Body))
	}
	l, _ := lesson.Parse("other", []byte(note("Other", "Body.")))
	if same, pinned := ids(ix.WithFingerprint(l.Fingerprint())), ids(ix.Pinned()); !slices.Equal(same, []string{"a"}) || !slices.Equal(pinned, same) {
		t.Errorf("same text %v, pinned %v", same, pinned)
	}
}

func TestSupersession(t *testing.T) {
	for _, c := range []struct {
		name string
		keys map[string]string
		want string
	}{
		{"said by the new", map[string]string{"a": "", "b": "supersedes: [a]\nvalid_at: 2026-03-05"}, "a superseded [b] 5; b active [] 0"},
		{"said by the old", map[string]string{"a": "superseded_by: b", "b": "valid_at: 2026-03-05"}, "a superseded [b] 5; b active [] 0"},
		{"said by both", map[string]string{"a": "superseded_by: '[[b]]'\ninvalid_at: 2026-03-02", "b": "supersedes: a.md\nvalid_at: 2026-03-05"}, "a superseded [b] 2; b active [] 0"},
		{"by name", map[string]string{"x/a": "name: Old Way", "b": "supersedes: [old_way]"}, "b active [] 0; x/a superseded [b] 0"},
		{"dangling", map[string]string{"a": "superseded_by: gone"}, "a superseded [gone] 0"},
		{"itself", map[string]string{"a": "supersedes: [a]\nsuperseded_by: a"}, "a active [] 0"},
		{"ambiguous", map[string]string{"x/a": "", "y/a": "", "b": "supersedes: [a]"}, "b active [] 0; x/a active [] 0; y/a active [] 0"},
		{"archived stays so", map[string]string{"archive/a": "", "b": "supersedes: [a]"}, "archive/a archived [b] 0; b active [] 0"},
		{"chain", map[string]string{"a": "", "b": "supersedes: [a]", "c": "supersedes: [b]"}, "a superseded [b] 0; b superseded [c] 0; c active [] 0"},
		{"cycle", map[string]string{"a": "supersedes: [b]\nvalid_at: 2026-03-07", "b": "supersedes: [a]\nvalid_at: 2026-03-05"}, "a active [] 0; b superseded [a] 7"},
		{"closed cycle", map[string]string{"a": "status: superseded\nsuperseded_by: b", "b": "status: superseded\nsuperseded_by: a"}, "a superseded [b] 0; b active [] 0"},
		{"cycle with a way out", map[string]string{"a": "supersedes: [b]", "b": "supersedes: [a]", "c": "supersedes: [b]"}, "a superseded [b] 0; b superseded [c] 0; c active [] 0"},
	} {
		var lessons, got []string
		for id, keys := range c.keys {
			lessons = append(lessons, id, note("d", "x", keys))
		}
		for _, e := range build(t, lessons...).Entries() {
			end := 0
			if !e.InvalidAt.IsZero() {
				end = e.InvalidAt.Day()
			}
			got = append(got, fmt.Sprint(e.ID, " ", e.Status, " ", e.SupersededBy, " ", end))
		}
		if got := strings.Join(got, "; "); got != c.want {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
	}
}

func TestValidTime(t *testing.T) {
	for _, c := range []struct {
		e              Entry
		current, holds bool
	}{
		{Entry{Status: lesson.Active}, true, true},
		{Entry{Status: "unheard-of", ValidAt: day(5)}, true, true},
		{Entry{Status: lesson.Active, ValidAt: day(6)}, false, false},
		{Entry{Status: lesson.Active, InvalidAt: day(5)}, false, false},
		{Entry{Status: lesson.Retired}, false, false},
		{Entry{Status: lesson.Superseded, InvalidAt: day(6)}, true, true},
		{Entry{Status: lesson.Archived, InvalidAt: day(6)}, false, true},
	} {
		if current, holds := c.e.CurrentAt(day(5)), c.e.TrueAt(day(5)); current != c.current || holds != c.holds {
			t.Errorf("%+v: current %v, true %v", c.e, current, holds)
		}
	}
}

func TestContextReordersButAddsNothing(t *testing.T) {
	ix := build(t,
		"a", note("Round the totals once in shipping", "x"),
		"b", note("Round the totals once in payroll", "x"),
		"c", note("Round the totals once in reports", "x", "paths: [web/**]"),
		"d", note("Payroll runs on Fridays", "x"))
	for file, want := range map[string]string{"src/payroll.go": "b", "web/x.ts": "c", "src/shipping.test.ts": "a"} {
		hits := Search(Query{Text: "round the totals", Context: []string{file}}, ix)
		if len(hits) != 3 || hits[0].ID != want {
			t.Errorf("after %s: %d hits, first %s", file, len(hits), hits[0].ID)
		}
	}
}

func TestExplanation(t *testing.T) {
	ix := build(t, "a", note("Vacuum the database weekly", "Vacuum with care.", "keywords: [postgres]"), "b", note("Other", "Some weekly chore."))
	hits := Search(Query{Text: "vacuuming the DB weekly on Sunday", Explain: true}, ix)
	text := strings.Join(hits[0].Why.Lines(), "\n")
	for _, want := range []string{"vacuuming (vacuum) in description, body", "DB (synonym databas) in description", "side by side: ", "lacks: Sunday"} {
		if !strings.Contains(text, want) {
			t.Errorf("no %q in\n%s", want, text)
		}
	}
	if !strings.Contains(hits[0].Why.Reason, "reaches") || !strings.Contains(hits[1].Why.Reason, "under") {
		t.Errorf("reasons: %q, %q", hits[0].Why.Reason, hits[1].Why.Reason)
	}
}
