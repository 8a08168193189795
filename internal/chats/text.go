package chats

import (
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
		return regexp.MustCompile(`^(?:Stop hook feedback|\S+ hook (?:blocking )?error|Tool execution blocked|Command blocked by \S+ hook):`)
	})
	gitmemCall = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`mcp__gitmem|\bgitmem(?:\.exe)?["']? +(?:-C +\S+ +)?(?:chats|ask|recap|graph|brief|search|show|recall|list)\b`)
	})
)

// runsGitmem reports whether a command or script reads from gitmem.
func runsGitmem(command string) bool {
	return strings.Contains(command, "gitmem") && gitmemCall().MatchString(command)
}

// clean makes text fit to store: nothing injected, no secrets, and nothing
// that would drive a terminal.
func clean(text string) string {
	whole := len(text)
	if strings.Contains(text, "</") || strings.Contains(text, "&lt;/") {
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
	if !strings.Contains(text, closing) {
		return text
	}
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

// oneLine is the start of text with its white space folded.
func oneLine(text string, limit int) string {
	return textutil.ShortenBytes(textutil.Squeeze(textutil.ShortenBytes(text, 8*limit)), limit)
}
