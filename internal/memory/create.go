package memory

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"gitmem/internal/fsutil"
	"gitmem/internal/git"
	"gitmem/internal/lesson"
	"gitmem/internal/local"
	"gitmem/internal/project"
	"gitmem/store"
)

// A Placement says where a project's memory lives. Empty fields keep what an
// earlier Create chose, or else the default.
type Placement struct {
	Dir    string // the store's folder
	Repo   string // a dedicated repository, a remote's name, or "none"; by default the project's remote
	Branch string
	// Offer, if set, is asked for a Repo while none has been chosen. It may return "".
	Offer func() string
}

// Create gives a project its store, or mends and opens the one it has, or that a
// deleted clone of it has left. It fetches nothing; follow it with a sync that only pulls.
func Create(ctx context.Context, p *project.Project, place Placement, opts Options) (m *Memory, created bool, _ error) {
	if _, err := store.Open(p.Root, store.Options{}); err == nil {
		return nil, false, fmt.Errorf("%s is a gitmem store; run init in the project", p.Root)
	}
	objectFormat, err := p.Git().ObjectFormat(ctx)
	if err != nil {
		return nil, false, err
	}
	borrowed := borrowedStore(p)
	dir, err := chooseDir(p, place.Dir, borrowed)
	if err != nil {
		return nil, false, err
	}
	place.Repo, err = absRemote(p, place.Repo)
	if err != nil {
		return nil, false, err
	}
	_, openErr := store.Open(dir, store.Options{})
	created = errors.Is(openErr, store.ErrNotStore)
	if created && place.Repo == "" {
		// A copy holds the first project's choice, and must not join that project's repository.
		if earlier := savedRemoteChoice(p); borrowed == "" || earlier.Repo == noRemote {
			place.Repo, place.Branch = earlier.Repo, cmp.Or(place.Branch, earlier.Branch)
		}
	}
	if place.Repo == "" && place.Offer != nil && !hasChosenRemote(ctx, p, dir) {
		place.Repo = place.Offer()
	}
	m = newMemory(p, opts)
	if created && place.Repo != "" && place.Repo != noRemote {
		done := opts.WaitFor(store.Remote{URL: place.Repo}.Address())
		objectFormat = p.RemoteObjectFormat(ctx, place.Repo, objectFormat)
		done()
	}
	if err := m.create(ctx, dir, objectFormat); err != nil {
		return nil, false, err
	}
	// The remote is settled before the project points here, so that no crash
	// can leave a memory meant for a dedicated repository tied to the code's.
	if place.Repo != "" {
		err = m.Store.SetConfig(ctx, remoteKey, place.Repo)
	}
	if err == nil {
		err = m.followRemote(ctx, place.Branch, place.Repo != "")
	}
	switch old := p.StoreDir(); {
	case err != nil || old == dir:
	case old == borrowed && old != "":
		err = m.leaveBorrowedStore(ctx, old)
	case fsutil.Exists(old):
		m.Warn(store.Effectf("the lessons in %s stay there; `gitmem import` can bring them over", old))
	}
	if err == nil {
		err = errors.Join(m.saveRemoteChoice(ctx), m.addClone(place.Dir != ""), p.SetStoreDir(dir), m.NoteProject())
	}
	return m, created, err
}

func chooseDir(p *project.Project, asked, borrowed string) (string, error) {
	if asked == "" {
		// A store whose parent folder is missing too belongs to another machine.
		if dir := p.StoreDir(); dir != "" && dir != borrowed && fsutil.Exists(filepath.Dir(dir)) {
			return dir, nil
		}
		if left := LeftStores(p); len(left) > 0 && left[0].SameRemote {
			return left[0].Dir, nil
		}
		// The random part keeps apart unrelated projects with one name.
		dir, err := local.Stores.Path(lesson.Slug(p.Names()[0]) + "-" + strings.ToLower(rand.Text()[:8]))
		return project.RealPath(dir), err
	}
	dir, err := filepath.Abs(asked)
	if err != nil {
		return "", err
	}
	dir = project.RealPath(dir)
	if _, inside := p.Rel(dir); inside {
		return "", fmt.Errorf("%s is inside the project, where `git clean` would delete it and `git add` publish it; "+
			"choose a folder outside", dir)
	}
	return dir, nil
}

func (m *Memory) create(ctx context.Context, dir, objectFormat string) error {
	s, err := store.Create(ctx, dir, objectFormat, m.storeOptions())
	if err != nil {
		return err
	}
	m.attach(s)
	return errors.Join(s.EnsureCore(), s.InstallGitHooks(ctx, program()))
}

// program returns the path by which git should call gitmem later.
func program() string {
	self, err := os.Executable()
	if err != nil || strings.TrimSuffix(filepath.Base(self), ".exe") != "gitmem" && strings.Contains(self, "go-build") {
		return "gitmem"
	}
	// A link on PATH outlives the versioned folder that a package manager points it to.
	if onPath, err := exec.LookPath("gitmem"); err == nil && project.RealPath(onPath) == project.RealPath(self) {
		return onPath
	}
	return self
}

// DefaultBranch is the only one that a clone can be expected to have without being told.
const DefaultBranch = "gitmem"

// OpenAsGuest gives a clone in which init has not been run a store, filled from the
// memory branch that it has fetched. It uses no network, and changes nothing in the
// working tree. Like any new store, this one pushes nothing until the user approves.
//
// It returns nil if there is no such branch, or the memory is meant to live elsewhere.
func (lib *Library) OpenAsGuest(ctx context.Context) (*Memory, error) {
	p := lib.Project
	_, commit := p.Fetched(p.RemoteName(), DefaultBranch)
	if commit == "" || lib.Rules().Settings.Store.URL != "" || savedRemoteChoice(p).Repo != "" {
		return nil, nil
	}
	unlock, err := lockCreation(ctx, p)
	if err != nil {
		return nil, err
	}
	defer unlock()
	if p.StoreDir() != "" {
		return open(p, p.StoreDir(), lib.opts)
	}
	m, _, err := Create(ctx, p, Placement{}, lib.opts)
	if err != nil {
		return nil, err
	}
	if err := errors.Join(m.changeLink(func(l *Link) { l.Guest = true }), m.Receive(ctx)); err != nil {
		m.Warn(err)
	}
	// Otherwise the first session would take all branches for unlanded, and see the lessons that they superseded.
	judging, cancel := context.WithTimeout(ctx, gitTimeout)
	defer cancel()
	_, _ = m.JudgeWorks(judging) // the detached process tries again
	return m, nil
}

// OpenOrJoin is [Open] for a front end that someone has asked for lessons. A clone in which init
// has not been run gets a store as in [Library.OpenAsGuest], and joined then says so.
func OpenOrJoin(ctx context.Context, dir string, opts Options) (m *Memory, joined bool, err error) {
	m, err = Open(dir, opts)
	if !errors.Is(err, ErrNotInitialized) {
		return m, false, err
	}
	p, err := project.Find(dir)
	for ; err == nil && p != nil; p = p.Superproject() {
		var lib *Library
		if lib, err = OpenBeforeInit(p.Root, opts); err == nil {
			m, err = lib.OpenAsGuest(git.Offline(ctx))
			lib.Close()
		}
		if m != nil {
			return m, true, err
		}
	}
	return nil, false, cmp.Or(err, ErrNotInitialized)
}

// lockCreation keeps sessions that start together from each making a store.
func lockCreation(ctx context.Context, p *project.Project) (unlock func(), err error) {
	return local.BeforeInit(p.CommonDir).Lock(ctx, local.StoreLock)
}
