package shell

import (
	"slices"
	"strings"
)

// A Role says what a part of a command is to the program that gets it.
type Role uint8

// The roles.
const (
	Plain  Role = iota
	Data        // text that is not run: a message, a search pattern, echoed text
	Script      // text that is run, and whose commands are statements of their own
)

// A Piece is a stretch of a command's text that has one role.
type Piece struct {
	Text string
	Role Role
}

// A Statement is one simple command, without its wrappers, or one pipeline with
// its wrappers and redirections.
type Statement struct {
	// Pieces, joined, are the command with single spaces and as few quotes as possible.
	Pieces []Piece
	// Input is what it is fed, if that is code (Plain) or a message (Data).
	Input Piece
	// Via is the command, such as ssh or docker exec, that runs this one, or nil.
	Via *Statement
	// Dir is the folder that it runs in, or that git is pointed at; "" if that is unknown.
	Dir string

	commands [][]word
	code     []code
}

// code is text that a program may run and that is not shell: SQL, Python, or a
// quoted argument of a program that we do not know.
type code struct{ text, lower string }

// String returns the statement's text.
func (st *Statement) String() string {
	if len(st.Pieces) == 1 {
		return st.Pieces[0].Text
	}
	var text strings.Builder
	for _, piece := range st.Pieces {
		text.WriteString(piece.Text)
	}
	return text.String()
}

func (st *Statement) addCode(text string) {
	if text != "" {
		st.code = append(st.code, code{text, strings.ToLower(text)})
	}
}

// write sets the statement's text, and keeps the words that may hold code.
func (st *Statement) write(words []word) {
	var plain strings.Builder
	for i, w := range words {
		if i > 0 {
			plain.WriteByte(' ')
		}
		shown := w.display()
		role, start := w.roleIn(shown)
		plain.WriteString(shown[:start])
		if start < len(shown) {
			st.Pieces = append(st.Pieces, Piece{plain.String(), Plain}, Piece{shown[start:], role})
			plain.Reset()
		}
		if role == Plain && !w.isOperator && strings.ContainsAny(w.text, " \t\n;(") {
			st.addCode(withoutName(w.text))
		}
	}
	if plain.Len() > 0 {
		st.Pieces = append(st.Pieces, Piece{plain.String(), Plain})
	}
}

// roleIn returns the word's role, and where in its displayed form that starts.
func (w word) roleIn(shown string) (Role, int) {
	if w.role != Plain {
		start := len(w.text) - w.roleSize
		if start > 0 && shown != w.text {
			start++ // the opening quote
		}
		return w.role, start
	}
	if w.substitutes && strings.ContainsAny(w.text[len(w.text)-1:], ")`") {
		for _, opening := range []string{"$(", "<(", "`"} {
			if i := strings.Index(shown, opening); i >= 0 && !strings.ContainsAny(shown[:i], " \n") {
				return Script, i + len(opening)
			}
		}
	}
	return Plain, len(shown)
}

// withoutName turns "--command=make all" and "-cmake all" into "make all".
func withoutName(text string) string {
	if len(text) > 2 && text[0] == '-' && isLetter(text[1]) && !strings.Contains(strings.Fields(text)[0], "=") {
		return text[2:]
	}
	if name, value, ok := strings.Cut(text, "="); ok && !strings.ContainsAny(name, " \t\n;(") {
		return value
	}
	return text
}

// A pipeline collects the stages of one statement.
type pipeline struct {
	shown    []word
	commands [][]word
	runUpTo  int // the words of shown before this have been through markAsRun
}

func (p *pipeline) add(command []word) {
	if len(command) > 0 {
		p.shown = append(p.shown, command...)
		p.commands = append(p.commands, command)
	}
}

func (p *pipeline) operators(texts ...string) {
	for _, text := range texts {
		p.shown = append(p.shown, word{text: text, verbatim: true, isOperator: true})
	}
}

// markAsRun turns the data among the first n words into a script, since a later stage runs it.
func (p *pipeline) markAsRun(n int) {
	for i := p.runUpTo; i < n; i++ {
		if p.shown[i].role == Data {
			p.shown[i].role = Script
		}
	}
	p.runUpTo = n
}

// addPipeline records a pipeline, unless it only repeats its one simple command.
func (s *scope) addPipeline(p *pipeline) {
	if len(p.shown) == 0 {
		return
	}
	st := &Statement{Via: s.via, Dir: s.dir, commands: p.commands}
	st.write(p.shown)
	if n := len(s.effects.Statements); n > 0 {
		last := s.effects.Statements[n-1]
		if last.Via == st.Via && slices.Equal(last.Pieces, st.Pieces) {
			return
		}
	}
	s.effects.Statements = append(s.effects.Statements, st)
}
