package lesson

import (
	"fmt"
	"slices"
	"strings"

	"gitmem/internal/markdown"
)

// A document is a lesson file cut into header entries and a body.
//
// The header runs from a "---" line, which only blank lines may precede, to
// the next "---" or "..." line. Two cases differ. A block without one key is
// prose between horizontal rules, so it is body. And a client may put a block
// of its own stamps above the real header: a second block is then header too,
// as it is whenever it makes the lesson private.
type document struct {
	enc      encoding
	raw      string   // decoded, with the file's own line ends
	lines    []string // everything above the body, without line ends
	entries  []entry
	body     string
	warnings []Problem
}

func read(data []byte) (*document, *Problem) {
	if len(data) > MaxSize {
		return nil, &Problem{Cause: fmt.Sprintf("%d bytes is over the limit of 1 MiB for a lesson; split it", len(data))}
	}
	raw, enc, problem := decode(data)
	if problem != nil {
		return nil, problem
	}
	d, problem := readText(raw, enc)
	if problem == nil && len(d.entries) == 0 && strings.TrimSpace(d.body) == "" {
		return nil, &Problem{Cause: "the file is empty"}
	}
	return d, problem
}

func readText(raw string, enc encoding) (*document, *Problem) {
	bare := &document{enc: enc, raw: raw, body: toLF(raw)}
	if line := conflictMarker(bare.body); line > 0 {
		return nil, &Problem{Line: line, Cause: "git conflict markers; keep one side and remove them"}
	}
	d, problem := bare.withBlock()
	if problem != nil {
		return nil, problem
	}
	if d == nil {
		return bare, nil
	}
	second, _ := d.withBlock()
	if second != nil && len(second.warnings) == len(d.warnings) {
		added := second.entries[len(d.entries):]
		if slices.ContainsFunc(added, entry.hides) ||
			!slices.ContainsFunc(d.entries, entry.describes) && slices.ContainsFunc(added, entry.describes) {
			return second, nil
		}
	}
	return d, nil
}

// withBlock returns d with the block that opens its body moved to the header,
// or nil if there is none.
func (d *document) withBlock() (*document, *Problem) {
	if !strings.HasPrefix(strings.TrimLeft(d.body, " \t\n"+bom), "---") {
		return nil, nil
	}
	next := *d
	next.lines = append(make([]string, 0, len(d.lines)+16), d.lines...)
	open := -1
	for {
		if next.body == "" {
			return nil, &Problem{Line: open + 1, Cause: `the header that starts here has no closing "---"`}
		}
		var line string
		line, next.body, _ = strings.Cut(next.body, "\n")
		next.lines = append(next.lines, line)
		if open >= 0 {
			line = strings.TrimRight(line, " \t")
			if line == fence || line == "..." {
				break
			}
			continue
		}
		line = strings.Trim(line, " \t"+bom)
		if line == fence {
			open = len(next.lines) - 1
		} else if line != "" {
			return nil, nil
		}
	}
	s := scanner{lines: next.lines[:len(next.lines)-1], entries: slices.Clip(d.entries), warnings: slices.Clip(d.warnings)}
	if problem := s.scan(open + 1); problem != nil {
		return nil, problem
	}
	if len(s.entries) == len(d.entries) && len(s.warnings) > len(d.warnings) {
		return nil, nil
	}
	next.entries, next.warnings = s.entries, s.warnings
	return &next, nil
}

// tomlEntries reads a header between "+++" lines, as Hugo writes it. It stays
// part of the body, but its privacy keys must count.
func (d *document) tomlEntries() []entry {
	header, ok := strings.CutPrefix(strings.TrimLeft(d.body, " \t\n"+bom), "+++")
	if !ok {
		return nil
	}
	header, _, _ = strings.Cut(header, "\n+++")
	var entries []entry
	for line := range strings.Lines(header) {
		// Scan each line alone, so that one which the scanner cannot read does not cost the others.
		if s := (scanner{lines: []string{strings.TrimSpace(line)}}); s.scan(0) == nil {
			entries = append(entries, s.entries...)
		}
	}
	return entries
}

const fence = "---"

// conflictMarker returns the first line of a conflict that git left in the
// text, or zero. Markers inside a code block are ignored.
func conflictMarker(text string) int {
	if !strings.Contains(text, ">>>>>>> ") {
		return 0
	}
	start, divided := 0, false
	for n, line := range markdown.Prose(text) {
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
	for i := range d.entries {
		e := &d.entries[i]
		if e.key != key || !e.counts() {
			continue
		}
		if best == nil || best.empty() && !e.empty() || best.empty() == e.empty() && e.depth < best.depth {
			best = e
		}
	}
	return best
}
