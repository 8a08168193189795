// Package triggercheck tries lessons' triggers on a project: on its recent commits, on its files
// today, and on what agents have just done in it. It tells a writer what to mend.
//
// Call [Check], with one lesson or with all: it reads the history and the files once. [Wide]
// keeps the one verdict that hooks act on.
package triggercheck

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"gitmem/internal/git"
	"gitmem/internal/glob"
	"gitmem/internal/project"
	"gitmem/rules"
	"gitmem/templates"
)

// A Lesson is what a check needs of one.
type Lesson struct {
	ID   string
	When []string
	rules.LessonTriggers
	Lacks        bool   // it ought to have a trigger, and has none
	Text         string // its description and body; needed only with [Work.Attempts]
	ImportedFrom []string
	Elsewhere    bool // it is about another project's code
}

// A Setting is what lessons are tried on.
type Setting struct {
	Project  *project.Project // without one, only the lines' form is checked
	Case     glob.Case
	Messages templates.Messages
	Work     Work
	// Patience is how long to go on with a large project. Zero means until it is done.
	Patience time.Duration
	// HistoryOnly leaves the checkout's files alone.
	HistoryOnly bool
}

// A Result is what a check found of one lesson.
type Result struct {
	ID       string   `json:"id"`
	When     []string `json:"when"`
	Problems []string `json:"problems"` // what to mend, in sentences for the writer
	// Its lines about edits would have fired on Fired of Of recent commits.
	Fired int `json:"fired"`
	Of    int `json:"of"`
	// Found is the first of the FoundInAll places that have the text which it warns of.
	Found      []Place `json:"found"`
	FoundInAll int     `json:"found_in_all"`

	aboutFound string          // Found as a sentence, unless it comes of a line that is too wide
	wide       map[string]bool // by digest, for each line about edits that there was enough history to judge
}

func (r *Result) addProblem(text string) { r.Problems = append(r.Problems, text) }

// Advice returns all that a writer is told: the problems, then where else the mistake stands.
func (r Result) Advice() []string {
	if r.aboutFound == "" {
		return r.Problems
	}
	return append(slices.Clip(r.Problems), r.aboutFound)
}

// A line is one working trigger of a lesson, with what has been found of it.
type line struct {
	lesson  *Lesson
	trigger *rules.Trigger
	globs   glob.Pattern // all of them, to tell quickly which files it cannot be about
	letters glob.Case

	firedOn     []bool // by commit or command, newest first
	found       []Place
	namesNoFile bool
}

func (l *line) isOnEdits() bool { return l.trigger.Kind().IsChange() }

// isShortForm reports whether the line stands for a lesson's paths or commands.
func (l *line) isShortForm() bool { return l.trigger.Key() != rules.WhenKey }

// showsInHistory reports whether a commit records all that the line asks about.
func (l *line) showsInHistory() bool {
	without := l.trigger.Without()
	return l.isOnEdits() && (without == nil || without.Kind().IsChange())
}

func (l *line) needsText() bool { return hasText(l.trigger) || hasText(l.trigger.Without()) }

func hasText(t *rules.Trigger) bool { return t != nil && (t.Adds() || t.Removes()) }

// forbidsText reports whether the line's mistake is a text that a file may have.
func (l *line) forbidsText() bool {
	return l.trigger.Adds() && !l.trigger.Removes() && l.trigger.Without() == nil
}

func (l *line) mayCover(file string) bool { return l.globs.Match(l.letters.Name(file)) }

func (l *line) fired() int { return countTrue(l.firedOn) }

// isWide is never true of paths, which are meant to cover a whole area.
func (l *line) isWide() bool {
	return l.trigger.Key() != rules.PathsKey && tooWide(l.fired(), len(l.firedOn))
}

func (l *line) hasMatched() bool { return l.fired() > 0 || len(l.found) > 0 }

type checker struct {
	Setting
	started time.Time
	commits int  // how many recent ones there are to count
	whole   bool // every file was searched
	foundMu sync.Mutex
}

