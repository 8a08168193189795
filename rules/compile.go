package rules

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/alecthomas/participle/v2/lexer"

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
			t := c.trigger(clause.On)
			if !t.kind.HasSubject() {
				c.fail(clause.On.First.word(), fmt.Sprintf("%q is only for a lesson's when", t.kind),
					"for a line at every start, set start.notes")
			}
			r.triggers = append(r.triggers, t)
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
	case len(r.triggers) == 0:
		c.fail(node.Name, "this rule never fires", `add a line such as: on edit "src/**"`)
	case len(r.actions) == 0:
		c.fail(node.Name, "this rule does nothing", `add show, pause or deny, with a text or lesson "id"`)
	default:
		canRefuse := func(t Trigger) bool { return kinds[t.kind].refusable }
		if refusal != nil && !slices.ContainsFunc(r.triggers, canRefuse) {
			c.warn(*refusal, "a prompt or an error cannot be refused, so this only shows", `write "show"`)
		}
		if line, taken := c.ruleLines[r.name]; taken {
			c.warn(node.Name, fmt.Sprintf("the rule on line %d has the same name", line), "rename one")
		}
		c.ruleLines[r.name] = r.at.Line
		c.set.rules = append(c.set.rules, r)
	}
}

func (c *compiler) action(node *actionNode) action {
	a := action{kind: Action(slices.Index(actionWords, node.Verb.Value))}
	if a.kind == Deny && c.file.Untrusted {
		c.fail(node.Verb, "a rule that travels with the store may not deny",
			`write "pause", or move the rule to gitmem.rules`)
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
	var earlier []Test
	for i := range node.After {
		earlier = append(earlier, c.examples(&node.After[i])...)
	}
	tests := c.examples(&node.First)
	for i := range tests {
		tests[i].Fires, tests[i].After = node.Verb.Value == "fires", earlier
	}
	return tests
}

// examples returns a test for each subject that follows "fires", "quiet" or "after".
func (c *compiler) examples(node *exampleNode) (tests []Test) {
	word := cmp.Or(node.Step, node.Kind)
	kind, ok := c.kind(word)
	if ok && !kind.HasSubject() {
		c.fail(word, fmt.Sprintf("%q is only for a lesson's when", kind), "")
	}
	if !ok {
		return nil
	}
	test := Test{Kind: kind}
	for _, text := range node.Texts {
		c.checkHasText(kind, text.Word)
		side := &test.Added
		switch text.Word.Value {
		case "removing":
			side = &test.Removed
		case "with":
			side = &test.Arguments
		}
		if *side != "" {
			*side += "\n"
		}
		*side += unquote(text.Text.Token.Value)
	}
	for _, name := range node.Steps {
		test.Position, test.Subject = position(name.Token), c.step(name.Token)
		tests = append(tests, test)
	}
	for _, s := range node.Subjects {
		test.Position = position(s.Token)
		test.Subject = unquote(s.Token.Value)
		if kinds[kind].takes == globPattern {
			test.Subject = strings.ReplaceAll(unquotePath(s.Token.Value), `\`, "/")
		}
		tests = append(tests, test)
	}
	return tests
}
