package shell

import (
	"path"
	"slices"
	"strings"
)

// A call is one simple command while it is being walked.
type call struct {
	name      string
	program   *program
	words     []word // all of them, with the wrappers
	args      []word // those after the program and git's own options
	arguments        // the same, sorted by the program's options
	input     string // what it reads from a pipe or a redirection
	statement *Statement
}

// mark gives arguments, or the ends of arguments, a role.
func (c *call) mark(role Role, parts ...word) {
	for _, part := range parts {
		if w := &c.words[part.at]; part.text != "" && w.role == Plain {
			w.role, w.roleSize = role, len(part.text)
		}
	}
}

// run records a simple command, and returns its words, to which it has given roles.
func (s *scope) run(words []word) []word {
	for i := range words {
		words[i].at = i
	}
	s, unwrapped := s.unwrap(words)
	if len(unwrapped) == 0 {
		return words
	}
	first := unwrapped[0]
	c := &call{name: programName(first), words: words, args: unwrapped[1:]}
	if c.name == "git" {
		s, c.args = s.gitOptions(c.args)
	}
	c.program = programNamed(c.name)
	c.arguments = c.program.options.parse(c.args)
	c.statement = &Statement{Via: s.via, Dir: s.dir, commands: [][]word{words[first.at:]}}
	if c.program.runs != nil {
		c.program.runs(s, c)
	} else {
		c.mark(Data, c.data()...)
		if !s.launch(c, first.at) {
			s.runProgram(c, first)
		}
	}

	if path.IsAbs(first.text) || hasDrive(first.text) || strings.HasSuffix(first.text, ".exe") {
		first = plainWord(strings.TrimSuffix(baseName(first.text), ".exe"))
	}
	c.statement.write(append([]word{first}, c.marked()...))
	s.effects.Statements = append(s.effects.Statements, c.statement)
	if s.via == nil {
		s.effects.Commands = append(s.effects.Commands, c.statement.String())
	}
	return words
}

// marked returns the arguments with the roles that they have been given.
func (c *call) marked() []word { return c.words[len(c.words)-len(c.args):] }

// data returns the arguments that are only text to the program. Any other may be run, for all we know.
func (c *call) data() []word {
	if c.program.data != nil {
		return c.program.data(c)
	}
	return messages(c)
}

// runProgram records what a command that runs no other does with files, its input and its output.
func (s *scope) runProgram(c *call, first word) {
	p := c.program
	c.input = s.stdin.read()
	if p.does != nil && !c.has(p.dryRun) {
		p.does(s, c)
	}
	s.change(Change{Op: Write}, c.values(p.output)...)
	s.runCode(c, known(s.codeFor(c)))
	if strings.Contains(first.value, "/") { // it may be a script that was just written
		s.subshell().runText(c, s.content(first))
	}
	if p.prints != nil && s.stdout != nil {
		p.prints(s, c)
	} else {
		s.print(unknown)
	}
}

// programName returns a program's name in lower case, without its folder and ".exe".
func programName(w word) string {
	return strings.TrimSuffix(strings.ToLower(baseName(w.text)), ".exe")
}

func baseName(p string) string { return p[strings.LastIndexAny(p, `/\`)+1:] }

// unwrap strips the variables before a command, and the programs that only run another.
func (s *scope) unwrap(words []word) (*scope, []word) {
	for len(words) > 0 {
		if variable, _, ok := strings.Cut(words[0].value, "="); ok && !strings.ContainsAny(variable, "/ ") {
			words = words[1:]
			continue
		}
		p := programNamed(programName(words[0]))
		if !p.wraps {
			break
		}
		args := p.options.parse(words[1:])
		if len(args.operands) == 0 || args.has(p.dryRun) {
			break
		}
		s, words = s.in(args.values(p.dir)), args.operands[p.skips:]
		if marks := args.values(p.placeholder); len(marks) > 0 {
			words = s.replace(words, marks[0].value, unknown)
		}
	}
	return s, words
}

// replace returns a copy of words with a placeholder in their values filled. They are still shown as written.
func (s *scope) replace(words []word, mark, value string) []word {
	if mark == "" || !s.spend(len(words)) {
		return words
	}
	words = slices.Clone(words)
	for i, w := range words {
		if s.spend(strings.Count(w.value, mark) * len(value)) {
			words[i].value = strings.ReplaceAll(w.value, mark, value)
		}
	}
	return words
}

// in returns the scope of a program that was told to work in other folders.
func (s *scope) in(dirs []word) *scope {
	for _, dir := range dirs {
		s = s.subshell()
		s.dir = s.resolve(dir)
	}
	return s
}

func changesDir(s *scope, c *call) {
	target := ""
	switch {
	case c.name == "popd" && len(s.pushed) == 0:
		return
	case c.name == "popd":
		last := len(s.pushed) - 1
		target, s.pushed = s.pushed[last], slices.Clip(s.pushed[:last])
	case len(c.operands) == 0 && c.name != "pushd":
		target = s.resolve(s.substitute("$HOME"))
	case len(c.operands) == 0:
	case c.operands[0].value == "-":
		target = s.oldDir
	default:
		target = s.resolve(c.operands[0])
	}
	if c.name == "pushd" {
		s.pushed = append(s.pushed, s.dir)
	}
	s.oldDir, s.dir = s.dir, target
}
