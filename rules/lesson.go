package rules

import (
	"fmt"
	"regexp/syntax"
	"slices"
	"strings"

	"gitmem/internal/glob"
	"gitmem/internal/lesson"
	"gitmem/internal/textutil"
)

// The keys of a lesson that give it triggers; see [Trigger.Key].
const (
	WhenKey     = "when"
	PathsKey    = "paths"
	CommandsKey = "commands"
)

// A lesson's triggers arrive by sync, unreviewed, so their number and size are bounded.
const (
	maxWhenLines   = 20
	maxWhenLine    = 1000 // bytes
	maxProgramSize = 2000 // instructions of one regexp
)

// LessonTriggers is what a lesson says of when it matters.
type LessonTriggers struct {
	// Triggers are the lines of when that work, in order, then one for paths and one for commands.
	Triggers []*Trigger
	// Problems are those of the other lines of when. Source is the line, and Line its number in the list.
	Problems []Problem
	// Text holds the lines of when that are no working triggers, such as a sentence.
	Text []string
}

// OfLesson compiles a lesson's when, paths and commands. A line of when that does not start
// with a trigger's word is only text. A broken line costs only itself.
func OfLesson(l *lesson.Lesson) (all LessonTriggers) {
	tried := 0
	for i, line := range l.When {
		source, isTrigger := triggerSource(line)
		if !isTrigger {
			all.Text = append(all.Text, line)
			continue
		}
		tried++
		if tried > maxWhenLines {
			all.refuse(i, line, Problem{
				Message:    fmt.Sprintf("a lesson may have %d triggers, so this one and the rest are ignored", maxWhenLines),
				Suggestion: "split the lesson",
			})
			break
		}
		t, problem := parseWhen(source)
		if t == nil {
			all.refuse(i, line, problem)
			continue
		}
		t.key, t.line = WhenKey, line
		all.Triggers = append(all.Triggers, t)
	}
	for _, t := range []*Trigger{pathsTrigger(l.Paths), commandsTrigger(l.Commands)} {
		if len(t.include) > 0 {
			all.Triggers = append(all.Triggers, t)
		}
	}
	if all.Has(Never) {
		all.keepSilent(l.When)
	}
	return all
}

// Has reports whether one of the triggers is of this kind.
func (all *LessonTriggers) Has(kind Kind) bool {
	return slices.ContainsFunc(all.Triggers, func(t *Trigger) bool { return t.kind == kind })
}

// HasWhen reports whether a line of when works.
func (all *LessonTriggers) HasWhen() bool {
	return len(all.Triggers) > 0 && all.Triggers[0].key == WhenKey
}

func (all *LessonTriggers) refuse(index int, line string, p Problem) {
	p.File, p.Line, p.Column, p.Source = WhenKey, index+1, max(p.Column, 1), line
	all.Problems, all.Text = append(all.Problems, p), append(all.Text, line)
}

// keepSilent drops the triggers that "never" rules out.
func (all *LessonTriggers) keepSilent(lines []string) {
	all.Triggers = slices.DeleteFunc(all.Triggers, func(t *Trigger) bool {
		silenced := t.kind != Never && t.kind != Prompt
		if silenced && t.key == WhenKey {
			all.refuse(slices.Index(lines, t.line), t.line,
				Problem{Message: `the lesson also says "never", so this line does nothing`, Suggestion: "remove one"})
		}
		return silenced
	})
}

// triggerSource returns a line of when as the parser should get it, and whether it is meant as a trigger.
func triggerSource(line string) (source string, isTrigger bool) {
	// Between YAML's or JSON's double quotes, \b has become a backspace.
	source = strings.TrimSpace(strings.ReplaceAll(line, "\b", `\b`))
	if rest, ok := strings.CutPrefix(source, "on "); ok {
		source = strings.TrimSpace(rest)
	}
	rest := strings.TrimLeftFunc(source, isNameRune)
	written := source[:len(source)-len(rest)]
	word, rest := strings.ToLower(written), strings.TrimSpace(strings.TrimPrefix(rest, ":"))
	_, known := KindNamed(word)
	takesPattern := rest != "" && (rest[0] == '/' || closingQuotes(firstRune(rest)) != "")
	switch {
	case known && word == written:
		isTrigger = true
	case known: // "Always" is a trigger, and "Always run the linter" a sentence
		isTrigger = rest == "" || takesPattern ||
			word == Step.String() && slices.Contains(StepNames(), strings.TrimSuffix(strings.Fields(rest)[0], ","))
	case takesPattern:
		isTrigger = textutil.Closest(word, kindWords()) != ""
	}
	return word + " " + rest, isTrigger
}

// parseWhen compiles one line, or says what is wrong with it.
func parseWhen(source string) (*Trigger, Problem) {
	if len(source) > maxWhenLine {
		return nil, Problem{Message: fmt.Sprintf("this line is over %d bytes", maxWhenLine), Suggestion: "shorten it"}
	}
	t, problems := ParseTrigger("", source)
	if t == nil {
		return nil, problems[0]
	}
	for half := t; half != nil; half = half.without {
		if slices.ContainsFunc(slices.Concat(half.include, half.except, half.adding, half.removing, half.with), isTooLarge) {
			return nil, Problem{Message: "this pattern is too large", Suggestion: "use smaller counts in {braces}"}
		}
		for i := range half.include {
			if half.kind == Prompt {
				half.include[i].matchByStem()
			}
		}
	}
	t.atRead = (t.kind == Edit || t.kind == Modify) && !t.limitsText() && t.without == nil
	return t, Problem{}
}

func isTooLarge(p pattern) bool {
	// Only a count makes a program much longer than its source.
	if p.kind != regexpPattern || !strings.Contains(p.source, "{") {
		return false
	}
	tree, err := syntax.Parse(p.source, syntax.Perl)
	return err != nil || programSize(tree) > maxProgramSize
}

// programSize estimates the instructions that a regexp compiles to, without compiling it.
func programSize(re *syntax.Regexp) int {
	size := 1
	if re.Op == syntax.OpLiteral {
		size = len(re.Rune)
	}
	for _, sub := range re.Sub {
		size += programSize(sub)
	}
	if re.Op == syntax.OpRepeat {
		size *= max(re.Min, re.Max, 1)
	}
	return size
}

// pathsTrigger returns the trigger that a lesson's paths are short for.
func pathsTrigger(patterns []string) *Trigger {
	t := &Trigger{kind: Edit, key: PathsKey, atRead: true}
	for _, listed := range patterns {
		if source, excludes := glob.Exclusion(listed); excludes {
			t.except = append(t.except, pattern{kind: globPattern, source: source})
		} else {
			t.include = append(t.include, pattern{kind: globPattern, source: listed})
		}
	}
	return t
}

// commandsTrigger returns the trigger that a lesson's commands are short for.
func commandsTrigger(phrases []string) *Trigger {
	t := &Trigger{kind: Command, key: CommandsKey}
	for _, phrase := range phrases {
		if p := newPhrase(phrase); p.source != "" {
			p.letterCase = exactOptions
			t.include = append(t.include, p)
		}
	}
	return t
}
