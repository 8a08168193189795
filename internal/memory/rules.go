package memory

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"gitmem/internal/fsutil"
	"gitmem/internal/local"
	"gitmem/internal/project"
	"gitmem/rules"
	"gitmem/store"
)

// RulesFile is the name of the project's rules, at the top of its checkout.
const RulesFile = "gitmem.rules"

// Rules returns the rules and team settings of this worktree. They are cached
// by content, so a hook parses none.
func (lib *Library) Rules() *rules.Set {
	if lib.rules != nil {
		return lib.rules
	}
	files, err := lib.RuleFiles()
	if err != nil {
		lib.Warn(err)
	}
	var content strings.Builder
	for _, f := range files {
		fmt.Fprintf(&content, "%s\x00%d\x00%s", f.Name, len(f.Data), f.Data)
	}
	cache, key := local.Rules.At(local.Digest(lib.Root())), local.Digest(content.String())
	set := new(rules.Set)
	if savedKey, data := lib.local.ReadCache(cache); savedKey != key || set.UnmarshalBinary(data) != nil {
		set = rules.Compile(files...)
		if data, err := set.MarshalBinary(); err == nil {
			lib.local.WriteCache(cache, key, data)
		}
	}
	lib.UseRules(set)
	return set
}

// UseRules makes set the rules of this checkout, in place of those on disk.
func (lib *Library) UseRules(set *rules.Set) {
	if lib.Project != nil {
		set.Case = lib.Project.Case()
	}
	lib.rules = set
}

// RuleFiles reads the rules that travel with the store, then the project's. With
// an error it still returns the files that could be read.
func (lib *Library) RuleFiles() (files []rules.File, failed error) {
	files, failed = lib.memoryRules()
	if lib.Project != nil {
		if data, err := readProjectRules(lib.Project); err == nil {
			files = append(files, rules.File{Name: RulesFile, Data: data})
		} else if !errors.Is(err, fs.ErrNotExist) {
			failed = errors.Join(failed, err)
		}
	}
	return files, failed
}

func storeRules(s *store.Store) (files []rules.File, failed error) {
	entries, _ := os.ReadDir(filepath.Join(s.Dir(), "rules"))
	for _, entry := range entries {
		name := "rules/" + entry.Name()
		if !strings.HasSuffix(name, ".rules") {
			continue
		}
		if data, err := s.ReadFile(name); err != nil {
			failed = errors.Join(failed, fmt.Errorf("%s: %w", name, err))
		} else {
			files = append(files, rules.File{Name: ".gitmem/" + name, Data: data, Untrusted: true})
		}
	}
	return files, failed
}

// readProjectRules falls back on the main checkout, since a worktree lacks the
// file until it has been committed.
func readProjectRules(p *project.Project) ([]byte, error) {
	data, err := fsutil.ReadTracked(filepath.Join(p.Root, RulesFile))
	if !errors.Is(err, fs.ErrNotExist) {
		return data, err
	}
	if data, found := p.LeftOut(context.Background(), RulesFile); found {
		return data, nil
	}
	return fsutil.ReadTracked(filepath.Join(p.MainRoot(), RulesFile))
}
