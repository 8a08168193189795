package memory

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"gitmem/internal/index"
	"gitmem/internal/local"
	"gitmem/internal/memory/landing"
)

// scopeBranch is the scope of a lesson that is not shown unasked in a checkout that lacks its branch's work.
const scopeBranch = "branch"

// unknownBranch stands for the name of a branch that this clone has never seen.
const unknownBranch = "(unpushed)"

// reaches is the cache of how far each lesson's work has come in one checkout, so that a hook
// need not run git. Each work's [landing.Key] is in one of the lists, which are single strings
// because those are quick to read. The cache's key in [local.Landed] is the store's revision,
// since any write may bring a lesson from a branch.
type reaches struct {
	Head   string `json:"head"`
	Branch string `json:"branch"`
	Refs   string `json:"refs"` // see [project.Project.BranchesStamp]

	Has   string `json:"has"`   // as the trunk does
	Ahead string `json:"ahead"` // of the trunk
	Own   string `json:"own"`   // only because Branch is the work's own
	Lacks string `json:"lacks"`
	// Names holds the branches' names by key, where the lesson has an alias or an old name.
	Names map[string]string `json:"names,omitempty"`
}

func (s *reaches) add(work string, v landing.Verdict) {
	list, key := &s.Lacks, landing.Key(work)
	switch {
	case v.Here.Present() && v.OnTrunk.Present():
		list = &s.Has
	case v.Here.Present():
		list = &s.Ahead
	case v.Own:
		list = &s.Own
	}
	*list += key + " "
	if v.Branch != "" && v.Branch != landing.BranchOf(work) {
		s.Names[key] = v.Branch
	}
}

// of returns how far a work has come, and whether it has been judged at all.
func (s *reaches) of(key string) (_ index.Reach, judged bool) {
	switch {
	case strings.Contains(s.Has, key):
		return index.OnTrunk, true
	case strings.Contains(s.Ahead, key), strings.Contains(s.Own, key):
		return index.OnlyHere, true
	}
	return index.NotHere, strings.Contains(s.Lacks, key)
}

// checkoutWork is what a library has found out about the work in its checkout.
type checkoutWork struct {
	branch   string
	former   func() []string // the branch's names before it was renamed
	reaches  reaches
	upToDate bool // the reaches are of this HEAD and these branches
	judged   bool // git has been asked, so asking again would not help
}

// trunkReaches is the cache of the trunk's reaches, for a branch that has none of its own yet.
var trunkReaches = local.Landed.At("trunk.json")

func (lib *Library) reachesCache() local.Cache { return local.Landed.For(lib.Project.Root) }

// judgingTimeout bounds what a command waits for; the detached process takes its time.
const judgingTimeout = 5 * time.Second

// reach says how far the work that a lesson came from has come. A hurried caller
// gets the last known answer, and starts no process.
func (lib *Library) reach(e *index.Entry) index.Reach {
	if e.FromBranch == "" || !lib.HasCodeOf(e.Project) {
		return index.OnTrunk
	}
	w, key := lib.checkoutWork(), landing.Key(e.FromBranch)
	reach, known := w.reaches.of(key)
	if known && w.upToDate {
		return reach
	}
	// A branch has its own work, unless it was found to be another branch of the same name.
	isOwn := func(branch string) bool { return landing.IsFrom(e.FromBranch, branch) }
	namesake := known && w.reaches.Branch == w.branch
	if reach == index.NotHere && !namesake && (isOwn(w.branch) || slices.ContainsFunc(w.former(), isOwn)) {
		return index.OnlyHere
	}
	if !w.judged && !lib.opts.Hurried {
		ctx, cancel := context.WithTimeout(context.Background(), judgingTimeout)
		defer cancel()
		if _, err := lib.judgeWorks(ctx); err != nil {
			lib.Warn(fmt.Errorf("lessons may be marked unlanded wrongly until `gitmem stale` has run: %w", err))
		}
		reach, _ = w.reaches.of(key)
	}
	return reach
}

// successorReach is the [index.ReachFunc] of the checkout's lessons. A correction
// made on the old lesson's own branch counts wherever the old lesson does.
func (lib *Library) successorReach(successor, old *index.Entry) index.Reach {
	reach := lib.reach(successor)
	sameBranch := old.FromBranch != "" && landing.IsFrom(old.FromBranch, landing.BranchOf(successor.FromBranch))
	if sameBranch && lib.reach(old) <= reach {
		return index.OnTrunk
	}
	return reach
}

// unlanded returns the branch that a current lesson came from, if this checkout lacks that work.
func (lib *Library) unlanded(e index.Entry) string {
	if e.FromBranch == "" || !e.CurrentAt(time.Now()) || lib.reach(&e) != index.NotHere {
		return ""
	}
	return lib.BranchName(e.FromBranch)
}

