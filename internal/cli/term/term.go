// Package term makes text safe to print, and tells terminals from pipes.
package term

import (
	"fmt"
	"io"
	"os"
	"strings"
	"unicode"

	"golang.org/x/term"
)

// Clean replaces what a terminal would obey rather than show: control
// characters other than line ends and tabs, and the marks that reorder text.
func Clean(s string) string {
	return strings.Map(func(r rune) rune {
		if unsafe(r) {
			return unicode.ReplacementChar
		}
		return r
	}, strings.ReplaceAll(s, "\r\n", "\n"))
}

func unsafe(r rune) bool {
	return unicode.IsControl(r) && r != '\n' && r != '\t' || '\u202a' <= r && r <= '\u202e' || '\u2066' <= r && r <= '\u2069'
}

// CleanJSON escapes in encoded JSON the unsafe characters that encoding/json leaves raw.
func CleanJSON(encoded string) string {
	if !strings.ContainsFunc(encoded, unsafe) {
		return encoded
	}
	var out strings.Builder
	for _, r := range encoded {
		if unsafe(r) {
			fmt.Fprintf(&out, `\u%04x`, r)
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

// Is reports whether a stream is a terminal.
func Is(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// A Style is an ANSI rendition.
type Style string

// The styles that gitmem uses.
const (
	Bold   Style = "1"
	Dim    Style = "2"
	Red    Style = "31"
	Green  Style = "32"
	Yellow Style = "33"
)

// A Writer cleans all that is written to it. Each Write must hold whole characters.
type Writer struct {
	Raw    io.Writer
	colour bool
}

// NewWriter uses colour only on a terminal, and never with NO_COLOR set.
func NewWriter(w io.Writer) *Writer {
	return &Writer{Raw: w, colour: Is(w) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"}
}

func (w *Writer) Write(p []byte) (int, error) {
	_, err := io.WriteString(w.Raw, Clean(string(p)))
	return len(p), err
}

// Styled writes text in a style.
func (w *Writer) Styled(style Style, text string) {
	text = Clean(text)
	if w.colour {
		text = "\x1b[" + string(style) + "m" + text + "\x1b[0m"
	}
	_, _ = io.WriteString(w.Raw, text)
}
