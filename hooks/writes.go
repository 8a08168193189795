package hooks

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"gitmem/internal/client"
	"gitmem/internal/memory"
	"gitmem/internal/session"
	"gitmem/internal/upkeep"
	"gitmem/store"
	"gitmem/templates"
)

// A writeKeeper commits what the agent writes to the store, and checks it.
type writeKeeper struct {
	call      *call
	memory    *memory.Memory
	say       templates.Messages
	own       ownChanges
	conflicts conflictGuard
	sizes     sizeGuard

	told    session.Told
	written *[]string // the journal's
	marks   *session.Marks
	owing   *session.Owing
}

// maxChecked keeps a bulk change from becoming a wall of advice.
const maxChecked = 3

func (k writeKeeper) commitWrites(ctx context.Context) (a answer, failed error) {
	c, edited := k.call, k.call.located.StoreEdited
	add := func(more answer, err error) {
		a.add(more)
		failed = errors.Join(failed, err)
	}
	switch {
	case c.Tool == client.EditTool && len(edited) > 0:
		for _, path := range edited {
			add(k.commitFile(ctx, path))
		}
	case c.Tool == client.MemoryTool || c.writesStore():
		before := cmp.Or(k.marks.StoreAtCall, storeHead(k.memory))
		if c.writesFolder() {
			add(k.commitFolder(ctx))
		}
		add(k.noteWritesSince(ctx, before))
		// The personal store's history is not looked at, but the lesson counts.
		if !c.Failed && c.runsGitmem("add") && strings.Contains(c.Command, "--global") {
			k.owing.Owed = nil
		}
	default:
		return a, nil
	}
	k.marks.StoreAtCall = storeHead(k.memory)
	return a, errors.Join(failed, k.conflicts.release(ctx, edited))
}

func (k writeKeeper) commitFile(ctx context.Context, path string) (answer, error) {
	sent := ""
	if k.call.Whole {
		sent = k.call.Text
	}
	err := k.memory.Writer().CommitWrite(ctx, path, sent)
	if !k.call.Failed {
		k.conflicts.rememberVersion(path)
	}
	var held *store.Refusal
	if errors.As(err, &held) {
		return notice(k.say.Text("write.held", "problem", held)), nil
	}
	data, blob := onDisk(k.memory.Store, path)
	if err != nil || k.call.Failed || blob == "" {
		return answer{}, err
	}
	k.noteWritten(path)
	return k.check(ctx, path, data)
}

func (k writeKeeper) commitFolder(ctx context.Context) (a answer, err error) {
	known := k.memory.Store.Pending()
	pending, err := k.memory.Writer().RefreshAsSession(ctx)
	for _, held := range pending.Held {
		if !slices.Contains(known.Held, held) {
			a.notify(k.say.Text("write.held", "problem", &held))
		}
	}
	if len(pending.Missing) > len(known.Missing) {
		a.notify(k.say.Text("start.missing", "count", len(pending.Missing)))
	}
	return a, err
}

func (k writeKeeper) noteWritesSince(ctx context.Context, before store.Revision) (a answer, failed error) {
	changes, failed := k.own.after(ctx, before)
	versions := k.conflicts.access.Versions
	for i, c := range changes {
		// The session knows this version only if it knew the one before.
		if known, ok := versions[c.Path]; known == c.Old && (ok || len(changes) < templates.MaxListed) {
			versions[c.Path] = c.New
		}
		if c.New == "" {
			continue
		}
		k.noteWritten(c.Path)
		// The command line and MCP give their own advice on a lesson.
		if i >= maxChecked || !k.call.writesFolder() && c.Path != store.CorePath {
			continue
		}
		data, err := k.memory.Store.Blob(c.New)
		if err == nil {
			var advice answer
			advice, err = k.check(ctx, c.Path, data)
			a.add(advice)
		}
		failed = errors.Join(failed, err)
	}
	return a, failed
}

func (k writeKeeper) noteWritten(path string) {
	if id, isLesson := store.LessonID(path); isLesson {
		*k.written = session.Remember(*k.written, id)
	}
}

func (k writeKeeper) check(ctx context.Context, path string, data []byte) (a answer, err error) {
	if path == store.CorePath {
		return k.sizes.checkCore(data), nil
	}
	id, isLesson := store.LessonID(path)
	if !isLesson {
		return a, nil
	}
	all, err := k.memory.Lint(ctx, id, data)
	for _, advice := range all {
		if advice.Twin == "" || k.told.Once("duplicate:"+id) {
			a.notify(advice.Text)
		}
	}
	return a, err
}

// archiveWritten moves old precedents and markers out of the lessons that a call wrote.
func (k writeKeeper) archiveWritten(ctx context.Context) (a answer, err error) {
	edited := k.call.located.StoreEdited
	for _, path := range edited[:min(len(edited), maxChecked)] {
		id, isLesson := store.LessonID(path)
		if !isLesson || k.call.Failed {
			continue
		}
		_, before := onDisk(k.memory.Store, path)
		moves, err := upkeep.ArchiveDated(ctx, k.memory, id)
		if err != nil {
			return a, err
		}
		if k.conflicts.access.Versions[path] == before {
			k.conflicts.rememberVersion(path)
		}
		var files []string
		for _, move := range moves {
			files = append(files, move.To+".md")
		}
		if len(files) > 0 {
			a.notify(k.say.Text("write.archived", "id", id, "files", k.say.List(files)))
			k.marks.StoreAtCall = storeHead(k.memory)
		}
	}
	return a, nil
}

// captureWait is how long a start or a stop waits for another writer.
const captureWait = time.Second

// captureFolder commits what was changed in the store by other means than a
// tool call. While the store is busy that is left to whoever comes next.
func (k writeKeeper) captureFolder(ctx context.Context) (answer, error) {
	waiting, cancel := context.WithTimeout(ctx, captureWait)
	defer cancel()
	if k.memory.Store.Busy(waiting) {
		return answer{}, nil
	}
	_, err := k.memory.Writer().Refresh(ctx)
	return answer{}, errors.Join(err, k.memory.NoteProject())
}
