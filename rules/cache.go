package rules

import (
	"encoding/binary"
	"errors"
	"hash/fnv"
	"strings"
)

// The cached form of a Set is
//
//	"gitmem rules 3\n"   magic and version
//	body                 as Set.code lays it out
//	checksum             8 bytes, FNV-1a of all the above and of the settings' names
//
// In the body a number is a uvarint, and a string or a list is its length and
// then its content. Settings are kept as the statements that set them and are
// applied again to this release's defaults. With their names in the checksum, a
// release that knows other settings rejects the cache. Raise the version when
// the layout changes, or what the same source compiles to.
const (
	cacheMagic   = "gitmem rules 3\n"
	checksumSize = 8
)

// TriggersVersion changes with the layout of a trigger, with what a lesson's line compiles to, and with its filings.
const TriggersVersion = 1

var errDamagedCache = errors.New("the cached rules are damaged or from another release")

// MarshalBinary returns the set as [Compile] made it, for a cache.
func (s *Set) MarshalBinary() ([]byte, error) {
	c := &coder{out: []byte(cacheMagic)}
	s.code(c)
	return binary.BigEndian.AppendUint64(c.out, checksum(c.out, s.Settings.table())), nil
}

// UnmarshalBinary loads what [Set.MarshalBinary] returned. On an error the set
// is unchanged: compile the files again.
func (s *Set) UnmarshalBinary(data []byte) error {
	loaded := Set{Settings: Defaults()}
	table := loaded.Settings.table()
	end := len(data) - checksumSize
	if end < len(cacheMagic) || binary.BigEndian.Uint64(data[end:]) != checksum(data[:end], table) {
		return errDamagedCache
	}
	// One copy; every string of the set is a slice of it.
	body, ok := strings.CutPrefix(string(data[:end]), cacheMagic)
	if !ok {
		return errDamagedCache
	}
	c := &coder{reading: true, in: body}
	loaded.code(c)
	if c.failed || c.in != "" {
		return errDamagedCache
	}
	for _, a := range loaded.assignments {
		if loaded.Settings.apply(table, a) != nil {
			return errDamagedCache
		}
	}
	*s = loaded
	return nil
}

// checksum uses FNV because building a CRC table takes longer than hashing a rules file.
func checksum(data []byte, table []setting) uint64 {
	h := fnv.New64a()
	h.Write(data)
	for _, row := range table {
		h.Write([]byte(row.name))
	}
	return h.Sum64()
}

func (s *Set) code(c *coder) {
	codeList(c, &s.sources, func(c *coder, src *source) {
		c.string(&src.name)
		c.string(&src.text)
	})
	codeList(c, &s.Problems, func(c *coder, p *Problem) {
		c.position(&p.Position)
		c.string(&p.Message)
		c.string(&p.Source)
		c.string(&p.Suggestion)
		c.bool(&p.Warning)
	})
	codeList(c, &s.assignments, func(c *coder, a *assignment) {
		c.position(&a.at)
		c.string(&a.name)
		codeList(c, &a.values, (*coder).string)
	})
	codeList(c, &s.close, (*coder).pattern)
	codeList(c, &s.rules, (*coder).rule)
}

// A coder reads or writes, so that one function states a layout for both.
type coder struct {
	reading bool
	failed  bool
	in      string
	out     []byte
}

func (c *coder) rule(r *rule) {
	c.string(&r.name)
	c.position(&r.at)
	codeList(c, &r.triggers, (*coder).trigger)
	codeList(c, &r.actions, func(c *coder, a *action) {
		codeNumber(c, &a.kind, Deny)
		c.string(&a.text)
		codeList(c, &a.lessons, func(c *coder, lesson *Reference) {
			c.position(&lesson.Position)
			c.string(&lesson.Text)
		})
	})
	codeList(c, &r.tests, func(c *coder, t *Test) {
		c.example(t)
		c.bool(&t.Fires)
		codeList(c, &t.After, (*coder).example)
	})
}

func (c *coder) example(t *Test) {
	c.position(&t.Position)
	codeNumber(c, &t.Kind, lastKind)
	for _, text := range []*string{&t.Subject, &t.Added, &t.Removed, &t.Arguments} {
		c.string(text)
	}
}

// EncodeTriggers returns a lesson's triggers as they were compiled, for an index, which must
// check them for damage and change its version with [TriggersVersion].
func EncodeTriggers(triggers []*Trigger) string {
	c := &coder{}
	for _, t := range triggers {
		c.trigger(t)
	}
	return string(c.out)
}

// DecodeTriggers loads what [EncodeTriggers] returned. It builds no parser and compiles no regexp.
func DecodeTriggers(encoded string) (triggers []*Trigger) {
	for c := (&coder{reading: true, in: encoded}); c.in != ""; {
		t := new(Trigger)
		c.trigger(t)
		if c.failed {
			return nil
		}
		triggers = append(triggers, t)
	}
	return triggers
}

func (c *coder) trigger(t *Trigger) {
	c.condition(t)
	c.string(&t.key)
	c.string(&t.line)
	c.bool(&t.atRead)
	hasWithout := t.without != nil
	c.bool(&hasWithout)
	if hasWithout {
		if c.reading {
			t.without = new(Trigger)
		}
		c.condition(t.without)
	}
}

func (c *coder) condition(t *Trigger) {
	codeNumber(c, &t.kind, lastKind)
	for _, patterns := range []*[]pattern{&t.include, &t.except, &t.adding, &t.removing, &t.with} {
		codeList(c, patterns, (*coder).pattern)
	}
}

func (c *coder) pattern(p *pattern) {
	codeNumber(c, &p.kind, stemPattern)
	codeNumber(c, &p.letterCase, exactCase)
	c.bool(&p.byLine)
	c.string(&p.source)
	codeList(c, &p.needles, (*coder).string)
	c.position(&p.at)
	if c.reading && (p.kind == regexpPattern || p.kind == phrasePattern) {
		p.compiled = new(compiledPattern)
	}
}

func (c *coder) position(p *Position) {
	const most = 1<<31 - 1
	c.string(&p.File)
	codeNumber(c, &p.Line, most)
	codeNumber(c, &p.Column, most)
}

func (c *coder) bool(b *bool) {
	n := 0
	if *b {
		n = 1
	}
	codeNumber(c, &n, 1)
	if c.reading {
		*b = n == 1
	}
}

func (c *coder) string(s *string) {
	if n := c.length(len(*s)); c.reading {
		*s, c.in = c.in[:n], c.in[n:]
	} else {
		c.out = append(c.out, *s...)
	}
}

// length codes the length of a string or list. Every element takes at least one
// byte, so a length greater than the remaining input means damage.
func (c *coder) length(n int) int {
	codeNumber(c, &n, len(c.in))
	if c.reading && n > len(c.in) {
		c.failed, c.in = true, ""
		return 0
	}
	return n
}

func codeList[T any](c *coder, list *[]T, element func(*coder, *T)) {
	if n := c.length(len(*list)); c.reading && n > 0 {
		*list = make([]T, n)
	}
	for i := range *list {
		element(c, &(*list)[i])
	}
}

// codeNumber codes a number. Reading one above most marks the cache as damaged.
func codeNumber[T ~int](c *coder, n *T, most T) {
	if !c.reading {
		c.out = binary.AppendUvarint(c.out, uint64(*n))
		return
	}
	value, size := binary.Uvarint([]byte(c.in[:min(len(c.in), binary.MaxVarintLen64)]))
	if size <= 0 || value > uint64(most) {
		c.failed, c.in = true, ""
		return
	}
	*n, c.in = T(value), c.in[size:]
}
