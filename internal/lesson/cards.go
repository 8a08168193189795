package lesson

import (
	"fmt"
	"strings"
	"time"

	"gitmem/internal/markdown"
)

// A CardKind, a kind of dated text, is also how its archive files' names begin.
type CardKind string

// The kinds.
const (
	Precedent CardKind = "precedents"
	Marker    CardKind = "session-end-markers"
)

// A Card is a dated text that moves from a lesson to the archive of its quarter
// when it is old: call [CutCards] on the body, and [AddCards] on the archive.
//
// A precedent is a paragraph that opens with a bold label holding a keyword and
// a date; a marker is a dated comment on a line of its own:
//
//	**Precedent 2026-03-01:** what happened
//	<!-- 2026-03-01 a1b2c3d #tag — summary -->
type Card struct {
	Kind   CardKind
	Date   time.Time
	Source string // the lesson's id
	Text   string
}

// Stem returns the name of the card's archive file, without folder or ".md".
func (c Card) Stem() string {
	return fmt.Sprintf("%s-%d-Q%d", c.Kind, c.Date.Year(), (c.Date.Month()+2)/3)
}

// CutOptions say what is old. A zero time means that nothing of that kind is.
type CutOptions struct {
	Keyword                         string
	PrecedentsBefore, MarkersBefore time.Time
}

// CutCards returns a lesson's body without its old cards. It hands each to file,
// whose result follows the label that a precedent leaves behind.
func CutCards(id, body string, opts CutOptions, file func(Card) (pointer string)) string {
	if !strings.Contains(body, "<!--") && (opts.Keyword == "" || !strings.Contains(body, opts.Keyword)) {
		return body
	}
	lines := strings.Split(body, "\n")
	prose := make([]bool, len(lines))
	for n := range markdown.Prose(body) {
		prose[n-1] = !strings.HasPrefix(lines[n-1], "    ") && !strings.HasPrefix(lines[n-1], "\t")
	}
	var kept []string
	for i := 0; i < len(lines); i++ {
		line := lines[i]
		if date, ok := markerDate(line); ok && prose[i] && date.Before(opts.MarkersBefore) {
			file(Card{Marker, date, id, strings.TrimSpace(line)})
			continue
		}
		if p, ok := precedentAt(lines, prose, i, opts.Keyword); ok && p.date.Before(opts.PrecedentsBefore) {
			line, i = p.bullet+p.label+" "+file(Card{Precedent, p.date, id, p.text}), p.last
			if p.rest != "" {
				// What followed on its last line stays, and may be a precedent itself.
				lines[i], i = strings.Repeat(" ", len(p.bullet))+p.rest, i-1
			}
		}
		kept = append(kept, line)
	}
	return strings.Join(kept, "\n")
}

func markerDate(line string) (time.Time, bool) {
	inner, opened := strings.CutPrefix(strings.TrimSpace(line), "<!--")
	inner, after, closed := strings.Cut(inner, "-->")
	if !opened || !closed || after != "" {
		return time.Time{}, false
	}
	day, _, _ := strings.Cut(strings.TrimSpace(inner), " ")
	date, err := time.Parse(time.DateOnly, day)
	return date, err == nil
}

type precedent struct {
	date          time.Time
	bullet, label string
	text          string // with its label
	last          int    // its last line
	rest          string // of that line
}

// cutLabel splits a leading "**Label:**" or "**Label**:" from a text.
func cutLabel(text string) (label, rest string, ok bool) {
	inner, opened := strings.CutPrefix(text, "**")
	name, rest, closed := strings.Cut(inner[:min(len(inner), 300)], "**")
	if !opened || !closed {
		return "", text, false
	}
	size := len(name) + len("****")
	if strings.HasPrefix(rest, ":") {
		size++
	} else if !strings.HasSuffix(name, ":") {
		return "", text, false
	}
	return text[:size], text[size:], true
}

func cutBullet(line string) (bullet, text string) {
	text = strings.TrimLeft(line, " ")
	if strings.HasPrefix(text, "- ") || strings.HasPrefix(text, "* ") {
		text = text[len("- "):]
	}
	return line[:len(line)-len(text)], text
}

func precedentAt(lines []string, prose []bool, at int, keyword string) (p precedent, ok bool) {
	bullet, text := cutBullet(lines[at])
	label, first, labelled := cutLabel(text)
	if !prose[at] || !labelled || keyword == "" || !strings.HasPrefix(label[len("**"):], keyword) ||
		IsCardPointer(first) {
		return p, false
	}
	p = precedent{bullet: bullet, label: label, last: at}
	p.date, ok = dateIn(label)
	if !ok {
		return p, false
	}
	var story []string
	for line := first; ; line = lines[p.last] {
		line, p.rest = cutAdvice(line)
		story = append(story, line)
		if next := p.last + 1; p.rest != "" || next == len(lines) || endsParagraph(lines[next], bullet) {
			break
		}
		p.last++
	}
	p.text = label + strings.Join(story, "\n")
	return p, strings.TrimSpace(p.text) != label
}

// cutAdvice splits a line where another label begins: "**How to apply:**" is
// the lesson, and not part of the story before it.
func cutAdvice(line string) (story, rest string) {
	for at := 0; ; at++ {
		next := strings.Index(line[at:], " **")
		if next < 0 {
			return line, ""
		}
		at += next
		if _, _, ok := cutLabel(line[at+1:]); ok && strings.Count(line[:at], "`")%2 == 0 {
			return line[:at], line[at+1:]
		}
	}
}

func endsParagraph(line, bullet string) bool {
	nextBullet, text := cutBullet(line)
	if _, _, labelled := cutLabel(text); labelled || strings.TrimSpace(line) == "" {
		return true
	}
	if strings.TrimSpace(bullet) != "" && strings.TrimSpace(nextBullet) != "" && len(nextBullet) <= len(bullet) {
		return true
	}
	text = strings.TrimSpace(text)
	if heading := strings.TrimLeft(text, "#"); heading != text && strings.HasPrefix(heading, " ") {
		return true
	}
	for _, opening := range []string{
		"<!--", "---", "**How to apply", "How to apply", "**Why", "Why:", "**Как применять", "Как применять",
	} {
		if strings.HasPrefix(text, opening) {
			return true
		}
	}
	return markdown.LooksLikeFence(text)
}

// IsCardPointer reports whether a text holds the link that archiving left, whatever words were set then.
func IsCardPointer(text string) bool {
	return strings.Contains(text, string(Precedent)+"-") && strings.Contains(text, "-Q") && strings.Contains(text, "](")
}

func dateIn(label string) (time.Time, bool) {
	for at := 0; at+len(time.DateOnly) <= len(label); at++ {
		if label[at+len("2006")] == '-' {
			if date, err := time.Parse(time.DateOnly, label[at:at+len(time.DateOnly)]); err == nil {
				return date, true
			}
		}
	}
	return time.Time{}, false
}
