package memory

import (
	"context"
	"fmt"
	"time"

	"gitmem/internal/local"
)

const (

	// ignoredFrom is how many hints of a lesson that nobody ever opens make it suspect.
	ignoredFrom = 20
	ignoredBar  = 1.4
	// Each dismissal doubles a lesson's bar, and puts it above the hint that was dismissed.
	dismissalStep   = 2.0
	dismissalMargin = 1.1
)

// A Use is what this machine has learned of how one lesson's hints are taken.
// Only hints that gitmem guessed count: a rule or a lesson's own paths are the
// team's word. Each lesson has a file of its own, so that a hook reads little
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
		reasons = append(reasons, fmt.Sprintf("hinted %d times on this machine, and never opened or confirmed", u.Hints))
	}
	return reasons
}

// UseOf returns what is known of the use of this version of a lesson.
func (lib *Library) UseOf(item Item) Use {
	u := local.Load[Use](lib.local, local.Uses.For(item.Key()))
	if u.Rev != item.Rev {
		return Use{Key: item.Key(), Opened: u.Opened, Rev: item.Rev}
	}
	return u
}

func (lib *Library) saveUse(u Use) error { return lib.local.Save(local.Uses.For(u.Key), u) }

// NoteHint counts a guessed hint that reached an agent.
func (lib *Library) NoteHint(item Item, strength float64) error {
	u := lib.UseOf(item)
	u.Hints++
	u.LastHint, u.LastStrength = time.Now(), strength
	if u.Hints == ignoredFrom && u.ignored() {
		u.Raised = u.LastHint
	}
	return lib.saveUse(u)
}

// NoteOpened records that someone went on to read a lesson that had been hinted.
func (lib *Library) NoteOpened(item Item) error {
	u := lib.UseOf(item)
	if u.Opened || u.Hints == 0 {
		return nil
	}
	u.Opened = true
	return lib.saveUse(u)
}

// Dismiss records that a hint of a lesson was not useful, which raises its bar on this machine.
func (lib *Library) Dismiss(item Item) (Use, error) {
	u := lib.UseOf(item)
	u.Dismissals++
	u.Raised = time.Now()
	u.RaisedBar = max(dismissalStep*u.Bar(), dismissalMargin*u.LastStrength)
	return u, lib.saveUse(u)
}

// Vouch records that a lesson is of use after all, which puts its bar back.
func (lib *Library) Vouch(item Item) (Use, error) {
	u := lib.UseOf(item)
	u.Opened, u.Dismissals, u.RaisedBar = true, 0, 0
	return u, lib.saveUse(u)
}

// RestoreUse puts back what [Library.UseOf] returned before a dismissal or a confirmation.
func (lib *Library) RestoreUse(u Use) error { return lib.saveUse(u) }

// vouchFor is [Library.Vouch] for a lesson that has just been confirmed.
func (lib *Library) vouchFor(ctx context.Context, id string) error {
	item, err := lib.Find(ctx, id, View{})
	if err == nil {
		_, err = lib.Vouch(item)
	}
	return err
}

// A Used is a lesson with its use.
type Used struct {
	Item
	Use Use `json:"use"`
}

// LastHinted returns the lesson of the latest guessed hint on this machine.
func (lib *Library) LastHinted(ctx context.Context) (item Item, found bool) {
	var latest time.Time
	for _, used := range lib.uses(ctx, func(u Use) bool { return u.Hints > 0 }) {
		if used.Use.LastHint.After(latest) {
			item, latest = used.Item, used.Use.LastHint
		}
	}
	return item, !latest.IsZero()
}

// Unhelpful lists the current lessons whose bar is raised, in no order.
func (lib *Library) Unhelpful(ctx context.Context) []Used {
	return lib.uses(ctx, func(u Use) bool { return u.Bar() > 1 })
}

func (lib *Library) uses(ctx context.Context, keep func(Use) bool) (found []Used) {
	for _, listed := range lib.local.List(local.Uses) {
		u := local.Load[Use](lib.local, listed.File)
		if !keep(u) {
			continue
		}
		if item, err := lib.Find(ctx, u.Key, View{}); err == nil && item.Key() == u.Key && item.Rev == u.Rev && item.Current() {
			found = append(found, Used{item, u})
		}
	}
	return found
}
