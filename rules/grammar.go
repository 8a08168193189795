package rules

import (
	"cmp"
	"errors"
	"io"
	"slices"
	"sync"

	"github.com/alecthomas/participle/v2"
	"github.com/alecthomas/participle/v2/lexer"
)

// The grammar. Kinds and setting names are plain words here, and are checked
// afterwards, where a mistake can be answered with a suggestion.
type (
	statementNode struct {
		Set   *setNode      `parser:"  'set' @@"`
		Close []patternNode `parser:"| 'close' @@ (',' @@?)*"`
		Rule  *ruleNode     `parser:"| 'rule' @@"`
	}
	setNode struct {
		Name   lexer.Token `parser:"@Word '='"`
		Values []valueNode `parser:"( '[' (@@ (',' @@?)*)? ']' | @@ (',' @@?)* )"`
	}
	valueNode struct {
		Token lexer.Token `parser:"@(String | Regexp | Word)"`
	}
	ruleNode struct {
		Name    lexer.Token  `parser:"@String"`
		Clauses []clauseNode `parser:"'{' @@* '}'"`
	}
	clauseNode struct {
		On     *triggerNode `parser:"  @@"`
		Action *actionNode  `parser:"| @@"`
		Test   *testNode    `parser:"| @@"`
	}
	triggerNode struct {
		First   conditionNode  `parser:"'on' @@"`
		Without *conditionNode `parser:"('without' @@)?"`
	}
	conditionNode struct {
		Step    lexer.Token   `parser:"( @'step'"`
		Steps   []nameNode    `parser:"  @@ (',' @@?)*"`
		Alone   lexer.Token   `parser:"| @('always' | 'never')"`
		Kind    lexer.Token   `parser:"| @Word"`
		Include []patternNode `parser:"  @@ (',' @@?)* )"`
		Limits  []limitNode   `parser:"@@*"`
	}
	nameNode struct {
		Token lexer.Token `parser:"@(Word | String)"`
	}
	limitNode struct {
		Word     lexer.Token   `parser:"@('except' | 'adding' | 'removing' | 'with')"`
		Patterns []patternNode `parser:"@@ (',' @@?)*"`
	}
	patternNode struct {
		Exact bool        `parser:"@'exact'?"`
		Token lexer.Token `parser:"@(String | Regexp)"`
	}
	actionNode struct {
		Verb  lexer.Token `parser:"@('show' | 'pause' | 'deny')"`
		Parts []partNode  `parser:"@@ @@*"`
	}
	partNode struct {
		Lessons []stringNode `parser:"  'lesson' @@ (',' @@?)*"`
		Text    *stringNode  `parser:"| @@ ','?"`
	}
	testNode struct {
		Verb  lexer.Token   `parser:"@('fires' | 'quiet')"`
		First exampleNode   `parser:"@@"`
		After []exampleNode `parser:"('after' @@)*"`
	}
	exampleNode struct {
		Step     lexer.Token  `parser:"( @'step'"`
		Steps    []nameNode   `parser:"  @@ (',' @@?)*"`
		Kind     lexer.Token  `parser:"| @Word"`
		Subjects []stringNode `parser:"  @@ (',' @@?)* )"`
		Texts    []textNode   `parser:"@@*"`
	}
	textNode struct {
		Word lexer.Token `parser:"@('adding' | 'removing' | 'with')"`
		Text stringNode  `parser:"@@"`
	}
	stringNode struct {
		Token lexer.Token `parser:"@String"`
	}
)

// word returns the word that names the kind.
func (n *conditionNode) word() lexer.Token { return cmp.Or(n.Step, n.Alone, n.Kind) }

var (
	statementParser = sync.OnceValue(newParser[statementNode])
	triggerParser   = sync.OnceValue(newParser[triggerNode])
)

func newParser[Node any]() *participle.Parser[Node] {
	// Without lookahead the token that participle rejects is the one at fault.
	return participle.MustBuild[Node](participle.Lexer(&tokenStream{}), participle.UseLookahead(0))
}

// A tokenStream hands scanned tokens to participle, with each one's index as its offset.
type tokenStream struct {
	tokens []lexer.Token
	next   int
}

func (*tokenStream) Symbols() map[string]lexer.TokenType {
	return map[string]lexer.TokenType{"EOF": lexer.EOF, "Word": wordToken, "String": stringToken, "Regexp": regexpToken}
}

func (s *tokenStream) Lex(string, io.Reader) (lexer.Lexer, error) { return s, nil }

func (s *tokenStream) Next() (lexer.Token, error) {
	if s.next == len(s.tokens) {
		return lexer.EOFToken(lexer.Position{Offset: s.next}), nil
	}
	token := s.tokens[s.next]
	token.Pos.Offset = s.next
	s.next++
	return token, nil
}

// parse returns the statements that are well formed and reports the others.
func (c *compiler) parse(tokens []lexer.Token) []*statementNode {
	var statements []*statementNode
	broken := false
	for _, chunk := range splitStatements(tokens) {
		// Skip the remaining lines of a broken rule, so that one mistake is reported once.
		if first := chunk[0].Value; broken && (first == "}" || slices.Contains(clauseWords, first)) {
			continue
		}
		statement := parseTokens(c, statementParser(), chunk)
		if broken = statement == nil; !broken {
			statements = append(statements, statement)
		}
	}
	return statements
}

// parseTokens returns the node that the tokens make, or reports why they make none.
func parseTokens[Node any](c *compiler, parser *participle.Parser[Node], tokens []lexer.Token) *Node {
	stream, _ := lexer.Upgrade(&tokenStream{tokens: tokens}) // a tokenStream cannot fail
	node, err := parser.ParseFromLexer(stream)
	if err == nil {
		return node
	}
	at := 0
	if rejected, ok := errors.AsType[participle.Error](err); ok {
		at = rejected.Position().Offset
	}
	c.syntaxError(tokens, at)
	return nil
}

// splitStatements drops comments and cuts the tokens into statements. Each is
// parsed alone, so that a mistake in one cannot affect the next.
func splitStatements(tokens []lexer.Token) [][]lexer.Token {
	var chunks [][]lexer.Token
	var previous lexer.Token
	open := false // inside braces or brackets
	for _, t := range tokens {
		if t.Type == commentToken {
			continue
		}
		newLine := t.Pos.Line > previous.Pos.Line
		continues := isAnyOf(previous, ",", "=") || isAnyOf(t, "{", ",", "=")
		starts := newLine && (slices.Contains(statementWords, t.Value) || !open && !continues)
		if starts || len(chunks) == 0 || previous.Value == "}" && !open {
			chunks, open = append(chunks, nil), false
		}
		chunk := &chunks[len(chunks)-1]
		*chunk = append(*chunk, t)
		switch {
		case t.Value == "{", t.Value == "[":
			open = true
		case t.Value == "}", t.Value == "]" && (*chunk)[0].Value != "rule":
			open = false
		}
		previous = t
	}
	return chunks
}

func isAnyOf(t lexer.Token, values ...string) bool { return slices.Contains(values, t.Value) }
