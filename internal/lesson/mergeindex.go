package lesson

import (
	"bytes"
	"slices"
	"strings"

	"gitmem/internal/textutil"
)

// MergeIndex merges MEMORY.md by line and never conflicts. Every line that
// either side wrote is kept; a line goes only if a side removed it. base may
// be nil.
func MergeIndex(base, ours, theirs []byte) []byte {
	switch {
	case bytes.Equal(ours, theirs) || bytes.Equal(base, theirs):
		return ours
	case bytes.Equal(base, ours):
		return theirs
	}
	b, o, t := indexLines(base), indexLines(ours), indexLines(theirs)
	inBase, inOurs, inTheirs := setOf(b), setOf(o), setOf(t)
	// Their new lines go after the line that they follow in their file.
	added := map[string][]string{}
	after := ""
	var gap []string
	for _, line := range t {
		switch {
		case isBlank(line):
			gap = append(gap, line)
			continue
		case inOurs[line]:
			after = line
		case !inBase[line]:
			added[after] = append(append(added[after], gap...), line)
		}
		gap = nil
	}
	var merged []string
	pending := added[""]
	for _, line := range o {
		// Our own additions at that point come first.
		if !isBlank(line) && (inBase[line] || inTheirs[line]) {
			blanks := len(merged)
			for blanks > 0 && merged[blanks-1] == "" {
				blanks--
			}
			merged, pending = slices.Insert(merged, blanks, pending...), added[line]
			delete(added, line)
		}
		if isBlank(line) || !inBase[line] || inTheirs[line] {
			merged = append(merged, line)
		}
	}
	text := terminated(strings.Join(append(merged, pending...), "\n"))
	if strings.Contains(textutil.FromBytes(ours), "\r\n") {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	return []byte(text)
}

// indexLines leaves bytes that are not UTF-8 as they are, so that a file in another encoding survives.
func indexLines(data []byte) []string {
	text := strings.TrimRight(textutil.ToLF(textutil.FromBytes(data)), "\n")
	if text == "" {
		return nil
	}
	return strings.Split(text, "\n")
}
