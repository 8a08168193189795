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
	Step                // a step's name. A trigger of this kind also fires on a command, a tool or a prompt
	Answer              // the agent's last message of a turn
	Always              // only for lessons, and no subject: a line at every start
	Never               // likewise: nothing at an action or a start
)

// kinds says what the language knows of each kind. To add one, add a constant and
// a row, and have the caller match a [Subject] of that kind.
var kinds = [...]struct {
	word      string
	takes     patternKind // what a text in quotes is after that word
	refusable bool        // it comes before a call or a stop that can be refused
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
	Step:    {word: "step", takes: stepPattern, refusable: true},
	Answer:  {word: "answer", takes: phrasePattern, refusable: true},
	Always:  {word: "always", takes: phrasePattern},
	Never:   {word: "never", takes: phrasePattern},
}

const lastKind = Kind(len(kinds) - 1)

func kindWords() []string {
	words := make([]string, len(kinds))
	for i, row := range kinds {
		words[i] = row.word
	}
	return words
}

// subjectWords lists the words of the kinds that a rule may have.
func subjectWords() []string { return kindWords()[:Always] }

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

// HasSubject is false for the kinds that only a lesson may have, which are about nothing that happens.
func (k Kind) HasSubject() bool { return k < Always }

// Covers reports whether a trigger of this kind is about a subject of the other.
func (k Kind) Covers(other Kind) bool { return k == other || k == Edit && other.IsChange() }

// A Trigger is one "on" line: a kind, and the patterns that a subject must match.
type Trigger struct {
	kind             Kind
	include, except  []pattern
	adding, removing []pattern
	with             []pattern
	without          *Trigger

	// These are set for a lesson's trigger.
	key, line string
	atRead    bool // it names only a place, so a read there sets it off too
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

// IsAbout reports whether the trigger can fire on a [Read], or on some [Edit].
func (t *Trigger) IsAbout(kind Kind) bool { return kind.Covers(t.kind) || kind == Read && t.atRead }

// Key returns the key of the lesson that gave the trigger: [WhenKey], [PathsKey] or [CommandsKey].
// It is "" for a rule's.
func (t *Trigger) Key() string { return t.key }

// Line returns a line of when as it was written, and any other trigger as [Trigger.String] does.
func (t *Trigger) Line() string {
	if t.line == "" {
		return t.String()
	}
	return t.line
}

// String returns the trigger in the language, without "on".
func (t *Trigger) String() string {
	line := t.kind.String()
	for i, patterns := range [...][]pattern{t.include, t.except, t.removing, t.adding, t.with} {
		separator := [...]string{" ", " except ", " removing ", " adding ", " with "}[i]
		for j := range patterns {
			line += separator + patterns[j].written()
			separator = ", "
		}
	}
	if t.without != nil {
		line += " without " + t.without.String()
	}
	return line
}

// Without returns the trigger that follows "without", or nil.
func (t *Trigger) Without() *Trigger { return t.without }

// Adds reports whether the trigger has "adding".
func (t *Trigger) Adds() bool { return len(t.adding) > 0 }

// Removes reports whether the trigger has "removing".
func (t *Trigger) Removes() bool { return len(t.removing) > 0 }

// Words lists the trigger's globs, phrases and names, by which a search should find it.
func (t *Trigger) Words() (texts []string) {
	for _, p := range slices.Concat(t.include, t.adding, t.removing, t.with) {
		if p.kind != regexpPattern && p.kind != stepPattern {
			texts = append(texts, p.source)
		}
	}
	return texts
}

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
	t := c.condition(&node.First)
	if node.Without != nil {
		t.without = new(c.condition(node.Without))
		if !t.kind.HasSubject() || !t.without.kind.HasSubject() {
			c.fail(node.Without.word(), `"always" and "never" stand alone`, "")
		}
	}
	return t
}

// condition compiles either side of "without".
func (c *compiler) condition(node *conditionNode) Trigger {
	kind, ok := c.kind(node.word())
	if !ok {
		return Trigger{}
	}
	t := Trigger{kind: kind, include: c.patterns(kind, node.Include)}
	for _, name := range node.Steps {
		t.include = append(t.include, pattern{kind: stepPattern, source: c.step(name.Token), at: position(name.Token)})
	}
	if !kind.HasSubject() && len(node.Limits) > 0 {
		c.fail(node.Limits[0].Word, `"always" and "never" stand alone`, "")
		return t
	}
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
			if kind == Step { // it takes commands out
				t.except = c.patterns(Command, limit.Patterns)
			} else {
				t.except = c.patterns(kind, limit.Patterns)
			}
		case "with":
			t.with = c.textPatterns(kind, limit)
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
		c.fail(word, "unknown trigger "+describe(word), oneOf(word.Value, subjectWords()))
	}
	return kind, ok
}

// step reads a step's name, which may be in quotes.
func (c *compiler) step(token lexer.Token) string {
	name := token.Value
	if token.Type == stringToken {
		name = unquote(name)
	}
	name = strings.ToLower(name)
	if !slices.Contains(StepNames(), name) {
		c.fail(token, "unknown step "+describe(token), oneOf(name, StepNames()))
	}
	return name
}

// textPatterns reads what follows "adding", "removing" or "with".
func (c *compiler) textPatterns(kind Kind, limit limitNode) []pattern {
	c.checkHasText(kind, limit.Word)
	patterns := c.patterns(Prompt, limit.Patterns)
	for i := range patterns {
		// An edit's text starts and ends anywhere in a file, so ^ and $ mean a line's ends.
		patterns[i].byLine = true
	}
	return patterns
}

// checkHasText reports "adding", "removing" or "with" where there is no such text.
func (c *compiler) checkHasText(kind Kind, word lexer.Token) {
	switch {
	case word.Value == "with":
		if kind != Tool {
			c.fail(word, fmt.Sprintf(`"with" is about a tool's arguments, and %q has none`, kind),
				`for an edit's text write "adding", and for a command put it all in one phrase or pattern`)
		}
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
