package rules

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/alecthomas/participle/v2/lexer"

	"gitmem/internal/glob"
	"gitmem/internal/lesson"
)

// maxProblems limits the report when a file is not a rules file at all.
const maxProblems = 100

// Compile reads rule files. Where two set one setting, the later wins.
func Compile(files ...File) *Set {
	set := &Set{Settings: Defaults()}
	ownPhrases := false
	for _, file := range files {
		c := compiler{set: set, file: file, ruleLines: map[string]int{}}
		for _, statement := range c.parse(c.tokens()) {
			c.statement(statement)
		}
		ownPhrases = ownPhrases || c.closes && !file.Untrusted
		set.Problems = append(set.Problems, c.sortedProblems()...)
	}
	if !ownPhrases {
		set.close = append(defaultClosePhrases(set.Settings.Language), set.close...)
	}
	for i := range set.close {
		if set.Settings.Close.CaseSensitive {
			set.close[i].letterCase = exactCase
		}
	}
	return set
}

// A compiler adds one file to a set.
type compiler struct {
	set       *Set
	file      File
	problems  []Problem
	failures  int            // problems that spoil their statement, reported or not
	ruleLines map[string]int // by name
	closes    bool           // the file has a working close phrase
}

func (c *compiler) tokens() []lexer.Token {
	text, err := lesson.Decode(c.file.Data)
	if err != nil {
		at, cause := lexer.Position{Filename: c.file.Name, Line: 1, Column: 1}, err.Error()
		if problem, ok := errors.AsType[*lesson.Problem](err); ok {
			at.Line, cause = max(problem.Line, 1), problem.Cause
		}
		c.fail(lexer.Token{Pos: at}, cause, "")
		// One accent in a legacy encoding, or one NUL, must not turn off every rule.
		readable := bytes.ReplaceAll(bytes.ToValidUTF8(c.file.Data, []byte("\ufffd")), []byte{0}, nil)
		text, err = lesson.Decode(readable)
		if err != nil {
			return nil
		}
	}
	c.set.sources = append(c.set.sources, source{c.file.Name, text})
	return scan(c.file.Name, text)
}

func position(t lexer.Token) Position { return Position{t.Pos.Filename, t.Pos.Line, t.Pos.Column} }

func (c *compiler) fail(at lexer.Token, message, suggestion string) {
	c.failures++
	c.report(at, message, suggestion, false)
}

func (c *compiler) warn(at lexer.Token, message, suggestion string) {
	c.report(at, message, suggestion, true)
}

func (c *compiler) report(at lexer.Token, message, suggestion string, warning bool) {
	if len(c.problems) > maxProblems {
		return
	}
	if len(c.problems) == maxProblems {
		message, suggestion, warning = "too many problems; the rest are not listed", "", false
	}
	p := c.set.ProblemAt(position(at), message, suggestion)
	p.Warning = warning
	c.problems = append(c.problems, p)
}

func (c *compiler) sortedProblems() []Problem {
	slices.SortStableFunc(c.problems, func(a, b Problem) int { return cmp.Or(a.Line-b.Line, a.Column-b.Column) })
	return c.problems
}

func (c *compiler) statement(node *statementNode) {
	switch {
	case node.Set != nil:
		c.assign(node.Set)
	case node.Rule != nil:
		c.rule(node.Rule)
	default:
		phrases := c.patterns(Prompt, node.Close)
		c.set.close = append(c.set.close, phrases...)
		c.closes = c.closes || len(phrases) > 0
	}
}

