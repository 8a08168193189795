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
	"gitmem/rules"
)

// The kinds of finding.
const (
	KindAnchor    = "anchor"    // the anchored code changed or vanished
	KindName      = "name"      // a file or an identifier that it names is gone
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
	Subject     string `json:"subject,omitempty"`    // the anchor, name, branch, pattern, date or link at fault
	Suggestion  string `json:"suggestion,omitempty"` // where its files are now, or the new name
	Since       string `json:"since,omitempty"`      // the commit at which it was anchored
	Commit      string `json:"commit,omitempty"`     // the last one to touch the anchored file, the removal or the revert
	Private     bool   `json:"private,omitempty"`
	Sensitive   bool   `json:"sensitive,omitempty"`
}

// Stale lists the findings by lesson, never nil. It also keeps them, so that
// hooks can mark lessons and sum them up without looking at the code.
func Stale(ctx context.Context, m *memory.Memory) ([]Finding, error) {
	findings, _, err := stale(ctx, m)
	return findings, err
}

// stale is [Stale] that also returns the lessons.
func stale(ctx context.Context, m *memory.Memory) ([]Finding, []*memory.Detail, error) {
	// Taken first, so that a lesson written meanwhile counts as not yet checked.
	head, err := m.Store.Head()
	if err != nil {
		return nil, nil, err
	}
	lessons, err := ownLessons(ctx, m)
	if err != nil {
		return nil, nil, err
	}
	c, err := check(ctx, m, lessons)
	if err != nil {
		return nil, nil, err
	}
	c.save(head, lessons)
	return c.findings, lessons, nil
}

// RenewMarks renews the marks that hints carry, if the checkout has moved since they were made.
func RenewMarks(ctx context.Context, m *memory.Memory) error {
	if !m.CodeHasMoved() {
		return nil
	}
	lessons, err := ownLessons(ctx, m)
	if err != nil {
		return err
	}
	c, err := check(ctx, m, lessons)
	if err == nil {
		m.SaveCodeChanges(c.head, c.changed)
	}
	return err
}

// StaleReasons returns what [Stale] would say of one lesson, and reads no other.
func StaleReasons(ctx context.Context, m *memory.Memory, id string) (reasons []string, err error) {
	d, err := m.Get(ctx, id, memory.View{})
	if err != nil {
		return nil, err
	}
	c, err := check(ctx, m, []*memory.Detail{d})
	if err != nil {
		return nil, err
	}
	for _, f := range c.findings {
		reasons = append(reasons, f.Reason)
	}
	return reasons, nil
}

// A checker looks for reasons to doubt lessons.
type checker struct {
	memory   *memory.Memory
	checkout *anchor.Checkout
	head     string              // the project's commit when the check began
	names    *lesson.Resolver    // of all lessons
	patterns map[string]*Finding // those that have been checked; nil for one that matches

	findings []Finding
	changed  []memory.Item // the lessons whose code has changed, each with its first finding
}

// check returns a checker that has looked at these lessons.
func check(ctx context.Context, m *memory.Memory, lessons []*memory.Detail) (*checker, error) {
	verdicts, err := m.JudgeWorks(ctx)
	if err != nil {
		return nil, err
	}
	all, err := m.List(ctx, memory.Filter{All: true})
	if err != nil {
		return nil, err
	}
	c := &checker{
		memory: m, checkout: anchor.NewCheckout(m.Project), names: lesson.NewResolver(),
		patterns: map[string]*Finding{}, findings: []Finding{},
	}
	for _, item := range all {
		c.names.Add(item.ID, item.Name)
	}
	for _, d := range lessons {
		c.checkout.Expect(d.Anchors)
	}
	if m.Project != nil {
		c.head = m.Project.Head()
	}
	losses, err := m.Losses(ctx, c.checkout, lessons)
	if err != nil {
		return nil, err
	}
	today := memory.Today()
	for _, d := range lessons {
		if until, past := retainedUntil(m, d, today); past {
			reason := fmt.Sprintf("archived on %s, and old enough to delete since %s", d.ArchivedOn, memory.Date(until))
			c.report(d, Finding{Kind: KindRetention, Subject: d.ArchivedOn.String(), Reason: reason})
		}
		if !d.Current() || !concerns(m, d.Item) {
			continue
		}
		c.checkWork(d, verdicts[d.Lesson.FromBranch].Here)
		// Where its work is lacking, so is its code, which says nothing about the lesson.
		if m.HasCodeOf(d.Project) && d.Unlanded == "" {
			c.checkAnchors(ctx, d)
			c.reportLosses(d, losses[d.ID])
			c.checkPaths(ctx, d)
			c.checkWhen(ctx, d)
		}
		if date := d.ReverifyAfter.String(); overdue(d, today) {
			c.report(d, Finding{Kind: KindOverdue, Subject: date, Reason: "reverify_after " + date + " has passed"})
		}
		c.checkLinks(d)
	}
	if err := errors.Join(ctx.Err(), c.checkout.Err()); err != nil {
		return nil, fmt.Errorf("read the project: %w", err)
	}
	return c, nil
}

// overdue holds from the day after reverify_after.
func overdue(d *memory.Detail, today time.Time) bool {
	return !d.ReverifyAfter.IsZero() && time.Time(d.ReverifyAfter).Before(today)
}

func (c *checker) report(d *memory.Detail, f Finding) {
	f.ID, f.Description, f.Private, f.Sensitive = d.ID, d.Description, d.Private, d.Sensitive
	c.findings = append(c.findings, f)
}

