package memory_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"gitmem/internal/lesson"
	"gitmem/internal/memory"
)

// token is in two parts, so that scanners do not take this file for a leak.
const token = "ghp_" + "x7Kq2mVb9ZrT4nLc8WdY1sHf6JgP3aEu5NoB"

const steps = "First stop the workers.\n\nThen run the migration.\n\nLast start them again."

func TestAddCommitsALessonOnce(t *testing.T) {
	t.Parallel()
	f := newProject(t)
	l := lesson.Lesson{Description: " Close   idle connections ", Body: steps, Type: "project", Paths: []string{"*.go"}}
	w := must(f.Add(t.Context(), l, memory.AddOptions{Dir: filepath.Join(f.dir, "db")}))
	d := f.get("close-idle-connections")
	f.equal("answer", w, memory.Written{ID: d.ID, Rev: d.Rev})
	f.equal("keys", []any{d.Description, d.Type, d.Paths}, "[Close idle connections project [db/**/*.go]]")
	f.equal("file", string(must(os.ReadFile(d.File))), string(d.Raw))
	f.contains(f.sharedHistory(), "+Then run the migration.")

	again := f.add(lesson.Lesson{Description: "close idle connections.", Body: steps, Pinned: true})
	f.equal("the same text", again, memory.Written{ID: w.ID, Rev: w.Rev, Existing: true})
	f.contains(f.warnings, "keeps its own pinned")
	other := f.add(lesson.Lesson{Description: "Close idle connections", Body: "The proxy drops them."})
	f.equal("id of another text", other.ID, "close-idle-connections-2")
}

func TestARefusedAddWritesNothing(t *testing.T) {
	t.Parallel()
	f := newProject(t)
	f.add(lesson.Lesson{ID: "migrate", Description: "Migrate in three steps", Body: steps})
	before := must(f.Store.Head())
	for want, l := range map[string]lesson.Lesson{
		"needs a description":      {Description: " ", Body: "Text."},
		"or id looks like":         {Description: "Log in with " + token},
		"secret":                   {Description: "Log in", Body: "Use " + token},
		"over the limit":           {Description: "Large", Body: strings.Repeat("x", lesson.MaxSize+1)},
		"lesson migrate exists":    {ID: "migrate", Description: "Other"},
		"lesson Migrate exists":    {ID: "Migrate", Description: "Other"},
		"has this body already":    {Description: "Other", Body: steps},
		"no such lesson: gone":     {Description: "Other", Supersedes: []string{"gone"}},
		"can match nothing":        {Description: "Other", Commands: []string{" "}},
		"the file ends at line 3":  {Description: "Other", Anchors: []lesson.Anchor{{File: "db/pool.go", From: 9}}},
		"project has no such file": {Description: "Other", Anchors: []lesson.Anchor{{File: "gone.go"}}},
	} {
		_, err := f.Add(t.Context(), l, memory.AddOptions{})
		f.contains(err, want)
		f.lacks(err, token)
	}
	f.equal("head", must(f.Store.Head()), before)
}

func TestAFileWithASecretIsHeldUntilItIsEdited(t *testing.T) {
	t.Parallel()
	f := newProject(t)
	pending := f.put("login", file("description: Log in", "Use "+token), "fine", file("description: Fine", "Text."))
	if len(pending.Held) != 1 || pending.Held[0].Path != "lessons/login.md" {
		t.Fatalf("held: %v", pending.Held)
	}
	f.equal("lessons", f.list(memory.Filter{}), "[fine]")
	f.contains(errorOf(f.Find(t.Context(), "login", memory.View{})), "secret")
	f.equal("undo", errorOf(f.Undo(t.Context(), memory.UndoQuery{Target: "login"})),
		"login has no committed change of its own")

	f.edit("login", token, "the team's vault")
	f.equal("body", strings.TrimSpace(f.get("login").Body), "Use the team's vault")
	f.lacks(f.sharedHistory(), token)
}

func TestEditMergesOrKeepsTheRefusedText(t *testing.T) {
	t.Parallel()
	f := newProject(t)
	original := file("description: Migrate", steps)
	f.put("migrate", original)
	from := must(f.Source(t.Context(), "migrate"))
	editFromStart := func(old, text string) (memory.Written, error) {
		return f.Edit(t.Context(), from, []byte(strings.Replace(original, old, text, 1)))
	}
	f.equal("merged", f.edit("migrate", "stop", "drain").Merged, false)
	f.equal("merged", must(editFromStart("start", "resume")).Merged, true)
	both := strings.NewReplacer("stop", "drain", "start", "resume").Replace(original)
	f.equal("text", f.text("migrate"), both)

	_, err := editFromStart("stop", "kill")
	f.is(err, memory.ErrConflict)
	f.equal("text", f.text("migrate"), both)
	_, kept, _ := strings.Cut(err.Error(), "kept in ")
	kept, _, _ = strings.Cut(kept, "\n")
	f.contains(string(must(os.ReadFile(kept))), "First kill the workers.")

	must(f.Remove(t.Context(), "migrate"))
	f.contains(errorOf(editFromStart("stop", "kill")), "migrate is gone; your text is kept in")
}

