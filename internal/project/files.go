package project

import (
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"gitmem/internal/fsutil"
	"gitmem/internal/git"
	"gitmem/internal/textutil"
)

// Files lists the tracked files and the untracked ones that are not ignored, at
// or under some paths if any are given.
func (p *Project) Files(ctx context.Context, paths ...string) ([]string, error) {
	files, err := listFiles(ctx, p.Git(), []string{"--cached", "--others", "--exclude-standard"}, paths...)
	slices.Sort(files)
	return slices.Compact(files), err
}

// Tracked lists the files at or under paths that are in the index, those that a
// sparse checkout leaves out included.
func (p *Project) Tracked(ctx context.Context, paths ...string) ([]string, error) {
	return listFiles(ctx, p.Git(), nil, paths...)
}

// Dirty lists the files that differ from HEAD, untracked ones included.
func (p *Project) Dirty(ctx context.Context) ([]string, error) {
	changes, err := p.Git().Status(ctx)
	return git.Paths(changes), err
}

// Others lists the files that git does not track, with or without those that it ignores.
func (p *Project) Others(ctx context.Context, ignoredToo bool) ([]string, error) {
	if ignoredToo {
		return listFiles(ctx, p.Git(), []string{"--others"})
	}
	return listFiles(ctx, p.Git(), []string{"--others", "--exclude-standard"})
}

// Ignored returns those of some paths that git ignores. They need not exist.
func (p *Project) Ignored(ctx context.Context, paths []string) (map[string]bool, error) {
	// The repository may be a stranger's, whose configuration must not run anything.
	runner := p.Git().WithConfig("core.fsmonitor", "false")
	// check-ignore refuses literal pathspecs; the "./" keeps a name from being read as magic.
	input := "./" + strings.Join(paths, "\x00./") + "\x00"
	out, err := runner.With(patterns).Run(ctx, []byte(input), "check-ignore", "-z", "--stdin")
	if git.Exited(err, 1) { // there are none
		return nil, nil
	}
	ignored := map[string]bool{}
	for _, path := range git.Fields(out) {
		ignored[strings.TrimPrefix(path, "./")] = true
	}
	return ignored, err
}

// Ignores reports whether git would ignore a path.
func (p *Project) Ignores(ctx context.Context, path string) bool {
	ignored, _ := p.Ignored(ctx, []string{path})
	return len(ignored) > 0
}

// VercelFolders lists the top, and the folders that have a tracked Vercel
// configuration: each may be the root of a deployed project.
func (p *Project) VercelFolders(ctx context.Context) []string {
	folders := []string{"."}
	files, _ := listFiles(ctx, p.Git().With(patterns), nil, "*/vercel.json", "*/vercel.ts") // a bare clone has none
	for _, file := range files {
		folders = append(folders, path.Dir(file))
	}
	return folders
}

// patterns is the variable that lets git take a path for a pattern.
const patterns = "GIT_LITERAL_PATHSPECS=0"

func listFiles(ctx context.Context, runner git.Runner, options []string, paths ...string) ([]string, error) {
	return runner.List(ctx, slices.Concat([]string{"ls-files", "-z"}, options, []string{"--"}, paths)...)
}

// Covering returns a few paths that cover some files and leave out most of the project,
// to fit on a command line: the folder that has them all, or else the first part of each.
func Covering(files []string) []string {
	folder := path.Dir(files[0])
	var tops []string
	for _, file := range files {
		for folder != "." && !strings.HasPrefix(file, folder+"/") {
			folder = path.Dir(folder)
		}
		top, _, _ := strings.Cut(file, "/")
		tops = append(tops, top)
	}
	if folder != "." {
		return []string{folder}
	}
	return textutil.Unique(tops)
}

// LeftOut returns a file at the project's top that a sparse checkout keeps off
// the disk. It starts no process in a full checkout, nor in one made of cones,
// which always has the top files.
func (p *Project) LeftOut(ctx context.Context, name string) (data []byte, found bool) {
	sparse, err := fsutil.ReadTracked(filepath.Join(p.GitDir, "info", "sparse-checkout"))
	if err != nil || strings.HasPrefix(string(sparse), "/*\n!/*/\n") {
		return nil, false
	}
	// Any other tag means that the user has deleted the file.
	if tagged, _ := listFiles(ctx, p.Git(), []string{"-t"}, name); !slices.Equal(tagged, []string{"S " + name}) {
		return nil, false
	}
	data, err = p.readBlob(ctx, ":"+name, fsutil.MaxTracked)
	return data, err == nil
}

// FileOf returns a regular file as a revision has it, following links within
// the repository. It reports false if the revision has no such file.
func (p *Project) FileOf(ctx context.Context, revision, path string) (data []byte, found bool, err error) {
	commit, err := p.resolve(ctx, revision)
	if err != nil {
		return nil, false, err
	}
	data, err = p.readBlob(ctx, commit+":"+path, fsutil.MaxTracked)
	if err != nil && !errors.Is(err, git.ErrNoObject) {
		return nil, false, fmt.Errorf("%s in %s: %w", path, revision, err)
	}
	return data, err == nil, nil
}

// FileAt returns a file as the commit with a hash had it, or nil if this clone
// has no such thing or it is over maxSize.
func (p *Project) FileAt(ctx context.Context, commit, path string, maxSize int64) []byte {
	if commit == "" || strings.Trim(commit, "0123456789abcdef") != "" {
		return nil
	}
	data, _ := p.readBlob(git.Offline(ctx), commit+":"+path, maxSize)
	return data
}

func (p *Project) readBlob(ctx context.Context, name string, maxSize int64) ([]byte, error) {
	objects := p.Git().Objects(ctx)
	defer objects.Close()
	object, data, err := objects.Read(name, maxSize)
	if err == nil && object.Type != "blob" {
		return nil, errors.New("it is not a file")
	}
	return data, err
}

// A Blob is a file of a commit.
type Blob struct {
	Path, Hash string
	Data       []byte
}

// Blobs reads the regular files of a revision that are no larger than maxSize.
// It returns nil if there is no such revision.
func (p *Project) Blobs(ctx context.Context, revision string, maxSize int64) ([]Blob, error) {
	commit := p.Git().Resolve(ctx, revision, "commit")
	if commit == "" {
		return nil, nil
	}
	entries, err := p.Git().Tree(ctx, commit)
	if err != nil {
		return nil, err
	}
	objects := p.Git().Objects(ctx)
	defer objects.Close()
	var blobs []Blob
	for _, entry := range entries {
		if !entry.Mode.IsRegular() {
			continue
		}
		switch _, data, err := objects.Read(entry.Hash, maxSize); {
		case err == nil:
			blobs = append(blobs, Blob{entry.Path, entry.Hash, data})
		case !errors.Is(err, git.ErrTooLarge):
			return nil, fmt.Errorf("read %s in %s: %w", entry.Path, revision, err)
		}
	}
	return blobs, nil
}
