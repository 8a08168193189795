package store

import (
	"context"
	"path"
	"slices"
)

// Hosts build every branch of a repository unless the branch says otherwise.

// skipBuilds goes into each commit's message, which is where most hosts look.
const skipBuilds = "Gitmem-Build: [skip ci]"

// Vercel does not look there. It reads this file, in the project's root folder.
const (
	vercelFile = "vercel.json"
	vercelOff  = `{ "git": { "deploymentEnabled": false } }` + "\n"
)

func isHostFile(c Change) bool { return path.Base(c.Path) == vercelFile }

// withHostFiles returns a commit on top of tip that has the file in each of the
// folders, or tip itself if that does. No branch moves.
func (s *Store) withHostFiles(ctx context.Context, tip string, folders []string) (string, error) {
	d := draft{base: tip, message: s.signMerge().message("Keep hosts from deploying this branch")}
	for _, folder := range folders {
		name := path.Join(folder, vercelFile)
		if !safePath(name) || hasAnyPrefix(name, lessonsDir, conflictsDir, rulesDir, formatFile+"/") {
			continue
		}
		if blob, err := s.shared.blobAt(tip, name); err != nil {
			return "", err
		} else if blob == "" {
			d.set(name, []byte(vercelOff))
		}
	}
	return s.write(ctx, s.shared, d)
}

// quietHosts adds the missing host files to a commit that is about to be pushed, and
// to the local branch. It happens only then, so that it never causes a push itself.
func (x *exchange) quietHosts(ctx context.Context, tip string) (string, error) {
	s := x.store
	quiet, err := s.withHostFiles(ctx, tip, x.opts.Hosts.folders())
	if err != nil || quiet == tip {
		return tip, err
	}
	return quiet, s.locked(ctx, func(head Revision) error {
		_, err := s.integrate(ctx, x.h, head, quiet)
		return err
	})
}

// checkoutHostFiles keeps plain git from seeing them as deleted. A file that someone
// has given other content stays out of the folder, like any that is no lesson.
func (s *Store) checkoutHostFiles(from, to Revision) error {
	changes, err := s.shared.diff(from.Shared, to.Shared)
	ours := formatOf(to.Shared).blob([]byte(vercelOff))
	for _, c := range changes {
		if err == nil && isHostFile(c) && c.New == ours && safePath(c.Path) {
			err = s.checkoutFile(c.Path, c.New, false, func() bool { return true })
		}
	}
	return err
}

// onlyHostFiles is true of a commit that is nothing to the memory, or changes nothing.
func onlyHostFiles(c Commit) bool {
	return !slices.ContainsFunc(c.Changes, func(change Change) bool { return !isHostFile(change) })
}

// Hosts describes the services that would build or deploy the memory branch.
type Hosts struct {
	// VercelFolders each get a vercel.json that turns deployments of the branch off. "." is the top.
	VercelFolders []string
}

func (h *Hosts) folders() []string {
	if h == nil {
		return nil
	}
	return h.VercelFolders
}
