package anchor

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"gitmem/internal/git"
	"gitmem/internal/index/cue"
	"gitmem/internal/lesson"
	"gitmem/internal/local"
	"gitmem/internal/project"
	"gitmem/internal/textutil"
)

// A Subject is a lesson with its past, which says since when it has named what it names.
type Subject struct {
	Lesson   *lesson.Lesson
	Versions []Version // oldest first
	// Source is the project's file that it was imported from, or "". That file's versions come before its own.
	Source string
}

// A Version is a lesson's text from some time on.
type Version struct {
	Time time.Time
	Text func() string

	commit string // the project's, for a version of the source
}

// A Loss is a file or an identifier that a lesson relies on, and that has left the project since it was written.
type Loss struct {
	Name      string
	File      string // the file that is gone, or that last had the identifier
	Commit    string // empty if the removal is not committed
	Successor string // the new name, if git shows one
}

// A suspect is a lesson's name, with the steps that may have removed it while the lesson had it.
type suspect struct {
	name
	subject int
	steps   []step
}

// Losses returns those of each subject, the most telling first. Nothing about them is stored
// in a lesson: the two histories tell, so every clone finds the same. dir is for a cache.
func (c *Checkout) Losses(ctx context.Context, dir local.Dir, subjects []Subject) [][]Loss {
	ctx = git.Offline(ctx)
	objects := c.project.Git().Objects(ctx)
	defer objects.Close()
	subjects = c.withSources(ctx, objects, subjects)
	names := make([][]name, len(subjects))
	local.InParts(len(subjects), func(from, to int) {
		for i := from; i < to; i++ {
			names[i] = namesOf(subjects[i].Lesson)
		}
	})
	suspects := c.absent(ctx, c.suspects(ctx, dir, subjects, names))
	var commits []string
	for _, s := range suspects {
		for _, step := range s.steps {
			commits = append(commits, step.commit)
		}
	}
	patches := c.patchesOf(ctx, textutil.Unique(commits))
	losses, weights := make([][]Loss, len(subjects)), make([]float64, len(subjects))
	for _, s := range suspects {
		loss, step, found := c.removal(ctx, s, patches)
		subject := subjects[s.subject]
		if found && c.hadName(subject, step, s.text) &&
			!describes(subject, names[s.subject], step, patches[step.commit], loss) {
			losses[s.subject] = append(losses[s.subject], loss)
			weights[s.subject] += s.focus
		}
	}
	for i, weight := range weights {
		if weight < leastWeight {
			losses[i] = nil
		}
	}
	return losses
}

// A long lesson outlives what it mentions in passing, so the focus of its losses must add up to leastWeight.
// From centralFocus on, no name is an aside, and an identifier counts even if no removed line declared it.
const leastWeight, centralFocus = 0.1, 0.5

// removal returns the last step that removed a file or an identifier's declaration.
func (c *Checkout) removal(ctx context.Context, s suspect, patches map[string][]git.Change) (Loss, step, bool) {
	var lastUse Loss
	var lastUser step
	for _, step := range s.steps {
		loss, own := c.lossIn(ctx, patches[step.commit], s.name)
		loss.Commit = step.commit[:min(len(step.commit), commitWidth)]
		if own {
			return loss, step, true
		} else if lastUse.File == "" {
			lastUse, lastUser = loss, step
		}
	}
	return lastUse, lastUser, lastUse.File != "" && s.focus >= centralFocus && isCompound(s.text)
}

// withSources puts the versions of each subject's source before its own.
func (c *Checkout) withSources(ctx context.Context, objects *git.ObjectReader, subjects []Subject) []Subject {
	var sources []string
	for _, s := range subjects {
		if s.Source != "" {
			sources = append(sources, s.Source)
		}
	}
	if len(sources) == 0 {
		return subjects
	}
	// Without that history, such a lesson counts from its import.
	commits, _ := c.project.Git().Log(ctx, git.LogQuery{
		Revisions: []string{"HEAD"}, Paths: project.Covering(sources), Changes: true, Limit: maxSteps,
		Options: []string{"--first-parent", "--diff-merges=first-parent"},
	})
	versions := map[string][]Version{}
	for _, commit := range slices.Backward(commits) {
		for _, change := range commit.Changes {
			text := func() string {
				_, data, _ := objects.Read(change.New, lesson.MaxSize) // what cannot be read names nothing
				return textutil.Readable(data)
			}
			if change.New != "" {
				versions[change.Path] = append(versions[change.Path], Version{commit.CommitTime, text, commit.Hash})
			}
		}
	}
	subjects = slices.Clone(subjects)
	for i, s := range subjects {
		earlier := slices.DeleteFunc(slices.Clone(versions[s.Source]), func(v Version) bool {
			return len(s.Versions) > 0 && v.Time.After(s.Versions[0].Time)
		})
		subjects[i].Versions = append(earlier, s.Versions...)
	}
	return subjects
}

