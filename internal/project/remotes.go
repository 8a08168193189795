package project

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"gitmem/internal/fsutil"
	"gitmem/internal/git"
)

// remoteName returns origin, or the only other remote that has fetched anything.
// It starts no process.
func (p *Project) remoteName() string {
	if remotes, _ := os.ReadDir(filepath.Join(p.CommonDir, "refs", "remotes")); len(remotes) == 1 {
		return remotes[0].Name()
	}
	return "origin"
}

// remotesInFile returns the values in the clone's own config file, by remote and key. It starts no process.
func (p *Project) remotesInFile() map[string]map[string][]string {
	config, _ := fsutil.ReadTracked(filepath.Join(p.CommonDir, "config"))
	remotes := map[string]map[string][]string{}
	var section map[string][]string // nil outside a remote's
	for line := range strings.Lines(string(config)) {
		key, value, _ := strings.Cut(line, "=")
		key = strings.TrimSpace(key)
		if name, isRemote := strings.CutPrefix(key, `[remote "`); isRemote {
			name = strings.TrimSuffix(name, `"]`)
			if remotes[name] == nil {
				remotes[name] = map[string][]string{}
			}
			section = remotes[name]
		} else if strings.HasPrefix(key, "[") {
			section = nil
		} else if key = strings.ToLower(key); section != nil {
			section[key] = append(section[key], strings.ReplaceAll(strings.Trim(value, " \t\r\n\""), `\\`, `\`))
		}
	}
	return remotes
}

// Origin is [Project.RemoteURL] without a process, and so sees only the clone's own config file.
func (p *Project) Origin() (url, pushURL string) {
	remotes := p.remotesInFile()
	for name, keys := range remotes {
		if name == "origin" || len(remotes) == 1 {
			return AbsURL(p.MainRoot(), cmp.Or(keys["url"]...)), AbsURL(p.MainRoot(), cmp.Or(keys["pushurl"]...))
		}
	}
	return "", ""
}

// Fetched returns the ref under which the clone keeps a branch of its remote, and
// the commit there, or "". Only a reftable repository needs a process for it.
func (p *Project) Fetched(ctx context.Context, branch string) (ref, commit string) {
	ref = "refs/remotes/" + p.remoteName() + "/" + branch
	if fsutil.Exists(filepath.Join(p.CommonDir, "reftable")) {
		commit, _ = p.commitOf(ctx, ref)
		return ref, commit
	}
	return ref, git.ReadRef(p.CommonDir, ref)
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
	if err != nil || p.Bare || !slices.ContainsFunc(settings, func(s git.Setting) bool { return s.Key == "remote."+remote+".url" }) {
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

// RemoteURL returns where the project fetches from and, if that differs,
// pushes to: origin, else its only remote. Both are empty if it has neither.
func (p *Project) RemoteURL(ctx context.Context) (url, pushURL string, err error) {
	settings, err := p.git().Settings(ctx)
	if err != nil {
		return "", "", err
	}
	urls, pushURLs := map[string]string{}, map[string]string{}
	for _, s := range settings {
		key, ok := strings.CutPrefix(s.Key, "remote.")
		if name, isURL := strings.CutSuffix(key, ".url"); ok && isURL {
			urls[name] = cmp.Or(urls[name], s.Value)
		} else if name, isPushURL := strings.CutSuffix(key, ".pushurl"); ok && isPushURL {
			pushURLs[name] = cmp.Or(pushURLs[name], s.Value)
		}
	}
	for name, url := range urls {
		if name == "origin" || len(urls) == 1 {
			return AbsURL(p.MainRoot(), url), AbsURL(p.MainRoot(), pushURLs[name]), nil
		}
	}
	return "", "", nil
}

// AbsURL makes a remote that is a relative path usable from any folder.
func AbsURL(base, url string) string {
	beforeSlash, _, _ := strings.Cut(url, "/")
	if url == "" || filepath.IsAbs(url) || strings.Contains(beforeSlash, ":") || strings.HasPrefix(url, "~") {
		return url
	}
	return filepath.Join(base, url)
}

// RemoteObjectFormat returns the hash function of another repository, or
// fallback if it will not tell: a store can only sync with its own kind.
func RemoteObjectFormat(ctx context.Context, url, fallback string) string {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	if filepath.IsAbs(url) {
		if format, err := (git.Runner{Dir: url}).Text(ctx, "rev-parse", "--show-object-format"); err == nil {
			return format
		}
	}
	refs, _ := git.Runner{Unattended: true}.Text(ctx, "ls-remote", "--", url)
	switch hash, _, _ := strings.Cut(refs, "\t"); len(hash) {
	case 40:
		return "sha1"
	case 64:
		return "sha256"
	}
	return fallback
}
