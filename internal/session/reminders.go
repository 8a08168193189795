package session

import (
	"context"
	"slices"
	"strings"
	"time"

	"gitmem/internal/local"
)

// Reminders says what agents were lately asked for on this machine, so that they are not asked too often.
type Reminders struct {
	Lessons Backoff   `json:"lessons,omitzero"`
	Dream   time.Time `json:"dream,omitzero"` // when a start last mentioned it
	Models  Models    `json:"models,omitzero"`
}

// LastReminders returns them as they stand.
func LastReminders(d local.Dir) Reminders { return local.Load[Reminders](d, local.Reminders) }

// UpdateReminders changes them, one process at a time.
func UpdateReminders(ctx context.Context, d local.Dir, change func(*Reminders)) error {
	return local.Update(ctx, d, local.Reminders, change)
}

// A Backoff spaces out, across sessions, reminders that yield nothing.
type Backoff struct {
	Fruitless int `json:"fruitless"` // in a row
	Skip      int `json:"skip"`      // occasions to pass over before the next
}

// Models is the state of the check that the model line-up is still the one the
// settings describe.
type Models struct {
	Checked  time.Time `json:"checked,omitzero"`
	Result   string    `json:"result,omitempty"` // "verified" or "changed"
	Note     string    `json:"note,omitempty"`
	Families []string  `json:"families,omitempty"` // known besides those in the settings
	Asked    time.Time `json:"asked,omitzero"`
}

// Known adds the recorded families to those of the settings.
func (m Models) Known(configured []string) []string {
	known := slices.Clone(configured)
	for _, family := range m.Families {
		if !slices.Contains(known, family) {
			known = append(known, family)
		}
	}
	return known
}

// CheckDue reports whether hours have passed since the last of these times.
// Zero hours turn the check off.
func CheckDue(hours int, times ...time.Time) bool {
	last := slices.MaxFunc(times, time.Time.Compare)
	return hours > 0 && !last.IsZero() && time.Since(last) >= time.Duration(hours)*time.Hour
}

// OfFamily reports whether a model's name holds that of one of the families.
func OfFamily(model string, families []string) bool {
	return slices.ContainsFunc(families, func(family string) bool {
		return family != "" && strings.Contains(strings.ToLower(model), strings.ToLower(family))
	})
}
