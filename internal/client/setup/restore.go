package setup

import (
	"context"
	"slices"
	"time"

	"gitmem/internal/client"
	"gitmem/internal/fsutil"
	"gitmem/internal/local"
	"gitmem/internal/memory"
	"gitmem/internal/project"
)

// A Status says how a checkout's set-up stands.
type Status struct {
	Installed bool // init has run, and uninstall has not since
	Missing   bool // a client's settings lack gitmem
	Moved     bool // they were written for another store, as by a container that mounts the checkout
	// PluginSwitched is set if gitmem's plugin has been turned on or off since.
	PluginSwitched bool

	checkout checkout
	err      error
}

// StatusOf reads a few small files and starts no process.
func StatusOf(p *project.Project) Status {
	rec, err := readRecord(p.CommonDir)
	if err != nil || len(rec.Clients) == 0 || p.Bare {
		return Status{err: err}
	}
	c := checkoutAt(p)
	footprint := rec.footprint(c.name)
	c.tracked = footprint.Tracked
	return Status{
		Installed: true, Missing: c.lacksSettings(rec.Clients), checkout: c,
		Moved:          footprint.Store != "" && footprint.Store != p.StoreDir(),
		PluginSwitched: !slices.Equal(footprint.Plugins, withPlugin(p)),
	}
}

// IsInstalled reports whether init has run in p's clone, and uninstall has not since.
func IsInstalled(p *project.Project) bool {
	return local.Dir(p.CommonDir).Has(local.Setup)
}

// Restore brings back the link and the clients' settings where `git clean` took
// them, a worktree is new or another machine has used the checkout. It returns
// the settings that it wrote. It leaves tracked files alone, and does nothing
// before Init or after Uninstall. With nothing missing it reads a few small files
// and starts no process.
func Restore(ctx context.Context, m *memory.Memory) ([]string, error) {
	p := m.Project
	if p == nil {
		return nil, nil
	}
	status := StatusOf(p)
	if !status.Installed {
		return nil, status.err
	}
	if c := status.checkout; status.Moved || !fsutil.Exists(c.path(linkName)) {
		_ = c.link(p.StoreDir()) // nothing depends on it, and init has said if links fail here
	}
	if !status.Missing && !status.Moved && !status.PluginSwitched {
		return nil, nil
	}

	rec, unlock, err := lockRecord(ctx, p.CommonDir)
	if err != nil {
		return nil, err
	}
	defer unlock()
	c, err := readCheckout(ctx, p)
	if err != nil || len(rec.Clients) == 0 {
		return nil, err
	}
	plan := rec.plan(c)
	if err := plan.register(registered(p, rec.Clients...).untrackedPart()); err != nil {
		return nil, err
	}
	written := slices.DeleteFunc(plan.changes(), func(name string) bool {
		return !slices.Contains(settingsFiles(), name)
	})
	if len(written) > 0 {
		plan.footprint.Restored = time.Now()
	}
	// A client has used its own memory folder while its settings were gone.
	restored := slices.DeleteFunc(clientsNamed(rec.Clients), func(c *client.Client) bool {
		return !slices.Contains(written, c.Setup.HooksFile)
	})
	if err := importAutoMemory(ctx, m, restored, &Report{}); err != nil {
		return nil, err
	}
	return written, rec.carryOut(plan)
}

// lacksSettings reports whether a client's file has none of gitmem's entries. It
// looks inside, because a client may have made the file anew since it was deleted.
func (c checkout) lacksSettings(clients []string) bool {
	for _, each := range clientsNamed(clients) {
		for _, name := range each.Files() {
			if isForTeam(name) || c.tracks(name) {
				continue
			}
			if data, _ := fsutil.ReadTracked(c.path(name)); !mentionsGitmem(data) {
				return true
			}
		}
	}
	return false
}
