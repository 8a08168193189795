package memory

import (
	"context"

	"gitmem/internal/lesson"
	"gitmem/store"
)

// A Status sums a memory up.
type Status struct {
	Store    string `json:"store"`
	Lessons  int    `json:"lessons"` // current ones, private ones among them
	Private  int    `json:"private"`
	Closed   int    `json:"closed"`
	Personal int    `json:"personal"` // current ones in the personal store

	HistoryStatus
	PrivateSync *HistoryStatus `json:"private_sync,omitempty"` // if it has a remote

	Review *OpenReview `json:"review,omitempty"`
	// SyncCommand is the command to advise for sending what is unpushed.
	SyncCommand string `json:"-"`

	// FetchRemedy is a command to run if `git pull` leaves the memory branch out.
	FetchRemedy string `json:"fetch_remedy,omitempty"`

	KeptBack  []KeptBack       `json:"kept_back"`
	Conflicts []string         `json:"conflicts"`
	Held      []store.Refusal  `json:"held"`
	Missing   []string         `json:"missing"`
	Problems  []lesson.Problem `json:"problems"`
}

// An OpenReview is a side branch that has not been merged, with the unpushed changes that it holds.
type OpenReview struct {
	SideBranch
	Changes []FileChange `json:"changes"`
}

// Unsent counts the unpushed changes that are not out for review.
func (s Status) Unsent() int {
	if s.Review == nil {
		return len(s.Unpushed)
	}
	return len(s.Unpushed) - len(s.Review.Changes)
}

// A HistoryStatus says how one history stands with its remote.
type HistoryStatus struct {
	Remote   string       `json:"remote"` // empty if there is none
	Unpushed []FileChange `json:"unpushed"`
	LastSync SyncState    `json:"last_sync"`
}

// Status counts the lessons, and lists what waits for a sync or a person. It uses no network.
func (m *Memory) Status(ctx context.Context) (Status, error) {
	pending := m.Store.Pending()
	s := Status{
		Store: m.Store.Dir(), Conflicts: []string{},
		Held: append([]store.Refusal{}, pending.Held...), Missing: append([]string{}, pending.Missing...),
	}
	items, err := m.List(ctx, Filter{All: true})
	if err != nil {
		return s, err
	}
	for _, item := range items {
		switch {
		case !m.Owns(item):
			if item.Current() {
				s.Personal++
			}
		case !item.Current():
			s.Closed++
		case item.Private:
			s.Lessons, s.Private = s.Lessons+1, s.Private+1
		default:
			s.Lessons++
		}
	}
	if err := m.followRemote(ctx, "", false); err != nil {
		m.Warn(err)
	}
	s.HistoryStatus, err = m.historyStatus(ctx, false)
	if err != nil {
		return s, err
	}
	if private, err := m.historyStatus(ctx, true); err != nil {
		return s, err
	} else if private.Remote != "" {
		s.PrivateSync = &private
	}
	s.SyncCommand = m.Store.SyncCommand(ctx)
	if s.Review, err = m.openReview(ctx); err != nil {
		return s, err
	}
	s.FetchRemedy, err = m.fetchRemedy(ctx)
	if err != nil {
		return s, err
	}
	s.KeptBack, err = m.KeptBack(ctx)
	if err != nil {
		return s, err
	}
	conflicts, err := m.Conflicts()
	if err != nil {
		return s, err
	}
	for _, c := range conflicts {
		s.Conflicts = append(s.Conflicts, c.ID)
	}
	problems, err := m.Problems(ctx)
	s.Problems = append([]lesson.Problem{}, problems...)
	return s, err
}

func (m *Memory) historyStatus(ctx context.Context, private bool) (HistoryStatus, error) {
	status := HistoryStatus{LastSync: m.LastSync(private)}
	r, err := m.Store.Remote(private)
	if err != nil {
		return status, err
	}
	if r.URL != "" {
		status.Remote = r.String()
	}
	unpushed, err := m.Store.Unpushed(ctx, private)
	status.Unpushed = SyncChanges(unpushed)
	return status, err
}

func (m *Memory) openReview(ctx context.Context) (*OpenReview, error) {
	review, err := m.Store.OpenReview(ctx)
	if err != nil || review.Branch == "" {
		return nil, err
	}
	remote, err := m.Store.Remote(false)
	return &OpenReview{*sideBranchOf(remote, review.Branch), SyncChanges(review.Changes)}, err
}
