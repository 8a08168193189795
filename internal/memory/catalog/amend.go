package catalog

import (
	"net/url"
	"strings"

	"gitmem/rules"
)

// Amend changes one lesson's line in a rendered catalog, which costs far less
// than listing every lesson. e is nil if the lesson is to be left out. It
// returns false if a heading would have to come or go; then call [Render].
func Amend(text, id string, e *Entry, settings *rules.Settings) (string, bool) {
	from, to, found := listIn(text)
	if !found {
		return text, false
	}
	list := text[from:to]
	oldFrom, oldTo := 0, 0
	if at := lastIndex(list, "]("+target(id+".md")+")\n"); at >= 0 {
		oldFrom, oldTo = strings.LastIndexByte(list[:at], '\n')+1, at+strings.IndexByte(list[at:], '\n')+1
	}
	if e != nil {
		at, found := placeFor(list, *e, settings.Topics())
		if !found {
			return text, false
		}
		line := e.line()
		list = list[:at] + line + list[at:]
		if at <= oldFrom && oldTo > 0 {
			oldFrom, oldTo = oldFrom+len(line), oldTo+len(line)
		}
	}
	if oldTo > 0 {
		indent := list[oldFrom : oldFrom+len("- [")]
		above := list[strings.LastIndexByte(list[:max(oldFrom-1, 0)], '\n')+1:]
		if !strings.HasPrefix(above, indent) && !strings.HasPrefix(list[oldTo:], indent) {
			return text, false
		}
		list = list[:oldFrom] + list[oldTo:]
	}
	return text[:from] + list + text[to:], true
}

// placeFor returns where in the list an entry's line belongs, if its group is there.
func placeFor(list string, e Entry, topics []rules.Topic) (at int, found bool) {
	heading, prefix := topicHeading(e.Topic, topics), "- ["
	at = strings.Index(list, heading)
	if at < 0 || strings.Contains(list[at+1:], heading) {
		return 0, false
	}
	at += len(heading)
	if e.Subtopic != "" {
		section, _, _ := strings.Cut(list[at:], "\n\n")
		within := strings.Index("\n"+section, "\n"+subtopicHeading(e.Subtopic))
		if within < 0 {
			return 0, false
		}
		at, prefix = at+within+len(subtopicHeading(e.Subtopic)), "  - ["
	}
	for line := range strings.Lines(list[at:]) {
		link := strings.LastIndex(line, "](")
		if !strings.HasPrefix(line, prefix) || link < 0 {
			break
		}
		if id, _ := url.PathUnescape(strings.TrimSuffix(line[link+len("]("):], ".md)\n")); id >= e.ID {
			break
		}
		at += len(line)
	}
	return at, true
}
