package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/alecthomas/participle/v2/lexer"

	"gitmem/internal/textutil"
)

// syntaxError explains why the statement cannot go on with tokens[at].
func (c *compiler) syntaxError(tokens []lexer.Token, at int) {
	wanted, words := expected(tokens[:at])
	if at == len(tokens) {
		if slices.Contains(words, "fires") {
			c.fail(tokens[0], `this rule has no closing "}"`, "")
		} else {
			c.fail(tokens[at-1], fmt.Sprintf("expected %s after %s", wanted, describe(tokens[at-1])), "")
		}
		return
	}
	found := tokens[at]
	if found.Type == badToken {
		c.fail(found, found.Value, "")
		return
	}
	hint := ""
	switch {
	case at > 0 && isStepName(tokens[:at]) && slices.Contains(StepNames(), found.Value):
		hint = "separate the items of a list with commas"
	case at > 0 && isAnyOf(tokens[at-1], "without") && isQuoted(found):
		hint = "write without command " + found.Value + " or without edit " + found.Value
	case found.Type == wordToken:
		hint = textutil.DidYouMean(found.Value, words)
		if hint == "" && strings.Contains(wanted, "quotes") {
			hint = "put it in double quotes"
		}
		if hint == "" && at == 0 && len(tokens) > 1 && tokens[1].Value == "=" {
			hint = fmt.Sprintf(`write "set %s = ..."`, found.Value)
		}
	case at > 1 && found.Value == "," && isAnyOf(tokens[at-2], "on", "fires", "quiet"):
		hint = "give each trigger a line of its own"
	case isAnyOf(found, "without"):
		hint = `an "on" line may have it once; in a test, write "after"`
	case isAnyOf(found, "adding", "removing"):
		hint = `it goes at the end of an "on edit" line or of a test`
	case found.Type == regexpToken && at > 0 && isAnyOf(tokens[at-1], "adding", "removing"):
		hint = "a test takes the edit's text, not a pattern"
	case at == 0 && slices.Contains(clauseWords, found.Value):
		hint = `it belongs inside rule "name" { ... }`
	case at > 0 && isQuoted(found) && isQuoted(tokens[at-1]):
		hint = "separate the items of a list with commas"
	}
	c.fail(found, fmt.Sprintf("expected %s, found %s", wanted, describe(found)), hint)
}

// expected says what may follow the well-formed start of a statement or a
// trigger, and which keywords a stray word there may be a misspelling of.
func expected(start []lexer.Token) (wanted string, words []string) {
	if len(start) == 0 {
		return `"set", "close" or "rule"`, statementWords
	}
	last := start[len(start)-1]
	switch kind := start[0].Value; {
	case kind == "set" && len(start) == 1:
		return "a setting's name", nil
	case kind == "set" && len(start) == 2:
		return `"="`, nil
	case kind == "set" && isAnyOf(last, "=", "[", ","):
		return "a value", nil
	case kind == "set" && start[3].Value == "[" && last.Value != "]":
		return `"," or "]"`, nil
	case kind == "rule" && len(start) == 1:
		return "the rule's name in quotes", nil
	case kind == "rule" && len(start) == 2:
		return `"{"`, nil
	case isAnyOf(last, "on", "fires", "quiet", "without", "after") && last.Type == keywordToken:
		return "a trigger (" + strings.Join(subjectWords(), ", ") + ")", nil
	case kind != "set" && last.Value == Step.String():
		return "a step (" + strings.Join(StepNames(), ", ") + ")", nil
	case slices.Contains(actionWords, last.Value):
		return `lesson "id" or a text in quotes`, []string{"lesson"}
	case last.Value == "lesson":
		return "a lesson's id in quotes", nil
	case kind != "set" && last.Type == wordToken && !isStepName(start) && !isAnyOf(last, "always", "never"),
		kind != "set" && isAnyOf(last, "close", "except", "exact", "adding", "removing", "with"):
		return "a text in quotes", []string{"exact"}
	case kind == "rule":
		return `"on", an action, a test or "}"`, slices.Concat(clauseWords, innerWords)
	case kind == "on":
		return "the end of the line", innerWords
	}
	return "the end of the line", nil
}

// isStepName reports whether the last of some well-formed tokens is in the list after "step".
func isStepName(tokens []lexer.Token) bool {
	return len(tokens) > 1 && isAnyOf(tokens[len(tokens)-2], Step.String(), ",")
}

func isQuoted(t lexer.Token) bool { return t.Type == stringToken || t.Type == regexpToken }

func describe(t lexer.Token) string {
	value := strings.Map(printable, t.Value)
	if runes := []rune(value); len(runes) > 40 {
		value = string(runes[:40]) + "..."
	}
	if isQuoted(t) {
		return value
	}
	return `"` + value + `"`
}
