package hooks

import (
	"context"
	"errors"

	"gitmem/internal/memory"
	"gitmem/internal/session"
)

// An originKeeper gives a new lesson the files that its session has just edited.
type originKeeper struct {
	call   *call
	memory *memory.Memory
	local  session.Dir
	edited []string
}

// beforeCall lets `gitmem add` find its session, which not every client tells a command.
func (k originKeeper) beforeCall(context.Context) (_ answer, err error) {
	for _, command := range k.call.located.Effects.Commands {
		if isGitmem(command, "add") {
			err = errors.Join(err, k.local.NoteCommand(k.call.Session, command))
		}
	}
	return answer{}, err
}

// afterCall must come before the call's writes are committed.
func (k originKeeper) afterCall(context.Context) (answer, error) {
	// A call that writes several files moves or copies lessons, and has learned nothing.
	if written := k.call.located.StoreEdited; len(written) == 1 {
		k.memory.LearnedIn(written[0], k.edited)
	}
	return answer{}, nil
}
