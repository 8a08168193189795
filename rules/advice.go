package rules

import (
	"regexp/syntax"
	"strings"

	"gitmem/internal/shell"
)

// Advice returns warnings about rules that work but could be stated better: a
// command's /pattern/ that misses spellings which a phrase would match. They
// are for whoever checks the rules, and are not among [Set.Problems].
func (s *Set) Advice() []Problem {
	var advice []Problem
	for _, t := range s.Triggers(Command) {
		for _, p := range t.include {
			if phrase := phraseFor(p.source); p.kind == regexpPattern && phrase != "" {
				const message = "this pattern misses other spellings of the command, such as options in another order"
				problem := s.ProblemAt(p.at, message, "write the phrase "+Quote(phrase))
				problem.Warning = true
				advice = append(advice, problem)
			}
		}
	}
	return advice
}

// phraseFor returns the phrase that a pattern spells out, or "" if it says
// more than a command's words with gaps between them.
func phraseFor(source string) string {
	tree, err := syntax.Parse(source, syntax.Perl)
	if err != nil || tree.Op != syntax.OpConcat && tree.Op != syntax.OpLiteral {
		return ""
	}
	parts := tree.Sub
	if tree.Op == syntax.OpLiteral {
		parts = []*syntax.Regexp{tree}
	}
	var spelled strings.Builder
	for _, part := range parts {
		switch {
		case part.Op == syntax.OpLiteral && part.Flags&syntax.FoldCase != 0:
			spelled.WriteString(strings.ToLower(string(part.Rune)))
		case part.Op == syntax.OpLiteral:
			spelled.WriteString(string(part.Rune))
		case isGap(part):
			spelled.WriteByte(' ')
		default:
			return ""
		}
	}
	words := strings.Fields(spelled.String())
	phrase := strings.Join(words, " ")
	if len(words) < 2 || !shell.ParsePhrase(phrase).NamesProgram() || strings.ContainsAny(phrase, `"'$*`) {
		return ""
	}
	// After the subcommand, another word may be meant to be found in a message.
	for i, word := range words[1:] {
		mayBeText := word != strings.ToLower(word) || strings.HasSuffix(word, "/") ||
			i > 0 && strings.Contains(source, ".*")
		if mayBeText && !strings.HasPrefix(word, "-") {
			return ""
		}
	}
	return phrase
}

// isGap recognises what people put between and around a command's words: \s+, .*, \b, (\s|$).
func isGap(re *syntax.Regexp) bool {
	switch re.Op {
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL, syntax.OpBeginText, syntax.OpWordBoundary, syntax.OpEmptyMatch:
		return true
	case syntax.OpLiteral:
		return strings.TrimSpace(string(re.Rune)) == ""
	case syntax.OpCharClass:
		return len(re.Rune) > 0 && re.Rune[len(re.Rune)-1] <= ' '
	case syntax.OpCapture, syntax.OpStar, syntax.OpPlus, syntax.OpQuest, syntax.OpConcat, syntax.OpAlternate:
		for _, sub := range re.Sub {
			// Alone, $ says that nothing may follow, which a phrase cannot say.
			if !isGap(sub) && (re.Op != syntax.OpAlternate || sub.Op != syntax.OpEndText) {
				return false
			}
		}
		return true
	}
	return false
}
