package memory

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"gitmem/internal/local"
	"gitmem/internal/memory/usage"
	"gitmem/rules"
)

const (
	// Each dismissal doubles a lesson's bar, and puts it above the hint that was dismissed.
	dismissalStep   = 2.0
	dismissalMargin = 1.1
	// ignoredFrom is how many of a trigger's pauses in a row are passed over before it counts as ignored.
	ignoredFrom = 5
)

// A Use is what decides, on this machine, how readily one lesson speaks: how its guessed hints
// and its pauses have been taken. Each lesson has a file of its own, so that a hook reads little
// and needs no lock; at worst, two hooks at once count as one. Package usage has the counts for people.
type Use struct {
	Key string `json:"key"` // see [Item.Key]
	// PassedOver counts, by [Item.TriggerID], the pauses that have been passed over since one was heeded.
	PassedOver map[string]int `json:"passed_over,omitempty"`
	Raised     time.Time      `json:"raised,omitzero"` // when the last complaint arose

	// The rest is about one version. A lesson that is changed starts afresh.
	Rev          string    `json:"rev"`
	Hints        int       `json:"hints,omitempty"`
	LastHint     time.Time `json:"last_hint,omitzero"`
	LastStrength float64   `json:"last_strength,omitempty"`
	Dismissals   int       `json:"dismissals,omitempty"`
	RaisedBar    float64   `json:"raised_bar,omitempty"` // by those
}

// TriggerID names one of the lesson's triggers, or with nil its derived cues, together with what the
// lesson says. It outlasts a change of the other keys, such as a teammate's confirmation.
func (it Item) TriggerID(t *rules.Trigger) string {
	line := ""
	if t != nil {
		line = t.String()
	}
	return local.Digest(line + "\n" + it.Description + "\n" + it.ShortBody)
}

// RuleID is [Item.TriggerID] for all of a rule's triggers.
func (lib *Library) RuleID(name string) string {
	return local.Digest(fmt.Sprint(lib.Rules().TriggersOf(name)))
}

// Bar returns the strength that a guessed hint of the lesson needs: 1 as a rule.
func (u Use) Bar() float64 { return max(1, u.RaisedBar) }

// Ignored reports whether a trigger's pauses have been passed over again and again.
func (u Use) Ignored(triggerID string) bool { return u.PassedOver[triggerID] >= ignoredFrom }

// Hinted returns u after a guessed hint has reached an agent.
func (u Use) Hinted(strength float64) Use {
	u.Hints++
	u.LastHint, u.LastStrength = time.Now(), strength
	return u
}

// Paused returns u after a trigger's pause was heeded or passed over.
func (u Use) Paused(triggerID string, heeded bool) Use {
	counts := map[string]int{}
	maps.Copy(counts, u.PassedOver)
	if counts[triggerID]++; heeded {
		delete(counts, triggerID)
	}
	if u.PassedOver = counts; counts[triggerID] == ignoredFrom {
		u.Raised = time.Now()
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
	u.Dismissals, u.RaisedBar = 0, 0
	return u
}

// UseOf returns what is known of the use of this version of a lesson.
func (lib *Library) UseOf(item Item) Use { return lib.useOf(item.Key(), item.Rev) }

// UseOfRule returns what is known of a rule's pauses.
func (lib *Library) UseOfRule(name string) Use { return lib.useOf(usage.RulePrefix+name, "") }

func (lib *Library) useOf(key, rev string) Use {
	u := local.Load[Use](lib.local, local.Uses.For(key))
	if u.Key != key {
		return Use{Key: key, Rev: rev}
	}
	return u.at(rev)
}

// at returns what still holds of u for a version of its lesson.
func (u Use) at(rev string) Use {
	if u.Rev != rev {
		return Use{Key: u.Key, PassedOver: u.PassedOver, Raised: u.Raised, Rev: rev}
	}
	return u
}

// SaveUse replaces what [Library.UseOf] returns.
func (lib *Library) SaveUse(u Use) error { return lib.local.Save(local.Uses.For(u.Key), u) }

// forgetUse erases all that this machine has counted of a lesson.
func (lib *Library) forgetUse(ctx context.Context, key string) error {
	err := errors.Join(lib.local.Remove(local.Uses.For(key)), usage.Forget(ctx, lib.local, key))
	if lib.opts.Forget != nil {
		err = errors.Join(err, lib.opts.Forget(ctx, lib.local, key))
	}
	return err
}

// Dismiss records that a hint of a lesson was not useful, which raises its bar on this machine.
func (lib *Library) Dismiss(item Item) (Used, error) {
	u := lib.UseOf(item).Dismissed()
	return Used{item, u}, lib.SaveUse(u)
}

// Vouch records that a lesson is of use after all. That takes back [Library.Dismiss], and lets it pause again.
func (lib *Library) Vouch(item Item) (Used, error) {
	u := lib.UseOf(item).Vouched()
	u.PassedOver = nil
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
		if err == nil && item.Key() == u.Key && item.Current() && keep(u.at(item.Rev)) {
			found = append(found, Used{item, u.at(item.Rev)})
		}
	}
	return found
}

// Complaints says in words why the lesson speaks less readily on this machine, if it does.
func (u Used) Complaints() (reasons []string) {
	switch n := u.Use.Dismissals; {
	case n == 1:
		reasons = append(reasons, "it was shown, and dismissed as not useful")
	case n > 1:
		reasons = append(reasons, fmt.Sprintf("it was shown, and dismissed as not useful, %d times", n))
	}
	for _, t := range append(slices.Clone(u.Triggers()), nil) {
		if !u.Use.Ignored(u.TriggerID(t)) {
			continue
		}
		cause := "a guess from its text"
		if t != nil {
			cause = "`" + t.Line() + "`"
		}
		reasons = append(reasons, fmt.Sprintf("agents passed over %d pauses in a row for %s, "+
			"which no longer pauses on this machine; change its `when`", ignoredFrom, cause))
	}
	return reasons
}

// An IgnoredRule is a rule whose pauses have been passed over again and again.
type IgnoredRule struct {
	Name       string
	PassedOver int       // in a row
	Since      time.Time // when that became too many
}

// IgnoredRules lists such rules by name.
func (lib *Library) IgnoredRules() (found []IgnoredRule) {
	for _, listed := range lib.local.List(local.Uses) {
		u := local.Load[Use](lib.local, listed.File)
		if name, isRule := strings.CutPrefix(u.Key, usage.RulePrefix); isRule && u.Ignored(lib.RuleID(name)) {
			found = append(found, IgnoredRule{name, u.PassedOver[lib.RuleID(name)], u.Raised})
		}
	}
	slices.SortFunc(found, func(a, b IgnoredRule) int { return cmp.Compare(a.Name, b.Name) })
	return found
}
