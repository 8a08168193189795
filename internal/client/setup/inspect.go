package setup

import (
	"context"
	"path/filepath"

	"gitmem/internal/client"
	"gitmem/internal/project"
)

// A State is what one client will find in a checkout.
type State struct {
	Client *client.Client
	Err    error // a file cannot be read; nothing below is filled in

	Exact     bool     // the entries are as this gitmem writes them
	UserLevel bool     // the user's own settings have entries too
	Unhooked  []string // events without a hook
	Outdated  []string // files that Repair would change
	client.Checkup
}

// Inspect reads the settings of each client that Init registered. It changes
// nothing, and returns no states before Init or after Uninstall.
func Inspect(ctx context.Context, p *project.Project) ([]State, error) {
	rec, err := readRecord(p.CommonDir)
	if err != nil {
		return nil, err
	}
	at, err := readCheckout(ctx, p)
	if err != nil {
		return nil, err
	}
	var states []State
	for _, c := range clientsNamed(rec.Clients) {
		plan := rec.plan(at)
		state := State{Client: c, Err: plan.register(standing(p, c.Name))}
		if state.Err == nil {
			state.Outdated = plan.Changes()
			state.Checkup = c.Setup.Check(p)
			state.Unhooked, state.Exact = c.Setup.Hooks.In(p.Root, c.Setup.HooksFile)
			present, current := userHooks(c)
			state.UserLevel = present
			if present && !current {
				state.Outdated = append(state.Outdated, filepath.Join(c.Home(), c.Setup.UserFile))
			}
		}
		states = append(states, state)
	}
	return states, nil
}