// Check returns a result for each lesson. It fetches nothing and writes nothing. With an
// error, the results lack what could not be read.
func Check(ctx context.Context, s Setting, lessons []Lesson) ([]Result, error) {
	ctx = git.Offline(ctx)
	c := &checker{Setting: s, started: time.Now()}
	results, lines := make([]Result, len(lessons)), make([][]*line, len(lessons))
	var here []*line
	for i := range lessons {
		results[i], lines[i] = c.read(&lessons[i])
		if s.Project != nil && !lessons[i].Elsewhere {
			here = append(here, lines[i]...)
		}
	}
	if len(here) == 0 {
		return results, nil
	}
	// A regexp cannot be interrupted, so the trial is left behind if ctx ends first.
	var suspects []suspect
	var err error
	done := make(chan struct{})
	go func() {
		defer close(done)
		suspects, err = c.try(ctx, here)
	}()
	select {
	case <-done:
	case <-ctx.Done():
		return results, ctx.Err()
	}
	for i := range lessons {
		if !lessons[i].Elsewhere {
			c.report(ctx, &results[i], &lessons[i], lines[i], suspects)
		}
	}
	return results, err
}

// read returns a lesson's working lines, and starts its result with those that are broken.
func (c *checker) read(l *Lesson) (r Result, lines []*line) {
	r = Result{ID: l.ID, When: append([]string{}, l.When...), Problems: []string{}, Found: []Place{}}
	if l.Lacks && len(l.Problems) == 0 {
		r.addProblem(c.say("triggers.missing", "id", l.ID))
	}
	for _, p := range l.Problems {
		cause := strings.TrimSuffix(p.Message+"; "+p.Suggestion, "; ")
		if !strings.HasSuffix(cause, "?") {
			cause += "."
		}
		text, form := quoted(p.Source), exampleLike(p.Source)
		r.addProblem(c.say("triggers.broken", "id", l.ID, "line", text, "problem", cause, "form", form))
	}
	for _, t := range l.Triggers {
		lines = append(lines, &line{lesson: l, trigger: t, globs: c.globsOf(t), letters: c.Case})
	}
	return r, lines
}

func (c *checker) globsOf(t *rules.Trigger) (all glob.Pattern) {
	for _, pattern := range t.Globs() {
		all = append(all, c.Case.Compile(pattern)...)
	}
	return all
}

// exampleLike returns a sound line of the kind that a broken one starts with.
func exampleLike(broken string) string {
	examples := []string{
		`edit "src/**", "*.sql" except "src/old/**" adding /\bnow\(/`, `modify "db/migrations/**"`,
		`create "src/**/*.js"`, `delete "tests/**"`, `read ".env"`, `command "terraform apply"`,
		`step push without command "make check"`,
		`error /ECONNREFUSED.*5432/`, `prompt "release", "changelog"`, `tool "run_query" with /orders_live/`,
		`answer /pre-?existing/i`, "always", "never",
	}
	start := strings.TrimPrefix(strings.ToLower(broken), "on ")
	return examples[max(0, slices.IndexFunc(examples, func(example string) bool {
		word, _, _ := strings.Cut(example, " ")
		return strings.HasPrefix(start, word)
	}))]
}

// try reads the history, the files and the session's diff, all at once.
func (c *checker) try(ctx context.Context, lines []*line) (suspects []suspect, err error) {
	onEdits := only(lines, (*line).isOnEdits)
	var historyErr, filesErr error
	var readers sync.WaitGroup
	if len(onEdits) > 0 {
		readers.Go(func() { historyErr = c.replayCommits(ctx, only(onEdits, (*line).showsInHistory)) })
		readers.Go(func() { suspects = c.suspects(ctx) })
	}
	if len(onEdits) > 0 && !c.HistoryOnly && !c.Project.Bare {
		readers.Go(func() { c.whole, filesErr = c.searchFiles(ctx, onEdits) })
	}
	c.replayCommands(only(lines, func(l *line) bool { return l.trigger.Kind() == rules.Command }))
	readers.Wait()
	if err := errors.Join(historyErr, filesErr); err != nil {
		return suspects, fmt.Errorf("check the triggers: %w", err)
	}
	return suspects, nil
}

