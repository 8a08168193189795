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
	"slices"
	"strings"

	"gitmem/internal/fsutil"
	"gitmem/internal/lesson"
	"gitmem/internal/local"
	"gitmem/internal/project"
	"gitmem/store"
)

// NoRemote as the remote setting keeps a memory on this machine.
const NoRemote = "none"

// A Placement says where a project's memory lives. Empty fields keep what an
// earlier Create chose, or else the default.
type Placement struct {
	Dir    string // the store's folder
	Repo   string // a dedicated repository, or NoRemote; by default the project's remote
	Branch string
}

// Create gives a project its store, or mends and opens the one it has, or that a
// deleted clone of it has left. It does not use the network; follow it with [Memory.Join].
func Create(ctx context.Context, p *project.Project, place Placement, opts Options) (m *Memory, created bool, err error) {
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
	place.Repo, err = absRemote(place.Repo)
	if err != nil {
		return nil, false, err
	}
	_, openErr := store.Open(dir, store.Options{})
	created = errors.Is(openErr, store.ErrNotStore)
	if created && place.Repo == "" {
		// A copy holds the first project's choice, and must not join that project's repository.
		if earlier := earlierChoice(p); borrowed == "" || earlier.Repo == NoRemote {
			place.Repo, place.Branch = earlier.Repo, cmp.Or(place.Branch, earlier.Branch)
		}
	}
	if created && place.Repo != "" && place.Repo != NoRemote {
		objectFormat = project.RemoteObjectFormat(ctx, place.Repo, objectFormat)
	}
	m = newMemory(p, opts)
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
		err = m.partFrom(ctx, old)
	case fsutil.Exists(old):
		m.Warn(fmt.Errorf("the lessons in %s stay there; `gitmem import` can bring them over", old))
	}
	if err == nil {
		err = errors.Join(m.noteChoice(ctx), m.enrol(place.Dir != ""), p.SetStoreDir(dir), m.NoteProject())
	}
	return m, created, err
}

// enrol makes the store serve the project. It comes before the project names the store,
// or another process could take the project for a copy.
func (m *Memory) enrol(chosen bool) error {
	p, dir := m.Project, m.Store.Dir()
	return m.changeLink(func(l *link) {
		l.Guest = false
		if p.StoreDir() == dir && !chosen {
			return
		}
		clones := slices.Clone(l.Clones)
		if senior := l.senior(p, dir); senior != nil && len(clones) == 0 {
			clones = []clone{cloneOf(senior)}
		} else if !chosen {
			clones = nil // the store is new, or its clones are gone
		}
		l.Clones = clones
		at := l.place(p, dir)
		if at == len(clones) {
			l.Clones = append(clones, cloneOf(p))
		}
		l.Clones[at].Chosen = chosen
	})
}

// absRemote takes a relative path as the user typed it: from the working directory.
func absRemote(url string) (string, error) {
	if url == NoRemote {
		return url, nil
	}
	dir, err := os.Getwd()
	return project.AbsURL(dir, url), err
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
		return "", fmt.Errorf("%s is inside the project, where `git clean` would delete it and `git add` publish it; choose a folder outside", dir)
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

// Join brings in the memory that the remote already has, if any. It never pushes.
func (w *Memory) Join(ctx context.Context) (store.SyncResult, error) {
	result, err := w.Sync(ctx, store.SyncOptions{PullOnly: true})
	if errors.Is(err, store.ErrNoRemote) {
		err = nil
	}
	return result, err
}
