package upkeep

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"gitmem/internal/fsutil"
	"gitmem/internal/glob"
	"gitmem/internal/graph"
	"gitmem/internal/lesson"
	"gitmem/internal/memory"
	"gitmem/internal/memory/anchor"
	"gitmem/internal/memory/landing"
)

// The kinds of finding.
const (
	KindAnchor    = "anchor"    // the anchored code changed or vanished
	KindReverted  = "reverted"  // the work that it came from was reverted
	KindPath      = "path"      // a pattern matches no file
	KindOverdue   = "overdue"   // reverify_after has passed
	KindLink      = "link"      // a link leads nowhere
	KindRetention = "retention" // archived for longer than the retention period
)

// A Finding is one reason to doubt one lesson.
type Finding struct {
	ID          string `json:"id"`
	Reason      string `json:"reason"` // a sentence for people
	Kind        string `json:"kind"`
	Description string `json:"description"`
	Subject     string `json:"subject,omitempty"`    // the anchor, branch, pattern, date or link at fault
	Suggestion  string `json:"suggestion,omitempty"` // where its files are now
	Since       string `json:"since,omitempty"`      // the commit at which it was anchored
	Commit      string `json:"commit,omitempty"`     // the last one to touch the anchored file, or the revert
	Private     bool   `json:"private,omitempty"`
	Sensitive   bool   `json:"sensitive,omitempty"`
}

// Stale lists the findings by lesson, never nil. It also keeps them, so that
// hooks can mark lessons and sum them up without looking at the code.
func Stale(ctx context.Context, m *memory.Memory) ([]Finding, error) {
	findings, _, err := stale(ctx, m)
	return findings, err
}

func stale(ctx context.Context, m *memory.Memory) ([]Finding, []*memory.Detail, error) {
	// Taken first, so that a lesson written meanwhile counts as not yet checked.
	head, err := m.Store.Head()
	if err != nil {
		return nil, nil, err
	}
	lessons, err := m.Outlines(ctx, memory.Filter{All: true})
	if err != nil {
		return nil, nil, err
	}
	lessons = ownAmong(m, lessons)
	s, err := examine(ctx, m, lessons)
	if err != nil {
		return nil, nil, err
	}
	s.save(head, lessons)
	return s.findings, lessons, nil
}

// examine finds what is doubtful in these lessons.
func examine(ctx context.Context, m *memory.Memory, lessons []*memory.Detail) (*survey, error) {
	verdicts, err := m.JudgeWorks(ctx)
	if err != nil {
		return nil, err
	}
	s := &survey{
		memory: m, checkout: anchor.NewCheckout(m.Project), today: memory.Today(),
		patterns: map[string]*Finding{}, files: map[[2]string]bool{}, findings: []Finding{},
	}
	if err := s.learnNames(ctx); err != nil {
		return nil, err
	}
	for _, d := range lessons {
		s.checkout.Expect(d.Anchors)
	}
	for _, d := range lessons {
		if until, past := retainedUntil(m, d, s.today); past {
			s.report(d, Finding{Kind: KindRetention, Subject: d.ArchivedOn.String(),
				Reason: fmt.Sprintf("archived on %s, and past retention since %s", d.ArchivedOn, lesson.FormatDate(until))})
		}
		if !d.Current() || !concerns(m, d.Item) {
			continue
		}
		s.checkWork(d, verdicts[d.Lesson.FromBranch].Here)
		// Where its work is lacking, so is its code, which says nothing about the lesson.
		if m.HasCodeOf(d.Project) && d.Unlanded == "" {
			s.checkAnchors(ctx, d)
			s.checkPaths(ctx, d)
		}
		if overdue(d, s.today) {
			s.report(d, Finding{Kind: KindOverdue, Subject: d.ReverifyAfter.String(), Reason: "reverify_after " + d.ReverifyAfter.String() + " has passed"})
		}
		s.checkLinks(d)
	}
	if err := errors.Join(ctx.Err(), s.checkout.Err()); err != nil {
		return nil, fmt.Errorf("read the project: %w", err)
	}
	return s, nil
}

// overdue holds from the day after reverify_after.
func overdue(d *memory.Detail, today time.Time) bool {
	return !d.ReverifyAfter.IsZero() && time.Time(d.ReverifyAfter).Before(today)
}

func retainedUntil(m *memory.Memory, d *memory.Detail, today time.Time) (until time.Time, past bool) {
	months := m.Rules().Settings.Archive.RetentionMonths
	if d.Status != lesson.Archived || months <= 0 || d.ArchivedOn.IsZero() {
		return until, false
	}
	until = time.Time(d.ArchivedOn).AddDate(0, months, 0)
	if until.Before(today) { // unless a slow clock wrote that date
		archivedOn := m.Misdates().Correct(d.Lesson, func(l *lesson.Lesson) time.Time { return l.ArchivedOn })
		until = archivedOn.AddDate(0, months, 0)
	}
	return until, until.Before(today)
}

