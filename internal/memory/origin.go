package memory

import (
	"time"

	"gitmem/internal/fsutil"
	"gitmem/internal/lesson"
	"gitmem/internal/search/cue"
)

// A lesson's origin is the files that its session had just edited. It is kept in
// the lesson's header, so that it travels with sync.
const originKey = "origin_files"

func (m *Memory) takesOrigin(l *lesson.Lesson) bool {
	return m.HasCodeOf(l.Project) && cue.TakesOrigin(l)
}

// LearnedIn gives the origin of the new lessons that m commits from the folder.
func (m *Memory) LearnedIn(files []string) { m.learnedIn = files }

// stampOrigin is for a lesson that was written as a file.
func (m *Memory) stampOrigin(l *lesson.Lesson, old []byte) []lesson.Change {
	if len(m.learnedIn) == 0 || len(old) > 0 || !m.takesOrigin(l) {
		return nil
	}
	return []lesson.Change{lesson.SetList(originKey, m.learnedIn)}
}

// expectedOrigin is how a hook hands the origin to the process that a tool call
// is about to start or ask: `gitmem add`, or the MCP server.
type expectedOrigin struct {
	Files []string  `json:"files"`
	At    time.Time `json:"at"`
}

const (
	expectedOriginFile = "origin.json"
	// expectedOriginLife allows for the user to approve the call, and ends the
	// wait for one that was refused.
	expectedOriginLife = 5 * time.Minute
)

// ExpectLesson gives the origin of the lessons that another process adds next.
// With no files it ends that.
func (m *Memory) ExpectLesson(origin []string) error {
	if len(origin) == 0 {
		return fsutil.Remove(m.Local(expectedOriginFile))
	}
	return fsutil.WriteJSON(m.Local(expectedOriginFile), expectedOrigin{origin, time.Now()})
}

func (m *Memory) originOf(d Draft) []string {
	expected := fsutil.ReadState[expectedOrigin](m.Local(expectedOriginFile))
	draft := &lesson.Lesson{Project: d.Project, Type: d.Type, Pinned: d.Pinned, Paths: d.Paths, Commands: d.Commands}
	if time.Since(expected.At).Abs() > expectedOriginLife || !m.takesOrigin(draft) {
		return nil
	}
	return expected.Files
}
