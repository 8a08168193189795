package store

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"gitmem/internal/fsutil"
	"gitmem/internal/git"
	"gitmem/internal/local"
)

// This file keeps plain git commands in the store both working and safe.

// preparePlainGit sets what plain git needs, whatever the user's own settings are.
func (s *Store) preparePlainGit(ctx context.Context) error {
	// This outranks any .gitattributes that a remote might send, and keeps every file byte for byte.
	attributes := []byte("* -text -filter -ident -working-tree-encoding merge=gitmem\n")
	if err := fsutil.Replace(filepath.Join(s.shared.gitDir, "info", "attributes"), attributes, 0o644); err != nil {
		return err
	}
	return s.shared.configure(ctx, []git.Setting{
		{Key: "core.hooksPath", Value: ".git/hooks"},
		{Key: "core.autocrlf", Value: "false"},
		{Key: "core.longpaths", Value: "true"},
		{Key: "core.symlinks", Value: "false"},
		{Key: "core.fsync", Value: "committed,reference"},
		// A rebase would replace commits that as-of views and other clones rely on.
		{Key: "pull.rebase", Value: "false"},
		{Key: "pull.ff", Value: "true"},
		{Key: "merge.ff", Value: "true"},
		// Each signed first commit is a root of its own.
		{Key: "branch.gitmem.mergeOptions", Value: "--allow-unrelated-histories"},
		// Two similar lessons are not one renamed lesson.
		{Key: "merge.renames", Value: "false"},
		{Key: "push.default", Value: "upstream"},
	}...)
}

// InstallGitHooks makes plain git call program, the gitmem binary, as
// `program git-hook NAME ARGS...` from the store's folder. The program must
// pass those calls on to [Store.GitHook].
func (s *Store) InstallGitHooks(ctx context.Context, program string) error {
	quoted := "'" + strings.ReplaceAll(filepath.ToSlash(program), "'", `'\''`) + "'"
	for _, name := range []string{
		"pre-commit", "prepare-commit-msg", "post-commit", "pre-push", "post-merge", "merge-driver",
		"reference-transaction",
	} {
		// git has no hook before a pull overwrites files, but it sets ORIG_HEAD then.
		filter := ""
		if name == "reference-transaction" {
			filter = "[ \"$1\" = prepared ] && grep -q ' ORIG_HEAD$' || exit 0\n"
		}
		// Without gitmem the hook fails, and nothing unchecked is published.
		script := "#!/bin/sh\n" + filter + "gitmem=" + quoted + "\n" +
			"[ -x \"$gitmem\" ] || gitmem=gitmem\n" +
			"exec \"$gitmem\" git-hook " + name + " \"$@\"\n"
		if err := fsutil.Replace(filepath.Join(s.shared.gitDir, "hooks", name), []byte(script), 0o755); err != nil {
			return err
		}
	}
	return s.SetConfig(ctx, "merge.gitmem.driver", ".git/hooks/merge-driver %O %A %B %P")
}

// GitHook does the work of one hook that [Store.InstallGitHooks] installed.
// stdin is what git fed to it.
func (s *Store) GitHook(ctx context.Context, name string, args []string, stdin string) error {
	switch {
	case name == "pre-commit":
		return s.screenStaged(ctx, true)
	case name == "prepare-commit-msg": // runs even with --no-verify, but too late to unstage
		return errors.Join(s.screenStaged(ctx, false), s.noteOpenCommit())
	case name == "post-commit":
		if err := s.local.Remove(local.OpenCommit); err != nil || !s.parked() {
			return err
		}
		_, err := s.Capture(ctx, false)
		return err
	case name == "pre-push" && len(args) == 2:
		return s.screenPush(ctx, args[0], args[1], stdin)
	case name == "reference-transaction":
		return s.guardPull(ctx)
	case name == "post-merge":
		// git has made the merge commit, but not yet cleared its own state.
		if err := errors.Join(s.forgetPlainMerge(), s.local.Remove(local.OpenCommit)); err != nil {
			return err
		}
		_, err := s.Capture(ctx, false)
		return err
	case name == "merge-driver" && len(args) == 4:
		return s.driveMerge(args[0], args[1], args[2], args[3])
	}
	return fmt.Errorf("unknown git hook %q", name)
}

