package rules

import (
	"bytes"
	"slices"
	"strings"

	"github.com/alecthomas/participle/v2/lexer"
)

// Format returns a file in the standard layout: UTF-8, straight quotes, one
// clause a line, two spaces of indent, single blank lines. Comments, line breaks
// within a list and CRLF line ends are kept. If the syntax is wrong it returns
// the problems and no text; other mistakes, such as an unknown setting, do not
// stand in its way.
func Format(file File) ([]byte, []Problem) {
	c := compiler{set: &Set{}, file: file}
	tokens := c.tokens()
	c.parse(tokens)
	if len(c.problems) > 0 {
		return nil, c.sortedProblems()
	}
	var p printer
	for i, t := range tokens {
		p.print(t, tokens[i+1:])
	}
	if len(tokens) > 0 {
		p.out.WriteByte('\n')
	}
	text := p.out.String()
	// Git's autocrlf would otherwise make every checkout on Windows look unformatted.
	if 2*bytes.Count(file.Data, []byte("\r\n")) > bytes.Count(file.Data, []byte("\n")) {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	return []byte(text), nil
}

// A printer lays out the tokens of a well-formed file. It works on tokens, not
// on the syntax tree, so that it cannot drop or reorder a comment.
type printer struct {
	out      strings.Builder
	previous lexer.Token
	inRule   bool
}

func (p *printer) print(t lexer.Token, rest []lexer.Token) {
	if p.out.Len() > 0 {
		if breaks := p.lineBreaks(t); breaks > 0 {
			p.out.WriteString(strings.Repeat("\n", breaks) + strings.Repeat("  ", p.depth(t, rest)))
		} else if !isAnyOf(t, ",", "]") && (p.previous.Value != "[" || t.Type == commentToken) {
			p.out.WriteByte(' ')
		}
	}
	p.out.WriteString(t.Value)
	p.inRule = t.Value == "{" || p.inRule && t.Value != "}"
	p.previous = t
}

func startsLine(t lexer.Token) bool {
	return t.Value == "}" || t.Type == keywordToken && !slices.Contains(innerWords, t.Value)
}

// lineBreaks returns how many line ends go before t: 2 leaves a blank line.
func (p *printer) lineBreaks(t lexer.Token) int {
	written := min(t.Pos.Line-p.previous.Pos.Line, 2)
	switch {
	case t.Type == commentToken && written == 0:
		return 0
	case p.previous.Value == "}":
		return 2
	case t.Value == "}", p.previous.Value == "{", t.Value == "]" && written > 0:
		return 1
	case startsLine(t), t.Type == commentToken, p.previous.Type == commentToken:
		return max(written, 1)
	case isAnyOf(t, "{", ",", "="), p.previous.Type == keywordToken, p.previous.Value == "=":
		return 0
	}
	return min(written, 1)
}

// depth returns the indent of a line that starts with t. A comment takes that
// of the code it stands above.
func (p *printer) depth(t lexer.Token, rest []lexer.Token) int {
	depth := 0
	if p.inRule && t.Value != "}" {
		depth++
	}
	if t.Type == commentToken {
		next := slices.IndexFunc(rest, func(t lexer.Token) bool { return t.Type != commentToken })
		if next < 0 {
			return depth
		}
		t = rest[next]
		if t.Value == "]" {
			return depth + 1
		}
	}
	if !startsLine(t) && !isAnyOf(t, "]", "{") {
		depth++
	}
	return depth
}