// report completes a lesson's result.
func (c *checker) report(ctx context.Context, r *Result, l *Lesson, lines []*line, suspects []suspect) {
	if miss := c.missed(l, lines, suspects); miss != "" {
		r.addProblem(miss)
	}
	r.wide = map[string]bool{}
	for _, each := range lines {
		text, fired, of := each.trigger.Line(), each.fired(), len(each.firedOn)
		if each.isOnEdits() && !each.isShortForm() && of >= minJudged {
			r.wide[digest(each.trigger)] = each.isWide()
		}
		switch {
		case each.isOnEdits() && each.isWide():
			r.addProblem(c.say("triggers.wide_edit", "id", l.ID, "line", text, "fired", fired, "of", of))
		case each.isWide():
			r.addProblem(c.say("triggers.wide_command", "id", l.ID, "line", text, "fired", fired, "of", of))
		case c.isAstray(ctx, each):
			r.addProblem(c.say("triggers.no_file", "id", l.ID, "line", text))
		}
	}
	r.Fired, r.Of = firedTogether(only(lines, (*line).showsInHistory))
	found := placesOf(lines)
	r.Found, r.FoundInAll = append(r.Found, found[:min(len(found), maxFound)]...), len(found)
	// What a line that is too wide matches is ordinary code.
	if mistakes := placesOf(only(lines, func(l *line) bool { return !l.isWide() })); len(mistakes) > 0 {
		r.aboutFound = c.say("triggers.found", "id", l.ID, "places", c.namePlaces(l.ID, mistakes))
	}
}

// isAstray reports whether a line's globs seem mistaken. A young project may not have
// its files yet, and those that git ignores are not listed.
func (c *checker) isAstray(ctx context.Context, l *line) bool {
	if !l.namesNoFile || l.isShortForm() || l.fired() > 0 || l.trigger.Kind() == rules.Create || c.commits < minJudged {
		return false
	}
	ignored, err := c.Project.Ignored(ctx, l.trigger.Globs())
	return err == nil && len(ignored) == 0
}

// firedTogether counts the commits on which any of the lines would have fired, among those that all were tried on.
func firedTogether(lines []*line) (fired, of int) {
	if len(lines) == 0 {
		return 0, 0
	}
	either := slices.Clone(lines[0].firedOn)
	for _, l := range lines[1:] {
		either = either[:min(len(either), len(l.firedOn))]
		for i := range either {
			either[i] = either[i] || l.firedOn[i]
		}
	}
	return countTrue(either), len(either)
}

// A result keeps maxFound places, and its sentence names maxNamed.
const maxFound, maxNamed = 100, 5

func placesOf(lines []*line) (places []Place) {
	for _, l := range lines {
		places = append(places, l.found...)
	}
	slices.SortFunc(places, comparePlaces)
	return slices.Compact(places)
}

// namePlaces names the first place in each of a few files, and counts the rest.
func (c *checker) namePlaces(id string, places []Place) string {
	var named []string
	for i, p := range places {
		if len(named) < maxNamed && (len(places) <= maxNamed || i == 0 || p.File != places[i-1].File) {
			named = append(named, fmt.Sprintf("%s:%d", p.File, p.Line))
		}
	}
	text := strings.Join(named, ", ")
	if rest := len(places) - len(named); rest > 0 {
		text = c.say("triggers.more", "places", text, "count", rest)
	}
	if !c.whole {
		text = c.say("triggers.at_least", "places", text, "id", id)
	}
	return text
}

func (c *checker) say(id string, namesAndValues ...any) string {
	return c.Messages.Text(id, namesAndValues...)
}

func (c *checker) late() bool { return c.Patience > 0 && time.Since(c.started) > c.Patience }

func (c *checker) fires(l *line, s *rules.Subject) bool { return l.trigger.Match(s, c.Case).Fires }

// covering returns the lines that may be about a file.
func (c *checker) covering(lines []*line, file string) []*line {
	name := c.Case.Name(file)
	return only(lines, func(l *line) bool { return l.globs.Match(name) })
}

// only returns the items of a list that keep accepts, in a new one.
func only[T any](list []T, keep func(T) bool) (kept []T) {
	for _, item := range list {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

func countTrue(list []bool) (n int) {
	for _, is := range list {
		if is {
			n++
		}
	}
	return n
}
