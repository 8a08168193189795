package cue

import (
	"math"
	"strings"

	"gitmem/internal/index/words"
)

// A Match is a cue that a lesson and an action have in common.
type Match struct {
	Cue
	Lessons int  // that have this cue
	Fate    Fate // of a name
}

// A Fate is what an edit does to a name.
type Fate int

// The fates, as in [Edit].
const (
	Added Fate = iota
	Removed
	Kept
)

// Evidence is all that ties one lesson to one edit or read.
type Evidence struct {
	Matches []Match
	// Lead is how much closer the lesson's wording is to the changed code than that of the next few lessons.
	Lead float64
}

// A Verdict is what evidence comes to.
type Verdict struct {
	Score float64 // from Enough up, the lesson is worth a line
	// Reason is the match to tell the agent of. For Wording the index gives it a text, which lists words.
	Reason Match
	Pauses bool
}

// Enough is the score at which a lesson is shown.
const Enough = 1.0

// What a cue is worth at full focus, if one lesson has it. The worth falls with the square
// of the focus. Results are flat around these values; docs/performance.md has the measurements.
const (
	nameWorth   = 7.5
	warnedWorth = 12.0 // a name that the edit adds against the lesson's warning
	fileWorth   = 3.7

	pausingWorth = 2.5 // from which one name that the edit goes against pauses it
	namesCeiling = 3.2 // many names together are worth no more
	testShare    = 0.5 // a test repeats the names and words of what it tests
	maxCrowd     = 16  // lessons on one path, past which only the best few are shown anyway
)

// contradicts reports whether an edit goes against what the lesson says of a name.
func (m Match) contradicts() bool {
	return m.Kind == Name && (m.Fate == Removed && !m.Warned || m.Fate == Added && m.Warned)
}

func (m Match) worth() float64 {
	focus, lessons := m.Focus*m.Focus, float64(m.Lessons)
	switch {
	case m.Kind == Name:
		worth := nameWorth
		if m.Warned && m.Fate == Added {
			worth = warnedWorth
		}
		if isPlainWord(m.Text) {
			worth /= 2
		}
		return worth * focus / math.Pow(lessons, 0.6)
	case m.Kind == File && !strings.Contains(m.Text, "/"): // a bare name may mean another file
		return fileWorth * focus / math.Pow(lessons, 0.4)
	}
	return fileWorth * focus / math.Pow(min(lessons, maxCrowd), 0.25)
}

// Weigh judges the evidence for an edit of file, in a store of so many lessons.
func (e Evidence) Weigh(file string, lessons int) Verdict {
	// A small store names few things, so that being named at all says more.
	scarcity := 1 + 20/float64(lessons+10)
	var names, place float64
	var best, against Match
	for _, m := range e.Matches {
		if m.Kind == Name {
			names += scarcity * m.worth()
		} else {
			place = max(place, scarcity*m.worth())
		}
		if best.Kind == "" || m.worth() > best.worth() {
			best = m
		}
		if m.contradicts() && !isPlainWord(m.Text) && (against.Kind == "" || m.worth() > against.worth()) {
			against = m
		}
	}
	wording := e.Lead / tellingLead(lessons)
	if IsTest(file) {
		names, wording = testShare*names, testShare*wording
	}
	v := Verdict{Score: names/(1+names/namesCeiling) + place + wording, Reason: best}
	switch {
	case against.Kind != "" && against.worth() >= pausingWorth && !IsProse(file):
		v.Reason, v.Pauses = against, true
	case best.Kind == "" || scarcity*best.worth() < wording/5:
		v.Reason = Match{Cue: Cue{Kind: Wording}}
	}
	return v
}

// tellingLead is the lead in wording that is enough by itself. It is higher in a small store,
// where a lesson has few rivals to lead.
func tellingLead(lessons int) float64 { return max(0.085, 0.035+1.7/float64(lessons+10)) }

// WordWeight says, from 0 to 1, how telling a term is that some of a store's
// lessons have. A small store cannot show which words are common, so it is
// padded with imaginary lessons that use everyday words.
func WordWeight(term string, have, lessons int) float64 {
	const imaginary = 30.0
	holders := float64(have) + imaginary*words.Commonness(term)
	total := float64(lessons) + imaginary
	return math.Log((total+1)/(holders+0.5)) / math.Log(total+1)
}
