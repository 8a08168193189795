package importer

import (
	"maps"
	"path"
	"path/filepath"
	"strings"

	"gitmem/internal/local"
	"gitmem/internal/project"
)

// state is what this machine knows of imports beyond what the lessons say
// themselves. It holds no lesson text.
type state struct {
	// Carried holds digests of the core lines, settings and sections that were
	// imported, so that one which was taken out or purged does not come back.
	Carried map[string]bool `json:"lines"`
	// Split holds the files that are imported by section, for when all their lessons are purged.
	Split map[string]bool `json:"split,omitempty"`
	// Private holds the files and folders that were imported with --private, or if false with --shared.
	Private map[string]bool `json:"private,omitempty"`
	// Receipts are by absolute path, and "#" and the section; see migrate.go.
	Receipts map[string]receipt `json:"lessons,omitempty"`
}

// loadState also remembers --private or --shared for what was named. That comes
// before the commit, so that no kill can make the next import forget it.
func (im *importer) loadState() error {
	s := local.Load[state](im.local, local.Imports)
	for _, set := range []*map[string]bool{&s.Carried, &s.Split, &s.Private} {
		if *set == nil {
			*set = map[string]bool{}
		}
	}
	im.state = &s
	if !im.opts.Private && !im.opts.Shared || im.opts.DryRun {
		return nil
	}
	s.choose(im.choiceKey(project.RealPath(im.asGiven)), im.opts.Private)
	if im.engine != nil && im.engine.memoryDir != "" {
		s.choose(im.choiceKey(im.engine.memoryDir), im.opts.Private)
	}
	return im.local.Save(local.Imports, s)
}

func (f *file) carriedKey(section string) string { return digest(f.path + "#" + section) }

// noteCarried records an item that has been written with its stamp.
func (s *state) noteCarried(it *item) {
	s.Carried[it.file.carriedKey(it.section)] = true
	if it.section != "" && it.file.format != &memoryGraph {
		s.Split[it.file.path] = true
	}
	if it.record != nil {
		delete(s.Receipts, strings.TrimSuffix(it.file.path+"#"+it.record.stamp.section, "#"))
	}
}

// projectTop starts the key of a choice for a place in the project.
const projectTop = "project:"

// choiceKey names a file or folder in [state.Private]. In the project it is the same in every worktree.
func (im *importer) choiceKey(file string) string {
	if rel, inside := im.inProject(file); inside {
		return path.Join(projectTop, rel)
	}
	return filepath.ToSlash(file)
}

// choose makes a place, with all that lies in it, private or shared.
func (s *state) choose(place string, private bool) {
	maps.DeleteFunc(s.Private, func(other string, _ bool) bool { return strings.HasPrefix(other, place+"/") })
	s.Private[place] = private
}

// choiceFor returns the choice for a place, or else for the nearest folder above it.
func (s *state) choiceFor(place string) (private, chosen bool) {
	for ; ; place = path.Dir(place) {
		if private, chosen := s.Private[place]; chosen || place == path.Dir(place) {
			return private, chosen
		}
	}
}
