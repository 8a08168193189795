package store

import (
	"context"
	"encoding/json"
	"time"

	"gitmem/internal/local"
)

// An outlook is what a sync would do, for those who only ask. It is kept until the situation
// changes. A push never relies on it, and always judges anew.
type outlook struct {
	KeptBack []KeptBack
	Outgoing map[string]string    // the present versions that the remote lacks
	Since    map[string]time.Time // by file, its oldest unpushed change
	// Branches has the answers of [Options.UnpushedBranch] that it rests on.
	Branches map[string]string
}

// outlookVersion changes with the layout of an outlook, and when the judge would decide otherwise.
const outlookVersion = "2"

// outlook returns the outlook for the store as it is now.
func (s *Store) outlook(ctx context.Context) (outlook, error) {
	head, err := s.Head()
	if err != nil {
		return outlook{}, err
	}
	now := s.situation(head, head.Shared)
	named, err := json.Marshal(now)
	if err != nil {
		return outlook{}, err
	}
	key := outlookVersion + " " + local.Digest(string(named))
	if last, lastKey := local.Last[outlook](s.local, local.Outlook); lastKey == key && s.sameBranches(last.Branches) {
		return last, nil
	}
	e, err := s.gather(ctx, now)
	if err != nil {
		return outlook{}, err
	}
	branches := map[string]string{}
	e.unpushedBranch = func(work string) string {
		branches[work] = s.unpushedBranch(work)
		return branches[work]
	}
	v, err := judge(e)
	if err != nil {
		return outlook{}, err
	}
	o := v.outlook()
	o.Branches = branches
	if !v.isEmpty() && v.Unread == "" { // the other store may be readable next time
		s.local.Keep(local.Outlook, key, o)
		// A purge may have emptied the caches while this was being judged.
		if after, _ := s.Head(); after != head {
			_ = s.local.Remove(local.Outlook)
		}
	}
	return o, nil
}

func (v *verdict) outlook() outlook {
	o := outlook{KeptBack: v.keptBack(), Outgoing: map[string]string{}, Since: map[string]time.Time{}}
	for path, blob := range v.present {
		if v.isOutgoing(path) {
			o.Outgoing[path] = blob
		}
	}
	for _, commit := range v.commits {
		for _, c := range commit.Changes {
			if since, seen := o.Since[c.Path]; !seen || commit.Time.Before(since) {
				o.Since[c.Path] = commit.Time
			}
		}
	}
	return o
}

func (s *Store) sameBranches(answers map[string]string) bool {
	for work, branch := range answers {
		if s.unpushedBranch(work) != branch {
			return false
		}
	}
	return true
}

func (s *Store) unpushedBranch(fromBranch string) string {
	if fromBranch == "" || s.opts.UnpushedBranch == nil {
		return ""
	}
	return s.opts.UnpushedBranch(fromBranch)
}
