package recall

import (
	"slices"
	"strings"
)

// FromClient reports whether no person typed any of a prompt. Clients send other
// agents' messages, notifications and a blocked stop's reason as if one had.
func FromClient(prompt string) bool {
	return strings.TrimSpace(prompt) != "" && Typed(prompt) == ""
}

// Typed returns what a person typed of a prompt. It drops what the client has
// attached, and gives an expanded command back as "/name arguments".
func Typed(prompt string) string {
	text := strings.TrimSpace(withoutBlocks(prompt, isAttachment))
	if isMachineMessage(text) {
		return ""
	}
	if name, ok := element(text, "command-name"); ok && strings.HasPrefix(text, "<command-") {
		arguments, _ := element(text, "command-args")
		return strings.TrimSpace(name + " " + arguments)
	}
	if strings.HasPrefix(text, "Base directory for this skill:") {
		const label = "\nARGUMENTS:"
		if at := strings.LastIndex(text, label); at >= 0 {
			return strings.TrimSpace(text[at+len(label):])
		}
		return ""
	}
	return strings.TrimSpace(withoutBlocks(text, isMessage))
}

// isAttachment reports whether a tag holds what a client adds to a person's words.
func isAttachment(tag string) bool {
	return slices.Contains([]string{
		"system-reminder", "system_reminder", "environment_context", "hook_context", "session_context", "skill",
		"turn_aborted", "bash-stdout", "bash-stderr", "user_shell_command", "attached_files", "additional_data",
	}, tag) || strings.HasPrefix(tag, "ide_") || strings.HasPrefix(tag, "local-command-")
}

// isMessage reports whether a tag holds a machine's own message.
func isMessage(tag string) bool {
	return slices.Contains([]string{
		"teammate-message", "agent-message", "cross-session-message", "hook_prompt", "gitmem-notice", "gitmem-notes",
	}, tag) || strings.HasSuffix(tag, "-notification") || strings.HasSuffix(tag, "_notification")
}

// isMachineMessage reports whether text starts as a machine's message does. All
// that follows is the machine's too, such as advice on where to read the rest.
func isMachineMessage(text string) bool {
	if isMessage(leadingTag(text)) {
		return true
	}
	first, rest, _ := strings.Cut(text, "\n")
	first = strings.TrimSpace(first)
	if label, _, closed := strings.Cut(first, "]"); closed && strings.HasPrefix(label, "[") {
		return strings.Contains(label, "SYSTEM NOTIFICATION") || strings.Contains(label, "NOT USER INPUT") ||
			label+"]" == first && strings.HasPrefix(label, "[Request interrupted") ||
			label+"]" == first && isMessage(leadingTag(strings.TrimSpace(rest)))
	}
	return slices.ContainsFunc([]string{
		"Stop hook feedback:", "SubagentStop hook feedback:", "Another Claude session sent a message",
		"This session is being continued from a previous conversation",
	}, func(header string) bool { return strings.HasPrefix(first, header) })
}

// leadingTag returns the name of the tag that text starts with, or "".
func leadingTag(text string) string {
	const longest = 40
	rest, ok := strings.CutPrefix(text[:min(len(text), longest)], "<")
	if end := strings.IndexAny(rest, "> \n"); ok && end > 0 {
		return rest[:end]
	}
	return ""
}

func element(text, tag string) (content string, found bool) {
	_, rest, opened := strings.Cut(text, "<"+tag+">")
	content, _, closed := strings.Cut(rest, "</"+tag+">")
	return content, opened && closed
}

// withoutBlocks drops the elements that start a line and whose tag is unwanted.
// One that is never closed stays: a person may be asking about the tag.
func withoutBlocks(text string, unwanted func(tag string) bool) string {
	if !strings.Contains(text, "</") {
		return text
	}
	var kept strings.Builder
	for text != "" {
		if tag := leadingTag(strings.TrimLeft(text, " \t")); unwanted(tag) {
			_, after, closed := strings.Cut(text, "</"+tag+">")
			if !closed {
				break
			}
			text = after
			continue
		}
		line, rest, _ := strings.Cut(text, "\n")
		kept.WriteString(text[:min(len(text), len(line)+1)])
		text = rest
	}
	return kept.String() + text
}

// withoutPlaceholders drops the labels that stand for attachments, such as [Image #1].
func withoutPlaceholders(text string) string {
	for _, start := range [...]string{"[Image #", "[Pasted text #", "[Pasted Content "} {
		parts := strings.Split(text, start)
		for i := 1; i < len(parts); i++ {
			const longest = 24
			if end := strings.IndexByte(parts[i][:min(len(parts[i]), longest)], ']'); end >= 0 {
				parts[i] = parts[i][end+1:]
			}
		}
		text = strings.Join(parts, " ")
	}
	return text
}
