package shell

import (
	"net/url"
	"strings"
	"unicode"
	"unicode/utf8"
)

// maxMention bounds the work spent on one token or quotation.
const maxMention = 512

// MentionedPaths returns what looks like a file path in a prompt or a stack
// trace, in order and once each: slash-separated, relative or absolute as
// written, and without quotes, "@", "./" or a line number. It takes one pass.
func MentionedPaths(text string) []string {
	var paths []string
	seen := map[string]bool{}
	add := func(candidate string) {
		if p := asPath(candidate); p != "" && !seen[p] {
			seen[p] = true
			paths = append(paths, p)
		}
	}
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		if !endsToken(r) {
			size = strings.IndexFunc(text, endsToken)
			if size < 0 {
				size = len(text)
			}
			token := text[:size]
			if size <= maxMention && (strings.ContainsAny(token, `./\`) || strings.Contains(token, "file")) {
				splitBrackets(token, add)
			}
		} else if quoted := quotedPath(text[size:], r); quoted != "" {
			add(quoted)
			size += len(quoted)
		}
		text = text[size:]
	}
	return paths
}

func endsToken(r rune) bool {
	switch r {
	case '"', '\'', '`', '<', '>', '|', ',', ';', '=', '{', '}':
		return true
	}
	return r <= ' ' || r >= utf8.RuneSelf && (unicode.IsSpace(r) || unicode.IsPunct(r) || r == utf8.RuneError)
}

// quotedPath returns the text up to the closing quote if it is one path with
// spaces in it, as opposed to a sentence or a command.
func quotedPath(text string, quote rune) string {
	switch quote {
	case '“':
		quote = '”'
	case '"', '\'', '`':
	default:
		return ""
	}
	quoted, _, closed := strings.Cut(text[:min(len(text), maxMention)], string(quote))
	first, rest, spaced := strings.Cut(quoted, " ")
	if !closed || !spaced || !strings.ContainsAny(first, `/\`) || hasExtension(first) ||
		strings.ContainsRune(rest, '\n') {
		return ""
	}
	for word := range strings.SplitSeq(rest, " ") {
		if word == "" || strings.ContainsRune("-/.&|>", rune(word[0])) {
			return ""
		}
	}
	if !hasExtension(withoutLocation(quoted)) {
		return ""
	}
	return quoted
}

// splitBrackets cuts a token at brackets, as in [text](a.md) and Foo.run(Foo.java:7),
// but not at those that make up a folder's or a file's name, as in app/(shop)/[id].tsx.
func splitBrackets(token string, add func(string)) {
	start, open := 0, 0
	for i := range len(token) {
		switch c := token[i]; {
		case c != '(' && c != '[' && c != ')' && c != ']':
		case (c == '(' || c == '[') && (open > 0 || i > 0 && (token[i-1] == '/' || token[i-1] == '\\')):
			open++
		case open > 0:
			open--
		default:
			// "db.close()" is a call, but "a.ts(12,3)" is a place.
			isCall := c == '(' && (i+1 == len(token) || token[i+1] < '0' || token[i+1] > '9')
			if !isCall {
				add(token[start:i])
			}
			start = i + 1
		}
	}
	add(token[start:])
}

// withoutLocation drops ":12:3", "::test_name" and "#L10".
func withoutLocation(p string) string {
	drive := 0
	if hasDrive(p) {
		drive = 2
	}
	if i := strings.IndexAny(p[drive:], ":#"); i >= 0 {
		return p[:drive+i]
	}
	return p
}

// asPath returns the path in a candidate, or "".
func asPath(p string) string {
	p = trimIdeographs(strings.TrimLeft(p, "@*"))
	if rest, ok := strings.CutPrefix(p, "file://"); ok {
		if decoded, err := url.PathUnescape(rest); err == nil {
			rest = decoded
		}
		p = rest
		if len(p) > 0 && hasDrive(p[1:]) {
			p = p[1:]
		}
	}
	if strings.Contains(p, "://") {
		return ""
	}
	label, rest, labelled := strings.Cut(p, ":")
	if labelled && !hasDrive(p) && !strings.ContainsAny(label, `./\`) && !isWellKnownFile(label) {
		p = rest // as in "error:src/a.go" or "HEAD:go.mod"
	}
	p = strings.ReplaceAll(strings.TrimRight(withoutLocation(p), ".!?*"), `\`, "/")
	isPath := strings.Contains(p, "/") || hasExtension(p) && !strings.Contains(p, "@") || isWellKnownFile(p)
	if !isPath || !strings.ContainsFunc(p, unicode.IsLetter) || among(strings.ToLower(p), "e.g i.e and/or n/a i/o") {
		return ""
	}
	return cleanPath(p)
}

// trimIdeographs frees a path from the words that Chinese and Japanese write
// right up against it. Ideographs next to a slash or a dot belong to the path.
func trimIdeographs(p string) string {
	isIdeograph := func(r rune) bool {
		return r >= 0x3000 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul)
	}
	if rest := strings.TrimLeftFunc(p, isIdeograph); rest != "" && isLetter(rest[0]) {
		p = rest
	}
	if rest := strings.TrimRightFunc(p, isIdeograph); hasExtension(rest) {
		p = rest
	}
	return p
}

// hasExtension tells "main.go" and ".env" from "v1.2" and "fmt.Println".
func hasExtension(p string) bool {
	dot := strings.LastIndexByte(p, '.')
	if dot < 0 || dot > 0 && p[dot-1] == '.' {
		return false
	}
	extension := p[dot+1:]
	if extension == "" || len(extension) > 13 || !isLetter(extension[0]) {
		return false
	}
	for i := range len(extension) {
		if !isAlphanumeric(extension[i]) {
			return false
		}
	}
	return extension == strings.ToLower(extension) || extension == strings.ToUpper(extension)
}

func isWellKnownFile(name string) bool {
	return among(name, "Makefile Dockerfile Containerfile Jenkinsfile Gemfile Rakefile Procfile Justfile "+
		"Vagrantfile Caddyfile")
}
