package shell

// An Invocation is a program that a statement starts. Unlike a [Phrase], it is never found
// in code or among another program's files, so "cat pytest.ini" does not invoke pytest.
type Invocation struct {
	Program  string // in lower case, without its folder and version
	Operands []Operand
	Options  []string // each as it is spelled, and by its canonical name
}

// An Operand is a subcommand or an argument.
type Operand struct {
	Text string
	// Skippable is set if a subcommand may still follow: this may be an option's value, or one of make's targets.
	Skippable bool
}

// Invocations returns the statement's program, and what that launches: for
// "uv run pytest", both uv and pytest. A pipeline has none, since its stages are statements too.
func (st *Statement) Invocations() []Invocation {
	if len(st.commands) != 1 {
		return nil
	}
	program := canonicalProgram(programName(st.commands[0][0]))
	read := readCommand(program, st.commands[0], 1)
	first := Invocation{Program: program}
	for _, f := range read.flags {
		first.Options = append(first.Options, f.spelled, f.name)
	}
	for _, o := range read.operands {
		first.Operands = append(first.Operands, Operand{o.text, o.mayBeValue || o.inList})
	}
	all := []Invocation{first}
	for i, o := range read.operands {
		if o.isProgram || o.mayBeProgram && program != "ssh" || i == 0 && hasTrait(program, isShell) {
			name := canonicalProgram(programName(plainWord(o.text)))
			all = append(all, Invocation{name, first.Operands[i+1:], first.Options})
		}
	}
	return all
}
