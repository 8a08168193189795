package cue

import (
	"math"
	"strings"

	"gitmem/internal/index/words"
)

// Code is what is known of the project's code; see package survey.
type Code interface {
	// FilesWithName counts the files that hold an identifier, and FilesEndingIn
	// those whose path has a tail. Both are 1 or less where nothing is known.
	FilesWithName(name string) int
	FilesEndingIn(tail string) int
	// FormerPaths lists what a file was called before it was renamed.
	FormerPaths(file string) []string
	// UsualLead is the lead in wording that one passage of the code in ten gives to some lesson.
	UsualLead() float64
}

// A Match is a cue that a lesson and an action have in common.
type Match struct {
	Cue
	Lessons int  // that have this cue
	Files   int  // of the project that it fits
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
	// Lead is how much closer the lesson's wording is to the changed lines than
	// that of the next few lessons, as a share of the project's usual lead.
	Lead  float64
	Words []string // those that give most of it
}

// A Verdict is what evidence comes to.
type Verdict struct {
	Score float64 // from Enough up, the lesson is worth a line
	// Reason is the match to tell the agent of. For Wording its text lists words.
	Reason Match
	Pauses bool
}

// The scores at which a lesson is shown, and at which it may pause an edit.
const (
	Enough = 1.0
	strong = 2.0
)

// What a cue is worth at full focus, if it is unique. The worth falls with the
// square of the focus. Results are flat around these values; docs/performance.md
// says how they were measured.
const (
	undoingWorth = 7.5 // a name that the edit removes, or adds against the lesson's warning
	usingWorth   = 3.2
	fileWorth    = 3.7
	leadWorth    = 1.08

	testShare    = 0.7 // of the lead: any test is worded like a lesson that quotes one
	namesCeiling = 3.2 // many names together are worth no more
	// A name may be in this many files before it counts for less: where it is
	// defined, and where it is tested. In nameSpread more it counts for a quarter.
	ownFiles, nameSpread = 2, 12.0
	maxCrowd             = 16 // lessons on one path, past which only the best few are shown anyway
)

// undoes reports whether an edit goes against what the lesson says of a name.
func (m Match) undoes() bool {
	return m.Kind == Name && (m.Fate == Removed && !m.Warned || m.Fate == Added && m.Warned)
}

// isWord reports whether the match is a name that may also be an ordinary word.
func (m Match) isWord() bool { return !isCoined(m.Text) && !strings.ContainsAny(m.Text, "-.") }

func (m Match) worth() float64 {
	worth, lessons := m.Focus*m.Focus, float64(m.Lessons)
	switch {
	case m.Kind == Name:
		if m.isWord() {
			worth /= 2
		}
		spread := 1 + float64(max(0, m.Files-ownFiles))/nameSpread
		worth /= math.Sqrt(lessons) * spread * spread
		if m.undoes() {
			return undoingWorth * worth
		}
		if m.Fate == Kept {
			worth *= m.Focus // most changes to a line leave its names alone
		}
		return usingWorth * worth
	case m.Kind == File && !strings.Contains(m.Text, "/"):
		return fileWorth * worth / float64(max(1, m.Files)*max(1, m.Files)) / math.Pow(lessons, 0.4)
	}
	return fileWorth * worth / float64(max(1, m.Files)) / math.Pow(min(lessons, maxCrowd), 0.25)
}

// Weigh judges the evidence for an edit of file, in a store of so many lessons.
func (e Evidence) Weigh(file string, lessons int) Verdict {
	// A small store names few things, so that being named at all says more.
	scarcity := 1 + 6/float64(lessons+2)
	var names, place float64
	var best, undone Match
	var bestWorth, undoneWorth float64
	for _, m := range e.Matches {
		worth := scarcity * m.worth()
		if m.Kind == Name {
			names += worth
		} else {
			place = max(place, worth)
		}
		if worth > bestWorth {
			best, bestWorth = m, worth
		}
		if m.undoes() && !m.isWord() && worth > undoneWorth {
			undone, undoneWorth = m, worth
		}
	}
	wording := leadWorth * e.Lead
	if IsTest(file) {
		wording *= testShare
	}
	v := Verdict{Score: names/(1+names/namesCeiling) + place + wording, Reason: best}
	// A document that mentions a name does nothing to it.
	v.Pauses = !IsProse(file) && v.Score >= Enough && (undoneWorth >= 1.5*Enough || v.Score >= strong && undoneWorth >= Enough/4)
	if v.Pauses {
		v.Reason = undone
	} else if bestWorth < wording/5 {
		v.Reason = Match{Cue: Cue{Kind: Wording, Text: strings.Join(e.Words, ", ")}}
	}
	return v
}

// LeastUsualLead keeps a small store from speaking at one edit in ten, as its
// survey alone would have it: most code has nothing to do with a few lessons.
func LeastUsualLead(lessons int) float64 { return 0.04 + 2/float64(lessons+10) }

// WordWeight says, from 0 to 1, how telling a term is that some of a store's
// lessons have. A small store cannot show which words are common, so it is
// padded with imaginary lessons that use everyday words.
func WordWeight(term string, have, lessons int) float64 {
	const imaginary = 30.0
	holders := float64(have) + imaginary*words.Commonness(term)
	total := float64(lessons) + imaginary
	return math.Log((total+1)/(holders+0.5)) / math.Log(total+1)
}
