package hooks

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"gitmem/internal/client"
	"gitmem/internal/client/setup"
	"gitmem/internal/lesson"
	"gitmem/internal/local"
	"gitmem/internal/memory"
	"gitmem/internal/project"
	"gitmem/internal/session"
	"gitmem/internal/shell"
	"gitmem/internal/upkeep"
	"gitmem/rules"
	"gitmem/store"
	"gitmem/templates"
)

// This file commits what the agent writes to the store, and checks it.

// guardFirstStore keeps a copy of a project out of the first project's store, which the copied link and
// the copied settings of its client lead to. It mends those at once, since the call may use them. A running
// client keeps the memory folder that it started with, so writes there are refused.
func guardFirstStore(e *event) (err error) {
	first := e.memory.Link().CopiedFrom
	if first == "" {
		return nil
	}
	if setup.StatusOf(e.project).Moved {
		_, err = setup.Restore(e.ctx, e.memory)
	}
	inFirst := func(change shell.Change) bool {
		_, inside := project.Within(first, project.RealPath(filepath.FromSlash(change.Path)))
		return inside
	}
	if e.Kind == beforeCall && slices.ContainsFunc(e.changes(), inFirst) {
		e.refuse(rules.Deny, e.say.Text("copy.wrong_store", "first", first, "dir", e.memory.LessonsDir()))
	}
	return err
}

// noteProject keeps the store's record of the project current for those who run no commands.
func noteProject(e *event) error {
	_ = e.memory.NoteProject() // the store may be read-only
	return nil
}

// captureWait is how long a start or a stop waits for another writer.
const captureWait = time.Second

// captureFolder commits what was changed in the store by other means than a
// tool call. While the store is busy that is left to whoever comes next.
func captureFolder(e *event) error {
	waiting, cancel := context.WithTimeout(e.ctx, captureWait)
	defer cancel()
	if e.memory.Store.Busy(waiting) {
		return nil
	}
	before := e.storeHead()
	_, err := e.memory.Refresh(e.ctx)
	for _, warning := range e.memory.LostToRules(e.ctx, before) {
		e.toUser = append(e.toUser, "gitmem: "+warning)
	}
	return err
}

// claimCall names the session to the process that carries the call out: gitmem's own server
// or command, or whichever is first to commit the files that the call writes.
func claimCall(e *event) (err error) {
	if e.Tool == client.MemoryTool {
		err = session.ToolCall(e.Arguments).Claim(e.local, e.Session)
	}
	for _, command := range e.call.Effects.Commands {
		if isGitmem(command, "add") {
			err = errors.Join(err, session.CommandCall(strings.Fields(command)).Claim(e.local, e.Session))
		}
	}
	return errors.Join(err, e.memory.Store.Claim(e.call.StoreEdited...))
}

// maxChecked keeps a bulk change from becoming a wall of advice.
const maxChecked = 3

func commitWrites(e *event) (err error) {
	edited := e.call.StoreEdited
	switch {
	case e.Tool == client.EditTool && len(edited) > 0:
		for _, path := range edited {
			err = errors.Join(err, e.commitFile(path))
		}
	case e.Tool == client.MemoryTool || e.writesStore():
		before := cmp.Or(e.state.StoreAtCall, e.storeHead())
		if e.writesFolder() {
			err = e.commitFolder()
		}
		err = errors.Join(err, e.noteWritesSince(before))
		// The personal store's history is not looked at, but the lesson counts.
		if !e.Failed && e.runsGitmem("add") && strings.Contains(e.Command, "--global") {
			e.state.Learning.Task.Recorded = true
		}
	default:
		return nil
	}
	e.state.StoreAtCall = e.storeHead()
	if err != nil {
		// The claims stay, so that whoever commits the files later names this session.
		e.state.Writing = slices.DeleteFunc(e.state.Writing, func(path string) bool {
			return slices.Contains(edited, path)
		})
		return err
	}
	return e.release(edited)
}

// agentWrite says where a lesson that the call has written was learned. A call
// that writes several files moves or copies lessons, and has learned nothing.
func (e *event) agentWrite() memory.AgentWrite {
	if len(e.call.StoreEdited) != 1 {
		return memory.AgentWrite{}
	}
	return memory.AgentWrite{Path: e.call.StoreEdited[0], Edited: e.state.JustEdited()}
}

func (e *event) commitFile(path string) error {
	write := e.agentWrite()
	write.Path = path
	if e.Whole {
		write.Text = e.Text
	} else if len(e.Edits) == 1 && e.Edits[0].Removed != "" {
		write.Text, write.Replaced = e.Text, e.Edits[0].Removed
	}
	err := e.memory.CommitFile(e.ctx, write)
	if !e.Failed {
		e.rememberVersion(path)
		e.knowChange(path)
	}
	var held *store.Refusal
	if errors.As(err, &held) {
		e.notify("write.held", "problem", held)
		return nil
	}
	data, blob := e.onDisk(path)
	if err != nil || e.Failed || blob == "" {
		return err
	}
	e.noteWritten(path)
	return e.checkWritten(path, data)
}

