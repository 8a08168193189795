package memory

import (
	"context"

	"gitmem/internal/index/cue"
	"gitmem/internal/lesson"
)

// A lesson's origin is the files that its session had just edited. It is kept in
// the lesson's header, so that it travels with sync.
const originKey = "origin_files"

// maxOriginFiles is how far back "just edited" goes.
const maxOriginFiles = 4

// originAmong picks a new lesson's origin from the files that its session edited,
// latest last. A private lesson may be shared later, so it too names only files
// that the project has published.
func (m *Memory) originAmong(ctx context.Context, l *lesson.Lesson, edited []string) []string {
	if !m.Rules().Settings.Cues.Enabled || !m.HasCodeOf(l.Project) || !cue.TakesOrigin(l) {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, stampingPatience)
	defer cancel()
	files := cue.OriginAmong(m.Project.Published(ctx, edited[max(0, len(edited)-2*maxOriginFiles):]))
	return files[max(0, len(files)-maxOriginFiles):]
}

// LearnedIn gives the files that were edited by the session which wrote a file of
// the store. Other new files in the folder may be another session's.
func (m *Memory) LearnedIn(path string, edited []string) {
	m.learnedIn = map[string][]string{path: edited}
}

// stampOrigin is for a lesson that was written as a file.
func (m *Memory) stampOrigin(path string, l *lesson.Lesson, old []byte) []lesson.Change {
	if len(m.learnedIn[path]) == 0 || len(old) > 0 {
		return nil
	}
	return lesson.Extend(originKey, nil, m.originAmong(context.Background(), l, m.learnedIn[path])...)
}

func (m *Memory) originOf(ctx context.Context, d Draft) []string {
	l := &lesson.Lesson{Project: d.Project, Type: d.Type, Pinned: d.Pinned, Paths: d.Paths, Commands: d.Commands}
	return m.originAmong(ctx, l, d.Edited)
}
