package lesson

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// ParseAnchor reads
//
//	FILE[:FROM[-TO]][ @COMMIT][ =HASH]
//
// One string survives a client's rewriting of the header better than a map.
// The range may also be written as in a link, FILE#L10-L20.
func ParseAnchor(s string) (Anchor, error) {
	var a Anchor
	rest := strings.TrimSpace(s)
	rest, a.Hash = cutMark(rest, " =")
	rest, a.Commit = cutMark(rest, " @")
	if i := strings.LastIndexAny(rest, ":#"); i >= 0 {
		lines := strings.ReplaceAll(strings.ReplaceAll(rest[i+1:], "L", ""), "–", "-")
		if strings.Trim(lines, "0123456789- ") == "" && (lines != "" || rest[i] == ':') {
			from, to, ranged := strings.Cut(strings.ReplaceAll(lines, " ", ""), "-")
			if !ranged {
				to = from
			}
			var errFrom, errTo error
			a.From, errFrom = strconv.Atoi(from)
			a.To, errTo = strconv.Atoi(to)
			if errFrom != nil || errTo != nil || a.From < 1 || a.To < a.From {
				return Anchor{}, fmt.Errorf("anchor %q: lines must be FROM-TO, from 1 and in order", clip(s))
			}
			rest = rest[:i]
		}
	}
	a.File = strings.TrimSpace(rest)
	if a.File == "" {
		return Anchor{}, errors.New("an anchor needs a file: FILE[:FROM-TO]")
	}
	return a, nil
}

func cutMark(s, mark string) (rest, word string) {
	i := strings.LastIndex(s, mark)
	if i < 0 || strings.ContainsAny(s[i+len(mark):], " /.") {
		return s, ""
	}
	return strings.TrimSpace(s[:i]), s[i+len(mark):]
}

// String returns the form that ParseAnchor reads.
func (a Anchor) String() string {
	s := a.File
	if a.From > 0 {
		s += fmt.Sprintf(":%d-%d", a.From, max(a.From, a.To))
	}
	if a.Commit != "" {
		s += " @" + a.Commit
	}
	if a.Hash != "" {
		s += " =" + a.Hash
	}
	return s
}

// anchor returns a list item as an anchor string, whether it is one or a map.
func (e *entry) anchor() string {
	return cmp.Or(anchorOf(e.pairs()), e.word())
}

func anchorOf(fields []*entry) string {
	var a Anchor
	var from, to string
	for _, f := range fields {
		switch f.key {
		case "file", "path":
			a.File = f.word()
		case "lines", "line", "range", "from", "start":
			from = strings.ReplaceAll(f.word(), ",", "-")
		case "to", "end":
			to = "-" + f.word()
		case "commit", "rev":
			a.Commit = f.word()
		case "hash":
			a.Hash = f.word()
		}
	}
	if a.File == "" {
		return ""
	}
	if from != "" {
		a.File += ":" + from + to
	}
	return a.String()
}
