package rules

import (
	"regexp/syntax"
	"slices"
	"strings"
	"unicode/utf8"
)

// Go's regexp knows \b and \w for ASCII only, and engines that know better
// backtrack, which a prompt of a megabyte cannot afford. So for text outside
// ASCII, such a pattern is compiled by regexp/syntax and run here: every way of
// matching advances in step, one character at a time, as in Go's own engine,
// with one change, the test for a word boundary.

// widenClasses makes \w and \W cover the letters and digits of every script.
func widenClasses(source string) string {
	const word = `\pL\pN\pM_`
	var out strings.Builder
	classStart := -1 // where the members of the open class begin
	for i := 0; i < len(source); {
		rest, inClass := source[i:], classStart >= 0
		size, replacement := 1, ""
		switch {
		case strings.HasPrefix(rest, `\Q`):
			quoted, _, _ := strings.Cut(rest, `\E`)
			size = len(quoted)
		case strings.HasPrefix(rest, `\w`) && inClass:
			size, replacement = 2, `\w\pL\pN\pM` // ends in a class, so that a "-" after it is no range
		case strings.HasPrefix(rest, `\w`):
			size, replacement = 2, "["+word+"]"
		case strings.HasPrefix(rest, `\W`) && inClass:
			size, replacement = 2, `\x00-\x2f\x3a-\x40\x5b-\x5e\x60\x7b-\x7f\pS\pZ\p{Pd}\p{Ps}\p{Pe}\p{Pi}\p{Pf}\p{Po}`
		case strings.HasPrefix(rest, `\W`):
			size, replacement = 2, "[^"+word+"]"
		case rest[0] == '\\':
			size = min(2, len(rest))
		case inClass && strings.HasPrefix(rest, "[:") && strings.Contains(rest, ":]"):
			size = strings.Index(rest, ":]") + 2
		case rest[0] == '[' && !inClass:
			classStart = i + 1
			if strings.HasPrefix(rest, "[^") {
				classStart++
			}
		case rest[0] == ']' && i > classStart:
			classStart = -1
		}
		if replacement == "" {
			replacement = rest[:size]
		}
		out.WriteString(replacement)
		i += size
	}
	return out.String()
}

// compileProgram returns nil for a source that newRegexp would have refused.
func compileProgram(source string) *syntax.Prog {
	tree, err := syntax.Parse(widenClasses(source), syntax.Perl)
	if err != nil {
		return nil
	}
	prog, _ := syntax.Compile(tree.Simplify())
	return prog
}

// A thread is one way of matching so far. Threads share groups until one changes them.
type thread struct {
	inst   *syntax.Inst
	start  int
	groups []int
}

type machine struct {
	prog          *syntax.Prog
	current, next []thread // best first
	visited       []int    // for each instruction, the last step that reached it
	step          int
	before, after rune // around the offset that threads are being added at; -1 at an end
}

func newMachine(prog *syntax.Prog) *machine {
	return &machine{prog: prog, visited: make([]int, len(prog.Inst))}
}

func (m *machine) findAll(s string, yield func([]int) bool) {
	for from := 0; from <= len(s); {
		match := m.find(s, from)
		if match == nil || !yield(match) {
			return
		}
		from = match[1]
		if match[0] == from {
			_, size := utf8.DecodeRuneInString(s[from:])
			from += max(size, 1)
		}
	}
}

// find returns the leftmost match that starts at or after from, or nil.
func (m *machine) find(s string, from int) []int {
	unset := slices.Repeat([]int{-1}, m.prog.NumCap)
	var match []int
	m.next, m.after = m.next[:0], -1
	if from > 0 {
		m.after = lastRune(s[:from])
	}
	size := m.moveTo(s, from)
	for at := from; ; {
		if match == nil {
			m.add(uint32(m.prog.Start), at, at, unset)
		}
		m.current, m.next = m.next, m.current[:0]
		r, following := m.after, at+size
		size = m.moveTo(s, following)
		for _, t := range m.current {
			if t.inst.Op == syntax.InstMatch {
				match = append([]int{t.start, at}, t.groups[2:]...)
				break // the threads after it are worse
			}
			if r >= 0 && t.inst.MatchRune(r) {
				m.add(t.inst.Out, following, t.start, t.groups)
			}
		}
		if r < 0 || match != nil && len(m.next) == 0 {
			return match
		}
		at = following
	}
}

// moveTo begins the step at an offset and returns the size of the rune there.
func (m *machine) moveTo(s string, at int) (size int) {
	m.step++
	m.before, m.after = m.after, -1
	if at < len(s) {
		m.after, size = utf8.DecodeRuneInString(s[at:])
	}
	return size
}

// add follows the instructions that take no input and queues those that do.
func (m *machine) add(pc uint32, at, start int, groups []int) {
	if m.visited[pc] == m.step {
		return
	}
	m.visited[pc] = m.step
	switch inst := &m.prog.Inst[pc]; inst.Op {
	case syntax.InstFail:
	case syntax.InstAlt, syntax.InstAltMatch:
		m.add(inst.Out, at, start, groups)
		m.add(inst.Arg, at, start, groups)
	case syntax.InstNop:
		m.add(inst.Out, at, start, groups)
	case syntax.InstCapture:
		groups = slices.Clone(groups)
		groups[inst.Arg] = at
		m.add(inst.Out, at, start, groups)
	case syntax.InstEmptyWidth:
		if m.holds(syntax.EmptyOp(inst.Arg)) {
			m.add(inst.Out, at, start, groups)
		}
	default:
		m.next = append(m.next, thread{inst, start, groups})
	}
}

func (m *machine) holds(op syntax.EmptyOp) bool {
	if op == syntax.EmptyWordBoundary || op == syntax.EmptyNoWordBoundary {
		return isBoundary(m.before, m.after) == (op == syntax.EmptyWordBoundary)
	}
	return syntax.EmptyOpContext(m.before, m.after)&op != 0
}
