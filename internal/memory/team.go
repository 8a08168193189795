package memory

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"gitmem/internal/local"
	"gitmem/internal/secret"
	"gitmem/internal/textutil"
	"gitmem/store"
	"gitmem/templates"
)

// A project's own fetch brings the memory branch too. The methods here merge it,
// notice lessons that wait to be sent, and leave the user news of both.

const (
	// A lesson that has not been sent for this long is worth a reminder.
	waitingFor = 3 * day
	// No reminder is repeated sooner.
	remindEvery = week
)

// teamState is what has been looked at, so that a session start can
// tell from a few files that there is nothing to do.
type teamState struct {
	Fetched string `json:"fetched,omitempty"` // the project's copy of the branch
	Failure string `json:"failure,omitempty"` // why the last try to merge it failed
	Config  string `json:"config,omitempty"`  // the stamp of the project's git config
	// Remedy is the command that would make the project's fetch bring the branch.
	Remedy   string    `json:"remedy,omitempty"`
	RemedyAt time.Time `json:"remedy_at,omitzero"`

	Tip        string    `json:"tip,omitempty"` // of the last look for waiting lessons
	LookedAt   time.Time `json:"looked_at,omitzero"`
	RemindedAt time.Time `json:"reminded_at,omitzero"`

	HandedOverAt string   `json:"handed_over_at,omitempty"` // the revision of the last [Memory.HandOver]
	HandedOver   []string `json:"handed_over,omitempty"`    // the versions that were unpushed then
}

// news is what the user has yet to be told.
type news struct {
	Added   int      `json:"added,omitempty"`
	Changed int      `json:"changed,omitempty"`
	Removed int      `json:"removed,omitempty"`
	Authors []string `json:"authors,omitempty"`
	Failure string   `json:"failure,omitempty"`
	Remedy  string   `json:"remedy,omitempty"`
	Waiting int      `json:"waiting,omitempty"`
	Days    int      `json:"days,omitempty"` // that the oldest has waited
	// ByReview means that the waiting lessons should be sent for review.
	ByReview bool `json:"by_review,omitempty"`
	// Review is where an automatic sync has pushed for review.
	Review *SideBranch `json:"review,omitempty"`
	// CopiedFrom is the store that this project used until it turned out to be a copy.
	CopiedFrom string `json:"copied_from,omitempty"`
}

func (m *Memory) teamState() teamState { return m.exchanges().Team }

// changeTeamState changes the news under the same lock. They have a file of their own, which
// exists only while there are any, so that a prompt's hook need not read one.
func (m *Memory) changeTeamState(ctx context.Context, change func(*teamState, *news)) (failed error) {
	err := local.Update(ctx, m.local, local.Exchanges, func(x *exchanges) {
		untold := local.Load[news](m.local, local.News)
		change(&x.Team, &untold)
		counts := untold.Added + untold.Changed + untold.Removed + untold.Waiting
		if counts == 0 && untold.Failure+untold.Remedy+untold.CopiedFrom == "" && untold.Review == nil {
			failed = m.local.Remove(local.News)
		} else {
			failed = m.local.Save(local.News, untold)
		}
	})
	return errors.Join(err, failed)
}

// branchInCode returns the memory's branch if that lives in a remote of the code, or "".
func (m *Memory) branchInCode() string {
	if m.Project == nil {
		return ""
	}
	remote, err := m.Store.Remote(false)
	if l := m.Link(); err != nil || remote.URL == "" || l.Apart || l.Pool {
		return ""
	}
	return remote.Branch
}

// sharesRemote is the slow and certain check that the project's remote is the store's.
func (m *Memory) sharesRemote(ctx context.Context) (bool, error) {
	remote, err := m.Store.Remote(false)
	if err != nil || m.Project == nil {
		return false, err
	}
	url, _, err := m.Project.RemoteURL(ctx, m.Link().Remote)
	return store.Remote{URL: remote.URL}.SameRepository(store.Remote{URL: url}), err
}

