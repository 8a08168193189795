package shell

import (
	"slices"
	"strings"
)

// runScript follows the commands that take shell code, and reports whether c is one.
func (s *scope) runScript(c *call) bool {
	switch {
	case listed(c.name, shells):
		args := optionSpec{short: "oO", long: "rcfile init-file", leading: true}.parse(c.args)
		switch {
		case args.has("-c") && len(args.operands) > 0:
			if programName(c.words[0]) == "xargs" { // its input becomes part of the script
				s.runCode(c, known(s.stdin.read()))
			}
			s.subshell().runArguments(c, args.operands[:1])
		case len(args.operands) == 0 || args.has("-s") || args.operands[0].value == "-":
			s.subshell().runInput(c)
		default:
			s.subshell().runText(c, s.content(args.operands[0]))
			s.print(unknown)
		}
	case c.name == "eval", c.name == "iex", c.name == "invoke-expression":
		s.runArguments(c, c.args)
	case c.name == "source" || c.name == ".":
		files := c.args[:min(1, len(c.args))]
		s.read(files...)
		for _, file := range files {
			s.runText(c, s.content(file))
		}
	case c.name == "pwsh", c.name == "powershell", c.name == "cmd":
		i := slices.IndexFunc(c.args, func(w word) bool { return listed(strings.ToLower(w.text), " -c -command /c ") })
		if i < 0 {
			s.subshell().runInput(c)
		} else {
			s.subshell().runArguments(c, c.args[i+1:])
		}
	case c.name == "su", c.name == "sudo": // unwrap leaves only a sudo that has no command
		s.subshell().runArgumentsOrInput(c, optionSpec{short: "cs", long: "command"}.parse(c.args).values("-c", "--command"))
	case c.name == "watch":
		s.subshell().runArguments(c, optionSpec{short: "n", long: "interval", leading: true}.parse(c.args).operands)
	case c.name == "ssh":
		// Options may come before the host and after it.
		spec := optionSpec{short: "BbcDEeFIiJLlmOoPpQRSWw", leading: true}
		s.elsewhere(c).runArgumentsOrInput(c, spec.parse(tail(spec.parse(c.args).operands)).operands)
	default:
		return false
	}
	return true
}

// elsewhere returns the scope of what c runs in another place, or in a folder that we cannot tell.
func (s *scope) elsewhere(c *call) *scope {
	child := s.subshell()
	child.via = c.subject
	return child
}

func (s *scope) runArgumentsOrInput(c *call, args []word) {
	if len(args) > 0 {
		s.runArguments(c, args)
	} else {
		s.runInput(c)
	}
}

// runArguments walks arguments as a script. Past the limits they are kept as
// code, in which a phrase or a pattern is still found.
func (s *scope) runArguments(c *call, args []word) {
	script := joinText(args)
	if s.script(script) {
		c.mark(Script, args...)
	} else {
		c.subject.addCode(script)
	}
}

func (s *scope) runInput(c *call) {
	if s.stdin != nil {
		s.stdin.isRun = true
	}
	s.runText(c, s.stdin.read())
}

// runText walks a stream's text as a script, or past the limits keeps it as code.
func (s *scope) runText(c *call, text string) {
	if script := known(text); script != "" && !s.script(script) {
		s.runCode(c, script)
	}
}

// runCode records the text that an interpreter or a database client is given to run.
func (s *scope) runCode(c *call, text string) {
	if text == "" {
		return
	}
	if s.stdin != nil {
		s.stdin.isRun = true
	}
	c.subject.Input = Piece{text, Plain}
	c.subject.addCode(text)
}

// runWords walks a command that is given as another's arguments. It reports false past the limits.
func (s *scope) runWords(words []word) bool {
	if !s.descend(len(joinText(words)) + costOfWord*len(words)) {
		return false
	}
	child := s.subshell()
	child.depth++
	var p pipeline
	p.add(child.run(words))
	child.addPipeline(&p)
	return true
}

// launch follows commands such as "docker exec db psql" and "npx prisma" to the
// well-known program that they run, and reports whether there is one.
func (s *scope) launch(c *call, program int) bool {
	if !slices.ContainsFunc(c.args, func(w word) bool { return IsProgram(programName(w)) }) {
		return false
	}
	operands := readCommand(canonicalProgram(c.name), c.words, program+1).operands
	i := slices.IndexFunc(operands, func(o operand) bool {
		// An unknown program that is given a shell or a database client most likely runs it.
		return o.isProgram || !IsProgram(c.name) && c.words[o.at].role == Plain && (listed(o.text, shells) || listed(o.text, databaseClients))
	})
	if i < 0 {
		return false
	}
	inner := c.words[operands[i].at:]
	if !s.elsewhere(c).runWords(inner) {
		return false
	}
	c.mark(Script, inner...)
	return true
}