// writeExclude hides from `git add` every file known to be private or held.
func (s *Store) writeExclude(head Revision) error {
	var exclude strings.Builder
	exclude.WriteString("# Written by gitmem: private, held and generated files.\n" +
		// An editor's backup is as private as its file.
		"/lessons/**\n!/lessons/**/\n!/lessons/**/*.md\n/lessons/**/.*\n" +
		"/lessons/**/MEMORY.md\n/" + catalogFile + "\n/lessons/**/user/\n/lessons/**/private/\n" +
		fsutil.TempPrefix + "*\n")
	files, err := s.private.diff("", head.Private)
	if err != nil {
		return err
	}
	for _, held := range s.Pending().Held {
		files = append(files, Change{Path: held.Path})
	}
	escape := strings.NewReplacer("*", `\*`, "?", `\?`, "[", `\[`)
	for _, file := range files {
		if IsContent(file.Path) {
			exclude.WriteString("/" + escape.Replace(file.Path) + "\n")
		}
	}
	return fsutil.Replace(filepath.Join(s.shared.gitDir, "info", "exclude"), []byte(exclude.String()), 0o644)
}

// screenStaged catches what was staged before gitmem saw it, and must not be in the shared
// history. It takes such files out of the commit or, without unstage, refuses the commit.
func (s *Store) screenStaged(ctx context.Context, unstage bool) error {
	runner := s.shared.git
	if index := os.Getenv("GIT_INDEX_FILE"); index != "" { // `git commit -a` uses one of its own
		runner = runner.With("GIT_INDEX_FILE=" + index)
	}
	staged, err := runner.Diff(ctx, "HEAD", git.Index, git.DiffOptions{})
	if err != nil {
		return err
	}
	wasPrivate, err := s.privatePaths(ctx, s.private.tip())
	if err != nil {
		return err
	}
	var reverts []Change
	for _, c := range staged {
		if c.New == "" || c.Path == formatFile || c.New == s.shared.pushedBlob(c.Path) {
			continue
		}
		data, err := s.Blob(c.New)
		if err != nil {
			return err
		}
		private, err := s.private.blobAt(s.private.tip(), subjectOf(c.Path))
		if err != nil {
			return err
		}
		refusal := unpublishable(c.Path, data, private != "" || c.Old == "" && wasPrivate[c.Path])
		if refusal != nil && !unstage {
			return fmt.Errorf("%w; unstage it with `git restore --staged`", refusal)
		}
		if refusal != nil {
			s.warn(fmt.Errorf("left out of the commit: %w", refusal))
			reverts = append(reverts, Change{Path: c.Path, Old: c.New, New: c.Old})
		}
	}
	return stage(ctx, runner, reverts)
}

// screenPush reads git's lines of "LOCAL-REF LOCAL-HASH REMOTE-REF REMOTE-HASH".
func (s *Store) screenPush(ctx context.Context, remoteName, url, refs string) error {
	// The folder may have a lesson that has become private since the last commit.
	if _, err := s.Capture(ctx, false); err != nil {
		return err
	}
	remote, err := s.shared.remote()
	if err != nil {
		return err
	}
	toOrigin := remoteName == "origin" || remote.SameRepository(Remote{URL: url})
	for line := range strings.Lines(refs) {
		fields := strings.Fields(line)
		toBranch := toOrigin && len(fields) == 4 && fields[2] == "refs/heads/"+remote.Branch
		if toBranch && s.opts.ReviewRequired != nil && s.opts.ReviewRequired(ctx) {
			return errors.New("nothing was pushed, because the team has set sync.review; " +
				"`gitmem sync --for-review` sends your lessons for a pull request")
		}
		if len(fields) != 4 || fields[1] == zeroLike(fields[1]) {
			continue
		}
		// git takes a remote that was wound back for one that is merely behind.
		theirs, known := fields[3], s.shared.pushedTip()
		if toOrigin && known != "" && theirs != known && s.shared.git.IsAncestor(ctx, theirs, known) {
			return fmt.Errorf("%w; see `gitmem sync --pull`", ErrRewritten)
		}
		if err := s.refusePlainPush(ctx, fields[1]); err != nil {
			return err
		}
	}
	return nil
}