// TeamWorkIsDue reports whether [Memory.KeepUpWithTeam] may have something to do.
// It reads a few small files.
func (m *Memory) TeamWorkIsDue(ctx context.Context) bool {
	state := m.teamState()
	if branch := m.branchInCode(); branch != "" {
		_, commit := m.Project.Fetched(m.remoteName(), branch)
		if commit != "" && commit != state.Fetched || m.refspecIsDue(state) {
			return true
		}
	}
	return m.reminderIsDue(ctx, state)
}

// KeepUpWithTeam receives, and looks for what the user should be reminded of. It uses no network.
func (m *Memory) KeepUpWithTeam(ctx context.Context) error {
	return errors.Join(m.Receive(ctx), m.checkRefspec(ctx), m.remindOfWaiting(ctx))
}

// Receive merges the memory branch as the project last fetched it, and leaves
// news of what came or of why nothing could. A merge that failed is tried again at
// the next call. With nothing new it starts no process.
func (m *Memory) Receive(ctx context.Context) error {
	branch := m.branchInCode()
	if branch == "" {
		return nil
	}
	ref, commit := m.Project.Fetched(m.remoteName(), branch)
	if commit == "" || commit == m.teamState().Fetched {
		return nil
	}
	var delivery store.Delivery
	same, failure := m.sharesRemote(ctx)
	if same {
		delivery, failure = m.Store.Receive(ctx, m.Project.CommonDir, ref)
	}
	if errors.Is(failure, context.DeadlineExceeded) || ctx.Err() != nil {
		return nil // the store is busy, and the next start or command tries again
	}
	err := m.changeTeamState(ctx, func(state *teamState, untold *news) {
		// Only a sync can settle a rewrite, so another try would not help.
		rewritten := errors.Is(failure, store.ErrRewritten)
		if failure == nil || rewritten {
			state.Fetched = commit
		}
		untold.add(delivery)
		cause := ""
		if failure != nil {
			cause = textutil.Shorten(secret.Mask(failure.Error()), 200)
		}
		if cause != state.Failure || rewritten {
			state.Failure, untold.Failure = cause, cause
		}
	})
	if len(delivery.Changes) > 0 {
		m.updateDerived(ctx)
	}
	return err
}

func (n *news) add(d store.Delivery) {
	for _, c := range d.Changes {
		switch _, isLesson := store.LessonID(c.Path); {
		case !isLesson || c.Private:
		case c.Old == "":
			n.Added++
		case c.New == "":
			n.Removed++
		default:
			n.Changed++
		}
	}
	for _, author := range d.Authors {
		if author = textutil.Shorten(author, 60); !slices.Contains(n.Authors, author) {
			n.Authors = append(n.Authors, author)
		}
	}
}

// noteSynced makes the project's present copy of the branch count as received. A sync
// has just fetched from the remote itself, which may have dropped what that copy holds.
func (m *Memory) noteSynced(ctx context.Context) error {
	fetched := ""
	if branch := m.branchInCode(); branch != "" {
		_, fetched = m.Project.Fetched(m.remoteName(), branch)
	}
	return m.changeTeamState(ctx, func(state *teamState, untold *news) {
		state.Fetched, state.Failure = fetched, ""
		untold.Failure, untold.Waiting = "", 0
	})
}

// fetchRemedy returns "" unless the memory lives in the code's remote and the
// project's fetch leaves its branch out. Then it is the command that mends that.
func (m *Memory) fetchRemedy(ctx context.Context) (string, error) {
	branch := m.branchInCode()
	if branch == "" {
		return "", nil
	}
	if same, err := m.sharesRemote(ctx); err != nil || !same {
		return "", err
	}
	return m.Project.FetchRemedy(ctx, m.remoteName(), branch)
}

func (m *Memory) refspecIsDue(state teamState) bool {
	return state.Config != m.Project.ConfigStamp() || state.Remedy != "" && time.Since(state.RemedyAt) > remindEvery
}

