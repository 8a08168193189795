package memory

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"gitmem/internal/git"
	"gitmem/internal/lesson"
	"gitmem/internal/local"
	"gitmem/internal/textutil"
	"gitmem/store"
	"gitmem/templates"
)

// handOverTimeout bounds the push, for which a client waits. It gives up on a hook after 20 seconds.
const handOverTimeout = 10 * time.Second

// HandOver saves the new lessons of a machine that may not outlive the session, and returns what to
// tell the user. If the team requires review and the user has approved pushes, it sends them for
// review. Otherwise the text holds in full those that a push would carry, each version once. With
// inLog the text may reach all who can read the code, so it holds no lesson of a repository of its own.
//
// It starts no process if the store has not changed since the last call.
func (m *Memory) HandOver(ctx context.Context, inLog bool) (string, error) {
	head, err := m.Store.Head()
	remote, _ := m.Store.Remote(false)
	state := m.teamState()
	if err != nil || remote.URL == "" || state.HandedOverAt == fmt.Sprint(head) {
		return "", err
	}
	unsent, _, err := m.Store.Unsent(ctx)
	if err != nil {
		return "", err
	}
	staying, err := m.stayingLessons(ctx, unsent)
	if err != nil {
		return "", err
	}
	isOld := func(c store.Change) bool { return slices.Contains(state.HandedOver, versionKey(c)) }
	say := templates.MessagesFor(&m.Rules().Settings)
	var parts []string
	if fresh := slices.DeleteFunc(slices.Clone(unsent), isOld); len(fresh) > 0 {
		sent, report := m.sendForReview(ctx, say)
		ctx = context.WithoutCancel(ctx) // the push may have used up the caller's time
		if parts = report; !sent {
			printed, err := m.printLessons(ctx, say, fresh, inLog)
			if err != nil {
				return "", err
			}
			parts = append(parts, printed...)
		}
	}
	if fresh := slices.DeleteFunc(slices.Clone(staying), isOld); len(fresh) > 0 {
		parts = append(parts, say.Text("handover.staying", "count", len(fresh)))
	}
	return strings.Join(parts, "\n"), m.changeTeamState(ctx, func(state *teamState, _ *news) {
		state.HandedOverAt, state.HandedOver = fmt.Sprint(head), nil
		for _, c := range slices.Concat(unsent, staying) {
			state.HandedOver = append(state.HandedOver, versionKey(c))
		}
	})
}

// versionKey names a change without the lesson's id, so that a purge need not erase it.
func versionKey(c store.Change) string { return local.Digest(c.Path + " " + c.New) }

// stayingLessons lists the unpushed lessons that are private or kept back.
func (m *Memory) stayingLessons(ctx context.Context, unsent []store.Change) ([]store.Change, error) {
	staying, err := m.Store.Unpushed(ctx, true)
	if err != nil {
		return nil, err
	}
	shared, err := m.Store.Unpushed(ctx, false)
	if err != nil {
		return nil, err
	}
	review, err := m.Store.OpenReview(ctx)
	for _, c := range shared {
		if !slices.Contains(unsent, c) && !slices.Contains(review.Changes, c) {
			staying = append(staying, c)
		}
	}
	return slices.DeleteFunc(staying, func(c store.Change) bool { return !writesLesson(c) }), err
}

func writesLesson(c store.Change) bool {
	id, isLesson := store.LessonID(c.Path)
	_, isArchive := lesson.ArchiveKind(id)
	return isLesson && !isArchive && c.New != ""
}

// sendForReview pushes only if the user has said yes, since the team's setting arrives with a clone.
func (m *Memory) sendForReview(ctx context.Context, say templates.Messages) (sent bool, report []string) {
	if m.Store.Approval() == store.NotApproved || !m.ReviewRequired(ctx) {
		return false, nil
	}
	ctx, cancel := context.WithTimeout(git.Online(context.WithoutCancel(ctx)), handOverTimeout)
	defer cancel()
	result, err := m.Sync(ctx, store.SyncOptions{ForReview: true})
	if err != nil {
		// The cause may name the remote, or quote it, so it is left to status.
		return false, []string{say.Text("handover.failed")}
	}
	if result.Review != "" {
		report = append(report, sideBranchOf(result.Remote, result.Review).line(say))
	}
	return true, report
}

// printLessons returns a heading, and the file of each lesson.
func (m *Memory) printLessons(
	ctx context.Context, say templates.Messages, changes []store.Change, inLog bool,
) ([]string, error) {
	changes = slices.DeleteFunc(changes, func(c store.Change) bool { return !writesLesson(c) })
	if len(changes) == 0 {
		return nil, nil
	}
	parts := []string{say.Text("handover.unsent", "count", len(changes), "command", m.Store.SyncCommand(ctx))}
	if withCode, _ := m.sharesRemote(ctx); inLog && !withCode {
		return append(parts, say.Text("handover.not_printed")), nil
	}
	for _, c := range changes {
		data, err := m.Store.Blob(c.New)
		if err != nil {
			return nil, err
		}
		parts = append(parts, "\n==> "+c.Path+" <==\n"+strings.TrimSpace(textutil.Readable(data)))
	}
	return parts, nil
}
