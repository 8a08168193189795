package shell

import (
	"slices"
	"strings"
)

func runsAsShell(s *scope, c *call) {
	switch {
	case c.has("-c") && len(c.operands) > 0:
		if programName(c.words[0]) == "xargs" { // its input becomes part of the script
			s.runCode(c, known(s.stdin.read()))
		}
		s.subshell().runArguments(c, c.operands[:1])
	case len(c.operands) == 0 || c.has("-s") || c.operands[0].value == "-":
		s.subshell().runInput(c)
	default:
		s.subshell().runText(c, s.content(c.operands[0]))
		s.print(unknown)
	}
}

func runsAsPowerShell(s *scope, c *call) {
	var script []word
	isOption := func(w word) bool { return among(strings.ToLower(w.text), "-c -command /c") }
	if i := slices.IndexFunc(c.args, isOption); i >= 0 {
		script = c.args[i+1:]
	}
	s.subshell().runArgumentsOrInput(c, script)
}

func runsFileInPlace(s *scope, c *call) {
	if len(c.args) > 0 {
		s.read(c.args[0])
		s.runText(c, s.content(c.args[0]))
	}
}

// runsInput is for su, and for a sudo that has no command.
func runsInput(s *scope, c *call) { s.subshell().runArgumentsOrInput(c, c.values("-c --command")) }

func runsOperands(s *scope, c *call) { s.subshell().runArguments(c, c.operands) }

// runsOnHost is for ssh, whose options may come before the host and after it.
func runsOnHost(s *scope, c *call) {
	s.elsewhere(c).runArgumentsOrInput(c, c.program.options.parse(tail(c.operands)).operands)
}

// elsewhere returns the scope of what c runs in another place, or in a folder that we cannot tell.
func (s *scope) elsewhere(c *call) *scope {
	child := s.subshell()
	child.via = c.statement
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
		c.statement.addCode(script)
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
	c.statement.Input = Piece{text, Plain}
	c.statement.addCode(text)
}

// codeFor returns what an interpreter or a database client is given to run,
// other than in its arguments.
func (s *scope) codeFor(c *call) string {
	switch {
	case hasTrait(c.name, isInterpreter):
		args := optionSpec{short: "cemEW", long: "eval", leading: true}.parse(c.args)
		switch {
		case args.has("-c -e -E --eval"):
			return "" // its input is data for that code
		case !args.has("-m") && (len(args.operands) == 0 || args.operands[0].value == "-"), c.opensConsole():
			return c.input
		case len(args.operands) > 0:
			return s.content(args.operands[0])
		}
	case hasTrait(c.name, isDatabaseClient), looksLikeDatabaseClient(c.name):
		files := optionSpec{short: "f", long: "file"}.parse(c.args).values("-f --file")
		if len(files) > 0 && files[0].value != "-" {
			return s.content(files[0])
		}
		return c.input
	case c.input != "" && c.program.does == nil && (among(c.name, "at batch crontab parallel") || c.opensConsole()):
		return c.input
	}
	return ""
}

func looksLikeDatabaseClient(name string) bool {
	return strings.Contains(name, "sql") && !strings.Contains(name, ".") || strings.HasPrefix(name, "cql")
}

// opensConsole recognises commands such as "rails console" and "cockroach sql".
func (c *call) opensConsole() bool {
	const words = "console shell dbshell dbconsole repl tinker runner sql query client execute psql pg:psql ssh"
	return slices.ContainsFunc(c.marked(), func(w word) bool { return w.role == Plain && among(w.text, words) })
}

// runWords walks a command that is given as another's arguments. It reports false past the limits.
func (s *scope) runWords(words []word) bool {
	if !s.descend(len(joinText(words)) + costOfWord*len(words)) {
		return false
	}
	child := s.subshell()
	child.depth++
	var p pipeline
	p.add(child.run(slices.Clone(words)))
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
		return o.isProgram ||
			!IsProgram(c.name) && c.words[o.at].role == Plain && hasTrait(o.text, isShell|isDatabaseClient)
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
