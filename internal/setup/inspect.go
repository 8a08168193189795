package setup

import (
	"context"
	"slices"

	"gitmem/internal/client"
	"gitmem/internal/client/settings"
	"gitmem/internal/project"
)

// A State is what one client will find in a checkout.
type State struct {
	Client *client.Client
	Err    error // a file cannot be read; nothing below is filled in

	// Command is the registered hook command. It is left empty unless it is
	// exactly gitmem's, since the file may have come with a clone.
	Command  string
	Unhooked []string // events without a hook
	Outdated []string // files that Repair would change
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
			state.readHooks(settings.Peek(p.Root, c.Setup.HooksFile))
		}
		states = append(states, state)
	}
	return states, nil
}

func (s *State) readHooks(file settings.JSON) {
	found, want := file.FindHooks(settings.IsGitmemHook), s.Client.Setup.Hooks
	for _, hook := range want.List {
		if i := slices.IndexFunc(found, func(h settings.FoundHook) bool { return h.Event == hook.Event }); i < 0 {
			s.Unhooked = append(s.Unhooked, hook.Event)
		} else if found[i].Command == want.Command {
			s.Command = want.Command
		}
	}
}
