package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/alecthomas/participle/v2/lexer"

	"gitmem/internal/glob"
	"gitmem/internal/textutil"
)

// A Kind is a kind of thing that an agent does or meets.
type Kind int

// The kinds, each with the text of its [Subject].
const (
	Read    Kind = iota // a project-relative, slash-separated path
	Edit                // likewise; any of Create, Modify and Delete
	Command             // a shell command line
	Prompt              // what the user typed
	Error               // the output of a failed command
	Create              // the path of a file that did not exist
	Modify              // the path of a file that exists before and after
	Delete              // the path of a file that is removed or moved away
	Tool                // a tool's name, as the client gives it
)

// kinds says what the language knows of each kind. To add one, add a constant and
// a row, and have the caller match a [Subject] of that kind.
var kinds = [...]struct {
	word      string
	takes     patternKind // what a text in quotes is after that word
	refusable bool        // it comes before a call that can be refused
	// adds and removes are set if its subject has such text, for "adding" and "removing".
	adds, removes bool
}{
	Read:    {word: "read", takes: globPattern, refusable: true},
	Edit:    {word: "edit", takes: globPattern, refusable: true, adds: true, removes: true},
	Command: {word: "command", takes: phrasePattern, refusable: true},
	Prompt:  {word: "prompt", takes: phrasePattern},
	Error:   {word: "error", takes: phrasePattern},
	Create:  {word: "create", takes: globPattern, refusable: true, adds: true},
	Modify:  {word: "modify", takes: globPattern, refusable: true, adds: true, removes: true},
	Delete:  {word: "delete", takes: globPattern, refusable: true, removes: true},
	Tool:    {word: "tool", takes: toolPattern, refusable: true},
}

const lastKind = Kind(len(kinds) - 1)

func kindWords() []string {
	words := make([]string, len(kinds))
	for i, row := range kinds {
		words[i] = row.word
	}
	return words
}

// KindNamed returns the kind that has this word in the language.
func KindNamed(word string) (Kind, bool) {
	at := slices.Index(kindWords(), word)
	return Kind(max(at, 0)), at >= 0
}

// String returns the kind's word in the language.
func (k Kind) String() string { return kinds[k].word }

// MarshalText makes a kind its word in JSON.
func (k Kind) MarshalText() ([]byte, error) { return []byte(k.String()), nil }

// IsChange reports whether the kind is [Edit] or one that it covers.
func (k Kind) IsChange() bool { return kinds[k].adds || kinds[k].removes }

// Covers reports whether a trigger of this kind is about a subject of the other.
func (k Kind) Covers(other Kind) bool { return k == other || k == Edit && other.IsChange() }

// A Trigger is one "on" line: a kind, and the patterns that a subject must match.
type Trigger struct {
	kind             Kind
	include, except  []pattern
	adding, removing []pattern
}

// ParseTrigger reads one line as it would stand in a rule, with or without its "on".
// It returns nil if the line has problems, which are placed in the file of that name.
func ParseTrigger(name, line string) (*Trigger, []Problem) {
	c := compiler{set: &Set{}, file: File{Name: name, Data: []byte(line)}}
	tokens := slices.DeleteFunc(c.tokens(), func(t lexer.Token) bool { return t.Type == commentToken })
	if len(tokens) == 0 || tokens[0].Value != "on" {
		start := lexer.Position{Filename: name, Line: 1, Column: 1}
		tokens = slices.Insert(tokens, 0, lexer.Token{Type: keywordToken, Value: "on", Pos: start})
	}
	var t Trigger
	if node := parseTokens(&c, triggerParser(), tokens); node != nil {
		t = c.trigger(node)
	}
	if c.failures > 0 {
		return nil, c.sortedProblems()
	}
	return &t, nil
}

// Kind returns what the trigger is about.
func (t *Trigger) Kind() Kind { return t.kind }

// Globs lists the trigger's globs, but not those after "except".
func (t *Trigger) Globs() (globs []string) {
	for _, p := range t.include {
		if p.kind == globPattern {
			globs = append(globs, p.source)
		}
	}
	return globs
}

func (t *Trigger) limitsText() bool { return len(t.adding)+len(t.removing) > 0 }

// trigger compiles an "on" line, and reports what is wrong with it.
func (c *compiler) trigger(node *triggerNode) Trigger {
	kind, ok := c.kind(node.Kind)
	if !ok {
		return Trigger{}
	}
	t := Trigger{kind: kind, include: c.patterns(kind, node.Include)}
	var seen []string
	for _, limit := range node.Limits {
		word := limit.Word.Value
		if slices.Contains(seen, word) {
			c.fail(limit.Word, "this line has "+describe(limit.Word)+" twice",
				"separate the items of a list with commas")
		}
		seen = append(seen, word)
		switch word {
		case "except":
			t.except = c.patterns(kind, limit.Patterns)
		case "adding":
			t.adding = c.textPatterns(kind, limit)
		case "removing":
			t.removing = c.textPatterns(kind, limit)
		}
	}
	return t
}

