package store

import (
	"context"
	"fmt"
	"os"
	"time"

	"gitmem/internal/git"
	"gitmem/internal/local"
)

// A plain `git commit` may wait for its editor as long as a person likes. It
// holds git's index meanwhile, and fails in the end if HEAD has moved. Writers
// cannot wait so long, so they park HEAD on a branch of its own and carry on.
// git commits there, and the next writer merges that branch back.

const (
	parkedRef = "refs/heads/gitmem-editing"
	// openCommitTime limits the harm if another process is given git's id.
	openCommitTime = 12 * time.Hour
)

// An openCommit is a plain commit that may be waiting for its editor.
type openCommit struct {
	Git     int       `json:"git"`    // its process id
	Parent  string    `json:"parent"` // where HEAD was, and stays until it is done
	Started time.Time `json:"started"`
}

// noteOpenCommit records a commit that has begun. It is called from a hook, whose parent is git.
func (s *Store) noteOpenCommit() error {
	return s.local.Save(local.OpenCommit, openCommit{os.Getppid(), s.gitHead(), time.Now()})
}

func (s *Store) gitHead() string {
	return git.ReadRef(s.shared.gitDir, git.HeadRef(s.shared.gitDir))
}

func (s *Store) commitIsOpen() bool {
	open := local.Load[openCommit](s.local, local.OpenCommit)
	if open.Git == 0 {
		return false
	}
	if open.Parent == s.gitHead() && time.Since(open.Started).Abs() < openCommitTime && local.Alive(open.Git) {
		return true
	}
	// No hook runs when a commit is given up. If this fails, the next call tries again.
	_ = s.local.Remove(local.OpenCommit)
	return false
}

func (s *Store) parked() bool { return git.HeadRef(s.shared.gitDir) == parkedRef }

// park moves HEAD off the shared branch, if a commit is open. It must come before that branch moves.
func (s *Store) park(ctx context.Context) error {
	if s.parked() || !s.commitIsOpen() {
		return nil
	}
	if err := s.shared.run(ctx, "update-ref", parkedRef, s.shared.tip()); err != nil {
		return err
	}
	return s.shared.run(ctx, "symbolic-ref", "HEAD", parkedRef)
}

// unpark merges what was committed while HEAD was parked. It can be repeated if it is cut short.
func (s *Store) unpark(ctx context.Context) error {
	if !s.parked() {
		return nil
	}
	head, err := s.Head()
	if err != nil {
		return err
	}
	if committed := git.ReadRef(s.shared.gitDir, parkedRef); committed != "" {
		head, err = s.integrate(ctx, s.shared, head, committed)
		if err != nil {
			return fmt.Errorf("merge what plain git has committed: %w", err)
		}
	}
	for _, args := range [][]string{
		{"read-tree", "--reset", head.Shared}, {"symbolic-ref", "HEAD", branchRef}, {"update-ref", "-d", parkedRef},
	} {
		if err := s.shared.run(ctx, args...); err != nil {
			return err
		}
	}
	return nil
}
