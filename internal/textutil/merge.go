package textutil

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Merge combines two edits of base. It goes by line, and unlike git it merges
// changes to adjacent lines. Lines that both sides changed are tried again by
// sentence, since a paragraph is often one line; one sentence changed by both
// is a conflict, for which Merge returns ours and false. Two insertions at one
// point are both kept. Swapping ours and theirs gives the same text, so clones
// that merge on their own agree.
func Merge(base, ours, theirs string) (string, bool) {
	switch {
	case ours == theirs || base == theirs:
		return ours, true
	case base == ours:
		return theirs, true
	}
	merged, ok := mergeTokens(lines(base), lines(ours), lines(theirs), mergeSentences)
	if !ok {
		return ours, false
	}
	open := unterminated(ours)
	if open == unterminated(base) {
		open = unterminated(theirs)
	}
	if open {
		merged = strings.TrimSuffix(merged, "\n")
	}
	return merged, true
}

func unterminated(s string) bool { return s != "" && !strings.HasSuffix(s, "\n") }

func lines(s string) []string {
	if unterminated(s) {
		s += "\n"
	}
	return slices.Collect(strings.Lines(s))
}

func mergeSentences(base, ours, theirs string) (string, bool) {
	merged, ok := mergeTokens(sentences(base), sentences(ours), sentences(theirs), nil)
	// An open end means that one side added to a line that the other removed.
	return merged, ok && !unterminated(merged)
}

// sentences cuts text into sentences and the spaces and line ends between them.
func sentences(text string) []string {
	var tokens []string
	for text != "" {
		n := len(text) - len(strings.TrimLeft(text, " \t\r"))
		if text[0] == '\n' {
			n = 1
		} else if n == 0 {
			n = sentenceEnd(text)
		}
		tokens, text = append(tokens, text[:n]), text[n:]
	}
	return tokens
}

func sentenceEnd(text string) int {
	stopped := false
	for i, r := range text {
		switch {
		case r == '\n' || stopped && (r == ' ' || r == '\r'):
			return i
		case r == '。' || r == '！' || r == '？':
			return i + utf8.RuneLen(r)
		case !strings.ContainsRune(`"')*»”`, r):
			stopped = r == '.' || r == '!' || r == '?'
		}
	}
	return len(text)
}

// mergeTokens applies both sides' hunks. Where they overlap it asks finer,
// which is nil at the finest level.
func mergeTokens(base, ours, theirs []string, finer func(base, ours, theirs string) (string, bool)) (string, bool) {
	a, b := diff(base, ours), diff(base, theirs)
	a, b = withoutEchoes(a, b), withoutEchoes(b, a)
	var out strings.Builder
	at := 0
	for len(a) > 0 || len(b) > 0 {
		lo, hi, na, nb := nextRegion(a, b)
		out.WriteString(join(base[at:lo]))
		x, y := apply(base, lo, hi, a[:na]), apply(base, lo, hi, b[:nb])
		switch {
		case nb == 0 || x == y:
			out.WriteString(x)
		case na == 0:
			out.WriteString(y)
		case lo == hi:
			out.WriteString(bothInsertions(x, y))
		case finer == nil:
			return "", false
		default:
			merged, ok := finer(join(base[lo:hi]), x, y)
			if !ok {
				return "", false
			}
			out.WriteString(merged)
		}
		a, b, at = a[na:], b[nb:], hi
	}
	out.WriteString(join(base[at:]))
	return out.String(), true
}

// nextRegion returns the first stretch of the base that is changed, and how
// many hunks of each side overlap in it.
func nextRegion(a, b []hunk) (lo, hi, na, nb int) {
	if len(b) == 0 || len(a) > 0 && (a[0].lo < b[0].lo || a[0].lo == b[0].lo && a[0].inserts()) {
		lo, hi, na = a[0].lo, a[0].hi, 1
	} else {
		lo, hi, nb = b[0].lo, b[0].hi, 1
	}
	overlaps := func(h hunk) bool { return h.lo < hi || h.hi == lo }
	for {
		switch {
		case na < len(a) && overlaps(a[na]):
			hi, na = max(hi, a[na].hi), na+1
		case nb < len(b) && overlaps(b[nb]):
			hi, nb = max(hi, b[nb].hi), nb+1
		default:
			return lo, hi, na, nb
		}
	}
}

// withoutEchoes drops the insertions that the other side made too, as part of
// a change that starts or ends at that point. They would come out twice.
func withoutEchoes(hunks, other []hunk) []hunk {
	var kept []hunk
	for _, h := range hunks {
		for len(other) > 0 && other[0].hi < h.lo {
			other = other[1:]
		}
		echo := false
		if h.inserts() && len(other) > 0 && !other[0].inserts() && len(other[0].with) > len(h.with) &&
			hasWords(join(h.with)) {
			o := other[0]
			echo = o.lo == h.lo && slices.Equal(o.with[:len(h.with)], h.with) ||
				o.hi == h.lo && slices.Equal(o.with[len(o.with)-len(h.with):], h.with)
		}
		if !echo {
			kept = append(kept, h)
		}
	}
	return kept
}

// bothInsertions keeps x and y, in an order that does not depend on which is
// ours. Lines that both begin or end with come once, unless that would run two
// code blocks together.
func bothInsertions(x, y string) string {
	if x > y {
		x, y = y, x
	}
	if unterminated(x) || unterminated(y) {
		return x + y
	}
	a, b := lines(x), lines(y)
	head, tail := 0, 0
	for head < min(len(a), len(b)) && a[head] == b[head] {
		head++
	}
	for head+tail < min(len(a), len(b)) && a[len(a)-1-tail] == b[len(b)-1-tail] {
		tail++
	}
	if head+tail < min(len(a), len(b)) {
		if strings.Contains(x+y, "```") || strings.Contains(x+y, "~~~") {
			return x + y
		}
		for head > 0 && !hasWords(a[head-1]) {
			head--
		}
		for tail > 0 && !hasWords(a[len(a)-tail]) {
			tail--
		}
	}
	return join(a[:len(a)-tail]) + join(b[head:])
}

func hasWords(s string) bool { return strings.ContainsFunc(s, unicode.IsLetter) }

func apply(base []string, lo, hi int, hunks []hunk) string {
	var out strings.Builder
	for _, h := range hunks {
		out.WriteString(join(base[lo:h.lo]))
		out.WriteString(join(h.with))
		lo = h.hi
	}
	out.WriteString(join(base[lo:hi]))
	return out.String()
}

func join(tokens []string) string { return strings.Join(tokens, "") }