// suspects returns the names that some step has removed since their lesson was written or last confirmed.
func (c *Checkout) suspects(ctx context.Context, dir local.Dir, subjects []Subject, names [][]name) (found []suspect) {
	wanted, oldest := map[uint32]bool{}, time.Now()
	for i, s := range subjects {
		for _, n := range names[i] {
			if len(s.Versions) > 0 {
				wanted[hashOf(n.key())] = true
				if s.Versions[0].Time.Before(oldest) {
					oldest = s.Versions[0].Time
				}
			}
		}
	}
	if len(wanted) == 0 {
		return nil
	}
	byHash := removers(c.stepsSince(ctx, dir, oldest), wanted)
	for i, s := range subjects {
		for _, n := range names[i] {
			steps := slices.DeleteFunc(slices.Clone(byHash[hashOf(n.key())]), func(step step) bool {
				return len(s.Versions) == 0 || c.precedes(step, s.Versions[0].Time) || step.time.Before(s.Lesson.LastConfirmed)
			})
			if len(steps) > 0 && !n.isAside(s.Lesson) && ReliesOn(s.Lesson, n.text) {
				found = append(found, suspect{n, i, steps})
			}
		}
	}
	slices.SortStableFunc(found, func(a, b suspect) int { return cmp.Compare(b.focus, a.focus) })
	return found
}

// hadName reports whether a lesson had a name before a step, which left the lesson itself alone.
func (c *Checkout) hadName(s Subject, step step, name string) bool {
	for _, v := range slices.Backward(s.Versions) {
		if v.commit != "" && v.commit == step.commit {
			return false
		} else if !c.precedes(step, v.Time) {
			return hasName(v.Text(), name)
		}
	}
	return false
}

// describes reports whether a lesson tells of the very step that removed a name, as one does that was
// written before that work was committed or merged. It then relies on something that the step brought.
func describes(s Subject, names []name, step step, changes []git.Change, loss Loss) bool {
	if loss.Successor != "" && ReliesOn(s.Lesson, loss.Successor) {
		return true
	}
	const sameWork = 24 * time.Hour
	if step.time.Sub(s.Versions[0].Time) > sameWork {
		return false
	}
	added := identifiersOnlyIn(changes, addedLines, removedLines)
	return slices.ContainsFunc(names, func(n name) bool {
		isNew := func(c git.Change) bool { return c.Kind == git.Added && endsIn(c.Path, n.text) }
		return (added[n.text] || n.isFile && slices.ContainsFunc(changes, isNew)) && ReliesOn(s.Lesson, n.text)
	})
}

// lossIn returns what a step's changes did to a name, and whether they removed its file or declaration.
// The loss has no File if they did not remove the name at all.
func (c *Checkout) lossIn(ctx context.Context, changes []git.Change, n name) (loss Loss, own bool) {
	loss.Name = n.text
	votes := map[string]int{} // for a successor
	for _, change := range changes {
		switch {
		case n.isFile && endsIn(vacated(change), n.text):
			loss.File = vacated(change)
			if change.Kind == git.Renamed && c.listing(ctx).has(change.Path) {
				loss.Successor = change.Path
			} else if change.Kind == git.Renamed {
				loss.Successor = c.successor(ctx, change.Path)
			}
			return loss, true
		case !n.isFile && isCode(change.Path):
			for _, hunk := range change.Hunks {
				for _, line := range hunk.Removed {
					if !hasName(line, n.text) {
						continue
					}
					// Tests declare any number of everyday names.
					if declared := !cue.IsTest(change.Path) && declares(line, n.text); !own && (declared || loss.File == "") {
						loss.File, own = cmp.Or(change.From, change.Path), declared
					}
					votes[replacement(line, n.text, hunk.Added)]++
				}
			}
		}
	}
	delete(votes, "")
	for _, other := range slices.Sorted(maps.Keys(votes)) {
		if votes[other] > votes[loss.Successor] {
			loss.Successor = other
		}
	}
	return loss, own
}

// replacement returns the identifier that stands for a name in the one added line which is otherwise
// the same as a removed one, or "".
func replacement(removed, name string, added []string) string {
	removed = strings.TrimSpace(removed)
	before, after, _ := strings.Cut(removed, name)
	if !strings.ContainsFunc(before+after, inIdentifier) && len(added) > 1 {
		return "" // in a list of bare names, any would fit
	}
	var found []string
	for _, line := range added {
		line = strings.TrimSpace(line)
		if rest, same := strings.CutPrefix(line, before); same {
			for other := range cue.Names(rest) {
				if strings.ReplaceAll(removed, name, other) == line {
					found = append(found, other)
				}
				break
			}
		}
	}
	if found = textutil.Unique(found); len(found) != 1 {
		return ""
	}
	return found[0]
}
