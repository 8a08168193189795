package shell

import (
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"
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
	if text, ok := s.contents[s.resolve(file)]; ok && s.spend(len(text)) {
		return string(text)
	}
	return unknown
}

// fill gives changes the text of the stream that is written to their files.
func (s *scope) fill(indexes []int, text string, appends bool) {
	added := known(text)
	for _, i := range indexes {
		if !s.spend(len(text)) {
			return
		}
		change := &s.effects.Changes[i]
		change.Added = added
		if appends {
			s.contents[change.Path] = append(s.contents[change.Path], text...)
			continue
		}
		s.contents[change.Path] = []byte(text)
		if added == text {
			change.Op = Replace
		}
	}
}

func printsNothing(*scope, *call) {}

func printsInput(s *scope, c *call) { s.print(c.input) }

// printsChangedInput is for a filter, whose output is mostly the text that it was given.
func printsChangedInput(s *scope, c *call) { s.print(unknown + c.input) }

func printsFiles(s *scope, c *call) {
	files := c.operands
	if len(files) == 0 {
		files = []word{plainWord("-")}
	}
	for _, file := range files {
		switch {
		case file.value != "-":
			s.print(s.content(file))
		case s.stdin == nil:
			s.print(unknown)
		default:
			s.print(c.input)
		}
	}
}

// echoed returns the arguments after echo's options.
func echoed(c *call) []word {
	args := c.args
	for len(args) > 0 && isOption(args[0].text) && strings.Trim(args[0].text[1:], "neE") == "" {
		args = args[1:]
	}
	return args
}

func printsAsEcho(s *scope, c *call) {
	words := echoed(c)
	text := printed(words)
	if strings.Contains(joinText(c.args[:len(c.args)-len(words)]), "e") {
		text = withoutEscapes(text)
	}
	s.print(text + "\n")
}

// withoutEscapes turns \n, \x41 and the like into what they stand for.
func withoutEscapes(text string) string {
	text, _, _ = expand.Format(&expand.Config{}, text, nil) // without arguments it cannot fail
	return text
}

// printsAsPrintf uses the format again while arguments remain. If it cannot, it
// prints the format and the arguments as they stand.
func printsAsPrintf(s *scope, c *call) {
	words := c.args
	if len(words) > 0 && words[0].text == "--" {
		words = words[1:]
	}
	if len(words) == 0 {
		return
	}
	format, args := printed(words[:1]), make([]string, len(words)-1)
	for i := range args {
		args[i] = printed(words[i+1 : i+2])
	}
	if strings.Contains(strings.Join(args, ""), unknown) {
		s.print(unknown) // %d would turn it into a 0
	}
	for cost := len(format) + padding(format); s.spend(cost); {
		text, used, err := expand.Format(&expand.Config{}, format, args)
		if err != nil {
			break
		}
		s.print(text)
		if args = args[used:]; used == 0 || len(args) == 0 {
			return
		}
	}
	s.print(unknown + withoutEscapes(format) + strings.Join(args, " "))
}

// padding returns the most bytes that the widths in a format can add.
func padding(format string) (size int) {
	for _, directive := range strings.Split(format, "%")[1:] {
		directive = strings.TrimLeft(directive, "+- ")
		digits := len(directive) - len(strings.TrimLeft(directive, "0123456789"))
		width, _ := strconv.ParseUint(directive[:digits], 10, 24) // too many give the largest
		size += int(width)
	}
	return size
}

// printed joins words as they were written, and marks the result if any is not fully known.
func printed(words []word) string {
	if slices.ContainsFunc(words, func(w word) bool { return strings.Contains(w.value, unknown) }) {
		return unknown + joinText(words)
	}
	return joinText(words)
}
