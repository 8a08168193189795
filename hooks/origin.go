package hooks

import (
	"context"

	"gitmem/internal/client"
	"gitmem/internal/memory"
	"gitmem/internal/search/cue"
)

// An originKeeper gives a new lesson the files that its session has just edited.
type originKeeper struct {
	call   *call
	memory *memory.Memory

	inTurn, inSession []string // the files edited, latest last
}

// maxOriginFiles is how far back "just edited" goes.
const maxOriginFiles = 4

func (k originKeeper) files() []string {
	edited := k.inTurn
	if len(edited) == 0 {
		edited = k.inSession // the lesson was asked for once the turn had ended
	}
	files := cue.OriginAmong(edited[max(0, len(edited)-2*maxOriginFiles):])
	return files[max(0, len(files)-maxOriginFiles):]
}

// addsElsewhere reports whether another process may add a lesson during the call.
func (k originKeeper) addsElsewhere() bool {
	return k.call.Tool == client.MemoryTool || k.call.runsGitmem("add")
}

func (k originKeeper) beforeCall(context.Context) (answer, error) {
	if !k.addsElsewhere() {
		return answer{}, nil
	}
	return answer{}, k.memory.ExpectLesson(k.files())
}

// afterCall must come before the call's writes are committed.
func (k originKeeper) afterCall(context.Context) (answer, error) {
	// A call that writes several files moves or copies lessons, and has learned nothing.
	if len(k.call.located.StoreEdited) == 1 {
		k.memory.LearnedIn(k.files())
	}
	if !k.addsElsewhere() {
		return answer{}, nil
	}
	return answer{}, k.memory.ExpectLesson(nil)
}