func (c *compiler) rule(node *ruleNode) {
	failures := c.failures
	r := rule{name: strings.TrimSpace(unquote(node.Name.Value)), at: position(node.Name)}
	var refusal *lexer.Token
	for _, clause := range node.Clauses {
		switch {
		case clause.On != nil:
			if t, ok := c.trigger(clause.On.Trigger); ok {
				r.conditions = append(r.conditions, c.condition(t, clause.On))
			}
		case clause.Action != nil:
			r.actions = append(r.actions, c.action(clause.Action))
			if clause.Action.Verb.Value != "show" {
				refusal = &clause.Action.Verb
			}
		default:
			r.tests = append(r.tests, c.tests(clause.Test)...)
		}
	}
	switch {
	case c.failures > failures:
	case r.name == "":
		c.fail(node.Name, "this rule's name is empty", "")
	case len(r.conditions) == 0:
		c.fail(node.Name, "this rule never fires", `add a line such as: on edit "src/**"`)
	case len(r.actions) == 0:
		c.fail(node.Name, "this rule does nothing", `add show, pause or deny, with a text or lesson "id"`)
	default:
		if refusal != nil && !slices.ContainsFunc(r.conditions, func(on condition) bool { return on.trigger.refusable() }) {
			c.warn(*refusal, "a prompt or an error cannot be refused, so this only shows", `write "show"`)
		}
		if line, taken := c.ruleLines[r.name]; taken {
			c.warn(node.Name, fmt.Sprintf("the rule on line %d has the same name", line), "rename one")
		}
		c.ruleLines[r.name] = r.at.Line
		c.set.rules = append(c.set.rules, r)
	}
}

func (c *compiler) trigger(word lexer.Token) (Trigger, bool) {
	t, ok := TriggerNamed(word.Value)
	if !ok {
		c.fail(word, "unknown trigger "+describe(word), oneOf(word.Value, triggerWords))
	}
	return t, ok
}

func (c *compiler) condition(t Trigger, node *onNode) condition {
	on := condition{trigger: t, include: c.patterns(t, node.Include)}
	var seen []string
	for _, limit := range node.Limits {
		word := limit.Word.Value
		if slices.Contains(seen, word) {
			c.fail(limit.Word, fmt.Sprintf("this line has %q twice", word), "separate the items of a list with commas")
		}
		seen = append(seen, word)
		switch word {
		case "except":
			on.except = c.patterns(t, limit.Patterns)
		case "adding":
			on.adding = c.textPatterns(t, limit)
		default:
			on.removing = c.textPatterns(t, limit)
		}
	}
	return on
}

// textPatterns reads what follows "adding" or "removing".
func (c *compiler) textPatterns(t Trigger, limit limitNode) []pattern {
	c.checkHasText(t, limit.Word)
	patterns := c.patterns(Prompt, limit.Patterns)
	for i := range patterns {
		// An edit's text starts and ends anywhere in a file, so ^ and $ mean a line's ends.
		patterns[i].byLine = true
	}
	return patterns
}

// checkHasText reports "adding" or "removing" where there is no such text.
func (c *compiler) checkHasText(t Trigger, word lexer.Token) {
	switch {
	case !t.IsChange():
		c.fail(word, fmt.Sprintf("%q is about an edit's text, and %q has none", word.Value, t), "use it with edit, create, modify or delete")
	case t == Create && word.Value == "removing":
		c.fail(word, "a new file has no text to remove", `use "modify" or "edit"`)
	case t == Delete && word.Value == "adding":
		c.fail(word, "deleting a file adds no text", `use "modify" or "edit"`)
	}
}

func (c *compiler) action(node *actionNode) action {
	a := action{kind: Action(slices.Index(actionWords, node.Verb.Value))}
	if a.kind == Deny && c.file.Untrusted {
		c.fail(node.Verb, "a rule that travels with the store may not deny", `write "pause", or move the rule to gitmem.rules`)
	}
	var texts []string
	for _, part := range node.Parts {
		if part.Text != nil {
			texts = append(texts, unquote(part.Text.Token.Value))
		}
		for _, name := range part.Lessons {
			id := strings.TrimSuffix(strings.TrimSpace(unquotePath(name.Token.Value)), ".md")
			if id == "" {
				c.fail(name.Token, "this lesson's id is empty", "")
			}
			a.lessons = append(a.lessons, Reference{position(name.Token), id})
		}
	}
	a.text = strings.TrimSpace(strings.Join(texts, " "))
	if a.text == "" && len(a.lessons) == 0 {
		c.fail(node.Verb, "this action has nothing to say", `give it a text or lesson "id"`)
	}
	return a
}

