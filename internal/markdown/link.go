package markdown

import (
	"strings"

	"gitmem/internal/textutil"
)

// maxInline is the most characters that [Inline] keeps, so that an entry of a list stays short.
const maxInline = 150

// Link returns a link that no text or file name can break out of.
func Link(text, file string) string {
	if strings.ContainsAny(file, " ()<>#%") {
		file = strings.NewReplacer(
			"%", "%25", " ", "%20", "(", "%28", ")", "%29", "<", "%3C", ">", "%3E", "#", "%23").Replace(file)
	}
	return "[" + Inline(text) + "](" + file + ")"
}

// Inline returns a text as one short line, in which nothing is a link or a tag.
func Inline(text string) string {
	if len(text) > maxInline {
		text = textutil.Shorten(text, maxInline)
	}
	if !strings.ContainsAny(text, "[]<\\\n") {
		return text
	}
	return strings.NewReplacer("[", `\[`, "]", `\]`, "<", "&lt;", `\`, `\\`, "\n", " ").Replace(text)
}
