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
	source := fetchedSource{blobs: map[string][]byte{}}
	var ruleFiles []rules.File
	for _, b := range blobs {
		if id, isLesson := store.LessonID(b.Path); isLesson {
			source.files = append(source.files, index.File{ID: id, Rev: b.Hash})
			source.blobs[b.Hash] = b.Data
		} else if path.Dir(b.Path) == "rules" && path.Ext(b.Path) == ".rules" {
			ruleFiles = append(ruleFiles, rules.File{Name: ".gitmem/" + b.Path, Data: b.Data, Untrusted: true})
		}
	}
	ix, err := index.Build(source)
	if err != nil {
		return false, err
	}
	ix.SetReach(lib.successorReach)
	lib.own = &shelf{index: ix, past: true}
	lib.memoryRules = func() ([]rules.File, error) { return slices.Clone(ruleFiles), nil }
	return true, nil
}

type fetchedSource struct {
	files []index.File
	blobs map[string][]byte // by hash
}

func (fetchedSource) Key() string                            { return "fetched" }
func (s fetchedSource) Changes(string) ([]index.File, error) { return s.files, nil }
func (s fetchedSource) Read(rev string) ([]byte, error)      { return s.blobs[rev], nil }
