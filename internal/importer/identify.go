package importer

import (
	"bytes"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"gitmem/internal/git"
	"gitmem/internal/index/cue"
	"gitmem/internal/project"
)

// An identity says which source a file is, and which version of it.
type identity struct {
	stamp  stamp    // as its lessons get it, without section and text
	former []string // the names that it had in the project, the latest first

	repo   *project.Project // that holds it, if any
	inRepo string           // its path there
	place  string           // its path in the project, or "" if it lies outside

	ignored  bool // by git, which is how people keep a note to themselves
	inStore  bool // it lies in a gitmem store
	unshared bool // and is private there

	learnedIn []string // the code that was changed by the commit which added it
}

func (id *identity) committed() bool { return id.stamp.blob != "" }

// published reports whether the project's remote has the file. Only then does a stamp spell out its path.
func (id *identity) published() bool { return id.place != "" && id.stamp.source == id.place }

// names lists what stamps may call the file, the present name first.
func (id *identity) names() []string {
	names := []string{id.stamp.name()}
	for _, former := range id.former {
		names = append(names, digest(former))
	}
	return names
}

// identify gives each file its identity.
func (im *importer) identify() error {
	_, email, err := im.memory.Store.Author(im.ctx)
	if err != nil {
		return err
	}
	all := slices.Clone(im.files)
	if im.engine != nil {
		all = append(all, im.engine.file)
	}
	for root, files := range im.byRepository(all) {
		im.markIgnored(files)
		markUnshared(root, files)
		if err := im.readVersions(files); err != nil {
			return fmt.Errorf("%s: %w", root, err)
		}
	}
	var committed []string
	for _, f := range all {
		if f.place == "" {
			f.stamp.source = unnamed + digest(email+"\x00"+f.path)
			continue
		}
		f.stamp.source = unnamed + digest(f.place)
		if f.committed() {
			committed = append(committed, f.place)
		} else {
			checkout, _ := project.Within(f.repo.CommonDir, f.repo.GitDir)
			f.stamp.owner = short(digest(email + "\x00" + im.storeDir + "\x00" + checkout))
		}
	}
	if im.project == nil {
		return nil
	}
	published, name := map[string]bool{}, short(digest(im.memory.ProjectNames()[0]))
	for _, place := range im.project.Published(im.ctx, committed) {
		published[place] = true
	}
	link, inside := im.inProject(im.asGiven)
	throughIgnoredLink := inside && project.RealPath(im.asGiven) != im.asGiven && im.project.Ignores(im.ctx, link)
	for _, f := range all {
		f.ignored = f.ignored || throughIgnoredLink
		if f.place != "" {
			f.stamp.project = name
		}
		if published[f.place] {
			f.stamp.source = f.place
		}
	}
	im.traceNotes()
	return nil
}

// byRepository groups the files that lie in a repository by its root.
func (im *importer) byRepository(files []*file) map[string][]*file {
	groups, repos := map[string][]*file{}, map[string]*project.Project{}
	for _, f := range files {
		dir := filepath.Dir(f.path)
		if _, known := repos[dir]; !known {
			repos[dir], _ = project.Find(dir) // nil outside any
		}
		if repo := repos[dir]; repo != nil && !repo.Bare {
			f.repo = repo
			f.inRepo, _ = project.Within(repo.Root, f.path)
			f.place, _ = im.inProject(f.path)
			if im.project != nil && repo.CommonDir == im.project.CommonDir {
				f.place = f.inRepo // the same in every worktree
			}
			groups[repo.Root] = append(groups[repo.Root], f)
		}
	}
	return groups
}

func pathsInRepo(files []*file) (paths []string) {
	for _, f := range files {
		paths = append(paths, f.inRepo)
	}
	return paths
}

// readVersions asks their repository what it has committed of some files.
func (im *importer) readVersions(files []*file) error {
	repo := files[0].repo
	head := repo.Head()
	if head == "" {
		return nil
	}
	entries, err := repo.Git().Tree(im.ctx, head, project.Covering(pathsInRepo(files))...)
	if err != nil && files[0].place != "" { // a stranger's repository that git will not read counts as a plain folder
		return err
	}
	blobs := map[string]string{}
	for _, entry := range entries {
		blobs[entry.Path] = entry.Hash
	}
	for _, f := range files {
		if blob := blobs[f.inRepo]; blob != "" {
			withLF := bytes.ReplaceAll(f.data, []byte("\r\n"), []byte("\n"))
			f.stamp.commit, f.stamp.blob = short(head), short(blob)
			f.stamp.modified = blob != git.BlobHash(f.data, blob) && blob != git.BlobHash(withLF, blob)
		}
	}
	return nil
}

const (
	// tracePatience bounds the look at a long history. What git has found by then is used.
	tracePatience = 20 * time.Second
	// maxAddedTogether is the most notes that one commit may add and still be the work behind each.
	maxAddedTogether = 3
)

