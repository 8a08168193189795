package lesson

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"gitmem/internal/glob"
	"gitmem/internal/textutil"
)

// Parse reads a lesson file. The error is a *Problem; a value that cannot be
// read costs only that value and is listed in Warnings.
func Parse(id string, data []byte) (*Lesson, error) {
	l, err := ParseKeys(id, data)
	if err == nil {
		l.describe()
	}
	return l, err
}

// ParseKeys is [Parse] without the slower half of its work: it takes no title or description from the body.
func ParseKeys(id string, data []byte) (*Lesson, error) {
	d, problem := read(data)
	if problem != nil {
		problem.File = id + ".md"
		return nil, problem
	}
	return d.lesson(id), nil
}

func (d *document) lesson(id string) *Lesson {
	l := &Lesson{ID: id, Body: d.bodyText(), Other: d.strayLines()}
	for _, i := range d.stray {
		l.Warnings = append(l.Warnings, Problem{Line: i + 1, Cause: `this header line is not "key: value"`})
	}
	var single []string // known keys that take one value
	for _, e := range d.entries {
		switch kind := e.row.kind; {
		case kind == anchorList && e.path == "" && e.keys != nil: // one map, straight under the key
			l.addAnchors(e, anchorOf(e.keys))
		case kind == stampKey || e.empty() || e.isBraced():
		case kind == unknownKey || !e.counts():
			l.Other = append(l.Other, collect(e.list(), (*entry).text)...)
		case kind.isList():
			l.addList(e)
		case !slices.Contains(single, e.key):
			single = append(single, e.key)
			l.setValue(d.find(e.key))
		}
	}
	l.Private, l.Sensitive = d.privacy()
	if e := d.find("category"); e != nil && l.Topic == "" {
		l.Topic = textutil.Squeeze(e.word())
	}
	for i := range keys {
		if k := &keys[i]; k.kind > textList && k.field != nil { // only prose may repeat itself
			list := k.field(l).(*[]string)
			*list = textutil.Unique(*list)
		}
	}
	if Closed(l.Status) {
		l.Status = foldStatus(l.Status)
	}
	l.Private = l.Private || inFolder(id, "user", "private")
	if inFolder(id, "archive", "_archive") {
		l.Status = Archived
	}
	l.Status, l.Type = cmp.Or(l.Status, Active), cmp.Or(l.Type, folderType(id))
	for i := range l.Warnings {
		l.Warnings[i].File = id + ".md"
	}
	return l
}

// folderType is how a wiki without headers gives a lesson its type.
func folderType(id string) string {
	switch folder, _, nested := strings.Cut(id, "/"); folder {
	case "user", "feedback", "projects", "decisions", "references":
		if nested {
			return strings.TrimSuffix(folder, "s")
		}
	}
	return ""
}

func (l *Lesson) warn(e *entry, format string, args ...any) {
	l.Warnings = append(l.Warnings, Problem{Line: e.start + 1, Cause: e.name + ": " + fmt.Sprintf(format, args...)})
}

func (l *Lesson) setValue(e *entry) {
	if e.row.field == nil {
		if _, ok := parseBool(e.word()); !ok && e.row.kind == privacyKey {
			l.warn(e, "%q is neither true nor false, so it counts as true", clip(e.word()))
		}
		return
	}
	switch field := e.row.field(l); e.row.kind {
	case textKey:
		*field.(*string) = textutil.Squeeze(e.text())
	case wordKey:
		*field.(*string) = textutil.Squeeze(e.word())
	case lowerKey:
		*field.(*string) = strings.ToLower(textutil.Squeeze(e.word()))
	case dateKey:
		*field.(*time.Time) = l.date(e)
	case shareKey:
		*field.(*float64) = l.share(e)
	case flagKey:
		on, ok := parseBool(e.word())
		if on {
			*field.(*bool) = true
		} else if !ok {
			l.warn(e, "%q is neither true nor false", clip(e.word()))
		}
	}
}

func (l *Lesson) addList(e *entry) {
	if strings.HasPrefix(e.first, "[") && closingBracket(e.joined()) < 0 {
		l.warn(e, `the list has no closing "]"`)
	}
	if e.row.kind == anchorList {
		l.addAnchors(e, e.strings()...)
		return
	}
	list := e.row.field(l).(*[]string)
	for _, item := range e.strings() {
		if e.row.kind == fnmatchList {
			item = glob.FromFnmatch(item)
		}
		*list = append(*list, item)
	}
}

func (l *Lesson) addAnchors(e *entry, anchors ...string) {
	for _, written := range anchors {
		if a, err := ParseAnchor(written); err == nil {
			l.Anchors = append(l.Anchors, a)
		} else if written != "" {
			l.warn(e, "%v", err)
		}
	}
}

// strings returns the items of a list, read as its key requires.
func (e *entry) strings() []string {
	switch e.row.kind {
	case keywordList, phraseList:
		words := collect(e.commaList(), (*entry).phrase)
		if len(words) == 1 && e.listed() == nil && !e.isQuoted() && e.row.kind == keywordList {
			return strings.Fields(words[0])
		}
		return words
	case lineList:
		var lines []string
		for _, text := range collect(e.list(), (*entry).text) {
			for line := range strings.Lines(text) {
				lines = append(lines, strings.TrimSpace(line))
			}
		}
		return slices.DeleteFunc(lines, func(line string) bool { return line == "" })
	case wordList, fnmatchList:
		return collect(e.commaList(), (*entry).word)
	case referenceList:
		return e.references()
	case anchorList:
		return collect(e.commaList(), (*entry).anchor)
	}
	return collect(e.list(), (*entry).text)
}

// phrase reads a keyword, which may be "issue #42" and be followed by a comment.
func (e *entry) phrase() string {
	item := *e
	if !e.isQuoted() && !e.isBlock() {
		item.first, _ = cutRemark(e.first)
	}
	return textutil.Squeeze(item.text())
}

func (l *Lesson) date(e *entry) time.Time {
	s, _, _ := strings.Cut(e.word(), " (")
	if isNone(s) {
		return time.Time{}
	}
	t, err := ParseDate(s)
	if err != nil {
		l.warn(e, "%v", err)
	} else if len(s) > 2 && strings.ContainsAny(s[:3], "./") && t.Day() == int(t.Month()) {
		// The next date written this way would be ambiguous.
		l.warn(e, "read %q as %s; write dates as YYYY-MM-DD", s, FormatDate(t))
	}
	return t
}

func (l *Lesson) share(e *entry) float64 {
	s, percent := strings.CutSuffix(strings.ToLower(e.word()), "%")
	switch s {
	case "high":
		return 0.9
	case "medium":
		return 0.7
	case "low":
		return 0.4
	}
	f, err := strconv.ParseFloat(strings.Replace(strings.TrimSpace(s), ",", ".", 1), 64)
	if percent {
		f /= 100
	}
	if err == nil && f >= 0 && f <= 1 {
		return f
	}
	l.warn(e, "%q is not a number from 0 to 1", clip(e.word()))
	return 0
}

func isNone(s string) bool {
	switch strings.ToLower(s) {
	case "", "null", "none", "nil", "n/a", "never", "~", "-", "—":
		return true
	}
	return false
}

// clip shortens a value for a message.
func clip(s string) string { return textutil.Shorten(s, 60) }
