package project

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"gitmem/internal/fsutil"
	"gitmem/internal/gitcmd"
)

// remoteName returns origin, or the only other remote that has fetched anything.
// It starts no process.
func (p *Project) remoteName() string {
	if remotes, _ := os.ReadDir(filepath.Join(p.CommonDir, "refs", "remotes")); len(remotes) == 1 {
		return remotes[0].Name()
	}
	return "origin"
}

// Fetched returns the ref under which the clone keeps a branch of its remote, and
// the commit there, or "". Only a reftable repository needs a process for it.
func (p *Project) Fetched(ctx context.Context, branch string) (ref, commit string) {
	ref = "refs/remotes/" + p.remoteName() + "/" + branch
	if fsutil.Exists(filepath.Join(p.CommonDir, "reftable")) {
		commit, _ = p.commitOf(ctx, ref)
		return ref, commit
	}
	return ref, gitcmd.ReadRef(p.CommonDir, ref)
}

// ConfigStamp changes whenever the clone's own git config does. It starts no process.
func (p *Project) ConfigStamp() string {
	info, err := os.Stat(filepath.Join(p.CommonDir, "config"))
	if err != nil {
		return ""
	}
	return fmt.Sprint(info.Size(), " ", info.ModTime().UnixNano())
}

// FetchRemedy returns "" if a plain fetch brings a branch of the remote, and otherwise
// a command that makes it do so.
func (p *Project) FetchRemedy(ctx context.Context, branch string) (string, error) {
	settings, err := p.git().Settings(ctx)
	remote, ref := p.remoteName(), "refs/heads/"+branch
	if err != nil || p.Bare || !slices.ContainsFunc(settings, func(s gitcmd.Setting) bool { return s.Key == "remote."+remote+".url" }) {
		return "", err
	}
	fetched := false
	for _, s := range settings {
		if s.Key != "remote."+remote+".fetch" {
			continue
		}
		source, target, _ := strings.Cut(strings.TrimPrefix(s.Value, "+"), ":")
		if excluded, negative := strings.CutPrefix(source, "^"); negative && matchesRefspec(excluded, ref) {
			return fmt.Sprintf("git config --fixed-value --unset %s '%s'", s.Key, s.Value), nil
		}
		fetched = fetched || matchesRefspec(source, ref) && strings.HasPrefix(target, "refs/remotes/"+remote+"/")
	}
	if fetched {
		return "", nil
	}
	// Without the star every fetch would fail while the remote lacks the branch.
	return fmt.Sprintf("git remote set-branches --add %s '%s*'", remote, branch), nil
}

func matchesRefspec(pattern, ref string) bool {
	before, after, isPattern := strings.Cut(pattern, "*")
	if !isPattern {
		return ref == pattern || ref == "refs/heads/"+pattern
	}
	rest, ok := strings.CutPrefix(ref, before)
	return ok && strings.HasSuffix(rest, after)
}

// VercelFolders lists the top, and the folders that have a tracked Vercel
// configuration: each may be the root of a deployed project.
func (p *Project) VercelFolders(ctx context.Context) []string {
	folders := []string{"."}
	// A bare clone lists nothing.
	out, _ := p.git().With("GIT_LITERAL_PATHSPECS=0").Run(ctx, nil, "ls-files", "-z", "--", "*/vercel.json", "*/vercel.ts")
	for _, file := range gitcmd.Fields(out) {
		folders = append(folders, path.Dir(file))
	}
	return folders
}