// traceNotes follows each of the project's notes back through its renames to the
// commit that added it. That commit's code is where the lesson was learned.
func (im *importer) traceNotes() {
	wanted := map[string]*file{} // going back in time, by the name that it had then
	var notes []string
	for _, f := range im.files {
		rel, inside := im.inProject(f.path)
		if inside && f.committed() && f.format != &memoryGraph && f.folder.format != &instructionFiles {
			wanted[rel], notes = f, append(notes, rel)
		}
	}
	if len(notes) == 0 {
		return
	}
	ctx, cancel := context.WithTimeout(git.Offline(im.ctx), tracePatience)
	defer cancel()
	commits, pushed, err := commitsOf(ctx, im.project, notes)
	if err != nil {
		im.report.note("the project's history could not be read in full, so some lessons lack their origin_files")
	}
	slices.Sort(notes)
	for _, commit := range commits {
		var added []*file
		var code []string
		for _, c := range commit.Changes {
			_, isNote := slices.BinarySearch(notes, c.Path)
			switch f := wanted[c.Path]; {
			case f != nil && c.Kind == git.Added:
				delete(wanted, c.Path)
				added = append(added, f)
			case f != nil && c.Kind == git.Renamed:
				delete(wanted, c.Path)
				wanted[c.From], f.former = f, append(f.former, c.From)
			case f == nil && c.Kind != git.Deleted && !isNote:
				code = append(code, c.Path)
			}
		}
		if len(added) == 0 || len(added) > maxAddedTogether {
			continue
		}
		if pushed.Lacks(commit.Hash) {
			code, _ = pushed.Files(ctx, code) // none, if git cannot say
		}
		for _, f := range added {
			f.learnedIn = slices.Sorted(slices.Values(cue.OriginFilesAmong(code)))
		}
	}
}

// commitsOf returns the hashes and all changes of the commits that touch some files
// or their neighbours, newest first. With an error it returns what git had found.
func commitsOf(ctx context.Context, p *project.Project, files []string) ([]git.Commit, *project.Pushed, error) {
	pushed, err := p.Pushed(ctx)
	if err != nil {
		return nil, nil, err
	}
	// A commit without parents, as at a shallow clone's edge, only seems to add its files.
	args := []string{"--no-merges", "--min-parents=1", "HEAD", "--"}
	hashes, err := p.Git().RevList(ctx, append(args, project.Covering(files)...)...)
	if err != nil {
		return nil, nil, err
	}
	changes, err := p.Git().DiffCommits(ctx, hashes, git.DiffOptions{Renames: true})
	commits := make([]git.Commit, len(hashes))
	for i, hash := range hashes {
		commits[i] = git.Commit{Hash: hash, Changes: changes[hash]}
	}
	return commits, pushed, err
}

// versionsOf lists the commits that changed a file in the history of HEAD, or wherever
// the options of git log add, newest first.
func (im *importer) versionsOf(f *file, options ...string) ([]git.Commit, error) {
	return f.repo.Git().Log(im.ctx, git.LogQuery{
		Revisions: []string{"HEAD"}, Options: append(options, "-c", "--topo-order"),
		Paths: append([]string{f.inRepo}, f.former...), Changes: true,
	})
}

// markBehind finds the files that lack changes which an import of them has brought,
// as on an old branch or before a pull. Only naming such a file with Again takes it.
func (im *importer) markBehind() (err error) {
	inHead := map[string]bool{} // by repository and commit, since most files ask about the same one
	for _, f := range im.files {
		records := im.history.recordsOf(f)
		if len(records) == 0 || !f.committed() || im.opts.Again && f.alone {
			continue // outside git, the file as it is now is all that there is
		}
		last := records[0].lesson.lastImport
		was, key := last.stamp, f.repo.Root+"\x00"+last.stamp.commit
		if was.commit == "" || was.blob == "" || was.blob == f.stamp.blob {
			f.behind = was.modified && !f.stamp.modified
			continue
		}
		if _, asked := inHead[key]; !asked {
			inHead[key] = f.repo.Git().IsAncestor(git.Offline(im.ctx), was.commit, "HEAD")
		}
		if !inHead[key] {
			if f.behind, err = im.isBehind(f, last); err != nil {
				return err
			}
		}
	}
	return nil
}

// isBehind judges a file whose last import was from a commit that HEAD lacks.
func (im *importer) isBehind(f *file, imported *version) (bool, error) {
	commits, err := im.versionsOf(f)
	if err != nil || len(commits) == 0 {
		return true, err
	}
	ctx, repo, was := git.Offline(im.ctx), f.repo, imported.stamp
	known := repo.Git().Resolve(ctx, was.commit, "commit") != ""
	isImported := func(c git.Change) bool { return strings.HasPrefix(c.New, was.blob) }
	hadIt := slices.ContainsFunc(commits, func(c git.Commit) bool { return slices.ContainsFunc(c.Changes, isImported) })
	switch {
	case known && repo.Git().IsAncestor(ctx, commits[0].Hash, was.commit):
		return true, nil
	case hadIt:
		return false, nil
	case !known: // it has not been fetched, or lies beyond a shallow clone's edge, or was squashed elsewhere
		return !commits[0].CommitTime.After(imported.time), nil
	}
	// The two have diverged. Work that was amended or squashed gives way, and so does a side branch to a trunk.
	branches, err := repo.Branches(ctx, was.commit)
	onTrunk := slices.ContainsFunc(branches, func(b project.Branch) bool { return repo.IsTrunk(b.Name) })
	return len(branches) > 0 && (onTrunk || !repo.IsTrunk(repo.Branch())), err
}
