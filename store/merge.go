package store

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"gitmem/internal/lesson"
	"gitmem/internal/textutil"
)

// Merge merges two versions of the file at path, or returns false if their
// changes overlap. base is nil if both are new.
func Merge(path string, base, ours, theirs []byte) ([]byte, bool) {
	// One side may have converted the file while the other changed it.
	for _, version := range []*[]byte{&base, &ours, &theirs} {
		*version, _ = lesson.Converted(*version)
	}
	if _, isArchive := lesson.ArchiveKind(path); isArchive {
		return lesson.MergeArchive(base, ours, theirs)
	}
	if _, isLesson := LessonID(path); isLesson {
		return lesson.Merge(base, ours, theirs)
	}
	if strings.HasPrefix(path, lessonsDir) {
		return lesson.MergeIndex(base, ours, theirs), true
	}
	merged, ok := textutil.Merge(string(base), string(ours), string(theirs))
	return []byte(merged), ok
}

// mergeFit is Merge that also fails if the result could not be pushed, as when
// the other side holds a secret. A conflict, unlike that, does not stall sync.
func mergeFit(path string, base, ours, theirs []byte, private bool) ([]byte, bool) {
	merged, ok := Merge(path, base, ours, theirs)
	if !ok {
		return nil, false
	}
	saysPrivate, refusal := screen(path, merged)
	return merged, refusal == nil && (private || !saysPrivate)
}

// integrate brings a fetched commit into one history, and returns the new head.
func (s *Store) integrate(ctx context.Context, h *history, head Revision, theirs string) (Revision, error) {
	ours := head.of(h)
	base, err := h.mergeBase(ctx, ours, theirs)
	if err != nil || base == theirs {
		return head, err
	}
	if err := h.checkRemoteFormat(theirs); err != nil {
		return head, err
	}
	result, err := s.mergeCommit(ctx, h, base, ours, theirs)
	if err != nil {
		return head, err
	}
	return s.moveTo(ctx, head, head.with(h, result))
}

func (s *Store) mergeCommit(ctx context.Context, h *history, base, ours, theirs string) (commit string, err error) {
	var landed map[string]string
	if !h.private {
		landed, err = s.landedVersions(ctx, base, ours, theirs)
		if err != nil {
			return "", err
		}
	}
	d, err := s.merge(h, base, ours, theirs, landed)
	if err != nil {
		return "", err
	}
	// After a squash merge of all that we had, our commits would only be twins.
	if (base == ours || len(landed) > 0) && len(d.blobs) == 0 {
		return theirs, nil
	}
	var conflicts []Change
	for path, blob := range d.blobs {
		if _, isConflict := ConflictOf(path); isConflict && blob != "" {
			conflicts = append(conflicts, Change{Path: path})
		}
	}
	subject := mergeSubject
	if len(conflicts) > 0 {
		subject += ", with a conflict in " + listOf(conflicts)
	}
	d.parents, d.message = []string{ours, theirs}, s.signMerge().message(subject)
	return s.write(ctx, h, d)
}

// signMerge leaves the session out: a merge teaches nothing, so undoing the
// session must leave it alone.
func (s *Store) signMerge() signature {
	sign := s.sign()
	sign.session = ""
	return sign
}

func (s *Store) moveTo(ctx context.Context, from, to Revision) (Revision, error) {
	if err := s.advance(ctx, from, to, nil); err != nil {
		return from, err
	}
	if err := s.checkoutHostFiles(from, to); err != nil {
		s.warn(err)
	}
	return s.separate(ctx, to)
}

func (h *history) checkRemoteFormat(commit string) error {
	blob, err := h.blobAt(commit, formatFile)
	if err != nil {
		return err
	}
	if blob == "" {
		return errors.New("the remote branch is not a gitmem memory: it has no FORMAT file; choose another with `gitmem init --branch`")
	}
	version, err := h.objects.read(blob)
	if err == nil {
		err = checkFormat(version)
	}
	if err != nil {
		return fmt.Errorf("the remote's FORMAT: %w", err)
	}
	return nil
}

// merge drafts our changes since base on top of theirs. It always succeeds: in
// a conflict the published version stays the lesson, so that the team keeps
// seeing what it saw, and ours is kept under conflicts/.
// landed overrides base for some files; see landedVersions.
func (s *Store) merge(h *history, base, ours, theirs string, landed map[string]string) (draft, error) {
	d := draft{base: theirs}
	changes, err := h.diff(base, ours)
	if err != nil {
		return d, err
	}
	for path, blob := range landed {
		// A file that we have put back as it was at base has changed since it landed.
		if own, err := h.blobAt(ours, path); err != nil {
			return d, err
		} else if !slices.ContainsFunc(changes, func(c Change) bool { return c.Path == path }) {
			changes = append(changes, Change{Path: path, Old: blob, New: own})
		}
	}
	for _, c := range changes {
		if blob, found := landed[c.Path]; found {
			c.Old = blob
		}
		their, err := h.blobAt(theirs, c.Path)
		if err != nil {
			return d, err
		}
		switch {
		case their == c.New, c.Old == c.New:
		case their == "" && c.Old == "":
			path, err := h.unblocked(base, theirs, c.Path)
			if err != nil {
				return d, err
			}
			d.link(path, c.New)
			if path != c.Path {
				s.warn(fmt.Errorf("%s is now %s, since a file and a folder cannot have one name", c.Path, path))
			}
		case their == c.Old:
			d.link(c.Path, c.New)
		case !isContent(c.Path):
		case c.New == "" || their == "":
			if err := s.mergeDeletion(&d, c, their); err != nil {
				return d, err
			}
		default:
			versions, err := s.Blobs(c.Old, c.New, their)
			if err != nil {
				return d, err
			}
			if merged, ok := mergeFit(c.Path, versions[0], versions[1], versions[2], h.private); ok {
				d.set(c.Path, merged)
			} else {
				d.link(conflictPath(c.Path, c.New), c.New)
			}
		}
	}
	return d, nil
}

// unblocked returns where a new file of ours can go if, since base, theirs has
// gained a file where it needs a folder, or a folder with its name.
func (h *history) unblocked(base, theirs, path string) (string, error) {
	before, err := h.obstacle(base, path)
	if err != nil {
		return "", err
	}
	taken, err := h.obstacle(theirs, path)
	if err != nil || taken == "" || taken == before { // we have removed that one
		return path, err
	}
	for n := 2; ; n++ {
		free := numbered(taken, n) + path[len(taken):]
		blocked, obstacleErr := h.obstacle(theirs, free)
		blob, err := h.blobAt(theirs, free)
		err = errors.Join(obstacleErr, err)
		if err != nil || blocked+blob == "" {
			return free, err
		}
	}
}

// mergeDeletion keeps a file that one side deleted and the other changed.
func (s *Store) mergeDeletion(d *draft, c Change, their string) error {
	changed := c.New + their // one of them is empty
	versions, err := s.Blobs(c.Old, changed)
	if err != nil {
		return err
	}
	if lesson.Equivalent(versions[0], versions[1]) {
		d.link(c.Path, "")
		return nil
	}
	d.link(c.Path, changed)
	d.set(conflictPath(c.Path, deletedSide), []byte{})
	return nil
}
