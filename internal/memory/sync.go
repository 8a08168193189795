package memory

import (
	"context"
	"errors"
	"fmt"
	"time"

	"gitmem/internal/local"
	"gitmem/internal/secret"
	"gitmem/store"
)

// A SyncState is how the last sync of one history went.
type SyncState struct {
	Succeeded time.Time `json:"succeeded,omitzero"`
	Failed    time.Time `json:"failed,omitzero"` // zero unless the last one failed
	Failure   string    `json:"failure,omitempty"`
	// KeptBack counts what the last push left here. [Memory.KeptBack] is exact, but starts git.
	KeptBack int `json:"kept_back,omitempty"`
}

// exchanges is the content of [local.Exchanges].
type exchanges struct {
	Shared  SyncState `json:"shared,omitzero"`
	Private SyncState `json:"private,omitzero"`
	Team    teamState `json:"team,omitzero"`
}

func (x *exchanges) sync(private bool) *SyncState {
	if private {
		return &x.Private
	}
	return &x.Shared
}

func (m *Memory) exchanges() *exchanges { return new(local.Load[exchanges](m.local, local.Exchanges)) }

// LastSync returns how the last sync of the shared or the private history went.
func (m *Memory) LastSync(private bool) SyncState { return *m.exchanges().sync(private) }

// Sync fetches, merges and pushes one history, within the syncTimeout setting.
// Where the team requires review, every push of shared lessons is for review.
func (m *Memory) Sync(ctx context.Context, opts store.SyncOptions) (store.SyncResult, error) {
	result, err := m.syncHistory(ctx, opts)
	if errors.Is(err, store.ErrNoRemote) {
		return result, err
	}
	if err == nil && !opts.Private {
		if err := m.noteSynced(ctx); err != nil {
			m.Warn(err)
		}
	}
	note := func(x *exchanges) {
		switch last := x.sync(opts.Private); {
		case err != nil:
			last.Failed, last.Failure = time.Now(), secret.Mask(err.Error())
		case opts.PullOnly:
			*last = SyncState{Succeeded: time.Now(), KeptBack: last.KeptBack}
		default:
			*last = SyncState{Succeeded: time.Now(), KeptBack: len(result.KeptBack)}
		}
	}
	// A sync that ran out of time is noted too.
	if err := local.Update(context.WithoutCancel(ctx), m.local, local.Exchanges, note); err != nil {
		m.Warn(err)
	}
	m.convertUTF16(ctx, m.own)
	m.updateDerived(ctx)
	return result, err
}

func (m *Memory) syncHistory(ctx context.Context, opts store.SyncOptions) (result store.SyncResult, err error) {
	if err := m.followRemote(ctx, "", false); err != nil {
		return result, err
	}
	if !opts.Private && !opts.PullOnly {
		opts.ForReview = opts.ForReview || m.ReviewRequired(ctx)
		if err := m.UpdateWorks(ctx); err != nil {
			m.Warn(err) // the check at the push keeps back a name that is left
		}
	}
	timeout, err := m.syncTimeout(ctx)
	if err != nil {
		return result, err
	}
	if timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, timeout)
		defer cancel()
	}
	opts.VercelFolders = m.vercelFolders(ctx, opts)
	remote, _ := m.Store.Remote(opts.Private) // the sync reports one that cannot be read
	defer m.opts.WaitFor(remote.Address())()
	result, err = m.Store.Sync(ctx, opts)
	if errors.Is(err, context.DeadlineExceeded) {
		err = fmt.Errorf("%s did not answer within %s (the syncTimeout setting); everything is still here",
			result.Remote, timeout)
	}
	if err == nil && !opts.Private && m.sharesCounts() {
		var failure error
		if result.SentCounts, failure = m.syncCounts(ctx, opts.PullOnly, result.KeptBack); failure != nil {
			m.Warn(failure)
		}
	}
	return result, err
}

// WaitFor calls o.Waiting after a few seconds, and then at longer intervals, until done is called.
func (o Options) WaitFor(remote string) (done func()) {
	if o.Waiting == nil {
		return func() {}
	}
	began, answered := time.Now(), make(chan struct{})
	go func() {
		for pause := 2 * time.Second; ; pause = 10 * time.Second {
			select {
			case <-answered:
				return
			case <-time.After(pause):
				o.Waiting(remote, time.Since(began))
			}
		}
	}()
	return func() { answered <- struct{}{} }
}

// vercelFolders lists where the memory branch should tell Vercel not to deploy it:
// nowhere, unless it goes to the code's remote.
func (m *Memory) vercelFolders(ctx context.Context, opts store.SyncOptions) []string {
	if opts.Private || opts.PullOnly {
		return nil
	}
	if same, _ := m.sharesRemote(ctx); !same {
		return nil
	}
	return m.Project.VercelFolders(ctx)
}

// autoSyncTimeout is the default deadline of a sync that nobody watches.
const autoSyncTimeout = 30 * time.Second

func (m *Memory) syncTimeout(ctx context.Context) (time.Duration, error) {
	machine := m.Machine(ctx)
	if m.opts.Unattended && (machine.Text("syncTimeout") == "" || machine.SyncTimeout == 0) {
		return autoSyncTimeout, machine.Err("syncTimeout")
	}
	return machine.SyncTimeout, machine.Err("syncTimeout")
}

// AutoSync syncs every history that has a remote, if the autoSync setting is on. It pushes
// only where the user has approved that. Failures are kept for status and the next session start.
func (m *Memory) AutoSync(ctx context.Context) error {
	if machine := m.Machine(ctx); !machine.AutoSync {
		return machine.Err("autoSync")
	}
	m.syncUnasked(ctx)
	if m.personalStore().store == nil {
		return nil
	}
	personal, err := OpenPersonal(ctx, m.opts)
	if err != nil {
		return err
	}
	defer personal.Close()
	personal.syncUnasked(ctx)
	return nil
}

// syncUnasked syncs both histories. Where the user sends lessons by review of their own accord, it only receives.
func (m *Memory) syncUnasked(ctx context.Context) {
	result, _ := m.Sync(ctx, store.SyncOptions{PullOnly: m.Store.SendsByReview(ctx) && !m.ReviewRequired(ctx)})
	if sent := SideBranchOf(result); sent != nil {
		if err := m.changeTeamState(ctx, func(_ *teamState, untold *news) { untold.Review = sent }); err != nil {
			m.Warn(err)
		}
	}
	_, _ = m.Sync(ctx, store.SyncOptions{Private: true})
}

// GitHook serves plain git in the store; see [store.Store.GitHook].
func (m *Memory) GitHook(ctx context.Context, name string, args []string, stdin string) error {
	if err := m.Store.GitHook(ctx, name, args, stdin); err != nil || name != "post-merge" {
		return err
	}
	_, err := m.Refresh(ctx)
	return err
}