func (e *event) commitFolder() error {
	known := e.memory.Store.Pending()
	pending, err := e.memory.CommitFolder(e.ctx, e.agentWrite())
	for _, held := range pending.Held {
		if !slices.Contains(known.Held, held) {
			e.notify("write.held", "problem", &held)
		}
	}
	if len(pending.Missing) > len(known.Missing) {
		e.notify("start.missing", "count", len(pending.Missing))
	}
	return err
}

func (e *event) noteWritesSince(before store.Revision) error {
	changes, failed := e.ownChanges(before)
	for i, c := range changes {
		// The session knows this version only if it knew the one before.
		if known, ok := e.state.Versions[c.Path]; known == c.Old && (ok || len(changes) < templates.MaxListed) {
			e.state.Versions[c.Path] = c.New
		}
		e.knowChange(c.Path)
		if c.New == "" {
			continue
		}
		e.noteWritten(c.Path)
		// The command line and MCP give their own advice on a lesson.
		if i >= maxChecked || !e.writesFolder() && c.Path != store.CorePath {
			continue
		}
		data, err := e.memory.Store.Blob(c.New)
		if err == nil {
			err = e.checkWritten(c.Path, data)
		}
		failed = errors.Join(failed, err)
	}
	return failed
}

func (e *event) noteWritten(path string) {
	if id, isLesson := store.LessonID(path); isLesson {
		e.state.Written = session.Remember(e.state.Written, id)
	}
}

// checkWritten gives advice on a file that the agent has written.
func (e *event) checkWritten(path string, data []byte) error {
	if path == store.CorePath && sizesOn(e) {
		e.checkCoreSize(data)
	}
	id, isLesson := store.LessonID(path)
	if !isLesson {
		if !store.IsContent(path) && lesson.ReadHeader(data).Has("description") {
			e.notify("write.misplaced", "file", path, "dir", e.memory.LessonsDir())
		}
		return nil
	}
	all, err := e.memory.Lint(e.ctx, id, data)
	for _, advice := range all {
		if advice.Once == "" || e.state.Told.First("advice:"+local.Digest(advice.Once)) {
			e.notices = append(e.notices, advice.Text)
		}
	}
	return err
}

// archiveWritten moves old precedents and markers out of the lessons that a call wrote.
func archiveWritten(e *event) error {
	edited := e.call.StoreEdited
	for _, path := range edited[:min(len(edited), maxChecked)] {
		id, isLesson := store.LessonID(path)
		if !isLesson || e.Failed {
			continue
		}
		_, before := e.onDisk(path)
		moves, err := upkeep.ArchiveDated(e.ctx, e.memory, id)
		if err != nil {
			return err
		}
		if e.state.Versions[path] == before {
			e.rememberVersion(path)
		}
		var files []string
		for _, move := range moves {
			files = append(files, move.To+".md")
		}
		if len(files) > 0 {
			e.notify("write.archived", "id", id, "files", e.say.List(files))
			e.state.StoreAtCall = e.storeHead()
		}
	}
	return nil
}

// ownChanges lists what the session, or the person at it, has changed in the store
// since a revision. Another session's changes are left out.
func (e *event) ownChanges(since store.Revision) ([]store.Change, error) {
	changes, err := e.memory.Store.Diff(since, e.storeHead())
	if err != nil || len(changes) == 0 {
		return nil, nil // a purge may have removed that revision
	}
	commits, err := e.memory.Store.Log(e.ctx, store.LogFilter{Limit: 50})
	own := map[[2]string]bool{}
	for _, commit := range commits {
		if commit.Session == e.Session || commit.Session == "" && commit.Time.After(e.state.Started.Add(-time.Second)) {
			for _, c := range commit.Changes {
				own[[2]string{c.Path, c.New}] = true
			}
		}
	}
	return slices.DeleteFunc(changes, func(c store.Change) bool { return !own[[2]string{c.Path, c.New}] }), err
}

// storeHead returns the zero revision if there is no store, or it cannot be read.
// The guards that need the store report that.
func (e *event) storeHead() (head store.Revision) {
	if e.memory != nil {
		head, _ = e.memory.Store.Head()
	}
	return head
}

// onDisk returns a file in the store's folder and its blob, which is "" if there is no such file.
func (e *event) onDisk(path string) (data []byte, blob string) {
	data, err := e.memory.Store.ReadFile(path)
	if err != nil {
		return nil, ""
	}
	return data, e.memory.Store.Hash(data)
}
