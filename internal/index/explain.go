package index

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"gitmem/internal/textutil"
)

// An Explanation says why a lesson scored, and why it is or is not confident.
type Explanation struct {
	Terms    []TermMatch `json:"terms"`             // most points first
	Pairs    []string    `json:"pairs,omitempty"`   // terms that are neighbours in both query and lesson
	Missing  []string    `json:"missing,omitempty"` // words of the query that the lesson lacks
	Common   float64     `json:"common"`            // the factor on the points for words that are common anywhere
	Name     float64     `json:"name"`              // the factor for words of the lesson's name or section's heading
	Form     float64     `json:"form"`              // the factor for being a very short lesson, or a section
	Section  int         `json:"section,omitempty"` // the one that was scored in place of the lesson, from one
	Context  bool        `json:"context,omitempty"` // the session's files or last answer speak for it
	Needed   float64     `json:"needed"`            // the score from which this lesson is worth showing
	Strength float64     `json:"strength"`          // the score over that
	Reason   string      `json:"reason"`
}

// A TermMatch is one term of the query that a lesson has.
type TermMatch struct {
	Word    string   `json:"word"` // as written in the query
	Term    string   `json:"term"` // what the lesson has: a stem, a part of the word, or a synonym
	Synonym bool     `json:"synonym,omitempty"`
	Fields  []string `json:"fields"`
	Lessons int      `json:"lessons"` // how many have the term
	Weight  float64  `json:"weight"`  // about 1 for a rare term
	Points  float64  `json:"points"`  // with bonuses for pairs and the best passage
}

const (
	maxMissing  = 12
	maxWordSize = 60 // characters
)

// explain describes the document that was rated last.
func (sc *scorer) explain(r rating) *Explanation {
	why := &Explanation{Needed: round(r.needed), Common: round(r.common), Name: round(r.named), Form: round(r.form)}
	found := map[string]bool{}
	credited := make([]bool, len(sc.terms))
	for slot, t := range sc.terms {
		m := TermMatch{Word: textutil.Head(t.word, maxWordSize), Term: t.text, Synonym: t.meaning != t,
			Lessons: t.lessons, Weight: round(t.weight)}
		for f, n := range sc.counts[slot] {
			if n > 0 {
				m.Fields = append(m.Fields, field(f).String())
			}
		}
		if m.Fields == nil {
			continue
		}
		if !credited[t.scoresIn()] { // a word and its synonyms earn points once
			m.Points, credited[t.scoresIn()] = round(sc.points[t.scoresIn()]), true
		}
		why.Terms, found[t.word] = append(why.Terms, m), true
	}
	slices.SortStableFunc(why.Terms, func(a, b TermMatch) int { return cmp.Compare(b.Points, a.Points) })
	for i, p := range sc.pairs {
		if a, b := p.slots(); sc.pairsSeen[i] > 0 {
			why.Pairs = append(why.Pairs, sc.terms[a].text+" "+sc.terms[b].text)
		}
	}
	for _, t := range slices.Concat(sc.unknown, sc.terms) {
		if !found[t.word] && t.weight > chatterWeight && len(why.Missing) < maxMissing {
			why.Missing, found[t.word] = append(why.Missing, textutil.Head(t.word, maxWordSize)), true
		}
	}
	return why
}

func round(x float64) float64 { return math.Round(100*x) / 100 }

func (v verdict) reason(h Hit, best float64) string {
	switch v {
	case tooWeak:
		return fmt.Sprintf("%.2f is under the %.2f that it needs", h.Score, h.rating.needed)
	case farBehind:
		return fmt.Sprintf("%.2f is too far behind the best score, %.2f", h.Score, best)
	case hasKeywords:
		return "the query is only keywords, and the lesson has them all"
	case doubtful:
		return fmt.Sprintf("%.2f reaches the %.2f that one line needs, but not the %.2f of a confident match", h.Score,
			h.rating.needed, h.rating.sure())
	}
	return fmt.Sprintf("%.2f reaches the %.2f that it needs", h.Score, h.rating.needed)
}

// Lines gives the terms, pairs and missing words as text, one fact a line.
func (why *Explanation) Lines() []string {
	var lines []string
	for _, m := range why.Terms {
		name := m.Word
		if m.Synonym {
			name += " (synonym " + m.Term + ")"
		} else if !strings.EqualFold(m.Word, m.Term) {
			name += " (" + m.Term + ")"
		}
		lines = append(lines, fmt.Sprintf("%.2f  %s in %s; weight %.2f, in %d of the lessons",
			m.Points, name, strings.Join(m.Fields, ", "), m.Weight, m.Lessons))
	}
	if len(why.Pairs) > 0 {
		lines = append(lines, "side by side: "+strings.Join(why.Pairs, ", "))
	}
	if why.Common < 1 {
		lines = append(lines, fmt.Sprintf("x %.2f  these words are common in any project", why.Common))
	}
	if why.Name > 1 {
		lines = append(lines, fmt.Sprintf("x %.2f  they are in its name", why.Name))
	}
	if why.Section > 0 {
		lines = append(lines, fmt.Sprintf("x %.2f  section %d alone is scored", why.Form, why.Section))
	} else if why.Form > 1 {
		lines = append(lines, fmt.Sprintf("x %.2f  it is so short that all of it is its subject", why.Form))
	}
	if why.Context {
		lines = append(lines, "the session's files or last answer speak for it")
	}
	if len(why.Missing) > 0 {
		lines = append(lines, "lacks: "+strings.Join(why.Missing, ", "))
	}
	return lines
}
