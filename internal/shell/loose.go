package shell

import (
	"iter"
	"strings"
)

// A looseCommand is a command in text that is not Bash: PowerShell, a line with a
// stray quote, a phrase from a rule, or prose.
type looseCommand struct {
	words   []word
	targets []word // of ">"
	end     byte   // the operator after it, or 0 at the end of the text
}

// splitLoosely cuts text into commands and unquoted words. It never fails: a quote
// that is not closed is dropped. The last command may be empty.
func splitLoosely(text string) iter.Seq[looseCommand] {
	return func(yield func(looseCommand) bool) { yieldLoosely(text, yield) }
}

func yieldLoosely(text string, yield func(looseCommand) bool) {
	var command looseCommand
	var current strings.Builder
	inWord, redirects := false, false
	endWord := func() {
		if inWord && redirects {
			command.targets, redirects = append(command.targets, plainWord(current.String())), false
		} else if inWord {
			command.words = append(command.words, plainWord(current.String()))
		}
		current.Reset()
		inWord = false
	}
	for i := 0; i < len(text); i++ {
		c := text[i]
		// A brace by itself opens or closes a block.
		isBlock := (c == '{' || c == '}') && !inWord && (i+1 == len(text) || text[i+1] <= ' ')
		switch {
		case c == ' ' || c == '\t' || c == '\r' || c == '>':
			endWord()
			redirects = redirects || c == '>'
		case isBlock || strings.IndexByte("\n;&|()", c) >= 0:
			endWord()
			command.end = c
			if !yield(command) {
				return
			}
			command, redirects = looseCommand{}, false
		case c == '"' || c == '\'':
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
	yield(command)
}

// Split returns the words of each command in text that may as well be prose. It expands nothing.
func Split(text string) (commands [][]string) {
	for command := range splitLoosely(text) {
		commands = append(commands, valuesOf(command.words))
	}
	return commands
}

// runLoosely records the commands of a script that does not parse as Bash.
func (s *scope) runLoosely(source string) {
	source, heredoc, hasHeredoc := strings.Cut(source, "<<")
	var p pipeline
	for command := range splitLoosely(strings.NewReplacer("\\\n", " ", "`\n", " ").Replace(source)) {
		if len(command.words)+len(command.targets) > 0 && !s.admit() {
			return
		}
		if command.end == 0 && hasHeredoc {
			_, body, _ := strings.Cut(heredoc, "\n")
			s = s.subshell()
			s.stdin = streamOf(body)
		}
		s.change(Change{Op: Write}, command.targets...)
		p.add(s.run(command.words))
		for _, target := range command.targets {
			p.operators("> " + target.display())
		}
		if command.end == '|' {
			p.operators("|")
		} else {
			s.addPipeline(&p)
			p = pipeline{}
		}
	}
}
