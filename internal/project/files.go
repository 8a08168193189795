package project

import (
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"gitmem/internal/fsutil"
	"gitmem/internal/git"
)

// Files lists the tracked files and the untracked ones that are not ignored.
func (p *Project) Files(ctx context.Context) ([]string, error) {
	out, err := p.git().Run(ctx, nil, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
	files := git.Fields(out)
	slices.Sort(files)
	return slices.Compact(files), err
}

// Tracked lists the files at or under paths that are in the index, those that a
// sparse checkout leaves out included.
func (p *Project) Tracked(ctx context.Context, paths ...string) ([]string, error) {
	out, err := p.git().Run(ctx, nil, append([]string{"ls-files", "-z", "--"}, paths...)...)
	return git.Fields(out), err
}

// Dirty lists the files that differ from HEAD, untracked ones included.
func (p *Project) Dirty(ctx context.Context) ([]string, error) {
	out, err := p.git().Run(ctx, nil, "status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignore-submodules=all")
	var files []string
	for _, entry := range git.Fields(out) {
		if len(entry) > len("XY ") {
			files = append(files, entry[len("XY "):])
		}
	}
	return files, err
}

// Others lists the files that git does not track, with or without those that it ignores.
func (p *Project) Others(ctx context.Context, ignoredToo bool) ([]string, error) {
	args := []string{"ls-files", "-z", "--others"}
	if !ignoredToo {
		args = append(args, "--exclude-standard")
	}
	out, err := p.git().Run(ctx, nil, args...)
	return git.Fields(out), err
}

// Ignores reports whether git would ignore a path, which need not exist.
func (p *Project) Ignores(ctx context.Context, path string) bool {
	// check-ignore refuses literal pathspecs; the "./" keeps a name from being read as magic.
	_, err := p.git().With("GIT_LITERAL_PATHSPECS=0").Run(ctx, []byte("./"+path+"\x00"), "check-ignore", "-z", "--stdin")
	return err == nil
}

// Ignored returns the absolute paths, at or under path, that git ignores. An
// ignored repository inside this one is listed as a whole, by its folder.
func (p *Project) Ignored(ctx context.Context, path string) (map[string]bool, error) {
	runner := p.git()
	// The repository may be a stranger's, whose configuration must not run anything.
	runner.Config = append(runner.Config, git.Setting{Key: "core.fsmonitor", Value: "false"})
	out, err := runner.Run(ctx, nil, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--", path)
	ignored := map[string]bool{}
	for _, name := range git.Fields(out) {
		ignored[filepath.Join(p.Root, name)] = true
	}
	return ignored, err
}

// LeftOut returns a file at the project's top that a sparse checkout keeps off
// the disk. It starts no process in a full checkout, nor in one made of cones,
// which always has the top files.
func (p *Project) LeftOut(ctx context.Context, name string) (data []byte, found bool) {
	patterns, err := fsutil.ReadTracked(filepath.Join(p.GitDir, "info", "sparse-checkout"))
	if err != nil || strings.HasPrefix(string(patterns), "/*\n!/*/\n") {
		return nil, false
	}
	// Any other tag means that the user has deleted the file.
	if tagged, _ := p.git().Text(ctx, "ls-files", "-t", "--", name); tagged != "S "+name {
		return nil, false
	}
	data, err = p.git().Run(ctx, nil, "cat-file", "blob", ":"+name)
	return data, err == nil
}

// VercelFolders lists the top, and the folders that have a tracked Vercel
// configuration: each may be the root of a deployed project.
func (p *Project) VercelFolders(ctx context.Context) []string {
	folders := []string{"."}
	// A bare clone lists nothing.
	out, _ := p.git().With("GIT_LITERAL_PATHSPECS=0").Run(ctx, nil, "ls-files", "-z", "--", "*/vercel.json", "*/vercel.ts")
	for _, file := range git.Fields(out) {
		folders = append(folders, path.Dir(file))
	}
	return folders
}
