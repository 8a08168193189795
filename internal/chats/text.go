package chats

import (
	"cmp"
	"regexp"
	"strings"
	"sync"
	"unicode"

	"gitmem/internal/secret"
	"gitmem/internal/textutil"
)

// injectedTags enclose text that gitmem or the client put into a message.
var injectedTags = [...]string{
	"gitmem-notes", "gitmem-notice", "hook_context", "hook_prompt", "system-reminder",
	"session_context", "state_snapshot", "environment_context", "user_instructions",
	"task-notification", "local-command-caveat", "local-command-stdout",
}

var (
	colourCodes = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\x1b\[[0-9;?]*[A-Za-z]`) })
	// hookLabel is what a client writes before a hook's refusal or feedback.
	hookLabel = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(
			`^(?:Stop hook feedback|\S+ hook (?:blocking )?error|Tool execution blocked|Command blocked by \S+ hook):`)
	})
	// gitmemCall matches a command or script that reads from gitmem.
	gitmemCall = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(
			`mcp__gitmem|\bgitmem(?:\.exe)?["']? +(?:-C +\S+ +)?(?:chats|ask|recap|graph|brief|search|show|recall|list)\b`)
	})
)

// clean makes text fit to store: nothing injected, no secrets, and nothing
// that would drive a terminal. The hashes of forgotten messages are made from
// its result, so a change here can bring such a message back.
func clean(text string) string {
	whole := len(text)
	if textutil.ContainsAny(text, "</", "&lt;/") {
		for _, tag := range injectedTags {
			text = dropElements(text, "<"+tag, "</"+tag+">")
			text = dropElements(text, "&lt;"+tag, "&lt;/"+tag+"&gt;")
		}
	}
	if len(text) < whole && hookLabel().MatchString(text) {
		return ""
	}
	return secret.Mask(strings.TrimSpace(printable(text)))
}

// printable drops colour codes and control characters but tab and newline.
func printable(text string) string {
	if strings.Contains(text, "\x1b") {
		text = colourCodes().ReplaceAllString(text, "")
	}
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, text)
}

// dropElements removes each stretch from opening to closing. An opening that
// is never closed is ordinary text: someone is talking about the tag.
func dropElements(text, opening, closing string) string {
	var kept strings.Builder
	for {
		before, after, closed := strings.Cut(text, closing)
		if !closed {
			return kept.String() + text
		}
		if i := strings.LastIndex(before, opening); i >= 0 {
			kept.WriteString(before[:i])
		} else {
			kept.WriteString(before + closing)
		}
		text = after
	}
}

// isInterruption reports whether a text is a client's note that the user stopped the agent.
func isInterruption(text string) bool {
	return strings.HasPrefix(text, "[Request interrupted") || strings.HasPrefix(text, "<turn_aborted>")
}

const titleLength = 100

// titleOf returns the first of these texts that has words outside markup. A
// slash command counts if it has arguments, or if there is nothing else.
func titleOf(texts []string) string {
	bareCommand := ""
	for _, text := range texts {
		if command := element(text, "command-name"); command != "" {
			if args := element(text, "command-args"); args != "" {
				return textutil.Shorten(command+" "+args, titleLength)
			}
			bareCommand = cmp.Or(bareCommand, command)
			continue
		}
		words := afterMarkup(text)
		if words != "" && !isInterruption(words) && !strings.HasPrefix(words, "Caveat: The messages below") {
			return textutil.Shorten(words, titleLength)
		}
	}
	return textutil.Shorten(bareCommand, titleLength)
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
