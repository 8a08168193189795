package hooks

import (
	"errors"
	"slices"
	"strings"
	"time"

	"gitmem/internal/client"
	"gitmem/internal/lesson"
	"gitmem/internal/local"
	"gitmem/internal/memory"
	"gitmem/internal/secret"
	"gitmem/internal/textutil"
	"gitmem/internal/upkeep"
	"gitmem/rules"
	"gitmem/store"
)

// The conflict guard keeps parallel sessions from overwriting each other's lessons.
// Before init a call has no store files, so it then has nothing to do.

func guarded(path string) bool {
	_, isLesson := store.LessonID(path)
	return isLesson || path == store.CorePath
}

// noteReads remembers the version that the session reads. The one seen before
// the read is preferred: if the file changes in between, that errs towards
// asking for another read.
func noteReads(e *event) error {
	for _, path := range e.call.StoreRead {
		at := slices.Index(e.state.Reading, path)
		if e.Kind == afterCall && at >= 0 {
			e.state.Reading = slices.Delete(e.state.Reading, at, at+1)
			continue
		}
		e.rememberVersion(path)
		if e.Kind == beforeCall && at < 0 {
			e.state.Reading = append(e.state.Reading, path)
		}
	}
	return nil
}

func (e *event) rememberVersion(path string) {
	if guarded(path) {
		_, e.state.Versions[path] = e.onDisk(path)
	}
}

// writeTime outlasts the gap between the hooks before and after a write, and is
// short enough for another session to wait out if the second never comes.
const writeTime = 10 * time.Second

func guardEdit(e *event) error {
	if e.Tool != client.EditTool {
		return nil
	}
	for _, path := range e.call.StoreEdited {
		if !guarded(path) {
			continue
		}
		// The claim comes first, so that the file cannot change after the check.
		claimed, err := e.local.ClaimAlone(e.ctx, e.claimOn(path), writeTime)
		if err != nil {
			return err
		}
		if claimed && !slices.Contains(e.state.Writing, path) {
			e.state.Writing = append(e.state.Writing, path)
		}
		if err := e.checkVersion(path); err != nil {
			return err
		}
		if !claimed && notRefused(e) {
			e.refuse(rules.Pause, e.say.Text("conflict.busy", "id", path))
		}
	}
	if notRefused(e) {
		return nil
	}
	return e.release(e.call.StoreEdited)
}

func (e *event) claimOn(path string) local.Claim {
	return local.Claim{On: path, Session: e.Session, Client: e.client.Name}
}

// release lets other sessions write those of these files that this one is writing.
func (e *event) release(paths []string) (err error) {
	var left []string
	for _, path := range e.state.Writing {
		if slices.Contains(paths, path) {
			err = errors.Join(err, e.local.Release(e.claimOn(path)))
		} else {
			left = append(left, path)
		}
	}
	e.state.Writing = left
	return err
}

// checkVersion pauses the edit of a file that someone else has changed since the session last saw it.
func (e *event) checkVersion(path string) error {
	current, blob := e.onDisk(path)
	known, wasRead := e.state.Versions[path]
	// A write over an empty file, such as the core of a new store, loses nothing.
	if blob == known || !wasRead && (!e.Whole || len(current) == 0) {
		return nil
	}
	if own, err := e.onlyOwnChanges(path, known, blob); own || err != nil {
		return err
	}
	var before []byte
	message := "conflict.changed"
	switch {
	case blob == "":
		// There is nothing to read again, so being told must be enough.
		e.state.Versions[path] = ""
		e.refuse(rules.Pause, e.say.Text("conflict.gone", "id", path))
		return nil
	case known == "":
		message, before = "conflict.unread", []byte(e.Text)
	default:
		before, _ = e.memory.Store.Blob(known) // without it the whole file is the difference
	}
	e.refuse(rules.Pause, e.say.Text(message, "id", path))
	if !isSensitive(path, current) {
		difference := memory.Difference("yours", "current", before, current)
		e.quote(e.say.Text("conflict.difference", "id", path), secret.Mask(difference))
	}
	return nil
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
func (e *event) onlyOwnChanges(path, from, to string) (bool, error) {
	commits, err := e.memory.Store.Log(e.ctx, store.LogFilter{Path: path, Limit: 20})
	for _, commit := range commits {
		own := commit.Session != "" && commit.Session == e.Session || upkeep.Automatic(commit)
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
