package importer

import (
	"bytes"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"gitmem/internal/git"
	"gitmem/internal/lesson"
	"gitmem/internal/project"
)

// An identity says which source a file is, and which version of it.
type identity struct {
	stamp           // as its lessons get it, without section and text
	former []string // the names that it had in the project, the latest first

	repo      *project.Project // that holds it, if any
	inRepo    string           // its path there
	committed string           // its blob in that repository's HEAD, if any
	place     string           // its path in the project, or "" if it lies outside
	published bool             // the project's remote has it
}

// identify names each file. A path is spelled out only if the project's remote has it.
func (r *reader) identify() error {
	email, err := r.store.AuthorEmail(r.ctx)
	if err != nil {
		return err
	}
	var places []string
	for root, files := range r.byRepository() {
		if root != "" {
			r.askOtherStores(root, files)
			if err := r.readVersions(files); err != nil {
				return fmt.Errorf("%s: %w", root, err)
			}
		}
		for _, f := range files {
			if f.place == "" {
				f.source = unnamed + digest(email+"\x00"+f.path)
				continue
			}
			places = append(places, f.place)
			f.source, f.project = unnamed+digest(f.place), short(digest(r.memory.ProjectNames()[0]))
			if f.committed == "" {
				checkout, _ := project.Within(f.repo.CommonDir, f.repo.GitDir)
				f.owner = short(digest(email + "\x00" + r.storeDir + "\x00" + checkout))
			}
		}
	}
	published := map[string]bool{}
	for _, place := range r.project.Published(r.ctx, places) {
		published[place] = true
	}
	for _, f := range r.files {
		f.published = published[f.place] && f.committed != ""
		if f.published {
			f.source = f.place
		}
	}
	return nil
}

// byRepository groups the files by the root of the repository that holds them, or "".
func (r *reader) byRepository() map[string][]*sourceFile {
	groups, repos := map[string][]*sourceFile{}, map[string]*project.Project{}
	for _, f := range r.files {
		dir := filepath.Dir(f.path)
		if _, known := repos[dir]; !known {
			repos[dir], _ = project.Find(dir) // nil outside any
		}
		root := ""
		if repo := repos[dir]; repo != nil && !repo.Bare {
			f.repo, root = repo, repo.Root
			f.inRepo, _ = project.Within(root, f.path)
			f.place, _ = r.inProject(f.path)
			if r.project != nil && repo.CommonDir == r.project.CommonDir {
				f.place = f.inRepo // the same in every worktree
			}
		}
		groups[root] = append(groups[root], f)
	}
	return groups
}

// readVersions asks their repository what it has committed of some files.
func (r *reader) readVersions(files []*sourceFile) error {
	repo := files[0].repo
	var paths []string
	for _, f := range files {
		paths = append(paths, f.inRepo)
	}
	var entries []git.TreeEntry
	var err error
	if repo.Head(r.ctx) != "" {
		entries, err = repo.Git().Tree(r.ctx, "HEAD", project.Covering(paths)...)
	}
	blobs := map[string]string{}
	for _, entry := range entries {
		blobs[entry.Path] = entry.Hash
	}
	if err != nil && files[0].place != "" {
		return err
	}
	head := repo.Head(r.ctx) // a stranger's repository that git will not read counts as a plain folder
	for _, f := range files {
		if f.committed = blobs[f.inRepo]; f.committed != "" {
			f.commit, f.blob = short(head), short(f.committed)
		}
	}
	return nil
}

// names lists what stamps may call the file, the present name first.
func (id *identity) names() []string {
	names := []string{id.name()}
	for _, former := range id.former {
		names = append(names, digest(former))
	}
	return names
}

// versions lists what the checkout's history has had of a committed file.
func (r *reader) versions(f *sourceFile) (versions []fileVersion, err error) {
	commits, err := f.repo.Git().Log(r.ctx, git.LogQuery{
		Revisions: []string{"HEAD"}, Options: []string{"-c", "--topo-order"}, Changes: true,
		Paths: append([]string{f.inRepo}, f.former...),
	})
	for _, commit := range commits {
		for _, c := range commit.Changes {
			versions = append(versions, fileVersion{commit.Hash, c.Path, c.New, commit.CommitTime})
		}
	}
	return versions, err
}

// A fileVersion is a file as a commit left it.
type fileVersion struct {
	Commit, Path, Blob string
	Time               time.Time
}

// isCheckoutOf reports whether data is a blob's content, with either kind of line end.
func isCheckoutOf(blob string, data []byte) bool {
	return blob == git.BlobHash(data, blob) ||
		blob == git.BlobHash(bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n")), blob)
}

// onceGave returns the lesson with a digest that a committed file gives, or gave earlier
// in the checkout's history, or nil.
func (r *reader) onceGave(f *sourceFile, text string) ([]byte, error) {
	if f.gave[text] != nil || f.allGiven {
		return f.gave[text], nil
	}
	versions, err := r.versions(f)
	f.allGiven = true
	const maxRead = 100
	for _, v := range versions[:min(len(versions), maxRead)] {
		old := *f
		r.convert(&old, f.repo.FileAt(r.ctx, v.Commit, v.Path, lesson.MaxSize)) // it adds to f.gave
	}
	return f.gave[text], err
}

// isBehind reports whether a file lacks changes that an import of it has brought,
// as it does on an old branch or before a pull.
func (r *reader) isBehind(f *sourceFile, imported *version) (bool, error) {
	was := imported.stamp
	switch {
	case f.committed == "" || was.commit == "" || was.blob == "":
		return false, nil // outside git, the file as it is now is all that there is
	case f.blob == was.blob:
		return was.draft && !f.draft, nil
	case r.descendsFrom(f.repo, was.commit):
		return false, nil
	}
	versions, err := r.versions(f)
	if err != nil || len(versions) == 0 {
		return true, err
	}
	last, known := versions[0], f.repo.Git().Resolve(git.Offline(r.ctx), was.commit, "commit") != ""
	hadIt := slices.ContainsFunc(versions, func(v fileVersion) bool { return strings.HasPrefix(v.Blob, was.blob) })
	switch {
	case known && f.repo.Git().IsAncestor(git.Offline(r.ctx), last.Commit, was.commit):
		return true, nil
	case hadIt:
		return false, nil
	case !known:
		// It has not been fetched, or lies beyond a shallow clone's edge, or was squashed elsewhere.
		return !last.Time.After(imported.time), nil
	}
	// The two have diverged. Work that was amended or squashed gives way, and so does a side branch to a trunk.
	branches, err := f.repo.Branches(git.Offline(r.ctx), was.commit)
	isTrunk := func(b project.Branch) bool { return f.repo.IsTrunk(b.Name) }
	givesWay := len(branches) == 0 || f.repo.IsTrunk(f.repo.Branch()) && !slices.ContainsFunc(branches, isTrunk)
	return !givesWay, err
}

// descendsFrom reports whether a repository's HEAD has a commit. Most files of an import ask about the same one.
func (r *reader) descendsFrom(repo *project.Project, commit string) bool {
	key := repo.Root + "\x00" + commit
	if _, asked := r.inHead[key]; !asked {
		r.inHead[key] = repo.Git().IsAncestor(git.Offline(r.ctx), commit, "HEAD")
	}
	return r.inHead[key]
}
