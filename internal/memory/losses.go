package memory

import (
	"context"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"gitmem/internal/lesson"
	"gitmem/internal/memory/anchor"
	"gitmem/internal/textutil"
	"gitmem/store"
)

// knownGoneKey lists the names that a lesson was confirmed without. They are words of its own text.
const knownGoneKey = "known_gone"

// Losses returns, by id, the files and identifiers that some of the store's lessons rely on and that
// have left the project since. It runs git and reads the code, so it is not for a hook.
func (m *Memory) Losses(
	ctx context.Context, checkout *anchor.Checkout, lessons []*Detail,
) (map[string][]anchor.Loss, error) {
	// Where a lesson's work is lacking, so is its code, which says nothing about the lesson.
	lessons = slices.DeleteFunc(slices.Clone(lessons), func(d *Detail) bool {
		return !d.Current() || !m.Owns(d.Item) || !m.HasCodeOf(d.Project) || d.Unlanded != ""
	})
	if len(lessons) == 0 {
		return nil, nil
	}
	versions, err := m.versionsByID(ctx)
	if err != nil {
		return nil, err
	}
	subjects := make([]anchor.Subject, len(lessons))
	for i, d := range lessons {
		subjects[i] = anchor.Subject{Lesson: d.Lesson, Versions: versions[d.ID], Source: importSource(d.Raw)}
	}
	byID := map[string][]anchor.Loss{}
	for i, losses := range checkout.Losses(ctx, m.local, subjects) {
		byID[lessons[i].ID] = losses
	}
	return byID, nil
}

// versionsByID returns each lesson's versions, oldest first. One that was renamed keeps its past.
func (m *Memory) versionsByID(ctx context.Context) (map[string][]anchor.Version, error) {
	commits, err := m.Store.Log(ctx, store.LogFilter{})
	versions, firstID := map[string][]anchor.Version{}, map[string]string{} // the latter by blob
	for _, commit := range slices.Backward(commits) {
		at := m.Misdates().TimeOf(commit)
		if exact := commit.MadeAt(); exact.Unix() == at.Unix() {
			at = exact
		}
		for _, c := range commit.Changes {
			id, isLesson := store.LessonID(c.Path)
			if !isLesson || c.New == "" {
				continue
			}
			if earlier, seen := firstID[c.New]; !seen {
				firstID[c.New] = id
			} else if versions[id] == nil {
				versions[id] = slices.Clone(versions[earlier])
			}
			versions[id] = append(versions[id], anchor.Version{Time: at, Text: func() string {
				data, _ := m.Store.Blob(c.New) // what cannot be read names nothing
				return textutil.Readable(data)
			}})
		}
	}
	return versions, err
}

// importSource returns the path that a lesson's stamp gives as its source, or "".
func importSource(data []byte) string {
	source, _, _ := strings.Cut(lesson.ReadHeader(data).Word("import_source"), "#")
	if source, err := url.PathUnescape(source); err == nil && filepath.IsLocal(filepath.FromSlash(source)) {
		return source
	}
	return ""
}

// lostNames lists what a lesson's confirmation accepts as gone.
func (m *Memory) lostNames(ctx context.Context, ref string) (names []string, err error) {
	d, err := m.Get(ctx, ref, View{})
	if err != nil {
		return nil, nil // the write reports that
	}
	losses, err := m.Losses(ctx, anchor.NewCheckout(m.Project), []*Detail{d})
	for _, loss := range losses[d.ID] {
		names = append(names, loss.Name)
	}
	return names, err
}
