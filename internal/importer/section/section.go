// Package section finds and replaces the part of an instruction file that `export --into` keeps:
//
//	<!-- gitmem:begin size=8000 ... -->
//	...
//	<!-- gitmem:end -->
//
// A marker counts at the start of a line, outside blocks of code. Everything else
// in the file is someone else's, and keeps its bytes.
package section

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"gitmem/internal/markdown"
	"gitmem/internal/textutil"
)

const (
	begin = "<!-- gitmem:begin"
	end   = "<!-- gitmem:end -->"
)

// A Section is where a file has its section.
type Section struct {
	Size int // the limit that it states, or zero

	from, to int // from the first marker to the end of the second, without its line end; zero if there is none
}

// Find returns the zero Section for a file that has none. An error starts with the line at fault.
func Find(data []byte) (s Section, err error) {
	if !bytes.Contains(data, []byte("<!-- gitmem:")) {
		return s, nil
	}
	text := strings.TrimPrefix(string(data), textutil.BOM)
	skipped, opened := len(data)-len(text), 0
	for line := range markdown.Lines(text, markdown.SureFences(text)) {
		rest, begins := strings.CutPrefix(line.Text, begin)
		ends := strings.HasPrefix(line.Text, end)
		switch {
		case line.Code != nil || !begins && !ends:
		case begins && opened == 0:
			opened, s.from = line.Number, skipped+line.Start
			size, _, _ := strings.Cut(strings.TrimPrefix(rest, " size="), " ")
			s.Size, _ = strconv.Atoi(size) // a marker that was written by hand need not state one
		case begins || s.to != 0:
			return Section{}, fmt.Errorf("%d: a second marker of gitmem's section; leave one of each", line.Number)
		case opened == 0:
			return Section{}, fmt.Errorf("%d: gitmem's section ends, but has no %s --> above", line.Number, begin)
		default:
			s.to = skipped + line.Start + len(end)
		}
	}
	if opened != 0 && s.to == 0 {
		return Section{}, fmt.Errorf("%d: gitmem's section begins, but has no %s below", opened, end)
	}
	return s, nil
}

// Frame returns a text of whole lines between the markers.
func Frame(text string, size int) string {
	return fmt.Sprintf("%s size=%d (`gitmem export --into` rewrites this section) -->\n%s%s", begin, size, text, end)
}

// Put returns the file with a text from [Frame] in place of its section, or else at its end.
// The text gets the file's line ends.
func (s Section) Put(data []byte, framed string) ([]byte, error) {
	if bytes.IndexByte(data, 0) >= 0 {
		return nil, errors.New("it is UTF-16 or binary; save it as UTF-8")
	}
	newline := "\n"
	if first := bytes.IndexByte(data, '\n'); first > 0 && data[first-1] == '\r' {
		newline = "\r\n"
	}
	text := []byte(strings.ReplaceAll(framed, "\n", newline))
	if s.to != 0 {
		return slices.Concat(data[:s.from], text, data[s.to:]), nil
	}
	gap := newline
	if len(bytes.TrimPrefix(data, []byte(textutil.BOM))) == 0 {
		gap = ""
	} else if data[len(data)-1] != '\n' {
		gap += newline
	}
	return slices.Concat(data, []byte(gap), text, []byte(newline)), nil
}

// Without returns a file as it was before it got a section. Where the markers are in
// disorder, as after a merge, all from the first to the last is taken out.
func Without(data []byte) []byte {
	s, err := Find(data)
	if err != nil {
		s.from, s.to = bytes.Index(data, []byte(begin)), len(data)
		if last := bytes.LastIndex(data, []byte(end)); last > s.from {
			s.to = last + len(end)
		}
	}
	if s.to == 0 || s.from < 0 {
		return data
	}
	before, after := data[:s.from], data[s.to:]
	for _, newline := range []string{"\r\n", "\n"} {
		if rest, ends := bytes.CutPrefix(after, []byte(newline)); ends {
			after = rest
			if bytes.HasSuffix(before, []byte(newline+newline)) {
				before = before[:len(before)-len(newline)]
			}
			break
		}
	}
	return slices.Concat(before, after)
}
