// Package cue finds what in a lesson says when it matters: the files, names, commands
// and steps that it mentions, and the files whose work taught it. It is pure.
//
// [Derive] gives a lesson's cues, which the index files it under. [NewEdit]
// takes a change to a file apart in the same way, and [Evidence] weighs what the
// two have in common. [Signature] reduces a failed command's output to its error.
package cue

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"gitmem/internal/lesson"
	"gitmem/internal/markdown"
)

// A Kind is a ground for showing a lesson when the agent acts.
type Kind string

// The kinds. They appear in JSON and in the usage counts.
const (
	File      Kind = "file"    // the lesson names the file
	Name      Kind = "name"    // it names an identifier, setting or flag
	Command   Kind = "command" // it quotes the command
	Step      Kind = "step"    // it gives guidance for this step of the work
	LearnedIn Kind = "origin"  // the file is one of its origin_files
	Wording   Kind = "wording" // it has the words of the changed lines

	Paths    Kind = "paths"    // its own key
	Commands Kind = "commands" // its own key
	Error    Kind = "error"    // it matches a failure's signature
)

// A Cue is one thing that calls a lesson up.
type Cue struct {
	Kind Kind   `json:"kind"`
	Text string `json:"text"`
	// Focus is how much the lesson is about it, from 0 to 1. A short lesson is
	// about all that it names, and a long one only about what it repeats.
	Focus float64 `json:"focus"`
	// Warned marks a command or name that the lesson says not to use.
	Warned bool `json:"warned,omitempty"`
}

// What one mention counts for.
const (
	inHeader = 3.0 // the title, description, keywords or symptoms
	inProse  = 1.0
	inFence  = 0.5
)

// How many mentions it takes to be half of a lesson's focus: one for each so
// many bytes, and one for each so many other cues of the kind.
const (
	bytesPerMention     = 1000.0
	namesPerMention     = 10.0
	filesPerMention     = 5.0
	learnedInPerMention = 3.0
)

// maxCues bounds the cues of one kind, for a lesson that is a pasted listing.
const maxCues = 200

// Derive returns a lesson's cues by kind, the most telling first. They are
// the fallback for a lesson without a working when, so one with it has none.
func Derive(l *lesson.Lesson, hasWhen bool) []Cue {
	if l.NoCues || hasWhen {
		return nil
	}
	m := mentions{files: tally{}, names: tally{}, commands: tally{}, disapproval: tally{}, warned: map[string]bool{}}
	m.readProse(l.Description, inHeader)
	if l.Title != l.Description {
		m.readProse(l.Title, inHeader)
	}
	for _, text := range slices.Concat(l.Keywords, l.Texts(lesson.InSymptoms)) {
		m.readProse(text, inHeader)
	}
	for _, text := range append([]string{l.Action}, l.Other...) {
		m.readProse(text, inProse)
	}
	m.readBody(l.Body)
	m.files.foldTails()

	length := float64(len(l.Body)) / bytesPerMention
	names := m.names.cues(Name, length, namesPerMention)
	for i := range names {
		names[i].Warned = m.warned[names[i].Text]
	}
	files := m.files.cues(File, length, filesPerMention)
	return slices.Concat(files, names, m.commandCues(length), stepCues(l), learnedInCues(l.OriginFiles, length))
}

// mentions gathers what a lesson's text names.
type mentions struct {
	files, names, commands tally
	warned                 map[string]bool // by command or name
	disapproval            tally           // by command: its warnings, less its other mentions
}

// A tally is the weighted count of each text.
type tally map[string]float64

func (t tally) cues(kind Kind, length, perMention float64) []Cue {
	rest := length + float64(len(t))/perMention
	cues := make([]Cue, 0, len(t))
	for text, count := range t {
		cues = append(cues, Cue{Kind: kind, Text: text, Focus: count / (count + rest)})
	}
	slices.SortFunc(cues, func(a, b Cue) int {
		return cmp.Or(cmp.Compare(b.Focus, a.Focus), cmp.Compare(a.Text, b.Text))
	})
	return cues[:min(len(cues), maxCues)]
}

