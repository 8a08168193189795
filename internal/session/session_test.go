package session

import (
	"os"
	"strings"
	"testing"
	"time"

	"gitmem/internal/fsutil"
)

func saveAged(t *testing.T, d Dir, id string, age time.Duration) {
	state, save, err := d.Lock(t.Context(), id)
	if err != nil {
		t.Fatal(err)
	}
	state.Answer, state.Reviews["migrations"] = "Done.", "rev"
	then := time.Now().Add(-age)
	if err := save(); err != nil {
		t.Fatal(err)
	}
	if err := os.Chtimes(d.path("sessions", fileName(id)), then, then); err != nil {
		t.Fatal(err)
	}
}

func TestPruneDropsOldSessionsAndEndsAbandonedOnes(t *testing.T) {
	d := Dir(t.TempDir())
	saveAged(t, d, "live", time.Minute)
	saveAged(t, d, "killed", 2*abandonedAfter)
	saveAged(t, d, "old", 2*keptFor)
	if err := d.Prune(t.Context()); err != nil {
		t.Fatal(err)
	}
	if j := d.Journals(0, 0, nil); len(j) != 2 || j[0].ID != "live" || j[0].Ended || !j[1].Ended {
		t.Errorf("journals: %+v", j)
	}
	if debts := d.Debts(); len(debts) != 1 || debts[0].Session != "killed" {
		t.Errorf("debts: %+v", debts)
	}
}

func TestUsageSurvivesPruning(t *testing.T) {
	d := Dir(t.TempDir())
	long := strings.Repeat("x", maxLogSize/2)
	for range 3 {
		if err := d.RecordInjection(Injection{Time: time.Now(), Event: "prompt", Chars: 10, Lessons: []string{long}}); err != nil {
			t.Fatal(err)
		}
	}
	if err := d.Prune(t.Context()); err != nil || fsutil.Exists(d.path(usageLog)) {
		t.Fatalf("the log was not folded: %v", err)
	}
	if u := d.Usage(); u.Lessons[long].Count != 3 || u.Events["prompt"].Chars != 30 {
		t.Errorf("events: %+v", u.Events)
	}
}

func TestLeaseExpires(t *testing.T) {
	d := Dir(t.TempDir())
	for age, want := range map[time.Duration]bool{0: false, 2 * leaseTime: true} {
		if err := fsutil.WriteJSON(d.path("leases", fileName("f")), lease{"other", time.Now().Add(-age)}); err != nil {
			t.Fatal(err)
		}
		if got, err := d.Lease(t.Context(), "mine", &Access{}, "f"); err != nil || got != want {
			t.Errorf("after %s: %v, %v", age, got, err)
		}
	}
}
