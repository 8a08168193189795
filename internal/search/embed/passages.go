package embed

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"gitmem/internal/lesson"
	"gitmem/internal/markdown"
	"gitmem/internal/textutil"
)

const (
	// passageTokens is how much of a passage the local model reads, and
	// passageBytes about as much English.
	passageTokens = 128
	passageBytes  = 560
	// minPassage is the size under which a section shares a passage with the next.
	minPassage = 250
	// maxPassages bounds the time that one long lesson takes.
	maxPassages = 24
)

// passages cuts a lesson into texts that a small model can each read whole:
// what the lesson says of itself, and then the start of each section.
func passages(l *lesson.Lesson) []string {
	title := strings.NewReplacer("-", " ", "_", " ").Replace(path.Base(l.ID))
	texts := []string{plain(title + ". " + summary(l))}
	var pending string
	for _, section := range markdown.Sections(l.Body) {
		// Code would use up a passage and say little to a model of prose. The search by words still finds it.
		pending += " " + plain(markdown.WithoutFences(section.Text))
		if len(pending) >= minPassage {
			texts = append(texts, title+":"+pending)
			pending = ""
		}
	}
	if len(texts) == 1 || len(pending) >= minPassage/4 {
		texts = append(texts, cmp.Or(l.Description, title)+":"+pending)
	}
	if len(texts) <= maxPassages {
		return texts
	}
	spread := make([]string, maxPassages)
	for i := range spread {
		spread[i] = texts[i*len(texts)/maxPassages]
	}
	return spread
}

// summary is what a lesson's frontmatter says that it is about.
func summary(l *lesson.Lesson) string {
	lines := []string{cmp.Or(l.Description, l.ID), l.Trigger, l.Action}
	return strings.Join(slices.Concat(lines, l.Keywords, l.Symptoms), " ")
}

// plain drops Markdown's marks, since each costs a token, and what no model would reach.
func plain(text string) string {
	fields := strings.FieldsFunc(textutil.Head(text, 4*passageBytes), func(r rune) bool {
		return r <= ' ' || strings.ContainsRune("#*`|>", r)
	})
	return strings.Join(slices.DeleteFunc(fields, func(f string) bool { return strings.Trim(f, "-=:") == "" }), " ")
}
