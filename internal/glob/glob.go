// Package glob matches project-relative, slash-separated paths against the
// patterns people write in lessons and rules. Call [Match].
//
// The dialect:
//
//   - "*" and "?" stay inside one path segment; "**" spans folders; "{a,b}" is either.
//   - A pattern that names a folder matches everything under it, with or
//     without a trailing slash.
//   - A pattern without a slash, such as "*.go", matches at any depth, as in
//     .gitignore. A leading "./" or "/" ties it to the project's root.
//   - Brackets are ordinary characters, because web frameworks put them in file
//     names ("app/[id]/page.tsx"). Only a class with a range, such as "[0-9]",
//     is also read as a class.
//   - A backslash is a Windows separator unless it escapes a bracket or a brace.
//
// Case matters, as it does to git, unless a [Case] says otherwise.
package glob

import (
	"errors"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/text/unicode/norm"
)

// maxAlternatives bounds brace expansion, which is exponential in the number of groups.
const maxAlternatives = 1024

var (
	errUnbalanced = errors.New("its braces do not balance")
	errTooMany    = errors.New("its braces expand to too many patterns")
)

// A Case says whether patterns mind case. It should be that of the disk that holds the files.
type Case bool

// The two cases.
const (
	MindCase   Case = false
	IgnoreCase Case = true
)

// Match is [Case.Match] for [MindCase].
func Match(pattern, name string) bool { return MindCase.Match(pattern, name) }

// Match reports whether pattern matches name or a folder that holds it.
// An invalid pattern matches nothing.
func (c Case) Match(pattern, name string) bool {
	var room [1]alternative // most patterns have no braces, and so need no memory
	return c.appendCompiled(room[:0], pattern).Match(c.Name(name))
}

// A Name is a path in the form in which a [Pattern] compares it.
type Name string

// Name prepares a path for the patterns of this case.
func (c Case) Name(name string) Name {
	return Name(c.fold(strings.TrimPrefix(norm.NFC.String(name), "./")))
}

func (c Case) fold(text string) string {
	if c == MindCase {
		return text
	}
	return strings.Map(func(r rune) rune { return unicode.ToLower(unicode.ToUpper(r)) }, text)
}

// A Pattern is a glob that is ready to be tried on many names.
type Pattern []alternative

// An alternative is a pattern without braces.
type alternative struct {
	body     string
	anchored bool
	// Every name that it matches starts with prefix, and holds needle.
	prefix, needle string
}

// Compile prepares a pattern. An invalid one matches nothing.
func (c Case) Compile(pattern string) Pattern { return c.appendCompiled(nil, pattern) }

func (c Case) appendCompiled(compiled Pattern, pattern string) Pattern {
	pattern = c.fold(normalize(pattern))
	if pattern == "" {
		return nil
	}
	alternatives := []string{pattern}
	if strings.Contains(pattern, "{") {
		alternatives, _ = Expand(pattern)
	}
	for _, text := range alternatives {
		var a alternative
		a.body, a.anchored = split(text)
		if a.anchored {
			a.prefix = literalPrefix(a.body)
		}
		a.needle = longestLiteral(a.body)
		compiled = append(compiled, a)
	}
	return compiled
}

// longestLiteral returns the longest part of a name in a pattern, up to its first bracket.
func longestLiteral(body string) (longest string) {
	start := 0
	for i := range len(body) + 1 {
		end := i == len(body) || body[i] == '['
		if end || body[i] == '*' || body[i] == '?' || body[i] == '/' || body[i] == '\\' {
			if i-start > len(longest) {
				longest = body[start:i]
			}
			start = i + 1
		}
		if end {
			break
		}
	}
	return longest
}

// Match reports whether the pattern matches name or a folder that holds it.
func (p Pattern) Match(name Name) bool {
	return name != "" && slices.ContainsFunc(p, func(a alternative) bool { return a.match(string(name)) })
}

// Reaches reports whether the pattern may match something inside a folder. The root is ".".
func (p Pattern) Reaches(folder Name) bool {
	inside := string(folder) + "/"
	return folder == "." || slices.ContainsFunc(p, func(a alternative) bool {
		return strings.HasPrefix(inside, a.prefix) || strings.HasPrefix(a.prefix, inside)
	})
}

// Check explains why a pattern can never match, or returns nil.
func Check(pattern string) error {
	pattern = normalize(pattern)
	switch {
	case pattern == "":
		return errors.New("the pattern is empty")
	case !utf8.ValidString(pattern):
		return errors.New("the pattern is not valid UTF-8")
	case pattern[0] == '!':
		return errors.New(`a leading "!" does not negate a pattern`)
	case slices.Contains(strings.Split(pattern, "/"), ".."):
		return errors.New(`".." leaves the project; patterns start at its root`)
	case strings.HasPrefix(pattern, "~/") || len(pattern) > 2 && pattern[1:3] == ":/":
		return errors.New("the path is absolute; patterns start at the project's root")
	}
	_, err := Expand(pattern)
	return err
}

// Prefix returns literal text that every path matching pattern starts with, or "".
func Prefix(pattern string) string {
	alternatives, err := Expand(normalize(pattern))
	if err != nil {
		return ""
	}
	var common string
	for i, alternative := range alternatives {
		body, anchored := split(alternative)
		if !anchored {
			return ""
		}
		literal := literalPrefix(body)
		if i == 0 {
			common = literal
		}
		for !strings.HasPrefix(literal, common) {
			_, size := utf8.DecodeLastRuneInString(common)
			common = common[:len(common)-size]
		}
	}
	return common
}

