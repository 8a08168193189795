package memory_test

import (
	"testing"

	"gitmem/internal/lesson"
	"gitmem/internal/memory"
)

func TestPrivateLessonsStayOutOfTheSharedHistory(t *testing.T) {
	t.Parallel()
	f := newProject(t)
	f.add(lesson.Lesson{ID: "open", Description: "For everyone"})
	for _, l := range []lesson.Lesson{
		{ID: "quokka-flag", Description: "Quokka by its key", Private: true},
		{ID: "quokka-health", Description: "Quokka that is sensitive", Sensitive: true},
		{ID: "private/quokka-folder", Description: "Quokka by its folder"},
		{ID: "quokka-next", Description: "Quokka corrected", Supersedes: []string{"quokka-flag"}},
		{ID: "quokka-view", Description: "Quokka disagrees", Private: true, Supersedes: []string{"open"}},
	} {
		f.equal(l.ID+" is private", f.add(l).Private, true)
		f.equal(l.ID+"'s privacy", f.get(l.ID).Privacy(), memory.Private)
	}
	f.equal("private without its key", f.edit("quokka-view", "private: true\n", "").Private, true)
	f.equal("status here", f.get("open").Status, "superseded")
	f.contains(f.sharedHistory(), "For everyone")
	for _, word := range []string{"quokka", "Quokka", "status: superseded"} {
		f.lacks(f.sharedHistory(), word)
	}
	status := must(f.Status(t.Context()))
	f.equal("current, private and closed", []int{status.Lessons, status.Private, status.Closed}, "[4 4 2]")
}

func TestShareTakesOnlyThePresentVersion(t *testing.T) {
	t.Parallel()
	f := newProject(t)
	f.add(lesson.Lesson{ID: "wombat", Description: "An early guess", Private: true})
	f.add(lesson.Lesson{ID: "private/retry", Description: "Retry for numbat", Supersedes: []string{"wombat"}})
	f.edit("retry", "for numbat", "uploads twice")
	f.add(lesson.Lesson{ID: "health", Description: "Not for the team", Sensitive: true})
	f.contains(errorOf(f.Share(t.Context(), "retry", "health")), "health is marked sensitive")
	f.lacks(f.sharedHistory(), "uploads twice")

	shared := must(f.Share(t.Context(), "private/retry", "retry"))
	f.equal("answers", shared, []memory.Written{{ID: "retry", Rev: f.RevOf("retry")}})
	f.contains(f.sharedHistory(), "Retry uploads twice")
	f.lacks(f.sharedHistory(), "numbat")
	f.lacks(f.sharedHistory(), "wombat")
	f.equal("current", f.list(memory.Filter{}), "[health retry]")
}

func TestUnshareAndPurge(t *testing.T) {
	t.Parallel()
	f, _ := newTeam(t)
	f.add(lesson.Lesson{ID: "pushed", Description: "Sent too soon"})
	f.sync()
	f.add(lesson.Lesson{ID: "bilby", Description: "Bilby is mine"})
	f.add(lesson.Lesson{ID: "dingo", Description: "Dingo was a mistake"})

	f.equal("unshared", must(f.Unshare(t.Context(), "bilby")), memory.Withdrawn{ID: "bilby"})
	f.equal("private", f.get("bilby").Private, true)
	f.lacks(f.sharedHistory(), "Bilby")

	f.equal("purged", must(f.Purge(t.Context(), "dingo", nil)), memory.Withdrawn{ID: "dingo"})
	f.is(errorOf(f.Removed(t.Context(), "dingo")), memory.ErrNotFound)
	f.lacks(f.git("-C", f.Store.Dir(), "log", "-p", "--all", "--reflog"), "Dingo")

	f.equal("remotes that have it", len(must(f.Unshare(t.Context(), "pushed")).PushedTo), 1)
	f.contains(errorOf(f.Undo(t.Context(), memory.UndoQuery{Target: "pushed"})), "undo never publishes")
}

func TestPromoteCopiesToThePersonalStore(t *testing.T) {
	ownDataFolder(t)
	f, other := newProject(t), newProject(t)
	anchors := []lesson.Anchor{{File: "db/pool.go"}}
	f.add(lesson.Lesson{ID: "tabs", Description: "Indent with tabs", Private: true, Anchors: anchors})
	f.equal("existing", must(f.Promote(t.Context(), "tabs")).Existing, false)
	f.equal("existing", must(f.Promote(t.Context(), "tabs")).Existing, true)
	f.reopen()
	f.equal("here", f.list(memory.Filter{}), "[tabs]")
	f.equal("here, with all", f.list(memory.Filter{All: true}), "[tabs personal:tabs]")

	copied := other.get("tabs")
	f.equal("personal, private and anchors", []any{copied.Global, copied.Private, copied.Anchors}, "[true true []]")
	f.contains(errorOf(other.Remove(t.Context(), "tabs")), "add --global")
	beforeInit := &fixture{t: t, dir: t.TempDir()}
	beforeInit.git("init", "-q")
	f.is(errorOf(memory.Open(beforeInit.dir, memory.Options{})), memory.ErrNotInitialized)
	lib := must(memory.OpenBeforeInit(beforeInit.dir, memory.Options{}))
	defer lib.Close()
	f.equal("before init", keys(must(lib.List(t.Context(), memory.Filter{}))), "[personal:tabs]")

	f.edit("tabs", "with tabs", "with spaces")
	f.equal("id of another text", must(f.Promote(t.Context(), "tabs")).ID, "tabs-2")
}
