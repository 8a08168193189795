package session

import (
	"slices"
	"strings"
	"time"

	"gitmem/internal/fsutil"
)

// Models is the state of the check that the model line-up is still the one the
// settings describe.
type Models struct {
	Checked  time.Time `json:"checked,omitzero"`
	Result   string    `json:"result,omitempty"` // "verified" or "changed"
	Note     string    `json:"note,omitempty"`
	Families []string  `json:"families,omitempty"` // known besides those in the settings
	Asked    time.Time `json:"asked,omitzero"`
}

const modelsFile = "models.json"

// Models returns the state of the model check.
func (d Dir) Models() Models { return fsutil.ReadState[Models](d.path(modelsFile)) }

// SaveModels replaces it.
func (d Dir) SaveModels(m Models) error { return fsutil.WriteJSON(d.path(modelsFile), m) }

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
