package graph

import (
	"regexp"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"gitmem/internal/markdown"
	"gitmem/internal/textutil"
)

const (
	kindIssue = "issue"
	kindFile  = "file"
)

var entityKinds = [...]string{"person", "company", "tool", "proj", "case", kindIssue, kindFile}

// parseEntity reads "KIND:NAME" or "#NUMBER".
func parseEntity(ref string) (kind, name string, ok bool) {
	if number, ok := strings.CutPrefix(ref, "#"); ok && number != "" && strings.Trim(number, "0123456789") == "" {
		return kindIssue, number, true
	}
	prefix, name, _ := strings.Cut(ref, ":")
	name = textutil.Squeeze(name)
	for _, kind := range entityKinds {
		if name != "" && strings.EqualFold(prefix, kind) {
			return kind, name, true
		}
	}
	return "", "", false
}

// IsEntity reports whether a link's target is an entity, which needs no lesson.
func IsEntity(target string) bool {
	_, _, ok := parseEntity(target)
	return ok
}

// entityKey makes one entity of "Ann Lee" and "ann-lee". Paths are exact.
func entityKey(kind, name string) string {
	if kind != kindFile {
		name = strings.ReplaceAll(strings.ReplaceAll(fold(name), "-", " "), "_", " ")
	}
	return kind + ":" + name
}

func fold(text string) string { return strings.ReplaceAll(strings.ToLower(text), "ё", "е") }

func unbracket(ref string) string {
	return strings.TrimSuffix(strings.TrimPrefix(strings.TrimSpace(ref), "[["), "]]")
}

// findEntities returns the entities that ref may mean, with or without a kind.
func (g *Graph) findEntities(ref string) (found []int) {
	kinds, name := entityKinds[:], unbracket(ref)
	if kind, bare, ok := parseEntity(name); ok {
		kinds, name = []string{kind}, bare
	}
	for _, kind := range kinds {
		if i, ok := g.entities[entityKey(kind, name)]; ok {
			found = append(found, i)
		}
	}
	return found
}

// Spelling returns an entity as running text would have it: "Ann" for
// "person:Ann" and "#42" for "issue:42". Other text comes back as it is.
func Spelling(ref string) string {
	kind, name, ok := parseEntity(unbracket(ref))
	switch {
	case !ok:
		return unbracket(ref)
	case kind == kindIssue:
		return "#" + name
	}
	return name
}

var (
	// No leading zero and at most five digits: the rest are colours. What may
	// come before rules out &#39;, other/repo#1 and the link target ](#1).
	issuePattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?:^|[\s,;:*"«\[]|(?:^|[^\]])\(|\b(?:PR|MR|[Ii]ssue))#([1-9][0-9]{0,4})\b`)
	})
	colourBefore = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)(?:colou?r|background|fill|stroke|solid|цвет)\s*[:=]?$`)
	})
)

// issueNumbers returns the numbers of the issues that text cites outside code.
func issueNumbers(text string) (numbers []string) {
	if !mayCite(text) {
		return nil
	}
	for _, line := range markdown.Prose(text) {
		if !mayCite(line) {
			continue
		}
		for _, m := range issuePattern().FindAllStringSubmatchIndex(line, -1) {
			before := strings.TrimRight(line[max(0, m[2]-24):m[2]-1], ` "`)
			if !colourBefore().MatchString(before) {
				numbers = append(numbers, line[m[2]:m[3]])
			}
		}
	}
	return numbers
}

// mayCite reports whether a text has "#" before a digit. Passing over the many
// texts whose only "#" starts a heading takes a quarter off a graph command.
func mayCite(text string) bool {
	for found := true; found; {
		if _, text, found = strings.Cut(text, "#"); text != "" && '1' <= text[0] && text[0] <= '9' {
			return true
		}
	}
	return false
}

// names reports whether folded text has the folded name as whole words.
func names(text, name string) bool {
	// Chinese and Japanese put no space around a name.
	joins := func(r rune, _ int) bool {
		return unicode.In(r, unicode.Letter, unicode.Digit) && !unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana)
	}
	for at := 0; name != ""; at++ {
		i := strings.Index(text[at:], name)
		if i < 0 {
			break
		}
		at += i
		if !joins(utf8.DecodeLastRuneInString(text[:at])) && !joins(utf8.DecodeRuneInString(text[at+len(name):])) {
			return true
		}
	}
	return false
}

// NamedIn returns the nodes that a text names, in order of id within lessons
// and of first use within entities. A lesson counts only if its stem is more
// than one plain word, since such a word is seldom meant as its name.
func (g *Graph) NamedIn(text string) []Node {
	text = fold(text)
	found := []Node{}
	for _, n := range g.nodes {
		name := n.spelling()
		if (n.Kind != KindLesson || strings.ContainsAny(name, "-_")) && names(text, fold(name)) {
			found = append(found, n)
		}
	}
	return found
}

// spelling returns a node as running text would name it.
func (n Node) spelling() string {
	if n.Kind == KindLesson {
		return n.ID[strings.LastIndex(n.ID, "/")+1:]
	}
	return Spelling(n.ID)
}
