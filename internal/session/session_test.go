package session

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"gitmem/internal/local"
	"gitmem/internal/memory/usage"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// hook changes a session's state as a hook did so long ago.
func hook(t *testing.T, d local.Dir, id string, ago time.Duration, change func(*State)) {
	t.Helper()
	state, save, err := Lock(t.Context(), d, id)
	check(t, err)
	change(state)
	check(t, save())
	then := time.Now().Add(-ago)
	check(t, os.Chtimes(d.Path(local.Sessions.For(id)), then, then))
}

func work(s *State) { s.Answer, s.Reviews["migrations"] = "Done.", "rev" }

func wantIDs(t *testing.T, journals []Journal, want ...string) {
	t.Helper()
	var got []string
	for _, j := range journals {
		got = append(got, j.ID)
	}
	if !slices.Equal(got, want) {
		t.Errorf("got the journals of %q, want %q", got, want)
	}
}

func TestParallelHooksOfASessionTakeTurns(t *testing.T) {
	const calls = 16
	d, firsts := local.Dir(t.TempDir()), make(chan bool, calls)
	var hooks sync.WaitGroup
	for range calls {
		hooks.Go(func() {
			state, save, err := Lock(t.Context(), d, "../any id")
			if err != nil {
				t.Error(err)
				return
			}
			state.Edits++
			if state.Told.First("notice") {
				firsts <- true
			}
			if err := save(); err != nil {
				t.Error(err)
			}
		})
	}
	hooks.Wait()
	if edits := Read(d, "../any id").Edits; edits != calls || len(firsts) != 1 {
		t.Errorf("%d edits were counted, and the notice was given %d times", edits, len(firsts))
	}
}

func TestJournalsAreThoseOfSessionsThatWorkedLatestFirst(t *testing.T) {
	d := local.Dir(t.TempDir())
	hook(t, d, "yesterday", 24*time.Hour, work)
	hook(t, d, "now", 0, work)
	hook(t, d, "idle", 0, func(*State) {})
	hook(t, d, "earlier", time.Minute, work)
	notNow := func(j Journal) bool { return j.ID != "now" }

	wantIDs(t, Journals(d, 0, nil), "now", "earlier", "yesterday")
	wantIDs(t, Journals(d, 1, notNow), "earlier")
	wantIDs(t, Recent(d, 0, time.Hour, nil), "now", "earlier")
	check(t, d.Remove(local.RecentSessions))
	wantIDs(t, Recent(d, 0, time.Hour, notNow), "earlier")
}

