package shell

import "strings"

// guess splits text that does not parse as Bash into rough commands. Such text may
// be PowerShell, or a line with a stray quote.
func (s *scope) guess(source string) {
	source, heredoc, hasHeredoc := strings.Cut(source, "<<")
	tokens := tokenize(strings.NewReplacer("\\\n", " ", "`\n", " ").Replace(source))
	var p pipeline
	var words, targets []word
	flush := func() {
		p.add(s.run(words))
		for _, target := range targets {
			p.operators("> " + target.display())
		}
		words, targets = nil, nil
	}
	for i := 0; i < len(tokens); i++ {
		switch t := tokens[i]; {
		case !t.verbatim:
			words = append(words, t)
		case t.text == ">":
			if i+1 < len(tokens) && !tokens[i+1].verbatim {
				i++
				targets = append(targets, tokens[i])
				s.change(Write, tokens[i])
			}
		case t.text == "|":
			flush()
			p.operators("|")
		default:
			flush()
			s.addPipeline(&p)
			p = pipeline{}
		}
	}
	if hasHeredoc {
		_, body, _ := strings.Cut(heredoc, "\n")
		s = s.subshell()
		s.stdin = streamOf(body)
	}
	flush()
	s.addPipeline(&p)
}

// tokenize splits text into unquoted words and one-character operators, which are
// marked verbatim. A quote that is never closed is dropped.
func tokenize(text string) []word {
	var tokens []word
	var current strings.Builder
	inWord := false
	endWord := func() {
		if inWord {
			tokens = append(tokens, plainWord(current.String()))
		}
		current.Reset()
		inWord = false
	}
	for i := 0; i < len(text); i++ {
		switch c := text[i]; c {
		case ' ', '\t', '\r':
			endWord()
		case '\n', ';', '&', '|', '(', ')', '>':
			endWord()
			tokens = append(tokens, word{text: text[i : i+1], verbatim: true})
		case '{', '}':
			// A brace by itself opens or closes a block.
			if inWord || i+1 < len(text) && text[i+1] > ' ' {
				current.WriteByte(c)
				inWord = true
			} else {
				tokens = append(tokens, word{text: ";", verbatim: true})
			}
		case '"', '\'':
			if size := strings.IndexByte(text[i+1:], c); size >= 0 {
				current.WriteString(text[i+1 : i+1+size])
				inWord = true
				i += size + 1
			}
		default:
			current.WriteByte(c)
			inWord = true
		}
	}
	endWord()
	return tokens
}
