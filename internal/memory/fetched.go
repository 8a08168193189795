package memory

import (
	"context"
	"path"
	"slices"

	"gitmem/internal/index"
	"gitmem/internal/lesson"
	"gitmem/rules"
	"gitmem/store"
)

// UseFetched gives a library from [OpenBeforeInit] the lessons and rules of a
// memory branch that the project has fetched, such as origin/gitmem, for finding
// and listing only. It reports whether there is such a branch.
func (lib *Library) UseFetched(ctx context.Context, branch string) (bool, error) {
	blobs, err := lib.Project.Blobs(ctx, branch, lesson.MaxSize)
	if err != nil || blobs == nil {
		return false, err
	}
	var lessons []index.File
	content := map[string][]byte{} // by hash
	var ruleFiles []rules.File
	for _, b := range blobs {
		if id, isLesson := store.LessonID(b.Path); isLesson {
			lessons = append(lessons, index.File{ID: id, Rev: b.Hash})
			content[b.Hash] = b.Data
		} else if path.Dir(b.Path) == "rules" && path.Ext(b.Path) == ".rules" {
			ruleFiles = append(ruleFiles, rules.File{Name: ".gitmem/" + b.Path, Data: b.Data, Untrusted: true})
		}
	}
	read := func(hash string) ([]byte, error) { return content[hash], nil }
	ix, err := index.Build(index.Source{Changes: index.Listed(lessons), Read: read})
	if err != nil {
		return false, err
	}
	ix.SetReach(lib.successorReach)
	lib.own = &shelf{index: ix, past: true}
	lib.memoryRules = func() ([]rules.File, error) { return slices.Clone(ruleFiles), nil }
	return true, nil
}
