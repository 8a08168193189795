package rules

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"gitmem/internal/shell"
	"gitmem/internal/textutil"
)

// A Subject is one thing that an agent does or meets, for triggers to be matched
// against. It keeps the forms that matching makes of it, so use one for all
// triggers, and in one goroutine.
type Subject struct {
	// Past is what else has happened. If it is nil, nothing has, and nothing will.
	Past Past

	kind           Kind
	texts          []text
	removed, added text // of an edit

	statements func() []*shell.Statement // of a command line
	commands   []*command                // made from those when the first trigger needs them

	rawArguments string // of a tool
	arguments    []text // made from those likewise

	steps      []string
	stepsKnown bool

	owed   string   // the id of the trigger, in a subject from [Progress.Due]
	commit *Subject // the command line at which that is due, or nil
}

// About returns the subject that has this text; see [Kind]. An [Edit] is taken
// to modify its file, with unknown text.
func About(kind Kind, subject string) *Subject {
	if kind.IsChange() {
		return AboutChange(Change{Path: subject, Kind: kind})
	}
	s := &Subject{kind: kind, texts: []text{{original: subject}}}
	if kind == Command {
		s.statements = func() []*shell.Statement { return shell.Parse(subject, "/").Statements }
	}
	return s
}

// AboutCommands returns the subject of a command line that has been parsed.
func AboutCommands(statements []*shell.Statement) *Subject {
	return &Subject{kind: Command, statements: func() []*shell.Statement { return statements }}
}

// A ToolCall is a call of any tool.
type ToolCall struct {
	Name      string // as the client gives it
	OwnName   string // of an MCP tool, without its server's
	Arguments string // usually JSON
	Delegates bool   // it launches a sub-agent
}

// AboutTool returns the subject of a tool's call.
func AboutTool(call ToolCall) *Subject {
	s := About(Tool, call.Name)
	s.rawArguments = call.Arguments
	if call.OwnName != "" {
		s.texts = append(s.texts, text{original: call.OwnName})
	}
	if call.Delegates {
		s.steps, s.stepsKnown = []string{StepDelegate}, true
	}
	return s
}

// A Change is an edit of one file.
type Change struct {
	Path string // project-relative and slash-separated
	Kind Kind   // [Create] or [Delete]; anything else is taken as [Modify]
	// Removed and Added are the text before and after, as far as it is known: the
	// whole file, the part that is replaced, or only the lines that differ.
	Removed, Added string
	// Restores is set if the file is put back as HEAD or the trunk has it. That
	// undoes a change, so it is an [Edit] of no other kind.
	Restores bool
}

// AboutChange returns the subject of an edit whose kind or text is known.
func AboutChange(c Change) *Subject {
	s := &Subject{kind: Modify, texts: []text{{original: c.Path}}}
	if c.Restores {
		s.kind = Edit
	} else if c.Kind == Create || c.Kind == Delete {
		s.kind = c.Kind
	}
	// So that $ matches at the end of a line in any file.
	s.removed.original = strings.ReplaceAll(c.Removed, "\r\n", "\n")
	s.added.original = strings.ReplaceAll(c.Added, "\r\n", "\n")
	return s
}

// Kind returns what the subject is.
func (s *Subject) Kind() Kind { return s.kind }

// Path returns the file that is read or changed, or "".
func (s *Subject) Path() string {
	if kinds[s.kind].takes != globPattern {
		return ""
	}
	return s.texts[0].original
}

// Steps returns the steps that a command line or a tool takes, or that a prompt asks for.
func (s *Subject) Steps() []string {
	if s.stepsKnown {
		return s.steps
	}
	switch s.kind {
	case Command:
		for _, c := range s.preparedCommands() {
			s.steps = append(s.steps, c.stepsTaken()...)
		}
	case Tool:
		for i := range s.texts {
			s.steps = append(s.steps, StepsOfTool(s.texts[i].original)...)
		}
	case Prompt:
		s.steps = StepsAskedFor(s.texts[0].original)
	case Step:
		s.steps = []string{s.texts[0].original}
	}
	s.steps, s.stepsKnown = textutil.Unique(s.steps), true
	return s.steps
}

// Takes reports whether a step is among the subject's [Subject.Steps].
func (s *Subject) Takes(step string) bool { return slices.Contains(s.Steps(), step) }

// argumentTexts returns a tool's arguments in the two forms that "with" may mean:
// the strings in them, a line each and without escapes, and their JSON.
func (s *Subject) argumentTexts() []text {
	if s.arguments != nil || s.rawArguments == "" {
		return s.arguments
	}
	var lines []string
	decoder := json.NewDecoder(strings.NewReader(s.rawArguments))
	for token, err := decoder.Token(); err == nil; token, err = decoder.Token() {
		if line, isString := token.(string); isString {
			lines = append(lines, line)
		}
	}
	whole := s.rawArguments
	// Clients differ in the spaces that they put in JSON.
	if compact := new(bytes.Buffer); json.Compact(compact, []byte(whole)) == nil {
		whole = compact.String()
	}
	s.arguments = []text{{original: strings.Join(lines, "\n")}, {original: whole}}
	return s.arguments
}
