package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"gitmem/internal/git"
)

// A Remote is the one place that a history syncs with.
type Remote struct {
	URL     string // empty if there is none
	PushURL string // empty if it is URL
	Branch  string
}

// String names the repository and the branch that pushes go to.
func (r Remote) String() string { return fmt.Sprintf("%s (branch %s)", r.Address(), r.Branch) }

// Address returns the URL that pushes go to, without any password.
func (r Remote) Address() string {
	target := cmp.Or(r.PushURL, r.URL)
	parsed, err := url.Parse(target)
	if err == nil && parsed.User != nil && strings.HasPrefix(parsed.Scheme, "http") {
		parsed.User = nil
		target = parsed.String()
	}
	return target
}

func (r Remote) trackingRef() string { return "refs/remotes/origin/" + r.Branch }

// Remote returns the remote of the shared or the private history. It starts no process.
func (s *Store) Remote(private bool) (Remote, error) { return s.history(private).remote() }

func (h *history) remote() (Remote, error) {
	branch := "gitmem"
	if h.private {
		branch = "gitmem-private"
	}
	settings, err := h.ownSettings()
	return Remote{
		URL:     settings.Get("remote.origin.url"),
		PushURL: settings.Get("remote.origin.pushurl"),
		Branch:  cmp.Or(strings.TrimPrefix(settings.Get("branch.gitmem.merge"), "refs/heads/"), branch),
	}, err
}

// SetRemote sets the remote of the shared or the private history. An empty
// Branch keeps the present one.
func (s *Store) SetRemote(ctx context.Context, private bool, r Remote) error {
	h := s.history(private)
	old, err := h.remote()
	if err != nil {
		return err
	}
	r.Branch = cmp.Or(r.Branch, old.Branch)
	if err := h.run(ctx, "check-ref-format", "refs/heads/"+r.Branch); git.Exited(err, 1) {
		return fmt.Errorf("%q is not a valid branch name", r.Branch)
	} else if err != nil {
		return err
	}
	if strings.HasPrefix(r.URL, "-") {
		return fmt.Errorf("%q is not a remote URL", r.URL)
	}
	if err := s.checkRemotesApart(h, r); err != nil {
		return err
	}
	unlock, err := s.lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	if r.URL != old.URL && h.pushedTip() != "" {
		// What the old remote has says nothing about the new one.
		if err := h.run(ctx, "update-ref", "-d", old.trackingRef()); err != nil {
			return err
		}
	}
	return h.configure(ctx,
		git.Setting{Key: "remote.origin.url", Value: r.URL},
		git.Setting{Key: "remote.origin.pushurl", Value: r.PushURL},
		// Unforced, so that a plain pull stops at a rewritten remote too.
		git.Setting{Key: "remote.origin.fetch", Value: "refs/heads/" + r.Branch + ":" + r.trackingRef()},
		git.Setting{Key: "remote.origin.tagOpt", Value: "--no-tags"},
		git.Setting{Key: "branch.gitmem.remote", Value: "origin"},
		git.Setting{Key: "branch.gitmem.pushRemote", Value: "origin"}, // outranks the user's remote.pushDefault
		git.Setting{Key: "branch.gitmem.merge", Value: "refs/heads/" + r.Branch})
}

func (s *Store) checkRemotesApart(h *history, r Remote) error {
	other, err := s.history(!h.private).remote()
	if err == nil && r.SameRepository(other) {
		return errors.New("private lessons need a remote of your own, not the one that shared lessons go to")
	}
	return err
}

// SameRepository reports whether two remotes name one repository, however the
// URLs are spelled.
func (r Remote) SameRepository(other Remote) bool {
	others := []string{repositoryOf(other.URL), repositoryOf(other.PushURL)}
	return slices.ContainsFunc([]string{r.URL, r.PushURL}, func(own string) bool {
		return own != "" && slices.Contains(others, repositoryOf(own))
	})
}

// repositoryOf returns what all the URLs of one repository have in common.
func repositoryOf(address string) string {
	if parsed, err := url.Parse(address); err == nil && strings.Contains(address, "://") {
		address = parsed.Hostname() + parsed.Path
	} else if host, path, ok := strings.Cut(address, ":"); ok && !filepath.IsAbs(address) {
		address = host[strings.LastIndexByte(host, '@')+1:] + "/" + strings.TrimPrefix(path, "/")
	}
	if resolved, err := filepath.EvalSymlinks(address); err == nil && filepath.IsAbs(address) {
		address = resolved
	}
	return strings.TrimRight(strings.TrimSuffix(strings.TrimRight(strings.ToLower(address), "/"), ".git"), "/")
}

// transport returns a git that reaches remotes the way the project's does:
// with the credentials and URL rewrites that only the project's config has.
func (s *Store) transport(ctx context.Context, h *history) (git.Runner, error) {
	runner := h.git
	inProject, err := s.settings(ctx)
	if err != nil {
		return runner, err
	}
	inStore, err := runner.Settings(ctx)
	if err != nil {
		return runner, err
	}
	for _, setting := range inProject {
		// Helpers are a list that an empty entry resets, so they keep their order.
		isHelper := strings.HasPrefix(setting.Key, "credential.")
		isForRemotes := hasAnyPrefix(setting.Key,
			"http.", "url.", "ssh.", "protocol.", "core.sshcommand", "core.gitproxy", "core.askpass")
		if isHelper || isForRemotes && !slices.Contains(inStore, setting) {
			runner = runner.WithConfig(setting.Key, setting.Value)
		}
	}
	// A helper that outlives a killed sync must not wait for a silent server for ever.
	if deadline, timed := ctx.Deadline(); timed && inProject.Get("http.lowSpeedTime") == "" {
		seconds := int(time.Until(deadline).Seconds()) + 2
		runner = runner.WithConfig("http.lowSpeedLimit", "1").WithConfig("http.lowSpeedTime", strconv.Itoa(seconds))
	}
	if s.opts.Unattended {
		runner = runner.WithConfig("credential.interactive", "false").WithConfig("core.askPass", "")
	}
	return runner, nil
}
