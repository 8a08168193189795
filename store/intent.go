package store

import (
	"context"
	"errors"
	"fmt"

	"gitmem/internal/git"
	"gitmem/internal/local"
)

// An intent is a move from one revision to another. While it is recorded the checked-out
// files may be behind the branches, and must not be mistaken for someone's edits.
type intent struct {
	From, To Revision
	// Seen gives the content of files that differ from From with the writer's
	// knowledge, and so may be replaced.
	Seen map[string]string
}

var errRaced = errors.New("git moved the branch during the write; try again")

// advance moves the branches and then the files.
func (s *Store) advance(ctx context.Context, from, to Revision, seen map[string]string) error {
	if from == to && len(seen) == 0 {
		return nil
	}
	if from.Shared != to.Shared {
		if err := s.park(ctx); err != nil {
			return err
		}
	}
	move := intent{from, to, seen}
	if err := s.local.Save(local.Intent, move); err != nil {
		return err
	}
	err := s.fulfil(ctx, move)
	if head, _ := s.Head(); err != nil && head == from && ctx.Err() == nil {
		// The caller is told that the write failed, so the next writer must not complete it.
		return errors.Join(err, s.local.Remove(local.Intent))
	}
	return err
}

func (s *Store) fulfil(ctx context.Context, move intent) error {
	if err := s.moveBranches(ctx, move); err != nil {
		return err
	}
	head, err := s.Head()
	if err != nil {
		return err
	}
	if head != move.To {
		// Our commit lost the race, so the edits that it held must stay in the folder.
		move.Seen = nil
	}
	if err := s.follow(ctx, move.From, head, move.Seen); err != nil {
		return fmt.Errorf("the change is committed, and the next command will finish writing its files: %w", err)
	}
	if head != move.To {
		return errRaced
	}
	return nil
}

// moveBranches moves both branches or, if plain git has got in between,
// neither: a lesson going from one history to the other needs both moves.
func (s *Store) moveBranches(ctx context.Context, move intent) error {
	for _, h := range s.histories() {
		if tip := h.tip(); tip != move.From.of(h) && tip != move.To.of(h) {
			return nil
		}
	}
	// Plain git only ever races for the shared branch, so that one goes first.
	for _, h := range s.histories() {
		from, to := move.From.of(h), move.To.of(h)
		if h.tip() == to {
			continue
		}
		if err := h.run(ctx, "update-ref", "-m", "gitmem", branchRef, to, from); err != nil && h.tip() != to {
			// git does not say why it could not write a ref.
			return fmt.Errorf("%w; check whether the disk is full", err)
		}
	}
	return nil
}

// follow brings everything outside the histories up to head.
func (s *Store) follow(ctx context.Context, from, head Revision, seen map[string]string) error {
	if from.Private != head.Private {
		if err := s.writeExclude(head); err != nil {
			return err
		}
	}
	if err := s.checkout(from, head, seen); err != nil {
		return err
	}
	// While HEAD is parked, the index is that of the open commit.
	if !s.parked() {
		if err := s.updateGitIndex(ctx, from.Shared, head.Shared); err != nil {
			return err
		}
	}
	return s.local.Remove(local.Intent)
}

// unsettled reports whether a write or a plain git merge was cut short.
func (s *Store) unsettled() bool {
	return s.local.Has(local.Intent) || s.inPlainMerge() || s.parked()
}

// settle completes whatever was cut short, and returns the head. It goes
// forward, never back, because the dead writer's git may still be running.
func (s *Store) settle(ctx context.Context) (Revision, error) {
	if git.HeadRef(s.shared.gitDir) != branchRef && !s.parked() {
		return Revision{}, fmt.Errorf(
			"%s is not on branch gitmem; finish what git is doing there, or run `git switch gitmem` in it", s.dir)
	}
	for _, h := range s.histories() {
		if err := h.recoverTip(ctx); err != nil {
			return Revision{}, err
		}
	}
	if err := s.resume(ctx); err != nil && !errors.Is(err, errRaced) {
		return Revision{}, fmt.Errorf("finish an interrupted write: %w", err)
	}
	if !s.commitIsOpen() {
		if err := s.unpark(ctx); err != nil {
			return Revision{}, err
		}
		if err := s.finishPlainMerge(ctx); err != nil {
			return Revision{}, err
		}
	}
	head, err := s.Head()
	if err == nil && !s.exists(formatFile) {
		err = s.checkout(head, head, map[string]string{formatFile: ""})
	}
	return head, err
}

// resume completes a recorded intent.
func (s *Store) resume(ctx context.Context) error {
	if !s.local.Has(local.Intent) {
		return nil
	}
	move := local.Load[intent](s.local, local.Intent)
	for _, h := range s.histories() {
		// Give up an intent whose commits cannot be read, or it would stop every later write.
		if !h.has(move.From.of(h)) || !h.has(move.To.of(h)) {
			return s.local.Remove(local.Intent)
		}
	}
	// If the shared branch had moved and plain git has committed on top of it
	// since, the private branch must still follow.
	from, to, tip := move.From.Shared, move.To.Shared, s.shared.tip()
	if from != to && tip != to && tip != from {
		base, err := s.shared.git.MergeBase(ctx, tip, to)
		if err != nil {
			return err
		}
		if base == to {
			move.To.Shared = tip
		}
	}
	return s.fulfil(ctx, move)
}
