package memory_test

import (
	"bytes"
	"strings"
	"testing"

	"gitmem/internal/lesson"
	"gitmem/internal/memory"
	"gitmem/store"
)

func TestSyncCarriesOnlySharedLessonsAndOnlyOnceApproved(t *testing.T) {
	t.Parallel()
	ours, theirs := newTeam(t)
	ours.add(lesson.Lesson{ID: "migrate", Description: "Migrate", Body: steps})
	ours.add(lesson.Lesson{ID: "echidna", Description: "Echidna is mine", Private: true})
	ours.is(errorOf(ours.Sync(t.Context(), store.SyncOptions{})), store.ErrNeedsYes)
	ours.lacks(ours.git("ls-remote", "origin"), "gitmem")
	ours.contains(actions(must(ours.Status(t.Context())).Unpushed), "migrate:added")
	ours.sync()
	status := must(ours.Status(t.Context()))
	ours.equal("unpushed and failure", []any{status.Unpushed, status.LastSync.Failure}, "[[] ]")

	// The project's own fetch is enough to receive them.
	theirs.git("fetch", "-q")
	theirs.equal("due", theirs.TeamWorkIsDue(t.Context()), true)
	theirs.check(theirs.KeepUpWithTeam(t.Context()))
	theirs.equal("lessons", theirs.list(memory.Filter{All: true}), "[migrate]")
	theirs.equal("news", must(theirs.TakeNews(t.Context())), "[gitmem: lessons from Dev: 1 new]")
	theirs.equal("news again", must(theirs.TakeNews(t.Context())), "[]")

	rewrite := func(old []byte) ([]byte, error) { return bytes.Replace(old, []byte(steps), []byte("Don't."), 1), nil }
	base := theirs.RevOf("migrate")
	theirs.contains(errorOf(theirs.Revise(t.Context(), "migrate", base, rewrite)), "Dev <dev@example.com>")
	theirs.contains(theirs.text("migrate"), steps)
	must(theirs.Revise(t.Context(), "migrate", base, rewrite))
	theirs.contains(theirs.text("migrate"), "Don't.")
}

func TestConflictsAfterASync(t *testing.T) {
	t.Parallel()
	ours, theirs := newTeam(t)
	conflicting := []string{"current", "other", "text"}
	for _, id := range append(conflicting, "apart") {
		ours.put(id, file("description: Lesson "+id, steps))
	}
	ours.sync()
	theirs.sync()
	for _, id := range conflicting {
		ours.edit(id, "stop", "drain")
		theirs.edit(id, "stop", "kill")
	}
	ours.edit("apart", "stop", "drain")
	theirs.edit("apart", "start", "resume")
	theirs.sync()
	ours.sync()
	ours.contains(ours.text("apart"), strings.NewReplacer("stop", "drain", "start", "resume").Replace(steps))
	ours.equal("conflicts", must(ours.Status(t.Context())).Conflicts, conflicting)

	conflicts := must(ours.Conflicts())
	for _, word := range []string{"drain", "kill"} {
		ours.contains(conflicts[0].Current+conflicts[0].Others[0].Text, word)
	}
	for _, keep := range []string{"", "neither"} {
		ours.contains(errorOf(ours.Resolve(t.Context(), "current", keep, nil)), "does not pick one")
	}
	ours.contains(errorOf(ours.Resolve(t.Context(), "apart", memory.KeepCurrent, nil)), "has no conflict")
	combined := file("description: Lesson text", "Drain, then kill.")
	must(ours.Resolve(t.Context(), "current", memory.KeepCurrent, nil))
	must(ours.Resolve(t.Context(), "other", "other", nil))
	must(ours.Resolve(t.Context(), "text", "", []byte(combined)))
	ours.sync()
	theirs.sync()
	for _, f := range []*fixture{ours, theirs} {
		f.equal("conflicts", must(f.Conflicts()), "[]")
		f.equal("current", f.text("current"), conflicts[0].Current)
		f.equal("other", f.text("other"), conflicts[1].Others[0].Text)
		f.equal("text", f.text("text"), combined)
	}
}

func TestTheRemoteSetting(t *testing.T) {
	t.Parallel()
	f, _ := newTeam(t)
	origin := must(f.RemoteSetting("remote"))
	f.equal("by default", origin, strings.TrimSpace(f.git("remote", "get-url", "origin")))
	f.contains(f.SetRemoteSetting(t.Context(), "privateRemote", origin), "a remote of your own")
	f.check(f.SetRemoteSetting(t.Context(), "remote", "none"))
	f.is(errorOf(f.Sync(t.Context(), store.SyncOptions{Yes: true})), store.ErrNoRemote)
	f.check(f.SetRemoteSetting(t.Context(), "remote", ""))
	f.equal("unset", must(f.RemoteSetting("remote")), origin)
}

func TestLessonsFromABranchWaitForItsWork(t *testing.T) {
	t.Parallel()
	ours, theirs := newTeam(t)
	ours.add(lesson.Lesson{ID: "jest", Description: "Test with jest"})
	ours.git("switch", "-qc", "new-runner")
	ours.commit("vitest.config.js", "export default { test: { globals: true } }\n")
	ours.reopen()
	ours.add(lesson.Lesson{ID: "vitest", Description: "Test with vitest", Supersedes: []string{"jest"}})
	ours.add(lesson.Lesson{ID: "flag", Description: "Pass the flag for globals", Scope: "branch"})
	ours.sync()
	ours.equal("on the branch", ours.list(memory.Filter{Unasked: true}), "[flag vitest]")
	ours.lacks(ours.sharedHistory(), "new-runner")
	theirs.sync()
	theirs.reopen()
	theirs.equal("a teammate's doubts", theirs.get("vitest").Doubts(),
		"[unlanded: this checkout lacks the work of branch (unpushed)]")

	ours.git("switch", "-q", "main")
	ours.reopen()
	ours.equal("judging is due", ours.JudgingIsDue(t.Context()), true)
	ours.equal("on the trunk", ours.list(memory.Filter{}), "[flag jest vitest]")
	ours.equal("unasked", ours.list(memory.Filter{Unasked: true}), "[jest vitest]")
	ours.equal("doubts", ours.get("vitest").Doubts(),
		"[unlanded: this checkout lacks the work of branch new-runner]")

	ours.git("merge", "-q", "--squash", "new-runner")
	ours.git("commit", "-qm", "Change the test runner")
	ours.git("push", "-q", "origin", "main")
	theirs.git("pull", "-q")
	for _, f := range []*fixture{ours, theirs} {
		f.reopen()
		f.equal("after the squash", f.list(memory.Filter{Unasked: true}), "[flag vitest]")
		f.equal("doubts", f.get("vitest").Doubts(), "[]")
	}
}
