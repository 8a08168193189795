// Package term is the one way by which commands print. It keeps text from outside
// from steering a terminal, forging a line, or giving orders to GitHub's runner,
// which reads a job's log.
package term

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/term"

	"gitmem/internal/textutil"
)

// Is reports whether a stream is a terminal.
func Is(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// A Style is an ANSI rendition.
type Style string

// The styles that gitmem uses.
const (
	Plain  Style = ""
	Bold   Style = "1"
	Dim    Style = "2"
	Red    Style = "31"
	Green  Style = "32"
	Yellow Style = "33"
)

// A Writer cleans all that it prints. It is no [io.Writer], because it must be able
// to tell a format from the values in it. It is safe for concurrent use.
type Writer struct {
	// Raw is for a protocol, or a file that must arrive byte for byte.
	Raw    io.Writer
	colour bool

	mu   sync.Mutex
	line string // what has been printed since the last line end
}

// NewWriter uses colour only on a terminal, and never with NO_COLOR set.
func NewWriter(w io.Writer) *Writer {
	wanted := Is(w) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
	return &Writer{Raw: w, colour: wanted && enableStyles(w)}
}

// Printf prints as [fmt.Printf] does, but only the format can end a line.
func (w *Writer) Printf(format string, args ...any) { w.Styled(Plain, format, args...) }

// Styled is Printf in a style.
func (w *Writer) Styled(style Style, format string, args ...any) {
	if false {
		_ = fmt.Sprintf(format, args...) // makes go vet check the callers' formats
	}
	values := make([]any, len(args))
	for i, arg := range args {
		values[i] = inLine{arg}
		if width, ok := arg.(int); ok {
			values[i] = width // a "*" in the format takes nothing else
		}
	}
	w.print(style, fmt.Sprintf(format, values...))
}

// inLine formats a value without line ends.
type inLine struct{ value any }

func (v inLine) Format(out fmt.State, verb rune) {
	_, _ = io.WriteString(out, textutil.OneLine(fmt.Sprintf(fmt.FormatString(out, verb), v.value)))
}

// Block prints a text whose line ends are meant, such as a lesson's body.
func (w *Writer) Block(lines string) { w.print(Plain, lines) }

// JSON prints encoded JSON, with the same data but more escapes.
func (w *Writer) JSON(encoded string) error {
	_, err := io.WriteString(w.Raw, strings.ReplaceAll(textutil.CleanJSON(encoded), "##[", `##\u005b`))
	return err
}

// WorkflowCommand prints a line that GitHub's runner is meant to obey.
func (w *Writer) WorkflowCommand(command string) {
	_, _ = io.WriteString(w.Raw, strings.ReplaceAll(textutil.OneLine(command), "##[", `##\[`)+"\n")
}

func (w *Writer) print(style Style, s string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	var out strings.Builder
	for piece := range strings.Lines(textutil.Clean(s)) {
		line := withoutCommands(w.line + piece)
		out.WriteString(line[len(w.line):])
		w.line = line[strings.LastIndexByte(line, '\n')+1:]
	}
	s = out.String()
	if w.colour && style != Plain {
		s = "\x1b[" + string(style) + "m" + s + "\x1b[0m"
	}
	_, _ = io.WriteString(w.Raw, s)
}

// withoutCommands puts a backslash into what GitHub's runner would take for a
// workflow command: "##[" anywhere, and "::NAME::" at the start of the line. A line
// without its end may yet get the second "::". The backslash goes before the last
// character of the mark, so the part of a line that is printed already never changes.
func withoutCommands(line string) string {
	line = strings.ReplaceAll(line, "##[", `##\[`)
	line = strings.ReplaceAll(line, "##vso[", `##vso\[`) // the same for Azure Pipelines
	start := strings.TrimLeftFunc(line, func(r rune) bool { return unicode.IsSpace(r) || !unicode.IsGraphic(r) })
	rest, ok := strings.CutPrefix(start, "::")
	if ok && (strings.Contains(rest, "::") || !strings.HasSuffix(rest, "\n")) {
		return strings.Replace(line, "::", `:\:`, 1)
	}
	return line
}