// guardPull stops a plain merge that would overwrite text which is in no
// commit. git spares other files, but not those that it was told to ignore.
func (s *Store) guardPull(ctx context.Context) error {
	head, err := s.Head()
	theirs := s.shared.pushedTip()
	if err != nil || theirs == "" || git.HeadRef(s.shared.gitDir) != branchRef {
		return nil
	}
	base, err := s.shared.git.MergeBase(ctx, head.Shared, theirs)
	if err != nil || base == theirs {
		return err
	}
	if err := s.shared.checkRemoteFormat(theirs); err != nil {
		return err
	}
	incoming, err := s.shared.diff(base, theirs)
	if err != nil {
		return err
	}
	for _, c := range incoming {
		committed, err := s.Lookup(head, c.Path)
		if err != nil {
			return err
		}
		onDisk, err := s.diskBlob(c.Path)
		uncommitted := err != nil || onDisk != "" && onDisk != committed.Blob && onDisk != c.New
		if c.New != "" && privateByPath(c.Path) || c.Old == "" && IsContent(c.Path) && uncommitted {
			return fmt.Errorf("the remote's %s would overwrite yours; `gitmem sync --pull` keeps both", c.Path)
		}
	}
	return nil
}

// driveMerge leaves the result in the file ours, as git expects of a merge
// driver. It succeeds on a conflict too; the post-merge hook commits the other side.
func (s *Store) driveMerge(baseFile, oursFile, theirsFile, path string) error {
	base, baseErr := fsutil.ReadUpTo(baseFile, maxObjectSize)
	ours, oursErr := fsutil.ReadUpTo(oursFile, maxObjectSize)
	theirs, theirsErr := fsutil.ReadUpTo(theirsFile, maxObjectSize)
	if err := errors.Join(baseErr, oursErr, theirsErr); err != nil {
		return err
	}
	if len(base) == 0 {
		base = nil
	}
	merged, ok := mergeFit(path, base, ours, theirs, false)
	if !ok {
		other, err := s.diskPath(conflictPath(path, s.Hash(ours)))
		if err == nil {
			err = fsutil.ReplaceDurably(other, ours, 0o644)
		}
		if err != nil {
			return err
		}
		merged = theirs
	}
	return os.WriteFile(oursFile, merged, 0o644)
}

// finishPlainMerge completes a `git pull` that stopped, as git does when one
// side deleted a file that the other changed: no merge driver is asked then.
func (s *Store) finishPlainMerge(ctx context.Context) error {
	theirs := git.ReadRef(s.shared.gitDir, "MERGE_HEAD")
	if theirs == "" {
		return s.forgetPlainMerge()
	}
	head, err := s.Head()
	if err != nil {
		return err
	}
	head, err = s.integrate(ctx, s.shared, head, theirs)
	if err != nil {
		return fmt.Errorf("finish the merge that git began: %w", err)
	}
	if err := s.shared.run(ctx, "read-tree", "--reset", head.Shared); err != nil {
		return err
	}
	return s.forgetPlainMerge()
}

func (s *Store) inPlainMerge() bool {
	return fsutil.Exists(filepath.Join(s.shared.gitDir, "MERGE_HEAD"))
}

func (s *Store) forgetPlainMerge() error {
	if !s.inPlainMerge() {
		return nil
	}
	var errs []error
	for _, name := range []string{"MERGE_MSG", "MERGE_MODE", "AUTO_MERGE", "MERGE_HEAD"} {
		errs = append(errs, fsutil.Remove(filepath.Join(s.shared.gitDir, name)))
	}
	return errors.Join(errs...)
}