func (c *compiler) tests(node *testNode) []Test {
	t, ok := c.trigger(node.Trigger)
	if !ok {
		return nil
	}
	test := Test{Trigger: t, Fires: node.Verb.Value == "fires"}
	for _, text := range node.Texts {
		c.checkHasText(t, text.Word)
		side := &test.Added
		if text.Word.Value == "removing" {
			side = &test.Removed
		}
		if *side != "" {
			*side += "\n"
		}
		*side += unquote(text.Text.Token.Value)
	}
	var tests []Test
	for _, s := range node.Subjects {
		test.Position = position(s.Token)
		test.Subject = unquote(s.Token.Value)
		if t.takesPaths() {
			test.Subject = strings.ReplaceAll(unquotePath(s.Token.Value), `\`, "/")
		}
		tests = append(tests, test)
	}
	return tests
}

// patterns returns the patterns that work and reports the others.
func (c *compiler) patterns(t Trigger, nodes []patternNode) []pattern {
	var patterns []pattern
	for _, node := range nodes {
		failures := c.failures
		if p := c.pattern(t, node); c.failures == failures {
			p.at = position(node.Token)
			patterns = append(patterns, p)
		}
	}
	return patterns
}

func (c *compiler) pattern(t Trigger, node patternNode) pattern {
	token := node.Token
	switch {
	case node.Exact && (t.takesPaths() || token.Type == regexpToken):
		c.fail(token, `"exact" goes before a phrase`, "globs and /patterns/ mind case already")
		return pattern{}
	case node.Exact && t == Tool:
		c.fail(token, `"exact" goes before a phrase`, "for a tool's name in one case only, write a /pattern/")
		return pattern{}
	case t.takesPaths() && token.Type == regexpToken:
		c.fail(token, fmt.Sprintf("%q takes globs, not a /pattern/", t), `write a glob in quotes, such as "db/**/*.sql"`)
		return pattern{}
	case t.takesPaths():
		source := unquotePath(token.Value)
		if err := glob.Check(source); err != nil {
			c.fail(token, "this glob cannot match: "+err.Error(), "")
		}
		return pattern{kind: globPattern, source: source}
	case token.Type == regexpToken:
		return c.regexp(token)
	case t == Tool:
		name := strings.TrimSpace(unquote(token.Value))
		if name == "" || strings.ContainsAny(name, " \t\n?[]{}()|,\\") {
			c.fail(token, "this is not a tool's name", `write a name such as "WebFetch" or "mcp__github__*", or a /pattern/`)
		}
		return pattern{kind: toolPattern, source: name}
	}
	p := newPhrase(unquote(token.Value))
	if p.source == "" {
		c.fail(token, "this phrase is empty", "")
	}
	if node.Exact {
		p.letterCase = exactCase
	} else if t == Command {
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
		c.fail(token, fmt.Sprintf("unknown pattern flags %q", flags), `the flags are i, m and s; write \/ for a slash in a pattern`)
		return pattern{}
	}
	if flags != "" {
		source = "(?" + flags + ")" + source
	}
	p, err := newRegexp(source)
	if err != nil {
		hint := ""
		if slices.ContainsFunc([]string{"(?=", "(?!", "(?<=", "(?<!"}, func(s string) bool { return strings.Contains(source, s) }) {
			hint = `there is no look-ahead or look-behind; use \b or "except"`
		}
		c.fail(token, "bad pattern: "+strings.TrimPrefix(err.Error(), "error parsing regexp: "), hint)
	}
	return p
}
