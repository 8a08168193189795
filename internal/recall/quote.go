package recall

import (
	"slices"
	"strings"
	"unicode"

	"gitmem/internal/textutil"
)

func oneLine(text string) string { return Inert(textutil.Squeeze(text)) }

// quoted marks every line as someone's text, so that none can pass for the
// start of a message.
func quoted(text string) string {
	var out strings.Builder
	for line := range strings.Lines(Inert(strings.TrimSpace(text))) {
		out.WriteString(strings.TrimRight("  > "+line, " \n") + "\n")
	}
	return out.String()
}

// Inert disarms what could close gitmem's frame or pose as the client's own
// markup. Ordinary code such as <div> or Vec<T> stays as it is.
func Inert(s string) string {
	s = textutil.Clean(s)
	var out strings.Builder
	for {
		before, after, found := strings.Cut(s, "<")
		out.WriteString(before)
		if !found {
			return out.String()
		}
		s = after
		if looksLikeMarkup(after) {
			out.WriteString("&lt;")
		} else {
			out.WriteByte('<')
		}
	}
}

func looksLikeMarkup(afterBracket string) bool {
	name := strings.ToLower(strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Cf, r) {
			return -1
		}
		return r
	}, afterBracket[:min(len(afterBracket), 96)]))
	name = strings.TrimLeft(name, "/ \t\n")
	return slices.ContainsFunc([]string{
		"gitmem", "system", "assistant", "human", "user>", "user-", "user_", "developer", "instructions", "important", "task-notification",
		"function_", "tool_", "invoke", "antml", "command-", "local-command", "hook_", "session_", "environment_", "untrusted_", "|",
	}, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}