func TestARecapShowsTheLatestOfEachList(t *testing.T) {
	j := Journal{Task: "Widen the id", Diff: "2 files changed", Commits: []Commit{{"0123456789", "Widen it"}}}
	j.Edited = Remember([]string{"a", "b", "c"}, "a")
	got := j.Recap(2, func(id string, namesAndValues ...any) string { return fmt.Sprint(id, " ", namesAndValues[1]) })
	if want := "recap.task Widen the id\nrecap.edited …, c, a (2 files changed)\nrecap.commits 0123456 Widen it"; got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

func TestNoPartOfASecretIsKept(t *testing.T) {
	const tail = "Zk3vQ9mXr7LpT2bW8nYc4HdJ6sFa1GeU5oRi"
	text := "use\nghp_" + tail + " to push"
	d := local.Dir(t.TempDir())
	RecordFailure(d, "s", "Stop", errors.New(text))
	for _, kept := range []string{Excerpt(text, 20), Ending(text, 20), Failures(d)[0].Error} {
		if kept == "" || strings.Contains(kept, tail[:6]) || strings.Contains(kept, tail[30:]) {
			t.Errorf("kept %q", kept)
		}
	}
}

func TestALessonIsLearnedInTheTurnsEditsOrElseTheSessions(t *testing.T) {
	d := local.Dir(t.TempDir())
	hook(t, d, "earlier turn", 0, func(s *State) { s.Edited = []string{"a", "b"} })
	hook(t, d, "this turn", 0, func(s *State) { s.Edited, s.Turn.Edited = []string{"a", "b"}, []string{"b"} })
	hook(t, d, "", 0, func(s *State) { s.Edited = []string{"of a client that names no session"} })
	for id, want := range map[string][]string{"earlier turn": {"a", "b"}, "this turn": {"b"}, "": nil} {
		if got := JustEdited(d, id); !slices.Equal(got, want) {
			t.Errorf("%q: got %q, want %q", id, got, want)
		}
	}
}

func TestACallFindsItsSessionOnce(t *testing.T) {
	d := local.Dir(t.TempDir())
	check(t, ToolCall([]byte(`{"id": "a", "body": "x"}`)).Claim(d, "first"))
	check(t, ToolCall([]byte(`{"id": "a", "body": "x"}`)).Claim(d, "second"))
	check(t, CommandCall(strings.Fields(`gitmem add 'It'\''s so'`)).Claim(d, "shell"))
	same := ToolCall([]byte(`{"body":"x","id":"a"}`))
	got := []string{
		ToolCall([]byte(`{"id": "b"}`)).Take(d), same.Take(d), same.Take(d), same.Take(d),
		CommandCall([]string{"/bin/gitmem", "add", "It's so"}).Take(d),
	}
	if want := []string{"", "second", "first", "", "shell"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAForkFindsItsParentByTheLastAnswer(t *testing.T) {
	d, now := local.Dir(t.TempDir()), time.Now()
	for i, s := range [][2]string{{"fork", "claude"}, {"other client", "codex"}, {"latest", "claude"}, {"parent", "claude"}} {
		ago := time.Duration(i) * time.Minute
		hook(t, d, s[0], ago, func(state *State) { state.Client, state.Delivery.LastAnswer = s[1], now.Add(-ago) })
	}
	for want, lastAnswer := range map[string]time.Time{"parent": now.Add(-179 * time.Second), "latest": {}} {
		if got := Forked(d, "claude", "fork", lastAnswer); got == nil || got.ID != want {
			t.Errorf("got %+v, want %s", got, want)
		}
	}
	if got := Forked(d, "claude", "fork", now.Add(-time.Minute)); got != nil {
		t.Errorf("got %s, which is another client's or gave no answer then", got.ID)
	}
}

func TestOnlyAnUnclosedSessionLeavesADebt(t *testing.T) {
	d := local.Dir(t.TempDir())
	for _, id := range []string{"owes", "closed", "edited nothing"} {
		s := New(id)
		if s.Closed = id == "closed"; id != "edited nothing" {
			work(s)
		}
		check(t, LeaveDebt(d, s))
	}
	debts := Debts(d)
	if len(debts) != 1 || debts[0].Session != "owes" || debts[0].Reviews["migrations"] != "rev" {
		t.Fatalf("debts: %+v", debts)
	}
	check(t, Settle(d, debts[0]))
	if left := Debts(d); len(left) > 0 {
		t.Errorf("debts: %+v", left)
	}
}

func TestPruneDropsOldSessionsAndEndsAbandonedOnes(t *testing.T) {
	d := local.Dir(t.TempDir())
	hook(t, d, "live", time.Minute, work)
	hook(t, d, "killed", 2*abandonedAfter, work)
	hook(t, d, "old", 2*keptFor, work)
	check(t, Prune(t.Context(), d))
	if j := Journals(d, 0, nil); len(j) != 2 || j[0].ID != "live" || j[0].Ended || !j[1].Ended {
		t.Errorf("journals: %+v", j)
	}
	if debts := Debts(d); len(debts) != 1 || debts[0].Session != "killed" {
		t.Errorf("debts: %+v", debts)
	}
}

func TestUsageSurvivesPruning(t *testing.T) {
	d := local.Dir(t.TempDir())
	long := strings.Repeat("x", 1<<19)
	shown := usage.Injection{Time: time.Now(), Event: "prompt", Chars: 10, Lessons: []string{long}, Cues: []string{"path"}}
	for range 3 {
		check(t, usage.RecordInjection(d, shown))
	}
	if err := Prune(t.Context(), d); err != nil || d.Has(local.UsageLog) {
		t.Fatalf("the log was not folded: %v", err)
	}
	check(t, usage.RecordInjection(d, shown))
	if u := usage.Total(d); u.Lessons[long].Count != 4 || u.Events["prompt"].Chars != 40 || u.Cues["path"] != 4 {
		t.Errorf("events: %+v", u.Events)
	}
}

func TestALaunchCountsOnceWithTheModelThatItRanOn(t *testing.T) {
	d, now := local.Dir(t.TempDir()), time.Now()
	for _, s := range []Subagent{
		{Call: "old", Time: now.Add(-48 * time.Hour), Type: "Plan"},
		{Call: "1", Time: now, Type: "Explore", Routine: true, Chars: 5},
		{Call: "1", After: true, Time: now, Type: "Explore", Model: "Big-5", Routine: true, Chars: 5},
		{Call: "2", Time: now, Type: "Explore", Model: "Big-5", Chosen: true, Routine: true, Chars: 7},
	} {
		check(t, RecordSubagent(d, s))
	}
	want := SubagentGroup{Type: "Explore", Model: "Big-5", Launches: 2, Chosen: 1, Chars: 12, Costly: true}
	if got := SubagentGroups(d, now.Add(-time.Hour), []string{"big"}); len(got) != 1 || got[0] != want {
		t.Errorf("got %+v", got)
	}
}

func TestOneReminderDoesNotEraseAnother(t *testing.T) {
	d := local.Dir(t.TempDir())
	check(t, UpdateReminders(t.Context(), d, func(r *Reminders) { r.Models.Families = []string{"new", "old"} }))
	check(t, UpdateReminders(t.Context(), d, func(r *Reminders) { r.Lessons.Skip = 8 }))
	r := LastReminders(d)
	if known := r.Models.Known([]string{"old"}); !slices.Equal(known, []string{"old", "new"}) || r.Lessons.Skip != 8 {
		t.Errorf("got %+v, which knows %q", r, known)
	}
}

func TestTheModelCheckIsDueAfterItsHours(t *testing.T) {
	never, old, recent := time.Time{}, time.Now().Add(-25*time.Hour), time.Now().Add(-time.Hour)
	if !CheckDue(24, never, old) || CheckDue(24, recent, old) || CheckDue(0, old) || CheckDue(24, never) {
		t.Error("it is due only if it is on, and the latest known time is that long ago")
	}
}