func (c *compiler) kind(word lexer.Token) (Kind, bool) {
	kind, ok := KindNamed(word.Value)
	if !ok {
		c.fail(word, "unknown trigger "+describe(word), oneOf(word.Value, kindWords()))
	}
	return kind, ok
}

// textPatterns reads what follows "adding" or "removing".
func (c *compiler) textPatterns(kind Kind, limit limitNode) []pattern {
	c.checkHasText(kind, limit.Word)
	patterns := c.patterns(Prompt, limit.Patterns)
	for i := range patterns {
		// An edit's text starts and ends anywhere in a file, so ^ and $ mean a line's ends.
		patterns[i].byLine = true
	}
	return patterns
}

// checkHasText reports "adding" or "removing" where there is no such text.
func (c *compiler) checkHasText(kind Kind, word lexer.Token) {
	switch {
	case !kind.IsChange():
		c.fail(word, fmt.Sprintf("%q is about an edit's text, and %q has none", word.Value, kind),
			"use it with edit, create, modify or delete")
	case word.Value == "removing" && !kinds[kind].removes:
		c.fail(word, "a new file has no text to remove", `use "modify" or "edit"`)
	case word.Value == "adding" && !kinds[kind].adds:
		c.fail(word, "deleting a file adds no text", `use "modify" or "edit"`)
	}
}

// patterns returns the patterns that work and reports the others.
func (c *compiler) patterns(kind Kind, nodes []patternNode) []pattern {
	var patterns []pattern
	for _, node := range nodes {
		failures := c.failures
		if p := c.pattern(kind, node); c.failures == failures {
			p.at = position(node.Token)
			patterns = append(patterns, p)
		}
	}
	return patterns
}

func (c *compiler) pattern(kind Kind, node patternNode) pattern {
	token, takes := node.Token, kinds[kind].takes
	switch {
	case node.Exact && (takes == globPattern || token.Type == regexpToken):
		c.fail(token, `"exact" goes before a phrase`, "globs and /patterns/ mind case already")
		return pattern{}
	case node.Exact && takes == toolPattern:
		c.fail(token, `"exact" goes before a phrase`, "for a tool's name in one case only, write a /pattern/")
		return pattern{}
	case takes == globPattern && token.Type == regexpToken:
		c.fail(token, fmt.Sprintf("%q takes globs, not a /pattern/", kind),
			`write a glob in quotes, such as "db/**/*.sql"`)
		return pattern{}
	case takes == globPattern:
		source := unquotePath(token.Value)
		if err := glob.Check(source); err != nil {
			c.fail(token, "this glob cannot match: "+err.Error(), "")
		}
		return pattern{kind: globPattern, source: source}
	case token.Type == regexpToken:
		return c.regexp(token)
	case takes == toolPattern:
		name := strings.TrimSpace(unquote(token.Value))
		if name == "" || strings.ContainsAny(name, " \t\n?[]{}()|,\\") {
			c.fail(token, "this is not a tool's name",
				`write a name such as "WebFetch" or "mcp__github__*", or a /pattern/`)
		}
		return pattern{kind: toolPattern, source: name}
	}
	p := newPhrase(unquote(token.Value))
	if p.source == "" {
		c.fail(token, "this phrase is empty", "")
	}
	if node.Exact {
		p.letterCase = exactCase
	} else if kind == Command {
		p.letterCase = exactOptions
	}
	return p
}

// regexp reads a /pattern/flags token, or a string that holds a pattern.
func (c *compiler) regexp(token lexer.Token) pattern {
	var source, flags string
	if token.Type == regexpToken {
		end := strings.LastIndexByte(token.Value, '/')
		source, flags = token.Value[1:end], token.Value[end+1:]
	} else {
		source = unquote(token.Value)
	}
	if strings.Trim(flags, "ims") != "" {
		c.fail(token, fmt.Sprintf("unknown pattern flags %q", flags),
			`the flags are i, m and s; write \/ for a slash in a pattern`)
		return pattern{}
	}
	if flags != "" {
		source = "(?" + flags + ")" + source
	}
	p, err := newRegexp(source)
	if err != nil {
		hint := ""
		if textutil.ContainsAny(source, "(?=", "(?!", "(?<=", "(?<!") {
			hint = `there is no look-ahead or look-behind; use \b or "except"`
		}
		c.fail(token, "bad pattern: "+strings.TrimPrefix(err.Error(), "error parsing regexp: "), hint)
	}
	return p
}
