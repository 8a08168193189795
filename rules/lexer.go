package rules

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/alecthomas/participle/v2/lexer"
)

// The lexer is written by hand so that it never stops: what it cannot read
// becomes a badToken, which spoils one statement only. No token spans lines.
const (
	keywordToken lexer.TokenType = lexer.EOF - 1 - iota
	wordToken                    // a trigger, a setting's name, a number or a bare value
	stringToken                  // in straight double quotes, however it was typed
	regexpToken                  // with its slashes and flags
	punctToken
	commentToken
	badToken // its value says what is wrong
)

var (
	statementWords = []string{"set", "close", "rule"}
	clauseWords    = []string{"on", "show", "pause", "deny", "fires", "quiet"}
	innerWords     = []string{"except", "lesson", "exact", "adding", "removing", "with", "without", "after"}
)

func scan(name, text string) []lexer.Token {
	var tokens []lexer.Token
	at := lexer.Position{Filename: name}
	statement := ""
	for rest := range strings.SplitSeq(text, "\n") {
		at.Line++
		at.Column = 1
		for rest != "" {
			r, size := utf8.DecodeRuneInString(rest)
			if !isBlank(r) {
				token := lexer.Token{Pos: at}
				token.Type, token.Value, size = scanToken(rest)
				// "on" is also a value, as in "set guard.lint = on".
				if n := len(tokens); token.Value == "on" && n > 0 && tokens[n-1].Value == "=" {
					token.Type = wordToken
				}
				if slices.Contains(statementWords, token.Value) {
					statement = token.Value
				}
				// So are these, as in "set catalog.topics = adding, removing".
				if statement == "set" && isAnyOf(token, "adding", "removing", "with", "without", "after") {
					token.Type = wordToken
				}
				tokens = append(tokens, token)
			}
			at.Column += utf8.RuneCountInString(rest[:size])
			rest = rest[size:]
		}
	}
	return tokens
}

// isBlank reports whether r is white space or an invisible character that pasted
// text may bring: a zero-width space, a byte order mark or the DOS end-of-file mark.
func isBlank(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) || r == 0x1a }

// scanToken reads the token that starts the rest of a line.
func scanToken(line string) (kind lexer.TokenType, value string, size int) {
	r, size := utf8.DecodeRuneInString(line)
	switch {
	case r == '#':
		return commentToken, strings.TrimRightFunc(line, isBlank), len(line)
	case strings.HasPrefix(line, "<<<<<<<"), strings.HasPrefix(line, "======="), strings.HasPrefix(line, ">>>>>>>"):
		return badToken, "this is a merge conflict marker; finish the merge", len(line)
	case strings.HasPrefix(line, "//"), strings.HasPrefix(line, "/*"):
		return badToken, `a comment starts with "#", and a glob goes in quotes`, len(line)
	case r == '/':
		return scanRegexp(line)
	case strings.ContainsRune("{}[],=", r):
		return punctToken, line[:size], size
	case closingQuotes(r) != "":
		return scanString(line)
	case isNameRune(r):
		word := line[:len(line)-len(strings.TrimLeftFunc(line, isNameRune))]
		if slices.Contains(statementWords, word) || slices.Contains(clauseWords, word) ||
			slices.Contains(innerWords, word) {
			return keywordToken, word, len(word)
		}
		return wordToken, word, len(word)
	}
	return badToken, fmt.Sprintf("unexpected character %q", r), size
}

func isNameRune(r rune) bool { return isWordRune(r) || r == '.' || r == '-' }

// closingQuotes lists what may end a string that r opens. Editors and chat
// programs curl quotes, and not always in pairs.
func closingQuotes(r rune) string {
	switch r {
	case '"':
		return `"`
	case '\'':
		return "'"
	case '“', '”', '„':
		return "”“"
	case '‘':
		return "’"
	case '«':
		return "»"
	}
	return ""
}

func scanString(line string) (lexer.TokenType, string, int) {
	open, start := utf8.DecodeRuneInString(line)
	for _, closers := range []string{closingQuotes(open), `"”`} {
		body := []byte{'"'}
		escaped := false
		for i, r := range line[start:] {
			end := start + i + utf8.RuneLen(r)
			next, _ := utf8.DecodeRuneInString(line[min(end, len(line)):])
			switch {
			case escaped:
				escaped = false
			case r == '\\':
				escaped = true
			case strings.ContainsRune(closers, r) && (r == '"' || !unicode.IsLetter(next)): // not as in ‘don’t’
				return stringToken, string(body) + `"`, end
			case r == '"':
				body = append(body, '\\')
			}
			body = utf8.AppendRune(body, r)
		}
	}
	return badToken, `this text has no closing quote on its line; write \n for a line break`, len(line)
}

func scanRegexp(line string) (lexer.TokenType, string, int) {
	inClass := false
	for i := 1; i < len(line); i++ {
		switch line[i] {
		case '\\':
			i++
		case '[':
			inClass = true
		case ']':
			inClass = false
		case '/':
			if !inClass {
				end := len(line) - len(strings.TrimLeftFunc(line[i+1:], unicode.IsLetter))
				return regexpToken, line[:end], end
			}
		}
	}
	return badToken, `this pattern has no closing "/", or a "[" in it has no "]"`, len(line)
}

// unquote reads a string token. An unknown escape keeps its backslash, so that
// a pattern such as "\d+" means what it says.
func unquote(token string) string {
	var out strings.Builder
	for rest := token[1 : len(token)-1]; rest != ""; {
		if len(rest) > 1 && rest[0] == '\\' && strings.IndexByte(`"'\ntruU`, rest[1]) >= 0 {
			quote := byte('"')
			if rest[1] == '\'' {
				quote = '\''
			}
			if r, _, tail, err := strconv.UnquoteChar(rest, quote); err == nil {
				out.WriteRune(r)
				rest = tail
				continue
			}
		}
		out.WriteByte(rest[0])
		rest = rest[1:]
	}
	return out.String()
}

// unquotePath reads a string token that holds a path or a glob, where "\n" is
// more likely the start of a Windows folder than a line break.
func unquotePath(token string) string {
	return strings.NewReplacer(`\\`, `\`, `\"`, `"`).Replace(token[1 : len(token)-1])
}

// Quote writes s as a string of the rule language.
func Quote(s string) string {
	out := []byte{'"'}
	for _, r := range s {
		switch {
		case strings.ContainsRune("\"\\\n\t\r", r):
			quoted := strconv.Quote(string(r))
			out = append(out, quoted[1:len(quoted)-1]...)
		case unicode.IsControl(r):
			out = fmt.Appendf(out, `\u%04x`, r)
		default:
			out = utf8.AppendRune(out, r)
		}
	}
	return string(out) + `"`
}
