package anchor

import (
	"fmt"
	"hash/fnv"
	"strconv"
	"strings"

	"gitmem/internal/lesson"
)

// A text is a file as line hashes, from which the hash of any run of lines
// comes in constant time. Encoding, line ends and trailing blanks do not count,
// so every clone agrees.
//
// These hashes are stored in lessons and must never change.
type text struct {
	lines  []uint64
	prefix []uint64 // prefix[i] is the polynomial hash of lines[:i]
	runs   map[int]map[uint64][]int
}

const radix = 0x9e3779b97f4a7c15

func newText(data []byte) *text {
	content, err := lesson.Decode(data)
	if err != nil {
		content = string(data)
	}
	t := &text{prefix: []uint64{0}}
	h := fnv.New64a()
	for line := range strings.Lines(content) {
		h.Reset()
		_, _ = h.Write([]byte(strings.TrimRight(line, " \t\r\n")))
		sum := scramble(h.Sum64())
		t.lines, t.prefix = append(t.lines, sum), append(t.prefix, t.prefix[len(t.lines)]*radix+sum)
	}
	return t
}

func scramble(x uint64) uint64 {
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// hash covers n lines from the zero-based start, in 48 bits.
func (t *text) hash(start, n int) uint64 {
	power := uint64(1)
	for base, e := uint64(radix), n; e > 0; base, e = base*base, e/2 {
		if e%2 == 1 {
			power *= base
		}
	}
	return scramble(t.prefix[start+n]-t.prefix[start]*power) >> 16
}

// find returns where runs of n lines with this hash start. The first question
// about a length reads the file once; later ones cost nothing.
func (t *text) find(hash uint64, n int) []int {
	if t.runs[n] == nil {
		if t.runs == nil {
			t.runs = map[int]map[uint64][]int{}
		}
		t.runs[n] = map[uint64][]int{}
		for start := 0; n <= len(t.lines)-start; start++ {
			h := t.hash(start, n)
			t.runs[n][h] = append(t.runs[n][h], start)
		}
	}
	return t.runs[n][hash]
}

// A stamp is an anchor's hash:
//
//	HASH[-COPIES-BEFORE-AFTER-WIDE]
//
// HASH covers the anchored lines. The rest is there when the file held them
// COPIES times: WIDE covers them with enough lines before and after to tell
// this copy from the others.
type stamp struct {
	hash                  uint64
	copies, before, after int
	wide                  uint64
}

func (s stamp) String() string {
	if s.copies < 2 {
		return fmt.Sprintf("%012x", s.hash)
	}
	return fmt.Sprintf("%012x-%d-%d-%d-%012x", s.hash, s.copies, s.before, s.after, s.wide)
}

func parseStamp(written string) (s stamp, ok bool) {
	var parts [5]uint64
	for i, part := range strings.SplitN(written, "-", len(parts)) {
		if i == 0 || i == len(parts)-1 {
			parts[i], _ = strconv.ParseUint(part, 16, 48)
		} else {
			parts[i], _ = strconv.ParseUint(part, 10, 28)
		}
	}
	s = stamp{parts[0], int(parts[1]), int(parts[2]), int(parts[3]), parts[4]}
	return s, s.String() == written
}

func (t *text) stamp(start, n int) stamp {
	s := stamp{hash: t.hash(start, n)}
	s.copies = len(t.find(s.hash, n))
	if s.copies < 2 {
		return s
	}
	for margin := 1; ; margin *= 2 {
		s.before, s.after = min(margin, start), min(margin, len(t.lines)-start-n)
		s.wide = t.hash(start-s.before, s.before+n+s.after)
		if len(t.find(s.wide, s.before+n+s.after)) == 1 {
			return s
		}
	}
}

// locate returns the anchor with the range at which t holds its lines now.
func (t *text) locate(a lesson.Anchor) (lesson.Anchor, bool) {
	s, _ := parseStamp(a.Hash)
	if a.From == 0 {
		return a, t.hash(0, len(t.lines)) == s.hash
	}
	n := a.To - a.From + 1
	at := func(start int) (lesson.Anchor, bool) {
		a.From, a.To = start+1, start+n
		return a, true
	}
	if n > len(t.lines) {
		return a, false
	}
	if s.copies < 2 && a.To <= len(t.lines) && t.hash(a.From-1, n) == s.hash {
		return a, true
	}
	if s.copies > 1 {
		if starts := t.find(s.wide, s.before+n+s.after); len(starts) > 0 {
			return at(nearest(starts, a.From-1) + s.before)
		}
	}
	// With a copy fewer and its surroundings gone too, it was this one that changed.
	if starts := t.find(s.hash, n); len(starts) >= max(s.copies, 1) {
		return at(nearest(starts, a.From-1))
	}
	return a, false
}

func nearest(starts []int, to int) int {
	best := starts[0]
	for _, start := range starts {
		if max(start-to, to-start) < max(best-to, to-best) {
			best = start
		}
	}
	return best
}

// follow returns the lines of now that have taken the place of from..to in t,
// or false if nothing has. It trusts lines that each version holds exactly once.
func (t *text) follow(from, to int, now *text) (newFrom, newTo int, ok bool) {
	counterpart := func(i int) (int, bool) {
		there := now.find(t.hash(i, 1), 1)
		if len(there) != 1 || len(t.find(t.hash(i, 1), 1)) != 1 {
			return 0, false
		}
		return there[0], true
	}
	// From the nearest sure line on each side, walk inwards while the versions agree.
	old, start := 0, 0
	for i := from - 1; i >= 0; i-- {
		if j, sure := counterpart(i); sure {
			old, start = i, j
			break
		}
	}
	for old < from-1 && start < len(now.lines) && t.lines[old] == now.lines[start] {
		old, start = old+1, start+1
	}
	unmatchedBefore := from - 1 - old
	old, end := len(t.lines), len(now.lines)
	for i := to - 1; i < len(t.lines); i++ {
		if j, sure := counterpart(i); sure && j >= start {
			old, end = i+1, j+1
			break
		}
	}
	for old > to && end > start && t.lines[old-1] == now.lines[end-1] {
		old, end = old-1, end-1
	}
	// Neighbours that changed as well are left out, if that leaves anything.
	if unmatchedAfter := old - to; end-start > unmatchedBefore+unmatchedAfter {
		start, end = start+unmatchedBefore, end-unmatchedAfter
	}
	return start + 1, end, end > start
}
