package lesson

import (
	"net/url"
	"slices"
	"strings"

	"gitmem/internal/markdown"
)

// A Link is a reference from a lesson's body to another lesson.
type Link struct {
	Target string // without alias or #part; a Markdown link keeps its ".md"
	Line   int    // in the body, from one
	Wiki   bool   // written as [[target]]
}

// Links returns the wikilinks and the relative Markdown links to .md files
// that stand outside code.
func Links(body string) []Link {
	if !strings.Contains(body, "[[") && !strings.Contains(body, "](") {
		return nil
	}
	var links []Link
	for n, line := range markdown.Prose(body) {
		for _, link := range lineLinks(line) {
			link.Line = n
			links = append(links, link)
		}
	}
	return links
}

// maxLink bounds the search for a link's end, which keeps a line linear.
const maxLink = 512

func lineLinks(line string) []Link {
	var links []Link
	for i := 0; i+2 < len(line); i++ {
		rest := line[i+2 : min(len(line), i+maxLink)]
		switch line[i : i+2] {
		case "[[":
			// A space inside the brackets is the shell's [[ test ]].
			inner, _, ok := strings.Cut(rest, "]]")
			if target := bareTarget(inner); ok && target != "" && !strings.ContainsAny(inner, "[]$") &&
				!strings.HasPrefix(inner, " -") {
				links = append(links, Link{Target: target, Wiki: true})
			}
		case "](":
			if target := markdownTarget(rest); target != "" {
				links = append(links, Link{Target: target})
			}
		}
	}
	return links
}

func markdownTarget(rest string) string {
	target, _, ok := strings.Cut(rest, ")")
	if strings.HasPrefix(rest, "<") {
		target, _, ok = strings.Cut(rest[1:], ">")
	}
	target, _, _ = strings.Cut(target, ` "`)
	target, _, _ = strings.Cut(strings.TrimSpace(target), "#")
	if plain, err := url.PathUnescape(target); err == nil {
		target = plain
	}
	if !ok || !strings.HasSuffix(target, ".md") || target[0] == '/' || target[0] == '~' ||
		strings.Contains(target, ":") {
		return ""
	}
	return target
}

func bareTarget(s string) string {
	s, _, _ = strings.Cut(s, "|")
	s, _, _ = strings.Cut(s, "#")
	return strings.TrimSpace(strings.TrimSuffix(s, `\`))
}

// references reads supersedes and superseded_by: ids, lists of them, links, or
// a link followed by prose.
func (e *entry) references() []string {
	var refs []string
	add := func(links []Link) bool {
		for _, link := range links {
			refs = append(refs, link.Target)
		}
		return len(links) > 0
	}
	if e.listed() == nil && add(lineLinks(e.text())) {
		return refs
	}
	for _, item := range e.commaList() {
		if add(lineLinks(item.text())) {
			continue
		}
		ref := item.word()
		if item.isQuoted() {
			refs = append(refs, ref)
			continue
		}
		for _, remark := range [...]string{" (", " — ", " -- "} {
			ref, _, _ = strings.Cut(ref, remark)
		}
		for ref := range strings.SplitSeq(ref, ",") {
			ref = bareTarget(strings.Trim(ref, "[]`\"' "))
			if !isNone(ref) {
				refs = append(refs, ref)
			}
		}
	}
	return slices.DeleteFunc(refs, func(ref string) bool { return ref == "" })
}
