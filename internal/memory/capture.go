package memory

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"gitmem/internal/index/cue"
	"gitmem/internal/lesson"
	"gitmem/store"
)

// Refresh commits whatever was changed directly in the folder, and returns what
// could not be committed. It is for readers, so it leaves that to another writer
// who is at work.
func (m *Memory) Refresh(ctx context.Context) (store.Pending, error) {
	return m.capture(store.WithoutWaiting(ctx))
}

// An AgentWrite is what a hook knows of a tool call that has written in the store's folder.
type AgentWrite struct {
	Path string // the file, as the store names it, if the call wrote just one
	Text string // what the agent asked its client to write there, if that is known
	// Edited are the project's files that the session had just edited, latest last. If Path is a new
	// lesson, it was learned in them. Other new files in the folder may be another session's.
	Edited []string
	// Replaced is the part of the old file in whose place Text was typed, if it is not the whole file.
	Replaced string
}

// typed returns the file as the agent meant it, before its client changed anything, or "" if that is not known.
func (w *AgentWrite) typed(old string) string {
	switch {
	case w.Replaced == "":
		return w.Text
	case strings.Count(old, w.Replaced) == 1:
		return strings.Replace(old, w.Replaced, w.Text, 1)
	}
	return ""
}

// CommitFile commits the one file of an agent's write, in the name of its session.
func (m *Memory) CommitFile(ctx context.Context, w AgentWrite) error {
	m.agentWrite = &w
	err := m.Store.CaptureFile(ctx, w.Path)
	m.agentWrite = nil
	if err == nil {
		m.updateDerived(ctx)
	}
	return err
}

// CommitFolder is [Memory.Refresh] after an agent's command, so that the commit names its session.
func (m *Memory) CommitFolder(ctx context.Context, w AgentWrite) (store.Pending, error) {
	m.agentWrite = &w
	return m.capture(ctx)
}

// capture commits the folders of both stores.
func (m *Memory) capture(ctx context.Context) (store.Pending, error) {
	if personal := m.personalStore(); personal.store != nil {
		if _, err := personal.store.Capture(ctx, false); err != nil && !errors.Is(err, store.ErrBusy) {
			m.Warn(fmt.Errorf("personal store: %w", err))
		}
		m.convertUTF16(ctx, personal)
	}
	before, _ := m.Store.Head() // Capture reports a lost branch
	pending, err := m.Store.Capture(ctx, m.agentWrite != nil)
	m.agentWrite = nil
	if errors.Is(err, store.ErrBusy) {
		return m.Store.Pending(), nil
	}
	if err == nil {
		m.convertUTF16(ctx, m.own)
		m.updateDerived(ctx)
		m.warnOfReopened(ctx, before)
		if !m.opts.Hurried { // a hook says so in its own way
			for _, warning := range m.LostToRules(ctx, before) {
				m.Warn(errors.New(warning))
			}
		}
	}
	return pending, err
}

// isHeld reports whether an error says that a file in the folder cannot be committed.
func isHeld(err error) bool {
	_, held := errors.AsType[*store.Refusal](err)
	return held
}

// amend adds the keys that gitmem keeps to a lesson that was written as a whole file, before it is committed.
func (m *Memory) amend(path string, old, written []byte) []byte {
	id, _ := store.LessonID(path)
	l, err := lesson.Parse(id, written)
	if err != nil {
		return written
	}
	var before *lesson.Lesson // nil unless there was a version that can be read
	if parsed, err := lesson.Parse(id, old); err == nil && len(old) > 0 {
		before = parsed
	}
	changes := append(m.typedAnchorKeys(l, before), m.typedBranchKeys(l, before)...)
	name, stamped := cmp.Or(before, l).Name, bytes.Contains(written, []byte("originSessionId"))
	if w := m.agentWrite; w != nil && w.Path == path {
		typed := parseOrEmpty([]byte(w.typed(string(old))))
		name = cmp.Or(typed.Name, name)
		// Claude Code rewrites a header as YAML, in which " #" starts a comment and ": " a map.
		if stamped && len(typed.When) > 0 && !slices.Equal(typed.When, l.When) {
			changes = append(changes, lesson.SetList("when", typed.When))
		}
		if len(old) == 0 {
			files := m.learnedIn(context.Background(), l, w.Edited)
			changes = append(changes, lesson.Extend(originFilesKey, nil, files...)...)
		}
	}
	// Claude Code blanks a name that has no Latin letters when it stamps a file.
	if l.Name == "" && name != "" && stamped {
		changes = append(changes, lesson.Set("name", name))
	}
	if len(changes) == 0 {
		return written
	}
	if amended, err := lesson.Update(written, changes...); err == nil {
		return amended
	}
	return written
}

// originFilesKey holds the files in which a lesson was learned: those that its session had just edited.
const originFilesKey = "origin_files"

// maxOriginFiles is how far back "just edited" goes.
const maxOriginFiles = 4

// learnedIn picks a new lesson's origin_files from the files that its session edited, latest last.
// A private lesson may be shared later, so it too names only files that the project has published.
func (m *Memory) learnedIn(ctx context.Context, l *lesson.Lesson, edited []string) []string {
	if len(edited) == 0 || !m.Rules().Settings.Cues.Enabled || !m.HasCodeOf(l.Project) || !cue.TakesOriginFiles(l) {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, gitTimeout)
	defer cancel()
	files := cue.OriginFilesAmong(m.Project.Published(ctx, edited[max(0, len(edited)-2*maxOriginFiles):]))
	return files[max(0, len(files)-maxOriginFiles):]
}

// convertUTF16 commits in UTF-8 the files that an earlier release committed as UTF-16
// without a byte order mark. A teammate who still runs that release can bring more,
// so it follows every capture and sync. It keeps no state: the index names such lessons.
func (m *Memory) convertUTF16(ctx context.Context, s *indexedStore) {
	ix, err := s.open(ctx)
	if err != nil {
		return // whoever reads the index reports that
	}
	paths, _ := fs.Glob(os.DirFS(s.store.Dir()), "rules/*.rules")
	paths = append(paths, store.CorePath)
	for _, p := range ix.Problems() {
		if strings.HasPrefix(p.Cause, lesson.ZeroByte) {
			paths = append(paths, store.LessonPath(strings.TrimSuffix(p.File, ".md")))
		}
	}
	paths = slices.DeleteFunc(paths, func(path string) bool {
		data, _ := s.store.ReadFile(path)
		_, converts := lesson.Converted(data)
		return !converts
	})
	if len(paths) == 0 {
		return
	}
	err = s.store.Update(ctx, "Convert", func(tx *store.Tx) error {
		for _, path := range paths {
			// A file that is held, or would be, stays as it is, and is named as such.
			old, _ := tx.Read(path)
			if data, converts := lesson.Converted(old); converts {
				_ = tx.Write(path, data)
			}
		}
		return nil
	})
	if err != nil && !errors.Is(err, store.ErrBusy) && !errors.Is(err, fs.ErrPermission) {
		m.Warn(fmt.Errorf("convert files to UTF-8: %w", err))
	}
}
