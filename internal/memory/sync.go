package memory

import (
	"context"
	"errors"
	"fmt"
	"time"

	"gitmem/internal/local"
	"gitmem/internal/project"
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
func (w *Memory) Sync(ctx context.Context, opts store.SyncOptions) (store.SyncResult, error) {
	result, err := w.exchange(ctx, opts)
	if errors.Is(err, store.ErrNoRemote) {
		return result, err
	}
	if err == nil && !opts.Private {
		if err := w.noteSynced(ctx); err != nil {
			w.Warn(err)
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
	if err := local.Update(context.WithoutCancel(ctx), w.local, local.Exchanges, note); err != nil {
		w.Warn(err)
	}
	w.convertUTF16(ctx, w.own)
	w.afterWrite(ctx)
	return result, err
}

func (w *Memory) exchange(ctx context.Context, opts store.SyncOptions) (result store.SyncResult, err error) {
	if err := w.followRemote(ctx, "", false); err != nil {
		return result, err
	}
	if !opts.Private && !opts.PullOnly {
		if err := w.UpdateWorks(ctx); err != nil {
			w.Warn(err) // the check at the push keeps back a name that is left
		}
	}
	timeout, err := w.syncTimeout(ctx)
	if err != nil {
		return result, err
	}
	if timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, timeout)
		defer cancel()
	}
	opts.VercelFolders = w.hostFolders(ctx, opts)
	result, err = w.Store.Sync(ctx, opts)
	if errors.Is(err, context.DeadlineExceeded) {
		err = fmt.Errorf("%s did not answer within %s (the syncTimeout setting); everything is still here", result.Remote, timeout)
	}
	return result, err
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
// only where the user has said yes before. Failures are kept for status and the next session start.
func (w *Memory) AutoSync(ctx context.Context) error {
	if machine := w.Machine(ctx); !machine.AutoSync {
		return machine.Err("autoSync")
	}
	w.syncUnasked(ctx)
	if w.personalShelf().store == nil {
		return nil
	}
	personal, err := OpenPersonal(ctx, w.opts)
	if err != nil {
		return err
	}
	defer personal.Close()
	personal.syncUnasked(ctx)
	return nil
}

// syncUnasked syncs both histories. Where lessons go out by review, it only receives.
func (w *Memory) syncUnasked(ctx context.Context) {
	_, _ = w.Sync(ctx, store.SyncOptions{PullOnly: w.Store.Approval() == store.ApprovedForReview})
	_, _ = w.Sync(ctx, store.SyncOptions{Private: true})
}

// followRemote points the store where the settings say: at a dedicated
// repository, else at the project's remote. It acts when that answer changes,
// so a remote set by hand with plain git stays.
func (m *Memory) followRemote(ctx context.Context, branch string, force bool) error {
	if m.Project == nil {
		return nil
	}
	// A checkout whose rules lack store.url, or cannot be read, must not send
	// the memory to the code's remote. Only a choice made here ends that.
	if apart := m.Rules().Settings.Store.URL != ""; apart || force {
		if err := m.changeLink(func(l *link) { l.Apart = apart }); err != nil {
			return err
		}
	}
	wanted, dedicated, err := m.wantedRemote(ctx)
	if err != nil {
		return err
	}
	current, err := m.Store.Remote(false)
	if err != nil {
		return err
	}
	applied, answer := readLink(m.Store).Applied, wanted.URL+" "+wanted.PushURL
	setByHand := current.URL != "" && current.URL+" "+current.PushURL != applied
	if !force && (answer == applied || setByHand && !dedicated) {
		wanted = current
		if branch == "" {
			return nil
		}
	}
	wanted.Branch = branch
	if err := m.Store.SetRemote(ctx, false, wanted); err != nil {
		return err
	}
	m.pooled = nil
	return m.changeLink(func(l *link) { l.Applied, l.Pool = answer, dedicated && wanted.URL != "" })
}

func (m *Memory) wantedRemote(ctx context.Context) (r store.Remote, dedicated bool, err error) {
	url, err := m.Store.Config(ctx, remoteKey)
	switch {
	case err != nil || url == NoRemote:
		return r, true, err
	case url != "":
		return store.Remote{URL: project.AbsURL(m.Project.MainRoot(), url)}, true, nil
	case readLink(m.Store).Apart:
		// The team keeps its memory apart from the code, and a file in the
		// checkout may not choose a URL. Nothing is left to sync with.
		return r, true, nil
	}
	r.URL, r.PushURL, err = m.Project.RemoteURL(ctx)
	return r, false, err
}

// GitHook serves plain git in the store; see [store.Store.GitHook].
func (w *Memory) GitHook(ctx context.Context, name string, args []string, stdin string) error {
	if err := w.Store.GitHook(ctx, name, args, stdin); err != nil || name != "post-merge" {
		return err
	}
	_, err := w.Refresh(ctx)
	return err
}
