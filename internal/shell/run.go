package shell

import (
	"path"
	"slices"
	"strings"
)

// A call is one simple command while it is being walked.
type call struct {
	name    string
	words   []word // all of them, with the wrappers
	args    []word // those after the program and git's own options
	subject *Subject
}

// mark gives arguments, or the ends of arguments, a role.
func (c *call) mark(role Role, parts ...word) {
	for _, part := range parts {
		if w := &c.words[part.at]; part.text != "" && w.role == Plain {
			w.role = role
			w.roleSize = len(part.text)
		}
	}
}

// run records a simple command, and returns its words with their roles.
func (s *scope) run(words []word) []word {
	words = slices.Clone(words)
	for i := range words {
		words[i].at = i
	}
	s, unwrapped := s.unwrap(words)
	if len(unwrapped) == 0 {
		return words
	}
	program := unwrapped[0]
	c := &call{name: programName(program), words: words, args: unwrapped[1:], subject: &Subject{Via: s.via}}
	if c.name == "git" {
		s, c.args = s.gitOptions(c.args)
	}
	c.subject.Dir = s.dir
	if !s.runScript(c) {
		c.mark(Data, dataIn(c.name, c.args)...)
		if !s.launch(c, program.at) {
			s.runProgram(c, program)
		}
	}

	if path.IsAbs(program.text) || hasDrive(program.text) || strings.HasSuffix(program.text, ".exe") {
		program = plainWord(strings.TrimSuffix(baseName(program.text), ".exe"))
	}
	c.subject.commands = [][]word{words[unwrapped[0].at:]}
	c.subject.write(append([]word{program}, words[len(words)-len(c.args):]...))
	s.effects.Subjects = append(s.effects.Subjects, c.subject)
	if s.via == nil {
		s.effects.Commands = append(s.effects.Commands, c.subject.String())
	}
	return words
}

// runProgram records what a command that runs no other does with files and its input.
func (s *scope) runProgram(c *call, program word) {
	input := s.stdin.read()
	switch c.name {
	case "cd", "pushd", "popd":
		s.changeDir(c.name, c.args)
	case "git":
		s.git(c.args, known(input))
		c.subject.Input = Piece{s.message(c.args, input), Data}
	case "gh", "glab":
		c.subject.Input = Piece{s.message(c.args, input), Data}
	case "find":
		s.find(c)
	case "apply_patch", "applypatch":
		s.apply(PatchChanges(joinText(c.args) + "\n" + known(input)))
		c.mark(Data, c.args...)
	case "patch":
		s.patch(c.args, known(input))
	default:
		s.files(c.name, c.args, input)
		s.cmdlet(c.name, c.args, input)
		s.runCode(c, s.codeFor(c.name, c.words[len(c.words)-len(c.args):], input))
		if strings.Contains(program.value, "/") {
			s.subshell().runText(c, s.content(program))
		}
	}
	s.output(c.name, c.args, input)
}

// programName returns a program's name in lower case, without its folder and ".exe".
func programName(w word) string {
	return strings.TrimSuffix(strings.ToLower(baseName(w.text)), ".exe")
}

func baseName(p string) string { return p[strings.LastIndexAny(p, `/\`)+1:] }

func joinText(words []word) string {
	texts := make([]string, len(words))
	for i, w := range words {
		texts[i] = w.text
	}
	return strings.Join(texts, " ")
}

// in returns the scope of a program that was told to work in other folders.
func (s *scope) in(dirs []word) *scope {
	for _, dir := range dirs {
		s = s.subshell()
		s.dir = s.resolve(dir)
	}
	return s
}

// unwrap strips the programs that only run another.
func (s *scope) unwrap(words []word) (*scope, []word) {
	for len(words) > 0 {
		name, spec := programName(words[0]), optionSpec{leading: true}
		switch name {
		case "sudo", "doas":
			spec.short, spec.long = "ughpCDRTUrt", "user group host prompt chdir"
		case "env":
			spec.short, spec.long = "uC", "unset chdir"
		case "xargs":
			spec.short, spec.attached, spec.long = "aEdILnPsJ", "iel", "arg-file delimiter max-args max-procs max-chars"
		case "timeout":
			spec.short, spec.long = "sk", "signal kill-after"
		case "nice", "ionice":
			spec.short, spec.long = "nc", "adjustment"
		case "stdbuf", "time":
			spec.short = "ioef"
		case "exec":
			spec.short = "a"
		case "command", "builtin", "nohup", "setsid", "busybox":
		default:
			if variable, _, ok := strings.Cut(words[0].value, "="); ok && !strings.ContainsAny(variable, "/ ") {
				words = words[1:]
				continue
			}
			return s, words
		}
		args := spec.parse(words[1:])
		if len(args.operands) == 0 || name == "command" && args.has("-v", "-V") {
			return s, words
		}
		words = args.operands
		switch name {
		case "timeout":
			words = tail(words)
		case "env":
			s = s.in(args.values("-C", "--chdir"))
		case "sudo":
			s = s.in(args.values("-D", "--chdir"))
		case "xargs":
			if marks := args.values("-I", "-J"); len(marks) > 0 {
				words = s.replace(words, marks[0].value, unknown)
			}
		}
	}
	return s, words
}

// replace fills a placeholder in the values of words. They are still shown as written.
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

func (s *scope) changeDir(name string, args []word) {
	operands := optionSpec{}.parse(args).operands
	target := ""
	switch {
	case name == "popd" && len(s.pushed) == 0:
		return
	case name == "popd":
		last := len(s.pushed) - 1
		target, s.pushed = s.pushed[last], slices.Clip(s.pushed[:last])
	case len(operands) == 0 && name == "cd":
		target = s.resolve(s.substitute("$HOME"))
	case len(operands) == 0:
	case operands[0].value == "-":
		target = s.oldDir
	default:
		target = s.resolve(operands[0])
	}
	if name == "pushd" {
		s.pushed = append(s.pushed, s.dir)
	}
	s.oldDir, s.dir = s.dir, target
}
