package rules

import (
	"slices"
	"strings"

	"gitmem/internal/markdown"
)

func defaultClosePhrases(language string) []pattern {
	phrases := []pattern{newPhrase("close session")}
	if language == "ru" {
		phrases = append(phrases, newPhrase("закрой сессию"), newPhrase("закрыть сессию"))
	}
	return phrases
}

// ClosePhrases lists what closes a session: phrases, and patterns between slashes.
func (s *Set) ClosePhrases() []string {
	phrases := make([]string, len(s.close))
	for i := range s.close {
		phrases[i] = s.close[i].String()
	}
	return phrases
}

// Closes reports whether a prompt asks to close the session. A close phrase
// does not count where it is negated or put off ("don't close session yet", in
// English or Russian), is part of code ("db.close session leak"), or is only
// talked about.
func (s *Set) Closes(prompt string) bool {
	t := &text{original: markdown.WithoutFences(prompt)}
	for i := range s.close {
		for match := range s.close[i].matches(t) {
			start, end := match[0], match[1]
			// A fixed window keeps the work linear however many matches there are.
			const window = 160
			before := t.folded()[max(start-window, 0):start]
			after := t.folded()[end:min(end+window, len(t.folded()))]
			if !isCodeOrQuote(before, after) && !negatedBefore(before) && !negatedAfter(after) {
				return true
			}
		}
	}
	return false
}

func isCodeOrQuote(before, after string) bool {
	const joiners, quotes = ".-/\\", "`\"'“”«»"
	for _, joiner := range []string{".", "-", "/", `\`, "::", "->"} {
		if head, ok := strings.CutSuffix(before, joiner); ok && (isWordRune(lastRune(head)) || lastRune(head) == ')') {
			return true
		}
	}
	if strings.HasPrefix(after, "(") ||
		strings.ContainsRune(joiners, firstRune(after)) && isWordRune(firstRune(after[1:])) {
		return true
	}
	quoted := strings.ContainsRune(quotes, lastRune(before)) && strings.ContainsRune(quotes, firstRune(after))
	return quoted && strings.ContainsFunc(before+after, isWordRune)
}

func endsClause(r rune) bool { return strings.ContainsRune(".,;:!?\n—–()。，", r) }

func clauseWordsOf(s string) []string {
	return strings.FieldsFunc(s, func(r rune) bool { return !isWordRune(r) && r != '\'' && r != '-' })
}

// negatedBefore reads the last words of the clause before a phrase, nearest first.
func negatedBefore(before string) bool {
	if i := strings.LastIndexFunc(before, endsClause); i >= 0 {
		before = before[i:]
	}
	words := clauseWordsOf(before)
	slices.Reverse(words)
	const reach = 6
	for distance, word := range words[:min(len(words), reach)] {
		switch word {
		case "and", "but", "so", "then", "-", "--", "и", "а", "но", "потом", "затем", "тогда":
			return false // an earlier clause
		case "forget", "забудь", "забудьте":
			return false // "don't forget to" asks for it
		case "not", "never", "dont", "cannot", "cant", "wont", "without", "before", "until", "how", "why",
			"не", "нельзя", "незачем", "рано", "прежде", "перед", "как", "почему":
			return true
		case "the", "a", "без":
			if distance == 0 {
				return true
			}
		case "no", "нет":
			if distance == 0 || slices.Contains([]string{"need", "reason", "нужды", "смысла"}, words[distance-1]) {
				return true
			}
		}
		if strings.HasSuffix(word, "n't") {
			return true
		}
	}
	return false
}

// negatedAfter recognises "close session later" and "закрывать сессию пока не надо".
func negatedAfter(after string) bool {
	if i := strings.IndexFunc(after, endsClause); i >= 0 {
		after = after[:i]
	}
	rest := strings.Join(clauseWordsOf(after), " ") + " "
	for _, filler := range []string{"пока ", "еще ", "сейчас "} {
		rest = strings.TrimPrefix(rest, filler)
	}
	return slices.ContainsFunc([]string{
		"later ", "not yet ", "not now ", "is not ", "isn't ", "doesn't ", "does not ",
		"позже ", "рано ", "нельзя ", "не надо ", "не нужно ", "не стоит ", "не будем ",
	}, func(s string) bool { return strings.HasPrefix(rest, s) })
}
