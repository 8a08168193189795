package store

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"gitmem/internal/git"
)

// A team's counts travel beside its lessons, in the remote's ref refs/gitmem/stats/BRANCH. That is no
// branch, so it is in no log, review or build, and a release that does not know it never fetches it.
// Each clone has one file there, DAY-CLONE.json, named for the day in UTC on which it was last sent.
// A commit is made only in order to be pushed at once, so no counts ever wait in a history.

// countsRef is the store's copy of that ref.
const countsRef = "refs/gitmem/counts"

const (
	maxCountFiles = 1000
	maxCountsSize = 1 << 20
	// countsKeptFor is how long a clone's file stays after it was last sent.
	countsKeptFor = 120 * 24 * time.Hour
	countsTries   = 5
)

// A countsFile is one clone's file.
type countsFile struct{ name, day, clone, blob string }

// countsFiles lists the files in a commit of counts, the last sent first.
func (s *Store) countsFiles(commit string) (files []countsFile, err error) {
	top, err := s.shared.tree(commit)
	for _, entry := range slices.Backward(top) {
		stem, isJSON := strings.CutSuffix(entry.name, ".json")
		day := stem[:min(len(stem), len(time.DateOnly))]
		clone, hasClone := strings.CutPrefix(stem, day+"-")
		if _, err := time.Parse(time.DateOnly, day); err == nil && isJSON && hasClone && entry.blob() != "" {
			files = append(files, countsFile{entry.name, day, clone, entry.blob()})
		}
	}
	return files, err
}

// EachClonesCounts calls visit with each clone's counts, as the last sync found them. Anyone who can push
// may have written them, so it leaves out the files that are too large or too many.
func (s *Store) EachClonesCounts(visit func(clone string, data []byte)) error {
	files, err := s.countsFiles(git.ReadRef(s.shared.gitDir, countsRef))
	visited := map[string]bool{}
	for _, f := range files[:min(len(files), maxCountFiles)] {
		if _, data, err := s.shared.objects.git.Read(f.blob, maxCountsSize); err == nil && !visited[f.clone] {
			visited[f.clone] = true
			visit(f.clone, data)
		}
	}
	return err
}

// IsPublished reports whether a file is shared here, and is on the remote's own branch too.
func (s *Store) IsPublished(path string) bool {
	blob, _ := s.shared.blobAt(s.shared.tip(), path)
	return blob != "" && s.shared.pushedBlob(path) != ""
}

// OwnCounts is what a clone has to send. Data is nil if it has counted nothing.
type OwnCounts struct {
	Clone string
	Data  []byte
}

// SyncCounts fetches the team's counts. Unless own is nil it also sends this clone's, if the user has
// agreed to pushes, they have changed, and none have been sent today.
func (s *Store) SyncCounts(ctx context.Context, own *OwnCounts) (sent bool, err error) {
	remote, err := s.shared.remote()
	if err != nil {
		return false, err
	}
	unlock, err := s.lockSync(ctx)
	if err != nil {
		return false, err
	}
	defer unlock()
	runner, err := s.transport(ctx, s.shared)
	if err != nil {
		return false, err
	}
	x := &exchange{store: s, h: s.shared, git: runner, result: &SyncResult{Remote: remote}}
	ref := "refs/gitmem/stats/" + remote.Branch
	var refusal error
	for try, before := 0, ""; try < countsTries; try++ {
		theirs, err := x.fetchRef(ctx, ref, countsRef)
		if err == nil && theirs == "" && git.ReadRef(x.h.gitDir, countsRef) != "" {
			err = x.h.run(ctx, "update-ref", "-d", countsRef)
		}
		if err != nil || own == nil || s.Approval() == NotApproved {
			return false, err
		}
		if refusal != nil && theirs == before { // it has lost no race
			break
		}
		commit, err := s.commitCounts(ctx, theirs, *own)
		if err != nil || commit == "" {
			return false, err
		}
		if refusal = x.pushRef(ctx, commit, ref); refusal == nil {
			return true, x.h.run(ctx, "update-ref", countsRef, commit)
		}
		before = theirs
		select {
		case <-ctx.Done():
			return false, errors.Join(refusal, ctx.Err())
		case <-time.After(rand.N(firstPause << try)):
		}
	}
	return false, refusal
}

// commitCounts returns a commit on top of theirs that has this clone's counts, or "" if none is due.
func (s *Store) commitCounts(ctx context.Context, theirs string, own OwnCounts) (string, error) {
	files, err := s.countsFiles(theirs)
	if err != nil {
		return "", err
	}
	now := time.Now().UTC()
	today, oldest := now.Format(time.DateOnly), now.Add(-countsKeptFor).Format(time.DateOnly)
	b, changed, hasSent := s.newBatch(s.shared), map[string]string{}, false
	for _, f := range files {
		isOwn := f.clone == own.Clone
		if isOwn && (f.day == today || f.blob == s.Hash(own.Data)) {
			return "", nil
		}
		if hasSent = hasSent || isOwn; isOwn || f.day < oldest {
			changed[f.name] = ""
		}
	}
	if own.Data == nil && !hasSent {
		return "", nil
	}
	changed[today+"-"+own.Clone+".json"] = b.blob(own.Data)
	// The user's name or signature would tell whose the counts are.
	c := pendingCommit{
		files: changed, message: "Update a clone's counts\n\n" + skipBuilds + "\n",
		author: person{"gitmem", defaultEmail, gitDate(now.Truncate(24 * time.Hour))},
	}
	if theirs != "" {
		c.parents = []string{theirs}
	}
	mark := b.add(c)
	err = b.fastImport(ctx, nil)
	return b.hashOf(mark), err
}