func TestSupersedingClosesTheOldLesson(t *testing.T) {
	t.Parallel()
	f := newProject(t)
	core := filepath.Join(f.LessonsDir(), "MEMORY.md")
	f.put("npm", file("description: Install with npm; valid_at: 2024-01-01", "Run it."), "MEMORY", "- [npm](npm.md)\n")
	f.add(lesson.Lesson{ID: "yarn", Description: "Install with yarn", Supersedes: []string{"npm"}})
	f.add(lesson.Lesson{ID: "pnpm", Description: "Install with pnpm", Supersedes: []string{"yarn"}})
	old := f.get("npm")
	f.equal("old lesson", []any{old.Status, old.SupersededBy, old.InvalidAt}, "[superseded [yarn] "+today+"]")
	f.equal("current", f.list(memory.Filter{}), "[pnpm]")
	f.equal("valid then", f.list(memory.Filter{View: memory.View{ValidAt: date("2024-05-01")}}), "[npm]")
	f.lacks(string(must(os.ReadFile(core))), "npm.md")
	last, found, err := f.Successor(t.Context(), old.Item)
	f.equal("successor", []any{last.ID, found, err}, "[pnpm true <nil>]")
}

func date(text string) time.Time { return must(lesson.ParseDate(text)) }

func TestRetire(t *testing.T) {
	t.Parallel()
	f := newProject(t)
	f.put("vpn", file("description: Use the VPN; valid_at: 2024-03-01", "Always."))
	f.is(errorOf(f.Retire(t.Context(), "vpn", date("2024-02-01"), "")), memory.ErrEndsBeforeStart)
	for _, step := range []struct {
		given time.Time
		want  string
	}{
		{time.Time{}, today},
		{date("2024-09-01"), "2024-09-01"},
		{time.Time{}, "2024-09-01"},
	} {
		must(f.Retire(t.Context(), "vpn", step.given, ""))
		f.equal("end", []any{f.get("vpn").Status, f.get("vpn").InvalidAt}, "[retired "+step.want+"]")
	}
	f.equal("current", f.list(memory.Filter{}), "[]")
	f.contains(errorOf(f.Confirm(t.Context(), "vpn", "")), "vpn is retired")
}

func TestARemovedLessonComesBack(t *testing.T) {
	t.Parallel()
	f := newProject(t)
	text := file("description: Migrate; supersedes: [old]", steps)
	f.put("migrate", text, "old", file("description: Old", "Just run it."))
	f.is(errorOf(f.Remove(t.Context(), "migrate", "gone")), memory.ErrNotFound)
	f.equal("removed", must(f.Remove(t.Context(), "migrate", "migrate.md")), []memory.Written{{ID: "migrate"}})
	f.contains(f.warnings, "without migrate, old counts again")
	f.equal("lessons", f.list(memory.Filter{}), "[old]")

	f.equal("undone", actions(must(f.Undo(t.Context(), memory.UndoQuery{})).Changes), "[migrate:added]")
	f.equal("text", f.text("migrate"), text)

	must(f.Remove(t.Context(), "migrate"))
	removed := must(f.Removed(t.Context(), "migrate"))[0]
	revive := func(tx *memory.Tx) error { return tx.Revive(removed) }
	must(f.Update(t.Context(), "Restore", revive))
	f.is(errorOf(f.Update(t.Context(), "Restore", revive)), memory.ErrConflict)
	f.equal("text", f.text("migrate"), text)
}

func TestUndoOfASessionKeepsWhatOthersChanged(t *testing.T) {
	t.Parallel()
	f := newProject(t)
	f.put("migrate", file("description: Migrate", steps))
	f.reopenAs("session-one")
	f.add(lesson.Lesson{ID: "guess", Description: "A guess"})
	f.add(lesson.Lesson{ID: "mended", Description: "Half right"})
	f.edit("migrate", "stop", "kill")
	f.reopenAs("session-two")
	f.edit("mended", "Half", "All")
	f.edit("migrate", "start", "resume")

	f.contains(errorOf(f.Undo(t.Context(), memory.UndoQuery{Session: "session"})), "could mean any of")
	undone := must(f.Undo(t.Context(), memory.UndoQuery{Session: "session-o"}))
	f.equal("changes", actions(undone.Changes), "[guess:removed migrate:changed]")
	f.equal("kept", undone.Kept, "[mended]")
	f.equal("text", f.text("migrate"), file("description: Migrate", strings.Replace(steps, "start", "resume", 1)))

	f.reopen()
	must(f.Retire(t.Context(), "mended", time.Time{}, ""))
	must(f.Undo(t.Context(), memory.UndoQuery{Writes: f.Writes()}))
	f.equal("status", f.get("mended").Status, "active")
}

