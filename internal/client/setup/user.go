package setup

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"gitmem/internal/client"
	"gitmem/internal/client/jsonedit"
	"gitmem/internal/local"
)

// Entries in the user's own settings outlast `git clean -x`, and are loaded in a
// session that starts in a subfolder. They have a record of their own in
// gitmem's data folder, with a footprint for each client's home.

// installForUser adds hooks to the clients' own settings, and returns the files that it changed.
func installForUser(ctx context.Context, clients []*client.Client) ([]string, error) {
	return editUserSettings(ctx, clients, func(c *client.Client, p *plan) error {
		entries := c.Entries().ForUser()
		if entries.Plugin() != "" {
			return p.ship(c.Setup.UserFile, entries.Plugin())
		}
		return p.editJSON(c.Setup.UserFile, entries.Commented, func(s jsonFile) error { return s.addHooks(entries) })
	})
}

// UninstallForUser takes the hooks out of every client's own settings, and returns the files that it changed.
func UninstallForUser(ctx context.Context) ([]string, error) {
	return editUserSettings(ctx, client.All(), func(c *client.Client, p *plan) error {
		if f, err := p.open(c.Setup.UserFile); err != nil || !mentionsGitmem(f.found) {
			return nil // gitmem has nothing in there
		}
		return p.unregisterFile(c, c.Entries().ForUser(), c.Setup.UserFile, "")
	})
}

func editUserSettings(
	ctx context.Context, clients []*client.Client, change func(*client.Client, *plan) error,
) (changed []string, err error) {
	dir, err := local.Root.Path()
	if err != nil {
		return nil, err
	}
	rec, unlock, err := lockRecord(ctx, dir)
	if err != nil {
		return nil, err
	}
	defer unlock()
	var plans []*plan
	for _, c := range clients {
		if !hasUserSettings(c) {
			continue
		}
		p := rec.plan(checkout{name: c.Name, root: c.Home()})
		if err := change(c, p); err != nil {
			return nil, fmt.Errorf("%w; your own settings were not changed", err)
		}
		plans = append(plans, p)
		for _, name := range p.changes() {
			changed = append(changed, p.path(name))
		}
	}
	if err := rec.save(plans...); err != nil {
		return nil, err
	}
	return changed, apply(plans...)
}

func hasUserSettings(c *client.Client) bool { return c.Setup.UserFile != "" && c.Home() != "" }

// userHooks reports whether the user's own settings have gitmem's entries, and
// whether those are as this gitmem writes them.
func userHooks(c *client.Client) (present, current bool) {
	if !hasUserSettings(c) {
		return false, false
	}
	want := c.Entries().ForUser()
	if want.Plugin() != "" {
		missing, exact := findEntries(want, c.Home(), c.Setup.UserFile)
		return len(missing) == 0, exact
	}
	found := client.FindHooks(jsonedit.Read(c.Home(), c.Setup.UserFile), client.IsGitmemHook)
	present = slices.ContainsFunc(found, func(h client.FoundHook) bool { return strings.Contains(h.Command, "--user") })
	return present, areCurrent(found, want)
}

// renewUserHooks brings up to date the entries that the user's own settings have already.
func renewUserHooks(ctx context.Context, clients []string) (changed []string, err error) {
	outdated := slices.DeleteFunc(clientsNamed(clients), func(c *client.Client) bool {
		present, current := userHooks(c)
		return !present || current
	})
	if len(outdated) == 0 {
		return nil, nil
	}
	return installForUser(ctx, outdated)
}
