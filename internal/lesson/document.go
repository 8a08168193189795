package lesson

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"gitmem/internal/markdown"
	"gitmem/internal/textutil"
)

// A document is a lesson file cut into a header and a body.
//
// The header runs from a "---" line, which only blank lines may precede, to
// the next "---" or "..." line. Two cases differ. A block without one key is
// prose between horizontal rules, so it is body. And a client may put a block
// of its own stamps above the real header: a second block is then header too,
// as it is whenever it makes the lesson private.
type document struct {
	lines   []string // all that is above the body, with the file's own line ends
	body    string   // likewise
	entries []*entry // the keys at every depth, in order
	stray   []int    // the indexes of the lines that are not "key: value"
}

// Decode returns a file's text with "\n" line ends. A file that [textutil.FromBytes]
// cannot read is a *Problem without a File.
func Decode(data []byte) (string, error) {
	text := textutil.FromBytes(data)
	if problem := checkText(text); problem != nil {
		return "", problem
	}
	return textutil.ToLF(text), nil
}

// ZeroByte starts the cause of the Problem with a file that holds one.
const ZeroByte = "binary data, or UTF-16 without a byte order mark"

func checkText(text string) *Problem {
	problemAt := func(offset int, cause string) *Problem {
		line := strings.Count(textutil.ToLF(text[:offset]), "\n") + 1
		return &Problem{Line: line, Cause: cause + "; save the file as UTF-8"}
	}
	if i := strings.IndexByte(text, 0); i >= 0 {
		return problemAt(i, ZeroByte)
	}
	if utf8.ValidString(text) {
		return nil
	}
	for i := 0; ; {
		r, size := utf8.DecodeRuneInString(text[i:])
		if r == utf8.RuneError && size == 1 {
			return problemAt(i, fmt.Sprintf("byte 0x%02X is not valid UTF-8", text[i]))
		}
		i += size
	}
}

func read(data []byte) (*document, *Problem) {
	if len(data) > MaxSize {
		cause := fmt.Sprintf("%d bytes is over the limit of 1 MiB for a lesson; split it", len(data))
		return nil, &Problem{Cause: cause}
	}
	text := textutil.FromBytes(data)
	if problem := checkText(text); problem != nil {
		return nil, problem
	}
	d, problem := readText(text)
	if problem == nil && len(d.entries) == 0 && isBlank(d.body) {
		return nil, &Problem{Cause: "the file is empty"}
	}
	return d, problem
}

func readText(text string) (*document, *Problem) {
	if line := conflictMarker(text); line > 0 {
		return nil, &Problem{Line: line, Cause: "git conflict markers; keep one side and remove them"}
	}
	d, problem := (&document{body: text}).withBlock()
	if problem != nil {
		return nil, problem
	}
	if second, _ := d.withBlock(); second != nil && len(second.stray) == len(d.stray) {
		added := second.entries[len(d.entries):]
		if slices.ContainsFunc(added, (*entry).hides) ||
			!slices.ContainsFunc(d.entries, (*entry).describes) && slices.ContainsFunc(added, (*entry).describes) {
			return second, nil
		}
	}
	return d, nil
}

// padding may stand around the "---" that opens a header. A mark gets there when text is put above a file.
const padding = " \t\r\n" + textutil.BOM

// withBlock returns d with the block that opens its body moved to the header, or d if there is none.
func (d *document) withBlock() (*document, *Problem) {
	if first, _ := cutLine(strings.TrimLeft(d.body, padding)); strings.Trim(first, padding) != "---" {
		return d, nil
	}
	lines, body, opening := slices.Clip(d.lines), d.body, -1
	for closed := false; !closed; {
		if body == "" {
			return nil, &Problem{Line: opening + 1, Cause: `the header that starts here has no closing "---"`}
		}
		var line string
		line, body = cutLine(body)
		if opening >= 0 {
			mark := strings.TrimRight(line, " \t\r\n")
			closed = mark == "---" || mark == "..."
		} else if strings.Contains(line, "---") {
			opening = len(lines)
		}
		lines = append(lines, line)
	}
	s := splitter{lines: lines[:len(lines)-1], at: opening + 1}
	s.readKeys(nil)
	switch {
	case s.problem != nil:
		return nil, s.problem
	case len(s.entries) == 0 && len(s.stray) > 0:
		return d, nil
	}
	return &document{lines, body, slices.Concat(d.entries, s.entries), slices.Concat(d.stray, s.stray)}, nil
}

// cutLine splits a text after its first "\n", "\r\n" or "\r".
func cutLine(text string) (line, rest string) {
	end := strings.IndexAny(text, "\r\n") + 1
	if end == 0 {
		return text, ""
	}
	if strings.HasPrefix(text[end-1:], "\r\n") {
		end++
	}
	return text[:end], text[end:]
}

// conflictMarker returns the first line of a conflict that git left outside code blocks, or zero.
func conflictMarker(text string) int {
	if !strings.Contains(text, ">>>>>>> ") {
		return 0
	}
	start, divided := 0, false
	for n, line := range markdown.Prose(textutil.ToLF(text)) {
		switch {
		case strings.HasPrefix(line, "<<<<<<< "):
			start, divided = n, false
		case line == "=======":
			divided = start > 0
		case divided && strings.HasPrefix(line, ">>>>>>> "):
			return start
		}
	}
	return 0
}

// find returns the entry that gives a key its value: the least nested one
// that is not empty, and of those the first.
func (d *document) find(key string) *entry {
	var best *entry
	for _, e := range d.entries {
		if e.key != key || !e.counts() {
			continue
		}
		if best == nil || best.empty() && !e.empty() || best.empty() == e.empty() && e.depth < best.depth {
			best = e
		}
	}
	return best
}

// strayLines returns the text of the header's lines that are not "key: value".
func (d *document) strayLines() (lines []string) {
	for _, i := range d.stray {
		lines = append(lines, strings.TrimSpace(d.lines[i]))
	}
	return lines
}

// bodyText returns the body from its first line of text, with "\n" line ends.
func (d *document) bodyText() string { return textutil.ToLF(withoutBlankStart(d.body)) }

func withoutBlankStart(text string) string {
	blank := len(text) - len(strings.TrimLeft(text, " \t\r\n"))
	return text[strings.LastIndexAny(text[:blank], "\r\n")+1:]
}

func isBlank(text string) bool { return strings.TrimSpace(text) == "" }
