package importer

import (
	"os"
	"path/filepath"
	"strings"

	"gitmem/internal/client"
	"gitmem/internal/importer/watch"
	"gitmem/internal/project"
	"gitmem/internal/textutil"
)

// collectIncludes adds the Markdown files that rules and instructions bring in with @path, and
// those that they bring in. Each file is read once, so a loop ends. An instruction file that is a
// link brings in its target.
func (im *importer) collectIncludes() {
	for _, link := range im.links {
		im.include(link, link.path)
	}
	for i := 0; i < len(im.files); i++ { // the list grows
		from := im.files[i]
		if from.tool.format == nil || from.hops == client.MaxImportHops {
			continue
		}
		for _, path := range client.ImportsOf(textutil.Readable(from.text()), filepath.Dir(from.path)) {
			im.include(from, path)
		}
	}
}

// include adds a file that another points to. A file that may have come with a
// clone does not get to choose what is read outside its project.
func (im *importer) include(from *file, named string) {
	path := project.RealPath(named)
	if known := im.byPath[path]; known != nil {
		if known.hops > from.hops {
			known.includedBy = append(known.includedBy, from)
		}
		return
	}
	info, err := os.Stat(path)
	_, inStore := project.Within(im.storeDir, path)
	if err != nil || !info.Mode().IsRegular() || inStore || !watch.IsNoteName(strings.ToLower(path)) {
		return
	}
	top, isUsers := im.top, im.isOwnConfiguration(from.path)
	repo, err := project.Find(filepath.Dir(from.path))
	if err == nil {
		top = repo.Root
	}
	rel, inside := project.Within(top, path)
	inside = inside && !strings.Contains("/"+rel, "/.git/")
	if !inside && !isUsers && repo != nil {
		own, _ := project.Within(top, from.path)
		isUsers = repo.Ignores(im.ctx, own)
	}
	if !inside && !isUsers {
		im.report.skip(im.name(named), Outside, from.name+" includes it; `gitmem import FILE --private` takes it")
		return
	}
	im.add(&file{
		path: path, rel: filepath.Base(path), named: true, hops: from.hops + 1, includedBy: []*file{from},
		folder: &folder{dir: filepath.Dir(path), format: &includedFiles, foreign: !inside, found: true, guessed: true},
	})
}