type survey struct {
	memory   *memory.Memory
	checkout *anchor.Checkout
	today    time.Time
	names    *lesson.Resolver
	patterns map[string]*Finding // nil for one that matches
	files    map[[2]string]bool  // whether a folder has a file

	findings []Finding
	changed  []memory.Item
}

func (s *survey) learnNames(ctx context.Context) error {
	items, err := s.memory.List(ctx, memory.Filter{All: true})
	s.names = lesson.NewResolver()
	for _, item := range items {
		s.names.Add(item.ID, item.Name)
	}
	return err
}

func (s *survey) report(d *memory.Detail, f Finding) {
	f.ID, f.Description, f.Private, f.Sensitive = d.ID, d.Description, d.Private, d.Sensitive
	s.findings = append(s.findings, f)
}

func (s *survey) checkWork(d *memory.Detail, fate landing.Fate) {
	if fate.RevertedIn != "" {
		branch, commit := s.memory.BranchName(d.Lesson.FromBranch), fate.RevertedIn[:12]
		s.report(d, Finding{Kind: KindReverted, Subject: branch, Commit: commit, Reason: "the work of the branch " + branch + " was reverted in " + commit})
	}
}

func (s *survey) checkAnchors(ctx context.Context, d *memory.Detail) {
	flagged := false
	for _, a := range d.Anchors {
		f := Finding{Kind: KindAnchor, Subject: anchor.Place(a), Since: a.Commit}
		if !anchor.Stamped(a) {
			if _, err := s.checkout.Stamp(ctx, a); err != nil {
				f.Reason = err.Error()
				s.report(d, f)
			}
			continue
		}
		now, state := s.checkout.Check(ctx, a)
		if state == anchor.Intact {
			continue
		}
		f.Commit = s.checkout.LastCommit(ctx, now.File)
		f.Reason = "the code changed since " + cmp.Or(a.Commit, "it was anchored") + ": " + f.Subject
		if state == anchor.Gone {
			f.Reason += " is gone"
		} else if now.File != a.File {
			f.Suggestion = now.File
			f.Reason += ", now in " + now.File
		}
		if f.Commit != "" {
			f.Reason += " (file last touched in " + f.Commit + ")"
		}
		s.report(d, f)
		if !flagged {
			item := d.Item
			item.CodeChanged = &memory.CodeChange{Anchor: a.String(), File: now.File, Since: f.Since, Commit: f.Commit}
			flagged, s.changed = true, append(s.changed, item)
		}
	}
}

func (s *survey) checkPaths(ctx context.Context, d *memory.Detail) {
	// In a pool, a lesson that names no project may be about any of them.
	if d.Project == "" && s.memory.Pooled() && !s.hadAny(ctx, d.Paths) {
		return
	}
	for _, pattern := range d.Paths {
		if _, excludes := glob.Exclusion(pattern); excludes {
			continue
		}
		f, known := s.patterns[pattern]
		if !known && !s.checkout.Matches(ctx, pattern) {
			f = &Finding{Kind: KindPath, Subject: pattern, Suggestion: s.checkout.Suggest(ctx, pattern), Reason: "the path " + pattern + " matches no file"}
			if f.Suggestion != "" {
				f.Reason += "; renamed to " + f.Suggestion + "?"
			}
		}
		s.patterns[pattern] = f
		if f != nil {
			s.report(d, *f)
		}
	}
}

func (s *survey) hadAny(ctx context.Context, patterns []string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return s.checkout.Matched(ctx, pattern) })
}

func (s *survey) checkLinks(d *memory.Detail) {
	reported := map[string]bool{}
	for _, link := range lesson.Links(d.Body) {
		if !reported[link.Target] && !graph.IsEntity(link.Target) && !s.leadsSomewhere(d, link) {
			reported[link.Target] = true
			s.report(d, Finding{Kind: KindLink, Subject: link.Target, Reason: "broken link to " + link.Target})
		}
	}
}

// leadsSomewhere also accepts index files, and documents of the project.
func (s *survey) leadsSomewhere(d *memory.Detail, link lesson.Link) bool {
	file := strings.TrimSuffix(link.Target, ".md") + ".md"
	beside := path.Join(path.Dir(d.ID), file)
	if len(s.names.Resolve(beside)) > 0 || len(s.names.Resolve(link.Target)) > 0 {
		return true
	}
	exists := func(dir, file string) bool {
		place := [2]string{dir, file}
		if _, known := s.files[place]; !known {
			s.files[place] = filepath.IsLocal(filepath.FromSlash(file)) && fsutil.Exists(filepath.Join(dir, filepath.FromSlash(file)))
		}
		return s.files[place]
	}
	if exists(s.memory.LessonsDir(), beside) || exists(s.memory.LessonsDir(), file) {
		return true
	}
	if link.Wiki || s.memory.Project == nil {
		return false
	}
	for strings.HasPrefix(file, "../") {
		file = file[len("../"):]
	}
	return !s.memory.HasCodeOf(d.Project) || exists(s.memory.Project.Root, file)
}
