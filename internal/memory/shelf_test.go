package memory

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"gitmem/store"
)

// A server's calls have deadlines too, but must never be answered from a part.
func TestOnlyAHurriedCallerGetsAPartialIndex(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_DATA_HOME", t.TempDir())
	ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
	defer cancel()
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	writer, err := OpenPersonal(ctx, Options{})
	check(err)
	defer writer.Close()
	const lessons = 20 // of 900 KB: more than a hook reads
	check(writer.Store.Update(ctx, "Add", func(tx *store.Tx) error {
		for n := range lessons {
			check(tx.Write(store.LessonPath(fmt.Sprint("large-", n)), fmt.Append(nil, n, strings.Repeat(" filler text\n", 70_000))))
		}
		return nil
	}))
	for _, hurried := range []bool{true, false} {
		check(writer.Local().PurgeCaches(nil))
		m, err := OpenPersonal(ctx, Options{Unattended: true, Hurried: hurried})
		check(err)
		items, err := m.List(ctx, Filter{})
		check(err)
		if partial := len(items) < lessons; partial != hurried || m.NeedsReindex() != hurried {
			t.Errorf("hurried %v: %d lessons, NeedsReindex %v", hurried, len(items), m.NeedsReindex())
		}
		m.Close()
	}
}