// foldTails counts "refund.go" as "src/billing/refund.go" if the lesson has
// spelled that out. A name that many files have, such as README.md, means the one
// at the top of the project, and counts only if the lesson stresses it.
func (t tally) foldTails() {
	longest := map[string]string{}
	for file := range t {
		base := path.Base(file)
		if other := longest[base]; len(file) > len(other) || len(file) == len(other) && file < other {
			longest[base] = file
		}
	}
	for file, count := range maps.Clone(t) {
		if whole := longest[path.Base(file)]; strings.HasSuffix(whole, "/"+file) {
			t[whole] += count
			delete(t, file)
		} else if isCommonplace(file) {
			delete(t, file)
			if count >= inHeader {
				t["./"+file] = count
			}
		}
	}
}

func (m *mentions) readBody(body string) {
	var block fence
	previous := "" // the last line of prose
	for l := range markdown.Lines(body, markdown.Fences(body)) {
		line := strings.TrimSpace(l.Text)
		switch {
		case l.Code != nil && l.Start == l.Code.Start:
			block, previous = openFence(l.Code.Language, previous), ""
		case l.Code != nil && markdown.LooksLikeFence(line):
		case l.Code != nil:
			m.readCode(line, inFence)
			m.readFencedCommand(&block, line)
		case line != "":
			m.readLine(line, wrapped(previous), inProse)
			previous = line
		}
	}
}

// wrapped returns a line if its sentence may go on in the next one.
func wrapped(line string) string {
	if strings.HasPrefix(line, "#") || strings.HasSuffix(line, "`") || strings.HasSuffix(line, "|") {
		return ""
	}
	return line
}

func (m *mentions) readProse(text string, weight float64) { m.readLine(text, "", weight) }

// readLine reads prose with `code spans` in it. before is the text that leads up to it.
func (m *mentions) readLine(line, before string, weight float64) {
	if strings.HasPrefix(line, "- ") || strings.HasPrefix(line, "* ") {
		before = ""
	}
	warned := false
	for {
		prose, rest, opened := strings.Cut(line, "`")
		span, rest, closed := strings.Cut(strings.TrimLeft(rest, "`"), "`")
		if !opened || !closed {
			m.readPlain(line, weight)
			return
		}
		line = strings.TrimLeft(rest, "`")
		m.readPlain(prose, weight)
		m.readSpan(span, weight)
		warned = warned && continuesList(prose) || warnsBefore(before, prose)
		command, isCommand := asCommand(span)
		if isCommand {
			m.addCommand(command, weight, warned || warnsAfter(line))
		}
		if warned && !isQualified(line) {
			m.readForbidden(span, isCommand, weight)
		}
		if file, isFile := asFile(span, true); isFile && forbidsEditing(before, prose) {
			m.files[file] += inHeader
		}
		before = ""
	}
}

// TakesOriginFiles reports whether a new lesson should record the files that it was learned in:
// it is about the code, and does not itself say when it matters.
func TakesOriginFiles(l *lesson.Lesson) bool {
	return l.Type != "user" && !l.Pinned && !l.NoCues && len(l.Paths)+len(l.Commands)+len(l.OriginFiles) == 0
}

// maxOriginFiles is the most files that a piece of work may have and still say
// what a lesson is about.
const maxOriginFiles = 10

// OriginFilesAmong returns those of the files changed in some work that are worth
// recording in origin_files. Tests and documents count only if there is nothing else.
func OriginFilesAmong(files []string) []string {
	files = slices.DeleteFunc(slices.Clone(files), isBookkeeping)
	code := slices.DeleteFunc(slices.Clone(files), func(file string) bool { return IsProse(file) || IsTest(file) })
	if len(code) > 0 {
		files = code
	}
	if len(files) > maxOriginFiles {
		return nil
	}
	return files
}

// learnedInCues counts each file as if the header named it. A long lesson has cues
// enough of its own, and much else happens in its files, so there it only adds weight.
func learnedInCues(files []string, length float64) []Cue {
	counts := tally{}
	for _, file := range files {
		counts[path.Clean(file)] = inHeader
	}
	return counts.cues(LearnedIn, length, learnedInPerMention)
}
