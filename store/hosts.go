package store

import (
	"context"
	"path"
)

// Hosts build every branch of a repository unless the branch says otherwise. Most look for
// [skipBuilds] in a commit's message. Vercel reads this file, in the project's root folder.
const (
	vercelFile = "vercel.json"
	vercelOff  = `{ "git": { "deploymentEnabled": false } }` + "\n"
)

func isHostFile(name string) bool { return path.Base(name) == vercelFile }

// withHostFiles returns a commit on top of tip that has the file in each of the
// folders, or tip itself if that does. No branch moves.
func (s *Store) withHostFiles(ctx context.Context, tip string, folders []string) (string, error) {
	b, files := s.newBatch(s.shared), map[string]string{}
	for _, folder := range folders {
		name := path.Join(folder, vercelFile)
		if !safePath(name) || hasAnyPrefix(name, lessonsDir, conflictsDir, rulesDir, formatFile+"/") {
			continue
		}
		if blob, err := s.shared.blobAt(tip, name); err != nil {
			return "", err
		} else if blob == "" {
			files[name] = b.blob([]byte(vercelOff))
		}
	}
	message := s.ownTrailers(ActionWrite).message("Keep hosts from deploying this branch")
	return b.write(ctx, pendingCommit{parents: []string{tip}, files: files, message: message})
}

// quietHosts adds the missing host files to a commit that is about to be pushed, and
// to the local branch. It happens only then, so that it never causes a push itself.
func (x *exchange) quietHosts(ctx context.Context, tip string) (string, error) {
	s := x.store
	quiet, err := s.withHostFiles(ctx, tip, x.opts.VercelFolders)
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
	ours := s.Hash([]byte(vercelOff))
	for _, c := range changes {
		if err == nil && isHostFile(c.Path) && c.New == ours && safePath(c.Path) {
			err = s.checkoutFile(c.Path, c.New, func() bool { return true })
		}
	}
	return err
}
