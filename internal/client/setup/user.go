package setup

import (
	"context"
	"fmt"
	"os"

	"gitmem/internal/client"
	"gitmem/internal/client/registry"
	"gitmem/internal/local"
)

// Entries in the user's own settings outlast `git clean -x`, and are loaded in a
// session that starts in a subfolder. They have a record of their own in
// gitmem's data folder, with a footprint for each client's home.

// InstallForUser adds hooks to the clients' own settings, and returns the files
// that it changed.
func InstallForUser(ctx context.Context, clients []string) ([]string, error) {
	return editUserSettings(ctx, clientsNamed(clients), func(c *client.Client, p *plan) error {
		return c.Setup.Hooks.ForUser().AddTo(p.Plan, c.Setup.UserFile)
	})
}

// UninstallForUser undoes InstallForUser for every client.
func UninstallForUser(ctx context.Context) ([]string, error) {
	return editUserSettings(ctx, registry.All(), func(c *client.Client, p *plan) error {
		if f, err := p.Open(c.Setup.UserFile); err != nil || !mentionsGitmem(f.Found) {
			return nil // gitmem has nothing in there
		}
		return c.Setup.Hooks.ForUser().RemoveFrom(p.Plan, c.Setup.UserFile)
	})
}

func editUserSettings(ctx context.Context, clients []*client.Client, change func(*client.Client, *plan) error) (changed []string, err error) {
	dir, err := local.Root.Path()
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	unlock, err := lockRecord(ctx, dir)
	if err != nil {
		return nil, err
	}
	defer unlock()
	rec, err := readRecord(dir)
	if err != nil {
		return nil, err
	}
	var plans []*plan
	for _, c := range clients {
		if c.Setup.UserFile == "" || c.Home() == "" {
			continue
		}
		p := rec.plan(checkout{name: c.Name, root: c.Home()})
		if err := change(c, p); err != nil {
			return nil, fmt.Errorf("%w; your own settings were not changed", err)
		}
		p.enter()
		plans = append(plans, p)
	}
	if err := rec.write(dir); err != nil {
		return nil, err
	}
	for _, p := range plans {
		if err := p.apply(); err != nil {
			return changed, err
		}
		for _, name := range p.Changes() {
			changed = append(changed, p.Path(name))
		}
	}
	return changed, nil
}

// userHooks reports whether the user's own settings have gitmem's entries, and
// whether those are as this gitmem writes them.
func userHooks(c *client.Client) (present, current bool) {
	if c.Setup.UserFile == "" || c.Home() == "" {
		return false, false
	}
	missing, exact := c.Setup.Hooks.ForUser().In(c.Home(), c.Setup.UserFile)
	return len(missing) == 0, exact
}

// renewUserHooks brings up to date the entries that the user's own settings have already.
func renewUserHooks(ctx context.Context, clients []string) (changed []string, err error) {
	var outdated []string
	for _, c := range clientsNamed(clients) {
		if present, current := userHooks(c); present && !current {
			outdated = append(outdated, c.Name)
		}
	}
	if len(outdated) == 0 {
		return nil, nil
	}
	return InstallForUser(ctx, outdated)
}
