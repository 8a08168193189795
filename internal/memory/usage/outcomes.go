package usage

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"time"
)

// Outcomes say what came of pauses and notes. A pause whose outcome was not seen
// is neither heeded nor passed over.
type Outcomes struct {
	Paused     int `json:"paused"`
	Heeded     int `json:"heeded"`      // the call changed or was dropped, or the duty was done first
	PassedOver int `json:"passed_over"` // the call was made all the same
	Noted      int `json:"noted"`       // notes on the text of an edit
	Amended    int `json:"amended"`     // that text was gone by the turn's end
	Repeated   int `json:"repeated"`    // corrections that said a lesson again
}

// Add adds other to o.
func (o *Outcomes) Add(other Outcomes) {
	o.Paused += other.Paused
	o.Heeded += other.Heeded
	o.PassedOver += other.PassedOver
	o.Noted += other.Noted
	o.Amended += other.Amended
	o.Repeated += other.Repeated
}

// Stopped returns how often an agent was seen to change course.
func (o Outcomes) Stopped() int { return o.Heeded + o.Amended }

// RulePrefix and a rule's name make the key of a rule.
const RulePrefix = "rule:"

// A Count is the outcomes that some lessons had together on one day. One pause
// for two lessons counts for each of them, and once in a sum.
type Count struct {
	Day  string   `json:"day"`  // as [time.DateOnly]; in what a team shares, the week's Monday
	Keys []string `json:"keys"` // by memory.Item.Key, or of a rule that names no lesson
	Outcomes
}

// Today returns the local day, as a [Count] has it.
func Today() string { return time.Now().Format(time.DateOnly) }

// WeekOf returns the Monday on or before a day, or "" if that is no day.
func WeekOf(day string) string {
	t, err := time.Parse(time.DateOnly, day)
	if err != nil {
		return ""
	}
	return t.AddDate(0, 0, -(int(t.Weekday())+6)%7).Format(time.DateOnly)
}

// WeeksAgo returns the Monday of the week that came n before this one.
func WeeksAgo(n int) string { return WeekOf(time.Now().AddDate(0, 0, -7*n).Format(time.DateOnly)) }

// merged joins the counts that have the same day and keys, and sorts them.
func merged(counts []Count) (joined []Count) {
	for _, c := range counts {
		slices.Sort(c.Keys)
	}
	order := func(a, b Count) int { return cmp.Or(strings.Compare(a.Day, b.Day), slices.Compare(a.Keys, b.Keys)) }
	slices.SortFunc(counts, order)
	for _, c := range counts {
		if last := len(joined) - 1; last >= 0 && order(joined[last], c) == 0 {
			joined[last].Add(c.Outcomes)
		} else {
			joined = append(joined, c)
		}
	}
	return joined
}

// Weeks is how many weeks a clone shares, and a report covers.
const Weeks = 12

// What one clone shares is bounded, since anyone who can push may have written it.
const (
	maxShared = 1000 // counts
	maxKeys   = 100
	maxNumber = 100_000
)

// ToShare returns the recent counts by week, of only the lessons that mayName accepts.
func ToShare(counts []Count, mayName func(key string) bool) (byWeek []Count) {
	first := WeeksAgo(Weeks - 1)
	for _, c := range counts {
		if c.Day = WeekOf(c.Day); c.Day >= first {
			byWeek = append(byWeek, c)
		}
	}
	byWeek = only(byWeek, mayName)
	return byWeek[max(0, len(byWeek)-maxShared):]
}

// ParseShared reads the JSON of another clone's [ToShare]. It leaves out what cannot be true.
func ParseShared(data []byte) (counts []Count) {
	var claimed []Count
	if json.Unmarshal(data, &claimed) != nil {
		return nil
	}
	for _, c := range claimed[max(0, len(claimed)-maxShared):] {
		numbers := []int{c.Paused, c.Heeded, c.PassedOver, c.Noted, c.Amended, c.Repeated}
		slices.Sort(c.Keys)
		c.Day, c.Keys = WeekOf(c.Day), slices.Compact(c.Keys)
		inRange := slices.Min(numbers) >= 0 && slices.Max(numbers) <= maxNumber
		if inRange && c.Day != "" && len(c.Keys) > 0 && len(c.Keys) <= maxKeys {
			counts = append(counts, c)
		}
	}
	return counts
}
