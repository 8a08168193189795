package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"gitmem/internal/git"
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

// mergeFit is [Merge] that also fails if the result could not be pushed, as when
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
// Histories that share no commit merge as if their base were empty.
func (s *Store) integrate(ctx context.Context, h *history, head Revision, theirs string) (Revision, error) {
	ours := head.of(h)
	base, err := h.git.MergeBase(ctx, ours, theirs)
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

// mergeCommit returns a commit that has both sides, which is theirs if that lacks nothing.
func (s *Store) mergeCommit(ctx context.Context, h *history, base, ours, theirs string) (string, error) {
	if base == "" {
		// A store that has only its first commit joins the others without adding a second root to their history.
		if own, err := h.log(ctx, git.LogQuery{Revisions: []string{ours}, Limit: 1}); err != nil || own[0].isFirst() {
			return theirs, err
		}
	}
	landed, err := s.landedVersions(ctx, h, base, ours, theirs)
	if err != nil {
		return "", err
	}
	m, err := s.merge(h, base, ours, theirs, landed)
	// After a squash merge of all that we had, our commits would only be twins.
	if err != nil || (base == ours || len(landed) > 0) && len(m.files) == 0 {
		return theirs, err
	}
	subject := mergeSubject
	isNoConflict := func(c Change) bool { return subjectOf(c.Path) == c.Path || c.New == "" }
	if conflicts := slices.DeleteFunc(m.changes(), isNoConflict); len(conflicts) > 0 {
		subject += ", with a conflict in " + listOf(conflicts)
	}
	return m.commit(ctx, subject, ours, theirs)
}

// moveTo makes a merged revision the head.
func (s *Store) moveTo(ctx context.Context, from, to Revision) (Revision, error) {
	if err := s.advance(ctx, from, to, nil); err != nil {
		return from, err
	}
	if err := s.checkoutHostFiles(from, to); err != nil {
		s.warn(err)
	}
	return s.tidy(ctx, to)
}

func (h *history) checkRemoteFormat(commit string) error {
	blob, err := h.blobAt(commit, formatFile)
	if err != nil {
		return err
	}
	if blob == "" {
		return errors.New("the remote branch is not a gitmem memory: it has no FORMAT file; " +
			"choose another with `gitmem init --branch`")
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

// A merger holds our changes since a base, as they are to be made on top of theirs.
type merger struct {
	*batch
	base, theirs string
	files        map[string]string
}

// merge always succeeds: in a conflict the published version stays the lesson, so that the
// team keeps seeing what it saw, and ours is kept under conflicts/. landed overrides the base
// for some files; see [Store.landedVersions].
func (s *Store) merge(h *history, base, ours, theirs string, landed map[string]string) (*merger, error) {
	m := &merger{s.newBatch(h), base, theirs, map[string]string{}}
	changes, err := h.diff(base, ours)
	if err != nil {
		return nil, err
	}
	changes = slices.DeleteFunc(changes, func(c Change) bool { _, found := landed[c.Path]; return found })
	for _, path := range sortedKeys(landed) {
		own, err := h.blobAt(ours, path)
		if err != nil {
			return nil, err
		}
		changes = append(changes, Change{Path: path, Old: landed[path], New: own})
	}
	for _, c := range changes {
		if err := m.apply(c); err != nil {
			return nil, err
		}
	}
	return m, nil
}

// apply merges one of our changes.
func (m *merger) apply(c Change) error {
	their, err := m.h.blobAt(m.theirs, c.Path)
	switch {
	case err != nil || their == c.New || c.Old == c.New:
		return err
	case their == "" && c.Old == "":
		path, err := m.h.unblocked(m.base, m.theirs, c.Path)
		if m.files[path] = c.New; err == nil && path != c.Path {
			m.store.warn(Effectf("%s is now %s, since a file and a folder cannot have one name", c.Path, path))
		}
		return err
	case their == c.Old:
		m.files[c.Path] = c.New
		return nil
	case !IsContent(c.Path):
		return nil
	}
	versions, err := m.store.Blobs(c.Old, c.New, their)
	if err != nil {
		return err
	}
	if c.New != "" && their != "" {
		if merged, ok := mergeFit(c.Path, versions[0], versions[1], versions[2], m.h.private); ok {
			m.files[c.Path] = m.blob(merged)
		} else {
			m.files[conflictPath(c.Path, c.New)] = c.New
		}
		return nil
	}
	// One side deleted the file. It stays if the other changed what it says.
	m.files[c.Path] = ""
	if !lesson.Equivalent(versions[0], slices.Concat(versions[1], versions[2])) {
		m.files[c.Path], m.files[conflictPath(c.Path, deletedSide)] = cmp.Or(c.New, their), m.blob(nil)
	}
	return nil
}

func (m *merger) changes() (changes []Change) {
	for path, blob := range m.files {
		changes = append(changes, Change{Path: path, New: blob})
	}
	return changes
}

func (m *merger) commit(ctx context.Context, subject string, parents ...string) (string, error) {
	message := m.store.ownTrailers(ActionWrite).message(subject)
	return m.write(ctx, pendingCommit{parents: parents, base: m.theirs, files: m.files, message: message})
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
