package rules

import (
	"iter"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"sync"
	"unicode"

	"gitmem/internal/shell"
	"gitmem/internal/textutil"
)

// A patternKind is how a pattern is matched.
type patternKind int

const (
	globPattern patternKind = iota
	phrasePattern
	regexpPattern
	toolPattern
	stepPattern
	stemPattern // a phrase whose words may have any ending; its needle is their stems
)

// A letterCase says where case matters in a phrase.
type letterCase int

const (
	anyCase      letterCase = iota
	exactOptions            // only in words that start with "-": "git branch -D" is not "-d"
	exactCase
)

// A pattern is one item of a list in a trigger: a glob, a phrase, a /regexp/, or a tool's or step's name.
type pattern struct {
	kind       patternKind
	source     string
	letterCase letterCase
	byLine     bool // a regexp has the flag m without saying so
	// needles are folded strings, at least one of which occurs in every match of a
	// regexp. A subject that has none is rejected without compiling the regexp.
	needles  []string
	at       Position
	compiled *compiledPattern
}

// A compiledPattern is filled in on first use.
type compiledPattern struct {
	phraseOnce             sync.Once
	phrase                 shell.Phrase
	phraseKey              string // folded
	asciiOnce, unicodeOnce sync.Once
	ascii                  *regexp.Regexp
	unicode                *syntax.Prog
	reachOnce              sync.Once
	reach                  int // see [pattern.reach]
}

func newPhrase(phrase string) pattern {
	source := strings.Join(strings.Fields(normalize(phrase)), " ")
	return pattern{kind: phrasePattern, source: source, compiled: new(compiledPattern)}
}

func newRegexp(source string) (pattern, error) {
	source = normalize(source)
	tree, err := syntax.Parse(source, syntax.Perl)
	if widened := widenClasses(source); err == nil && widened != source {
		_, err = syntax.Parse(widened, syntax.Perl)
	}
	if err != nil {
		return pattern{}, err
	}
	return pattern{kind: regexpPattern, source: source, needles: needles(tree), compiled: new(compiledPattern)}, nil
}

func (p *pattern) String() string {
	switch p.kind {
	case regexpPattern:
		return "/" + p.source + "/"
	case stepPattern:
		return "step " + p.source
	}
	return p.source
}

// written returns the pattern as it would stand in a trigger.
func (p *pattern) written() string {
	switch {
	case p.kind == regexpPattern:
		return p.String()
	case p.kind == stepPattern:
		return p.source
	case p.letterCase == exactCase:
		return "exact " + Quote(p.source)
	}
	return Quote(p.source)
}

// matchByStem makes a phrase of plain words match their other forms too. One with
// other characters, such as "C++", stays as it is.
func (p *pattern) matchByStem() {
	isOther := func(r rune) bool { return isUnspaced(r) || !isWordRune(r) && !strings.ContainsRune(" -'", r) }
	if p.kind != phrasePattern || p.letterCase == exactCase || p.source[0] == '-' ||
		strings.ContainsFunc(p.source, isOther) {
		return
	}
	if stems := (&text{original: p.source}).stems(); stems != " " {
		p.kind, p.needles, p.compiled = stemPattern, []string{stems}, nil
	}
}

// matches yields where a phrase or a regexp matches t.normal(): the start and
// end of the match, then of each group.
func (p *pattern) matches(t *text) iter.Seq[[]int] {
	return func(yield func([]int) bool) {
		if p.kind == phrasePattern {
			p.findPhrase(t, yield)
		} else {
			p.findRegexp(t, yield)
		}
	}
}

// findPhrase looks for the phrase's words, whole, with any white space between them.
func (p *pattern) findPhrase(t *text, yield func([]int) bool) {
	first, _, _ := strings.Cut(p.source, " ")
	first = fold(first)
	if !t.mayHave(first) {
		return
	}
	folded := t.folded()
	for start := 0; start < len(folded); start++ {
		i := strings.Index(folded[start:], first)
		if i < 0 {
			return
		}
		start += i
		if splitsWord(folded, start) {
			continue
		}
		if end := p.phraseEnd(t, start); end >= 0 && !yield([]int{start, end}) {
			return
		}
	}
}

// phraseEnd returns where the phrase ends if it starts at start, or -1.
func (p *pattern) phraseEnd(t *text, start int) int {
	end, isOption := start, false
	for word := range strings.SplitSeq(p.source, " ") {
		if end > start {
			rest := t.normal()[end:]
			gap := len(rest) - len(strings.TrimLeftFunc(rest, unicode.IsSpace))
			if gap == 0 {
				return -1
			}
			end += gap
		}
		isOption = strings.HasPrefix(word, "-")
		subject, want := t.folded(), fold(word)
		if p.letterCase == exactCase || p.letterCase == exactOptions && isOption {
			subject, want = t.normal(), word
		}
		if !strings.HasPrefix(subject[end:], want) {
			return -1
		}
		end += len(want)
	}
	// "--force-with-lease" is another option than "--force".
	if splitsWord(t.normal(), end) || isOption && strings.HasPrefix(t.normal()[end:], "-") {
		return -1
	}
	return end
}

func (p *pattern) findRegexp(t *text, yield func([]int) bool) {
	if len(p.needles) > 0 && !textutil.ContainsAny(t.folded(), p.needles...) {
		return
	}
	subject, c := t.normal(), p.compiled
	source := p.source
	if p.byLine {
		source = "(?m)" + source
	}
	if textutil.ContainsAny(p.source, `\b`, `\B`, `\w`, `\W`) && !hasASCIIWords(subject) {
		c.unicodeOnce.Do(func() { c.unicode = compileProgram(source) })
		if c.unicode != nil {
			newMachine(c.unicode).findAll(subject, yield)
		}
		return
	}
	// The source compiled when the rule was read, so there is no error to report.
	c.asciiOnce.Do(func() { c.ascii, _ = regexp.Compile(source) })
	if c.ascii == nil {
		return
	}
	// Most callers stop at the first match.
	if first := c.ascii.FindStringSubmatchIndex(subject); first == nil || !yield(first) {
		return
	}
	for _, match := range c.ascii.FindAllStringSubmatchIndex(subject, -1)[1:] {
		if !yield(match) {
			return
		}
	}
}

// needles returns folded strings of which every match of re holds one, or nil.
func needles(re *syntax.Regexp) []string {
	var found []string
	switch re.Op {
	case syntax.OpLiteral:
		return []string{fold(string(re.Rune))}
	case syntax.OpCapture, syntax.OpPlus:
		return needles(re.Sub[0])
	case syntax.OpRepeat:
		if re.Min > 0 {
			return needles(re.Sub[0])
		}
	case syntax.OpConcat:
		for _, sub := range re.Sub {
			if candidate := needles(sub); shortest(candidate) > shortest(found) {
				found = candidate
			}
		}
	case syntax.OpAlternate:
		for _, sub := range re.Sub {
			branch := needles(sub)
			if branch == nil {
				return nil
			}
			found = append(found, branch...)
		}
	}
	return found
}

func shortest(list []string) int {
	if len(list) == 0 {
		return 0
	}
	return len(slices.MinFunc(list, func(a, b string) int { return len(a) - len(b) }))
}
