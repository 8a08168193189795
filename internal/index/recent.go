package index

import (
	"math"
	"slices"
	"strings"

	"gitmem/internal/glob"
)

const (
	maxFiles     = 16 // from the end of Query.Context
	maxFileWords = 6  // of those, whose paths are read as words
)

// recent is what a session was about just before its prompt. By itself that
// calls up far more wrong lessons than right ones, so it only moves the score
// of a lesson that the prompt matches too.
type recent struct {
	collection *collection
	files      []string
	text       string
	scorer     *scorer // made on first use: most prompts bring no lesson near its bar
}

func newRecent(c *collection, q Query) *recent {
	files := q.Context[max(0, len(q.Context)-maxFiles):]
	text := q.Answer + "\n\n" + strings.Join(files[max(0, len(files)-maxFileWords):], " ")
	return &recent{collection: c, files: files, text: strings.TrimSpace(strings.ReplaceAll(text, "/", " "))}
}

// support returns the factor for a lesson's score: above one if the session was
// about its subject, and a little under one if it was about something else.
func (r *recent) support(s *segment, doc int, patterns []string) float64 {
	if r.text == "" {
		return 1
	}
	if r.scorer == nil {
		r.scorer = newScorer(newPlan(r.collection, r.text))
	}
	rated := r.scorer.rate(s, doc)
	match := min(recentMost, rated.points/math.Pow(1+rated.mass, 0.4))
	factor := math.Exp(recentEffect * (match - recentUsual))
	if slices.ContainsFunc(patterns, r.hasFile) {
		factor = max(1, factor) + pathsBonus
	}
	return factor
}

func (r *recent) hasFile(pattern string) bool {
	return !ForEveryFile(pattern) && slices.ContainsFunc(r.files, func(file string) bool {
		return glob.Match(pattern, file)
	})
}

// ForEveryFile reports whether a pattern, such as * or **/*.*, says nothing of
// which files it is for. Other tools' rules have them to mean "anywhere".
func ForEveryFile(pattern string) bool {
	return strings.Contains(pattern, "*") && !strings.Contains(pattern, "/.") && !strings.HasPrefix(pattern, ".*") &&
		strings.Trim(pattern, "*/. ") == ""
}