func TestConfirmRaisesConfidenceOnceADay(t *testing.T) {
	t.Parallel()
	f := newProject(t)
	f.put("cache", file("description: Clear the cache; status: pending; confidence: 0.6; "+
		"valid_at: 2025-04-01; reverify_after: 2025-05-01", "It goes stale."))
	f.equal("after eight weeks", memory.Confidence(f.get("cache").Lesson, date(today)), 0.44)
	for range 2 {
		must(f.Confirm(t.Context(), "cache", "saw it  again"))
		d := f.get("cache")
		f.equal("keys", []any{d.Status, d.Confidence, d.LastConfirmed, d.ReverifyAfter, d.Evidence},
			"[active 0.65 2025-06-01 2025-07-01 [2025-06-01: saw it again]]")
	}
}

func TestConfirmFollowsAnchoredCode(t *testing.T) {
	t.Parallel()
	f := newProject(t)
	anchors := []lesson.Anchor{{File: "db/pool.go", From: 3}}
	f.add(lesson.Lesson{ID: "pool", Description: "Four is enough", Anchors: anchors})
	f.put("typed", file("description: Typed by hand; anchors: [db/pool.go:3]", "Text."))
	first := f.get("pool")
	f.equal("commit", first.Anchors[0].Commit, f.git("rev-parse", "HEAD")[:12])
	f.equal("typed anchor", f.get("typed").Anchors, first.Anchors)

	f.commit("db/pool.go", "// Package db pools connections.\npackage db\n\nconst poolSize = 8\n")
	first.CodeChanged = &memory.CodeChange{Anchor: first.Anchors[0].String(), Since: "abc"}
	f.SaveCodeChanges("", []memory.Item{first.Item})
	f.reopen()
	f.equal("doubts", f.get("pool").Doubts(), "[the code changed since abc]")
	must(f.Confirm(t.Context(), "pool", ""))
	renewed := f.get("pool")
	f.equal("line and doubts", []any{renewed.Anchors[0].From, renewed.Doubts()}, "[4 []]")
	f.lacks(renewed.Anchors, first.Anchors[0].Hash)

	f.git("rm", "-q", "db/pool.go")
	must(f.Confirm(t.Context(), "pool", ""))
	f.equal("anchors", f.get("pool").Anchors, "[]")
	f.contains(f.warnings, "dropped the anchor db/pool.go:4")
}

func TestLint(t *testing.T) {
	t.Parallel()
	f := newProject(t)
	f.put("migrate", file("description: Migrate in three steps", steps))
	for text, want := range map[string]string{
		file("description: Pin the compiler", "Newer ones fail."): "",
		"Pin the compiler.\n": "has no description",
		file("description: "+strings.Repeat("long ", 200), "Text."):  "has 999 characters",
		file("description: Large", strings.Repeat("word ", 20_000)):  "Split it",
		file("description: Newer; supersedes: [gone]", "Text."):      "supersedes gone, but there is no such lesson",
		file("description: Dated; valid_at: soon", "Text."):          "valid_at",
		file("description: Migrate in these three steps", steps+"!"): "nearly duplicates migrate",
	} {
		f.contains(must(f.Lint(t.Context(), "new", []byte(text))), "has no `when` trigger")
		advice := must(f.Lint(t.Context(), "new", must(lesson.Update([]byte(text), lesson.Set("when", "never")))))
		f.contains(advice, want)
		f.equal("pieces of advice with "+want, len(advice), min(len(want), 1))
	}
	w := f.add(lesson.Lesson{ID: "twin", Description: "Migrate in three steps", Body: steps + " Done."})
	f.contains(w.Advice, "twin nearly duplicates migrate")
}

func TestAnAgentsFileNamesItsSessionAndWhereItWasLearned(t *testing.T) {
	t.Parallel()
	f, _ := newTeam(t)
	f.commit("db/unpushed.go", "package db\n")
	f.reopenAs("session-one")
	f.write(filepath.Join(f.LessonsDir(), "idle.md"), file("description: Idle connections time out", "Close them."))
	write := memory.AgentWrite{Path: "lessons/idle.md", Edited: []string{"db/pool.go", "db/unpushed.go"}}
	f.check(f.CommitFile(t.Context(), write))
	f.equal("origin_files", f.get("idle").Lesson.OriginFiles, "[db/pool.go]")
	f.equal("session", must(f.Log(t.Context(), memory.LogQuery{Lesson: "idle"}))[0].Session, "session-one")
}