func (m *Memory) checkRefspec(ctx context.Context) error {
	if m.branchInCode() == "" || !m.refspecIsDue(m.teamState()) {
		return nil
	}
	stamp := m.Project.ConfigStamp()
	remedy, err := m.fetchRemedy(ctx)
	if err != nil {
		return err
	}
	if m.Machine(ctx).AutoSync {
		remedy = "" // it fetches for itself
	}
	return m.changeTeamState(ctx, func(state *teamState, untold *news) {
		if remedy == "" || time.Since(state.RemedyAt) > remindEvery {
			untold.Remedy = remedy
		}
		if untold.Remedy != "" {
			state.RemedyAt = time.Now()
		}
		state.Config, state.Remedy = stamp, remedy
	})
}

func (m *Memory) reminderIsDue(ctx context.Context, state teamState) bool {
	remote, err := m.Store.Remote(false)
	if err != nil || remote.URL == "" || time.Since(state.RemindedAt) < remindEvery || !m.Store.Ahead() {
		return false
	}
	head, err := m.Store.Head()
	return err == nil && (head.Shared != state.Tip || time.Since(state.LookedAt) > day) && !m.Machine(ctx).AutoSync
}

func (m *Memory) remindOfWaiting(ctx context.Context) error {
	if !m.reminderIsDue(ctx, m.teamState()) {
		return nil
	}
	head, err := m.Store.Head()
	if err != nil {
		return err
	}
	unsent, since, err := m.Store.Unsent(ctx)
	if err != nil {
		return err
	}
	byReview := m.Store.SendsByReview(ctx)
	return m.changeTeamState(ctx, func(state *teamState, untold *news) {
		state.Tip, state.LookedAt = head.Shared, time.Now()
		if len(unsent) > 0 && time.Since(since) > waitingFor {
			untold.Waiting, untold.Days, untold.ByReview = len(unsent), int(time.Since(since)/day), byReview
		}
	})
}

// TakeNews returns the lines that the user has yet to be told, and forgets them.
// With none it costs one look for a file.
func (m *Memory) TakeNews(ctx context.Context) (lines []string, err error) {
	if !m.local.Has(local.News) {
		return nil, nil
	}
	var n news
	err = m.changeTeamState(ctx, func(state *teamState, untold *news) {
		n, *untold = *untold, news{}
		if n.Waiting > 0 {
			state.RemindedAt = time.Now()
		}
	})
	if err != nil {
		return nil, err // it could not be forgotten, and would be told on every prompt
	}
	return n.lines(templates.MessagesFor(&m.Rules().Settings)), nil
}

func (n news) lines(say templates.Messages) (lines []string) {
	var counts []string
	for _, part := range []struct {
		message string
		count   int
	}{{"team.added", n.Added}, {"team.changed", n.Changed}, {"team.removed", n.Removed}} {
		if part.count > 0 {
			counts = append(counts, say.Text(part.message, "count", part.count))
		}
	}
	if len(counts) > 0 {
		authors := cmp.Or(say.List(n.Authors), "?")
		lines = append(lines, say.Text("team.received", "counts", strings.Join(counts, ", "), "authors", authors))
	}
	if n.CopiedFrom != "" {
		lines = append(lines, say.Text("copy.own_store", "first", n.CopiedFrom))
	}
	if n.Failure != "" {
		lines = append(lines, say.Text("team.not_received", "error", n.Failure))
	}
	if n.Remedy != "" {
		lines = append(lines, say.Text("team.not_fetched", "command", n.Remedy))
	}
	if n.Review != nil {
		lines = append(lines, n.Review.line(say))
	}
	if n.Waiting > 0 && n.ByReview {
		lines = append(lines, say.Text("team.waiting_for_review", "count", n.Waiting, "days", n.Days))
	} else if n.Waiting > 0 {
		lines = append(lines, say.Text("team.waiting", "count", n.Waiting, "days", n.Days))
	}
	return lines
}
