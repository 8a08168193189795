package store

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"gitmem/internal/git"
)

// signRefused signs the user's unpushed commits that have no signature, if the remote's own checks
// have refused a push and the user signs commits. Such a commit is older than that setting, or was
// made by a hook that could not ask for a passphrase. It reports whether another try may succeed.
func (x *exchange) signRefused(ctx context.Context, refusal error) (signed bool, err error) {
	s, h := x.store, x.h
	failure, isGits := errors.AsType[*git.Error](refusal)
	if !isGits || !strings.Contains(failure.Stderr, "[remote rejected]") || x.opts.Repush {
		return false, nil
	}
	settings, err := s.settings(ctx)
	if err != nil || !s.signs(settings) {
		return false, err
	}
	err = s.captured(ctx, func(head Revision) error {
		b := s.newBatch(h)
		tip, err := b.repeatUnsigned(ctx, head.of(h), user("author", settings).email)
		if err != nil || tip == "" {
			return err
		}
		if err := b.run(ctx); err != nil || !s.signs(settings) {
			return err
		}
		signed = true
		return s.advance(ctx, head, head.with(h, b.hashOf(tip)), nil)
	})
	return signed, err
}

func (s *Store) signs(settings git.Config) bool {
	return git.True(settings.Get("commit.gpgsign")) && !s.cannotSign.Load()
}

// repeatUnsigned adds the unpushed commits that lack a signature again, with all that follow them, and
// returns the new tip. It returns "" if there are none, or if one is a teammate's, whose clone has it too.
func (b *batch) repeatUnsigned(ctx context.Context, tip, ownEmail string) (string, error) {
	commits, err := b.h.unpushed(ctx, tip)
	if err != nil {
		return "", err
	}
	marks := map[string]string{}
	for _, old := range slices.Backward(commits) {
		raw, err := b.h.objects.read(old.Hash)
		if err != nil {
			return "", err
		}
		var parents []string
		for _, parent := range old.Parents {
			parents = append(parents, cmp.Or(marks[parent], parent))
		}
		header, _, _ := bytes.Cut(raw, []byte("\n\n"))
		if bytes.Contains(header, []byte("\ngpgsig")) && slices.Equal(parents, old.Parents) {
			continue
		}
		if !strings.EqualFold(old.Email, ownEmail) && old.Email != defaultEmail {
			return "", nil
		}
		marks[old.Hash] = b.add(pendingCommit{
			parents: parents, base: old.Hash, message: old.message, author: authorOf(old),
		})
	}
	return marks[tip], nil
}
