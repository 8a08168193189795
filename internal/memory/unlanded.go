package memory

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"gitmem/internal/fsutil"
	"gitmem/internal/memory/landing"
	"gitmem/internal/search/index"
)

// ScopeBranch as a lesson's scope holds it back where its work is lacking.
const ScopeBranch = "branch"

// standings say which works a checkout has, so that a hook can mark lessons
// without running git. The lists hold [landing.Key]s, in one string each, which
// is quick to read.
type standings struct {
	Head   string    `json:"head"`
	Branch string    `json:"branch"`
	Works  time.Time `json:"works"` // what the works file said
	Has    string    `json:"has"`
	Lacks  string    `json:"lacks"`
}

func (s *standings) add(work string, fate landing.Fate) {
	if fate.Present() {
		s.Has += landing.Key(work) + " "
	} else {
		s.Lacks += landing.Key(work) + " "
	}
}

// checkoutWork is what a library has found out about the work in its checkout.
type checkoutWork struct {
	branch    string
	standings *standings // nil until read
	upToDate  bool       // the standings are of HEAD
	judged    bool       // git has been asked, so asking again would not help
}

// Worktrees differ, so each has standings. Those of the trunk serve a checkout that has none.
func (lib *Library) standingsFile() string {
	return lib.Local("cache", "landed", shortHash([]byte(lib.Project.Root))+".json")
}

func (lib *Library) trunkStandingsFile() string { return lib.Local("cache", "landed", "trunk.json") }

// worksFile holds when lessons from branches last came. Without it there are none.
func (lib *Library) worksFile() string { return lib.Local("cache", "landed", "works.json") }

// expectWorks makes the next session start judge, since lessons may have come from branches.
func (lib *Library) expectWorks() {
	if err := fsutil.WriteJSON(lib.worksFile(), time.Now()); err != nil {
		lib.Warn(err)
	}
}

// judgingPatience bounds what a command waits for; the detached process takes its time.
const judgingPatience = 5 * time.Second

// unlanded returns the branch that a lesson came from, if this checkout lacks that
// work. A hurried caller gets the last known answer, and starts no process.
func (lib *Library) unlanded(e index.Entry) string {
	if e.FromBranch == "" || !lib.HasCodeOf(e.Project) || !e.CurrentAt(time.Now()) {
		return ""
	}
	if lib.work == nil {
		lib.work = &checkoutWork{branch: lib.Project.Branch()}
	}
	w, branch := lib.work, landing.BranchOf(e.FromBranch)
	if branch == w.branch {
		return ""
	}
	if w.standings == nil {
		lib.readStandings()
	}
	key := landing.Key(e.FromBranch)
	known := w.upToDate && (strings.Contains(w.standings.Has, key) || strings.Contains(w.standings.Lacks, key))
	if !known && !w.judged && !lib.opts.Hurried {
		ctx, cancel := context.WithTimeout(context.Background(), judgingPatience)
		defer cancel()
		if _, err := lib.judgeWorks(ctx); err != nil {
			lib.Warn(fmt.Errorf("lessons may be marked unlanded wrongly until `gitmem stale` has run: %w", err))
		}
	}
	if strings.Contains(w.standings.Has, key) {
		return ""
	}
	return branch
}

func (lib *Library) readStandings() {
	w, s := lib.work, fsutil.ReadState[standings](lib.standingsFile())
	w.upToDate = s.Head != "" && s.Head == lib.Project.HeadInFiles()
	// A branch that has moved on has what it had. Another most likely has what the trunk has.
	if !w.upToDate && (s.Head == "" || s.Branch != w.branch) {
		s = fsutil.ReadState[standings](lib.trunkStandingsFile())
	}
	w.standings = &s
}

// JudgingIsDue reports whether there are lessons from branches, and more have come
// or HEAD has moved since their work was judged. It starts no process.
func (lib *Library) JudgingIsDue() bool {
	came := fsutil.ReadState[time.Time](lib.worksFile())
	if lib.Project == nil || came.IsZero() {
		return false
	}
	judged := fsutil.ReadState[standings](lib.standingsFile())
	return judged.Head != lib.Project.HeadInFiles() || !judged.Works.Equal(came)
}

// JudgeWorks finds what has become of the work of each current lesson, by its
// from_branch, and keeps the answers for the hooks.
func (lib *Library) JudgeWorks(ctx context.Context) (verdicts map[string]landing.Verdict, err error) {
	err = lib.read(ctx, View{}, func(shelves, time.Time) error {
		verdicts, err = lib.judgeWorks(ctx)
		return err
	})
	return verdicts, err
}

// judgeWorks needs the index open.
func (lib *Library) judgeWorks(ctx context.Context) (map[string]landing.Verdict, error) {
	if lib.Project == nil || lib.Project.Bare || lib.own.index == nil {
		return nil, nil
	}
	if lib.work == nil {
		lib.work = &checkoutWork{branch: lib.Project.Branch()}
	}
	lib.work.judged = true
	var works []string
	for _, e := range lib.own.index.Entries() {
		if e.FromBranch != "" && e.CurrentAt(time.Now()) && lib.HasCodeOf(e.Project) {
			works = append(works, e.FromBranch)
		}
	}
	works = slices.Compact(slices.Sorted(slices.Values(works)))
	if len(works) == 0 {
		return nil, fsutil.Remove(lib.worksFile())
	}
	if !fsutil.Exists(lib.worksFile()) {
		lib.expectWorks()
	}
	came := fsutil.ReadState[time.Time](lib.worksFile())
	head := lib.Project.Head(ctx)
	if head == "" {
		return nil, nil
	}
	ledgerFile := lib.Local("cache", "landed", "ledger.json")
	ledger := fsutil.ReadState[landing.Ledger](ledgerFile)
	verdicts, err := ledger.Judge(ctx, lib.Project, head, works)
	if err != nil {
		return nil, fmt.Errorf("read the project's history: %w", err)
	}
	here, trunk := standings{Head: head, Branch: lib.work.branch, Works: came}, standings{}
	for _, work := range works {
		here.add(work, verdicts[work].Here)
		trunk.add(work, verdicts[work].OnTrunk)
	}
	lib.work.standings, lib.work.upToDate = &here, true
	return verdicts, errors.Join(fsutil.WriteJSON(ledgerFile, ledger), fsutil.WriteJSON(lib.standingsFile(), here), fsutil.WriteJSON(lib.trunkStandingsFile(), trunk))
}

// Doubts says in a few words each why the lesson may not hold in this checkout.
func (it Item) Doubts() (doubts []string) {
	if it.Unlanded != "" {
		doubts = append(doubts, "unlanded: "+it.Unlanded)
	}
	if it.CodeChanged != nil {
		doubts = append(doubts, it.CodeChanged.Note())
	}
	return doubts
}
