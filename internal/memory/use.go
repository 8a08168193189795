package memory

import (
	"context"
	"fmt"
	"time"

	"gitmem/internal/local"
)

const (
	// After ignoredFrom hints of a lesson that nobody has opened, its bar rises to ignoredBar.
	ignoredFrom = 20
	ignoredBar  = 1.4
	// Each dismissal doubles a lesson's bar, and puts it above the hint that was dismissed.
	dismissalStep   = 2.0
	dismissalMargin = 1.1
)

// A Use is what this machine has learned of how one lesson's hints are taken.
// Only hints that gitmem guessed count: the team itself chose its rules and a
// lesson's paths. Each lesson has a file of its own, so that a hook reads little
// and needs no lock; at worst, two hooks at once count one hint.
type Use struct {
	Key    string `json:"key"`              // see [Item.Key]
	Opened bool   `json:"opened,omitempty"` // or confirmed, ever

	// The rest is about one version. A lesson that is changed starts afresh.
	Rev          string    `json:"rev"`
	Hints        int       `json:"hints,omitempty"`
	LastHint     time.Time `json:"last_hint,omitzero"`
	LastStrength float64   `json:"last_strength,omitempty"`
	Dismissals   int       `json:"dismissals,omitempty"`
	RaisedBar    float64   `json:"raised_bar,omitempty"` // by those
	Raised       time.Time `json:"raised,omitzero"`      // when the bar last rose
}

func (u Use) ignored() bool { return !u.Opened && u.Hints >= ignoredFrom }

// Bar returns the strength that a guessed hint of the lesson needs: 1 as a rule.
func (u Use) Bar() float64 {
	if u.ignored() {
		return max(ignoredBar, u.RaisedBar)
	}
	return max(1, u.RaisedBar)
}

// Complaints says in words why the bar is raised, if it is.
func (u Use) Complaints() (reasons []string) {
	switch {
	case u.Dismissals == 1:
		reasons = append(reasons, "a hint of it was dismissed as not useful")
	case u.Dismissals > 1:
		reasons = append(reasons, fmt.Sprintf("%d hints of it were dismissed as not useful", u.Dismissals))
	}
	if u.ignored() {
		reasons = append(reasons,
			fmt.Sprintf("hinted %d times on this machine, and never opened or confirmed", u.Hints))
	}
	return reasons
}

// Hinted returns u after a guessed hint has reached an agent.
func (u Use) Hinted(strength float64) Use {
	u.Hints++
	u.LastHint, u.LastStrength = time.Now(), strength
	if u.Hints == ignoredFrom && u.ignored() {
		u.Raised = u.LastHint
	}
	return u
}

// Dismissed returns u after a hint was found not useful, which raises the bar.
func (u Use) Dismissed() Use {
	u.Dismissals++
	u.Raised, u.RaisedBar = time.Now(), max(dismissalStep*u.Bar(), dismissalMargin*u.LastStrength)
	return u
}

// Vouched returns u after the lesson was found to be of use after all, which puts the bar back.
func (u Use) Vouched() Use {
	u.Opened, u.Dismissals, u.RaisedBar = true, 0, 0
	return u
}

// UseOf returns what is known of the use of this version of a lesson.
func (lib *Library) UseOf(item Item) Use {
	u := local.Load[Use](lib.local, local.Uses.For(item.Key()))
	if u.Rev != item.Rev {
		return Use{Key: item.Key(), Opened: u.Opened, Rev: item.Rev}
	}
	return u
}

// SaveUse replaces what [Library.UseOf] returns.
func (lib *Library) SaveUse(u Use) error { return lib.local.Save(local.Uses.For(u.Key), u) }

// NoteOpened records that someone went on to read a lesson that had been hinted.
func (lib *Library) NoteOpened(item Item) error {
	u := lib.UseOf(item)
	if u.Opened || u.Hints == 0 {
		return nil
	}
	u.Opened = true
	return lib.SaveUse(u)
}

// Read is Get for a person or an agent who asked to read the lesson: it also notes that the lesson was opened.
func (m *Memory) Read(ctx context.Context, ref string, view View) (*Detail, error) {
	d, err := m.Get(ctx, ref, view)
	if err != nil {
		return nil, err
	}
	if err := m.NoteOpened(d.Item); err != nil {
		m.Warn(err)
	}
	return d, nil
}

// Dismiss records that a hint of a lesson was not useful, which raises its bar on this machine.
func (lib *Library) Dismiss(item Item) (Used, error) {
	u := lib.UseOf(item).Dismissed()
	return Used{item, u}, lib.SaveUse(u)
}

// Vouch records that a lesson is of use after all, which takes back [Library.Dismiss].
func (lib *Library) Vouch(item Item) (Used, error) {
	u := lib.UseOf(item).Vouched()
	return Used{item, u}, lib.SaveUse(u)
}

// A Used is a lesson with its use.
type Used struct {
	Item
	Use Use `json:"use"`
}

// Uses lists, in no order, the current lessons whose use keep accepts.
func (lib *Library) Uses(ctx context.Context, keep func(Use) bool) (found []Used) {
	for _, listed := range lib.local.List(local.Uses) {
		u := local.Load[Use](lib.local, listed.File)
		if !keep(u) {
			continue
		}
		item, err := lib.Find(ctx, u.Key, View{})
		if err == nil && item.Key() == u.Key && item.Rev == u.Rev && item.Current() {
			found = append(found, Used{item, u})
		}
	}
	return found
}
