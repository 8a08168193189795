package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// A stream is the text in a pipe or a redirection, as far as that is known:
// enough to follow a script, a patch or a message to the command that takes it.
type stream struct {
	text  strings.Builder // may hold unknown
	isRun bool            // its reader runs it
}

func streamOf(text string) *stream {
	st := new(stream)
	st.text.WriteString(text)
	return st
}

// read empties the stream.
func (st *stream) read() string {
	if st == nil {
		return ""
	}
	text := st.text.String()
	st.text.Reset()
	return text
}

func (s *scope) print(text string) {
	if s.stdout == nil {
		return
	}
	if !s.spend(len(text)) {
		text = unknown
	}
	s.stdout.text.WriteString(text)
}

// known drops the marks for unknown parts from a stream's text.
func known(text string) string { return strings.ReplaceAll(text, unknown, "") }

// content returns what the command line has written to a file, or unknown.
func (s *scope) content(file word) string {
	if file.output != "" {
		return file.output
	}
	if text, ok := s.contents[s.resolve(file)]; ok && s.spend(len(text)) {
		return text
	}
	return unknown
}

// redirect applies a statement's redirections and returns them for display.
// Call finish after the statement, to undo them and record what was written.
func (s *scope) redirect(redirects []*syntax.Redirect) (shown []string, finish func()) {
	if len(redirects) == 0 {
		return nil, func() {}
	}
	stdin, stdout := s.stdin, s.stdout
	var filled []int // the changes that take the output
	appends := false
	for _, r := range redirects {
		target := s.word(r.Word)
		switch r.Op {
		case syntax.Hdoc, syntax.DashHdoc:
			s.stdin = streamOf(s.heredoc(r))
		case syntax.WordHdoc:
			s.stdin = streamOf(target.text + "\n")
		case syntax.RdrIn:
			s.read(target)
			s.stdin = streamOf(s.content(target))
		case syntax.DplIn:
		case syntax.DplOut:
			if strings.Trim(target.text, "0123456789-") != "" {
				s.change(Write, target)
			}
		default:
			changes := s.change(Write, target)
			if r.N == nil || r.N.Value == "1" {
				s.stdout = new(stream)
				filled = changes
				appends = r.Op == syntax.AppOut || r.Op == syntax.AppAll
			}
		}
		shown = append(shown, showRedirect(r, target))
	}
	return shown, func() {
		if s.stdout != stdout {
			s.fill(filled, s.stdout.read(), appends)
		}
		s.stdin, s.stdout = stdin, stdout
	}
}

func showRedirect(r *syntax.Redirect, target word) string {
	operator := r.Op.String()
	if r.N != nil {
		operator = r.N.Value + operator
	}
	switch r.Op {
	case syntax.DplOut, syntax.DplIn:
		return operator + target.display()
	case syntax.WordHdoc:
		return operator // its text is judged with the command that reads it
	}
	return operator + " " + target.display()
}

func (s *scope) heredoc(r *syntax.Redirect) string {
	if r.Hdoc == nil {
		return ""
	}
	s.within(r.Hdoc)
	var text strings.Builder
	for _, part := range r.Hdoc.Parts {
		if literal, ok := part.(*syntax.Lit); ok {
			text.WriteString(literal.Value)
		} else {
			text.WriteString(s.written(part))
		}
	}
	return text.String()
}

// output prints what a command would, given its input.
func (s *scope) output(name string, args []word, input string) {
	if s.stdout == nil {
		return
	}
	switch name {
	case "echo", "write-output":
		s.print(echo(args))
	case "printf":
		s.print(s.printf(args))
	case "cat":
		files := optionSpec{}.parse(args).operands
		if len(files) == 0 {
			files = []word{plainWord("-")}
		}
		for _, file := range files {
			if file.value != "-" {
				s.print(s.content(file))
			} else if s.stdin == nil {
				s.print(unknown)
			} else {
				s.print(input)
			}
		}
	case "tee":
		s.print(input)
	case "grep", "sed", "awk", "tr", "sort", "uniq", "head", "tail", "cut", "envsubst":
		s.print(unknown + input) // changed, but mostly the same text
	case "cd", "true", ":":
	default:
		s.print(unknown)
	}
}

// echoOptions counts the options before echo's text.
func echoOptions(args []word) int {
	n := 0
	for n < len(args) && isOption(args[n].text) && strings.Trim(args[n].text[1:], "neE") == "" {
		n++
	}
	return n
}

func echo(args []word) string {
	text := echoOptions(args)
	if strings.Contains(joinText(args[:text]), "e") {
		return lineBreaks(printed(args[text:])) + "\n"
	}
	return printed(args[text:]) + "\n"
}

// printf fills in %s and the like, and uses the format again while arguments remain.
func (s *scope) printf(args []word) string {
	if len(args) > 0 && args[0].text == "--" {
		args = args[1:]
	}
	if len(args) == 0 {
		return ""
	}
	format := lineBreaks(printed(args[:1]))
	parts := strings.Split(format, "%")
	args = args[1:]
	var out strings.Builder
	for {
		out.WriteString(parts[0])
		for _, part := range parts[1:] {
			if len(args) > 0 {
				out.WriteString(printed(args[:1]))
				args = args[1:]
			}
			out.WriteString(part[min(1, len(part)):])
		}
		if len(args) == 0 || len(parts) == 1 {
			return out.String()
		}
		if !s.spend(len(format)) {
			return out.String() + printed(args)
		}
	}
}

// printed joins words as they were written, and marks the result if any is not fully known.
func printed(words []word) string {
	if slices.ContainsFunc(words, func(w word) bool { return strings.Contains(w.value, unknown) }) {
		return unknown + joinText(words)
	}
	return joinText(words)
}

func lineBreaks(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, `\n`, "\n"), `\t`, "\t")
}
