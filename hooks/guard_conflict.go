package hooks

import (
	"context"
	"slices"
	"strings"

	"gitmem/internal/client"
	"gitmem/internal/lesson"
	"gitmem/internal/memory"
	"gitmem/internal/recall"
	"gitmem/internal/secret"
	"gitmem/internal/session"
	"gitmem/internal/textutil"
	"gitmem/internal/upkeep"
	"gitmem/rules"
	"gitmem/store"
	"gitmem/templates"
)

// A conflictGuard keeps parallel sessions from overwriting each other's lessons.
// Before init a call has no store files, so memory is then unused.
type conflictGuard struct {
	call   *call
	memory *memory.Memory
	say    templates.Messages
	local  session.Dir

	access *session.Access
}

func guarded(path string) bool {
	_, isLesson := store.LessonID(path)
	return isLesson || path == store.CorePath
}

// noteReads remembers the version that the session reads. The one seen before
// the read is preferred: if the file changes in between, that errs towards
// asking for another read.
func (g conflictGuard) noteReads(context.Context) (answer, error) {
	for _, path := range g.call.located.StoreRead {
		at := slices.Index(g.access.Reading, path)
		if g.call.Kind == client.AfterTool && at >= 0 {
			g.access.Reading = slices.Delete(g.access.Reading, at, at+1)
			continue
		}
		g.rememberVersion(path)
		if g.call.Kind == client.BeforeTool && at < 0 {
			g.access.Reading = append(g.access.Reading, path)
		}
	}
	return answer{}, nil
}

func (g conflictGuard) rememberVersion(path string) {
	if guarded(path) {
		_, g.access.Versions[path] = onDisk(g.memory.Store, path)
	}
}

func onDisk(s *store.Store, path string) (data []byte, blob string) {
	data, err := s.ReadFile(path)
	if err != nil {
		return nil, ""
	}
	return data, s.Hash(data)
}

func (g conflictGuard) release(ctx context.Context, paths []string) error {
	return g.local.Release(ctx, g.call.Session, g.access, paths...)
}

// endModelTurn lets go of everything, since every call so far has ended. A
// sub-agent's turn says nothing of the main conversation's calls.
func (g conflictGuard) endModelTurn(ctx context.Context) (answer, error) {
	if g.call.Agent != "" {
		return answer{}, nil
	}
	g.access.Reading = nil
	return answer{}, g.release(ctx, g.access.Leases)
}

func (g conflictGuard) guardEdit(ctx context.Context) (a answer, err error) {
	if g.call.Tool != client.EditTool {
		return a, nil
	}
	for _, path := range g.call.located.StoreEdited {
		if !guarded(path) {
			continue
		}
		// The lease comes first, so that the file cannot change after the check.
		leased, err := g.local.Lease(ctx, g.call.Session, g.access, path)
		if err != nil {
			return a, err
		}
		outdated, err := g.checkVersion(ctx, path)
		if err != nil {
			return a, err
		}
		a.add(outdated)
		if !leased && !a.refuses() {
			a.add(refusal(rules.Pause, g.say.Text("conflict.busy", "id", path)))
		}
	}
	if a.refuses() {
		return a, g.release(ctx, g.call.located.StoreEdited)
	}
	return a, nil
}

func (g conflictGuard) checkVersion(ctx context.Context, path string) (answer, error) {
	current, blob := onDisk(g.memory.Store, path)
	known, wasRead := g.access.Versions[path]
	// A write over an empty file, such as the core of a new store, loses nothing.
	if blob == known || !wasRead && (!g.call.Whole || len(current) == 0) {
		return answer{}, nil
	}
	if own, err := g.onlyOwnChanges(ctx, path, known, blob); own || err != nil {
		return answer{}, err
	}
	var before []byte
	message := "conflict.changed"
	switch {
	case blob == "":
		// There is nothing to read again, so being told must be enough.
		g.access.Versions[path] = ""
		return refusal(rules.Pause, g.say.Text("conflict.gone", "id", path)), nil
	case known == "":
		message, before = "conflict.unread", []byte(g.call.Text)
	default:
		before, _ = g.memory.Store.Blob(known) // without it the whole file is the difference
	}
	a := refusal(rules.Pause, g.say.Text(message, "id", path))
	if !isSensitive(path, current) {
		difference := secret.Mask(memory.Difference("yours", "current", before, current))
		a.notes = []recall.Note{{Heading: g.say.Text("conflict.difference", "id", path), Text: difference}}
	}
	return a, nil
}

// isSensitive errs towards true for a file that cannot be read.
func isSensitive(path string, data []byte) bool {
	id, _ := store.LessonID(path)
	l, err := lesson.Parse(id, data)
	if err != nil {
		return strings.Contains(strings.ToLower(textutil.Readable(data)), "sensitive")
	}
	return l.Sensitive
}

// onlyOwnChanges reports whether this session made every commit that took a
// file from one version to another, as through the command line or MCP.
func (g conflictGuard) onlyOwnChanges(ctx context.Context, path, from, to string) (bool, error) {
	commits, err := g.memory.Store.Log(ctx, store.LogFilter{Path: path, Limit: 20})
	for _, commit := range commits {
		own := commit.Session != "" && commit.Session == g.call.Session || upkeep.Automatic(commit)
		if !own || commit.Changes[0].New != to {
			break
		}
		to = commit.Changes[0].Old
		if to == from {
			return true, nil
		}
	}
	return false, err
}