// normalize composes accents (macOS hands out decomposed names) and turns
// Windows separators into slashes.
func normalize(pattern string) string {
	pattern = norm.NFC.String(strings.TrimSpace(pattern))
	if !strings.Contains(pattern, `\`) {
		return pattern
	}
	out := []byte(pattern)
	for i, c := range out {
		if c == '\\' && (i+1 == len(out) || !strings.ContainsRune("[]{}", rune(out[i+1]))) {
			out[i] = '/'
		}
	}
	return string(out)
}

// split strips the slashes around a brace-free pattern and says whether it is
// tied to the root.
func split(pattern string) (body string, anchored bool) {
	anchored = pattern == "." || pattern == "./" || pattern == "/" ||
		strings.Contains(strings.TrimSuffix(pattern, "/"), "/")
	body = strings.TrimPrefix(path.Clean(pattern), "/")
	if pattern != "" && (body == "" || body == ".") {
		body = "**"
	}
	return body, anchored
}

// literalPrefix leaves off a final slash, since "a/**" also matches "a".
func literalPrefix(body string) string {
	if i := strings.IndexAny(body, `*?[\`); i >= 0 {
		return strings.TrimSuffix(body[:i], "/")
	}
	return body
}

func (a alternative) match(name string) bool {
	if !strings.HasPrefix(name, a.prefix) || !strings.Contains(name, a.needle) {
		return false
	}
	if a.body[len(a.prefix):] == "/**" { // the commonest kind
		return len(name) == len(a.prefix) || name[len(a.prefix)] == '/'
	}
	if matchBody(escape(a.body, false), name, a.anchored) {
		return true
	}
	return strings.Contains(a.body, "[") && matchBody(escape(a.body, true), name, a.anchored)
}

func matchBody(body, name string, anchored bool) bool {
	if !anchored {
		for segment := range strings.SplitSeq(name, "/") {
			if doublestar.MatchUnvalidated(body, segment) {
				return true
			}
		}
		return false
	}
	if doublestar.MatchUnvalidated(body, name) {
		return true
	}
	// "docs/*" is the folder's own files; only a named folder takes in all below it.
	return !strings.HasSuffix(body, "/*") && doublestar.MatchUnvalidated(body+"/**", name)
}

// escape makes brackets and leftover braces literal for doublestar, except,
// with classes, brackets that hold only ranges.
func escape(body string, classes bool) string {
	if !strings.ContainsAny(body, "[]{}") {
		return body
	}
	var out strings.Builder
	for i := 0; i < len(body); i++ {
		switch c := body[i]; {
		case c == '\\' && i+1 < len(body):
			out.WriteString(body[i : i+2])
			i++
		case c == '[' && classes && classLength(body[i:]) > 0:
			n := classLength(body[i:])
			out.WriteString(body[i : i+n])
			i += n - 1
		case strings.IndexByte("[]{}", c) >= 0:
			out.WriteByte('\\')
			out.WriteByte(c)
		default:
			out.WriteByte(c)
		}
	}
	return out.String()
}

// classLength measures a class such as "[0-9a-f]" at the start of s. It gives
// 0 for anything else, a route parameter such as "[post-slug]" included.
func classLength(s string) int {
	i := 1
	if i < len(s) && (s[i] == '!' || s[i] == '^') {
		i++
	}
	first := i
	for i+2 < len(s) && s[i+1] == '-' && s[i] >= '0' && s[i] < s[i+2] && s[i+2] <= 'z' &&
		!strings.ContainsAny(s[i:i+3], `\[]`) {
		i += 3
	}
	if i == first || i == len(s) || s[i] != ']' {
		return 0
	}
	return i + 1
}

// Expand lists the patterns that braces stand for. Braces without a comma,
// as in "{{name}}/setup.py", are part of a file's name.
func Expand(pattern string) ([]string, error) {
	var done []string
	for todo := []string{pattern}; len(todo) > 0; {
		p := todo[0]
		todo = todo[1:]
		cuts, err := firstGroup(p)
		if err != nil {
			return nil, err
		}
		if cuts == nil {
			done = append(done, p)
		}
		for i := 1; i < len(cuts); i++ {
			todo = append(todo, p[:cuts[0]]+p[cuts[i-1]+1:cuts[i]]+p[cuts[len(cuts)-1]+1:])
		}
		if len(done)+len(todo) > maxAlternatives {
			return nil, errTooMany
		}
	}
	return done, nil
}

// firstGroup returns the offsets of the opening brace, the commas and the
// closing brace of the first group to close that has a comma.
func firstGroup(pattern string) ([]int, error) {
	var open [][]int
	for i := 0; i < len(pattern); i++ {
		last := len(open) - 1
		switch c := pattern[i]; {
		case c == '\\':
			i++
		case c == '{':
			open = append(open, []int{i})
		case c == ',' && last >= 0:
			open[last] = append(open[last], i)
		case c == '}' && last < 0:
			return nil, errUnbalanced
		case c == '}' && len(open[last]) > 1:
			return append(open[last], i), nil
		case c == '}':
			open = open[:last]
		}
	}
	if len(open) > 0 {
		return nil, errUnbalanced
	}
	return nil, nil
}