func (c *checker) checkWork(d *memory.Detail, fate landing.Fate) {
	if fate.RevertedIn != "" {
		branch, commit := c.memory.BranchName(d.Lesson.FromBranch), fate.RevertedIn[:12]
		reason := "the work of the branch " + branch + " was reverted in " + commit
		c.report(d, Finding{Kind: KindReverted, Subject: branch, Commit: commit, Reason: reason})
	}
}

func (c *checker) checkAnchors(ctx context.Context, d *memory.Detail) {
	for _, a := range d.Anchors {
		f := Finding{Kind: KindAnchor, Subject: anchor.Place(a), Since: a.Commit}
		if !anchor.Stamped(a) {
			if _, err := c.checkout.Stamp(ctx, a); err != nil {
				f.Reason = err.Error()
				c.report(d, f)
			}
			continue
		}
		now, state := c.checkout.Check(ctx, a)
		if state == anchor.Intact {
			continue
		}
		f.Commit = c.checkout.LastCommit(ctx, now.File)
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
		c.report(d, f)
		c.mark(d, memory.CodeChange{Anchor: a.String(), File: now.File, Since: f.Since, Commit: f.Commit})
	}
}

func (c *checker) reportLosses(d *memory.Detail, losses []anchor.Loss) {
	for _, loss := range losses {
		f := Finding{Kind: KindName, Subject: loss.Name, Suggestion: loss.Successor, Commit: loss.Commit}
		f.Reason = loss.Name + " is gone"
		if !strings.HasSuffix(loss.File, loss.Name) {
			f.Reason += " from " + loss.File
		}
		f.Reason += " since " + cmp.Or(loss.Commit, "the last commit")
		if loss.Successor != "" {
			f.Reason += "; renamed to " + loss.Successor + "?"
		}
		c.report(d, f)
		c.mark(d, memory.CodeChange{Name: loss.Name, Successor: loss.Successor, File: loss.File, Commit: loss.Commit})
	}
}

// mark gives a lesson the mark that its hints carry, unless it has one.
func (c *checker) mark(d *memory.Detail, change memory.CodeChange) {
	if len(c.changed) == 0 || c.changed[len(c.changed)-1].ID != d.ID {
		item := d.Item
		item.CodeChanged = &change
		c.changed = append(c.changed, item)
	}
}

func (c *checker) checkPaths(ctx context.Context, d *memory.Detail) {
	// In a pool, a lesson that names no project may be about any of them.
	if d.Project == "" && c.memory.Pooled() && !c.hadAny(ctx, d.Paths) {
		return
	}
	for _, pattern := range d.Paths {
		if _, excludes := glob.Exclusion(pattern); excludes {
			continue
		}
		if f := c.checkPattern(ctx, pattern); f != nil {
			c.report(d, *f)
		}
	}
}

// checkWhen reports the globs of a lesson's when whose files have gone. A trigger may well be about
// files that should not exist, so they must have moved, or be ones that it takes for granted.
func (c *checker) checkWhen(ctx context.Context, d *memory.Detail) {
	reported := slices.Clone(d.Paths)
	for _, t := range d.Triggers() {
		for _, pattern := range t.Globs() {
			if t.Key() != rules.WhenKey || t.Kind() == rules.Create || slices.Contains(reported, pattern) {
				continue
			}
			f := c.checkPattern(ctx, pattern)
			if f != nil && (f.Suggestion != "" || t.Kind() == rules.Modify && c.checkout.Matched(ctx, pattern)) {
				c.report(d, *f)
				reported = append(reported, pattern)
			}
		}
	}
}

// checkPattern returns nil for a pattern that matches some file.
func (c *checker) checkPattern(ctx context.Context, pattern string) *Finding {
	f, known := c.patterns[pattern]
	if !known && !c.checkout.Matches(ctx, pattern) {
		f = &Finding{Kind: KindPath, Subject: pattern, Reason: "the path " + pattern + " matches no file"}
		f.Suggestion = c.checkout.Suggest(ctx, pattern)
		if f.Suggestion != "" {
			f.Reason += "; renamed to " + f.Suggestion + "?"
		}
	}
	c.patterns[pattern] = f
	return f
}

func (c *checker) hadAny(ctx context.Context, patterns []string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return c.checkout.Matched(ctx, pattern) })
}

func (c *checker) checkLinks(d *memory.Detail) {
	reported := map[string]bool{}
	for _, link := range lesson.Links(d.Body) {
		if !reported[link.Target] && !graph.IsEntity(link.Target) && !c.leadsSomewhere(d, link) {
			reported[link.Target] = true
			c.report(d, Finding{Kind: KindLink, Subject: link.Target, Reason: "broken link to " + link.Target})
		}
	}
}

// leadsSomewhere reports whether a link names a lesson, an index file or a document of the project.
func (c *checker) leadsSomewhere(d *memory.Detail, link lesson.Link) bool {
	exists := func(dir, file string) bool {
		file = filepath.FromSlash(file)
		return filepath.IsLocal(file) && fsutil.Exists(filepath.Join(dir, file))
	}
	file := strings.TrimSuffix(link.Target, ".md") + ".md"
	beside := path.Join(path.Dir(d.ID), file)
	if len(c.names.Resolve(beside)) > 0 || len(c.names.Resolve(link.Target)) > 0 ||
		exists(c.memory.LessonsDir(), beside) || exists(c.memory.LessonsDir(), file) {
		return true
	}
	if link.Wiki || c.memory.Project == nil {
		return false
	}
	for strings.HasPrefix(file, "../") {
		file = file[len("../"):]
	}
	return !c.memory.HasCodeOf(d.Project) || exists(c.memory.Project.Root, file)
}
