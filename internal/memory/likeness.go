package memory

import (
	"math"
	"slices"
	"strings"
	"unicode"

	"gitmem/internal/index/words"
	"gitmem/internal/lesson"
)

// sameSubject is the overlap of their descriptions from which two lessons are about one thing,
// and sameStatement that from which they say the same of it. upkeep's TestCompare has the cases.
const sameSubject, sameStatement = 0.6, 0.8

// LeastSeries is how many lessons on one subject make a series; see [Profile.Relate].
const LeastSeries = 4

// A Profile is a lesson as sets of terms, to compare it with others.
type Profile struct {
	*lesson.Lesson
	Text    words.Set
	Subject words.Set // of the description, without numbers and words that affirm or deny
	numbers words.Set // of the description
}

// ProfileOf returns a lesson's profile.
func ProfileOf(l *lesson.Lesson, cache words.Cache) Profile {
	var subject, numbers []string
	for token := range words.Split(l.Description) {
		if unicode.IsDigit(rune(token[0])) {
			numbers = append(numbers, token)
		} else if !words.TakesSides(token) {
			subject = append(subject, cache.Terms(token)...)
		}
	}
	text := words.NewSet(cache.Terms(l.Description + "\n" + l.Action + "\n" + l.Body))
	return Profile{l, slices.Clone(text), words.NewSet(subject), words.NewSet(numbers)}
}

// A Relation is how one lesson stands to another. It is zero if they have little in common.
type Relation struct {
	Disagree   bool // otherwise they say the same
	Reason     string
	Similarity float64
}

// Relate is the one judge of duplicates and contradictions, for a write's advice and for `dream`.
// In a series, many lessons differ by a number alone, which is then no disagreement.
func (p Profile) Relate(other Profile, inSeries bool) (r Relation) {
	subject, text := p.Subject.Overlap(other.Subject), p.Text.Overlap(other.Text).OfBoth()
	related := subject.OfBoth() >= sameSubject && subject.Common >= 2
	restated := related && subject.OfBoth() >= sameStatement
	near := text >= words.NearlySame || restated && (text >= words.NearlySame/2 || subject.Common >= 4 && !inSeries)
	if !related && !near || p.Project != "" && other.Project != "" && !strings.EqualFold(p.Project, other.Project) {
		return r
	}
	switch {
	case words.Opposed(p.Description, other.Description),
		near && words.Opposed(p.Action+"\n\n"+p.Body, other.Action+"\n\n"+other.Body):
		r.Reason, r.Disagree = "one affirms what the other denies", true
	case restated && !inSeries && len(p.numbers) > 0 && len(other.numbers) > 0 && !slices.Equal(p.numbers, other.numbers):
		r.Reason, r.Disagree = "the same subject with different numbers", true
	case near:
		r.Reason = "nearly the same text"
	}
	// Whoever linked them has seen both.
	if r.Reason == "" || p.linksTo(other.ID) || other.linksTo(p.ID) {
		return Relation{}
	}
	r.Similarity = min(math.Round(100*max(text, (text+subject.OfBoth())/2))/100, 0.99)
	return r
}

func (p Profile) linksTo(id string) bool {
	return slices.ContainsFunc(lesson.Links(p.Body), func(link lesson.Link) bool {
		return strings.HasSuffix("/"+id, "/"+strings.TrimSuffix(link.Target, ".md"))
	})
}