// BranchName returns what to call the branch of a from_branch whose work is not on the trunk.
func (lib *Library) BranchName(work string) string {
	if name := lib.checkoutWork().reaches.Names[landing.Key(work)]; name != "" {
		return name
	}
	if written := landing.BranchOf(work); !landing.IsAlias(written) {
		return written
	}
	if _, judged := lib.work.reaches.of(landing.Key(work)); !judged {
		for _, name := range lib.Project.RecentBranches() {
			if landing.IsFrom(work, name) {
				return name
			}
		}
	}
	return unknownBranch
}

func (lib *Library) checkoutWork() *checkoutWork {
	if lib.work != nil {
		return lib.work
	}
	p := lib.Project
	s, _ := local.Last[reaches](lib.local, lib.reachesCache())
	w := &checkoutWork{branch: p.Branch()}
	w.former = sync.OnceValue(func() []string { return landing.FormerNames(p, w.branch) })
	sameHead, sameBranch := s.Head != "" && s.Head == p.Head(), s.Head != "" && s.Branch == w.branch
	w.upToDate = sameHead && sameBranch && (lib.opts.Hurried || s.Refs == p.BranchesStamp())
	// Until git is asked, a branch with new commits counts as having the work that it had,
	// and another branch as having the trunk's.
	if !sameBranch && sameHead {
		s.Own, s.Lacks = "", s.Lacks+s.Own
	} else if !sameBranch {
		s, _ = local.Last[reaches](lib.local, trunkReaches)
	}
	w.reaches, lib.work = s, w
	return w
}

// JudgingIsDue reports whether there are lessons from branches, and the store or
// the project's refs have moved since they were judged. It starts no process.
func (lib *Library) JudgingIsDue(ctx context.Context) bool {
	p := lib.Project
	if p == nil || p.Bare || !lib.Initialized() {
		return false
	}
	s, key := local.Last[reaches](lib.local, lib.reachesCache())
	if key == "" {
		ix, err := lib.own.open(ctx)
		return err == nil && len(lib.worksIn(ix)) > 0
	}
	head, _ := lib.own.store.Head() // whoever needs the lessons reports that they cannot be read
	return key != fmt.Sprint(head) || s.Head != p.Head() || s.Branch != p.Branch() || s.Refs != p.BranchesStamp()
}

// worksIn lists the from_branch values of the lessons about this checkout's code, each once.
func (lib *Library) worksIn(ix *index.Index) (works []string) {
	for _, e := range ix.FromBranches() {
		if lib.HasCodeOf(e.Project) {
			works = append(works, e.FromBranch)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(works)))
}

// JudgeWorks finds what has become of the work of each lesson, by its
// from_branch, and keeps the answers for the hooks.
func (lib *Library) JudgeWorks(ctx context.Context) (verdicts map[string]landing.Verdict, err error) {
	err = lib.look(ctx, View{}, func(lookup) error {
		verdicts, err = lib.judgeWorks(ctx)
		return err
	})
	return verdicts, err
}

// judgeWorks is [Library.JudgeWorks] for a caller that has the index open.
func (lib *Library) judgeWorks(ctx context.Context) (map[string]landing.Verdict, error) {
	if lib.Project == nil || lib.Project.Bare || lib.own.index == nil {
		return nil, nil
	}
	w := lib.checkoutWork()
	w.judged = true
	works := lib.worksIn(lib.own.index)
	if len(works) == 0 {
		return nil, errors.Join(lib.local.Remove(lib.reachesCache()), lib.local.Remove(trunkReaches))
	}
	refs := lib.Project.BranchesStamp()
	head := lib.Project.Head()
	if head == "" {
		return nil, nil
	}
	progress := local.Load[landing.Progress](lib.local, local.LandedWork)
	verdicts, err := progress.Judge(ctx, lib.Project, head, works)
	if err != nil {
		return nil, fmt.Errorf("read the project's history: %w", err)
	}
	here := reaches{Head: head, Branch: w.branch, Refs: refs, Names: map[string]string{}}
	trunk := reaches{Names: here.Names}
	for _, work := range works {
		v := verdicts[work]
		here.add(work, v)
		trunk.add(work, landing.Verdict{Here: v.OnTrunk, OnTrunk: v.OnTrunk})
	}
	w.reaches, w.upToDate = here, true
	lib.local.Keep(lib.reachesCache(), fmt.Sprint(lib.own.head), here)
	lib.local.Keep(trunkReaches, fmt.Sprint(lib.own.head), trunk)
	return verdicts, lib.local.Save(local.LandedWork, progress)
}
