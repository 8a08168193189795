package chats

import (
	"cmp"
	"strings"
)

// titleOf returns the first of these texts that has words outside markup. A
// slash command counts if it has arguments, or if there is nothing else.
func titleOf(texts []string) string {
	bareCommand := ""
	for _, text := range texts {
		if command := element(text, "command-name"); command != "" {
			if args := element(text, "command-args"); args != "" {
				return oneLine(command+" "+args, titleBytes)
			}
			bareCommand = cmp.Or(bareCommand, command)
			continue
		}
		if words := afterMarkup(text); words != "" && !strings.HasPrefix(words, "[Request interrupted") && !strings.HasPrefix(words, "Caveat: The messages below") {
			return oneLine(words, titleBytes)
		}
	}
	return oneLine(bareCommand, titleBytes)
}

func element(text, name string) string {
	_, rest, _ := strings.Cut(text, "<"+name+">")
	inside, _, _ := strings.Cut(rest, "</"+name+">")
	return strings.TrimSpace(inside)
}

// afterMarkup drops the elements that a text opens with. Clients name theirs
// like <ide_opened_file> and <bash-input>, which tells them from "<div> is too wide".
func afterMarkup(text string) string {
	for {
		text = strings.TrimSpace(text)
		tag, _, closed := strings.Cut(strings.TrimPrefix(text, "<"), ">")
		name, _, _ := strings.Cut(tag, " ")
		if !strings.HasPrefix(text, "<") || !closed {
			return text
		}
		inside, rest, ended := strings.Cut(text[len(tag)+len("<>"):], "</"+name+">")
		switch {
		case name == "user_query":
			return strings.TrimSpace(inside)
		case !ended && !strings.ContainsAny(name, "-_"):
			return text
		}
		text = rest
	}
}
