package shell

import (
	"cmp"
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
	for range maxWrappers {
		if len(words) == 0 {
			break
		}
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
				words = replace(words, marks[0].value, unknown)
			}
		}
	}
	return s, words
}

// replace fills a placeholder in the values of words. They are still shown as written.
func replace(words []word, mark, value string) []word {
	words = slices.Clone(words)
	for i, w := range words {
		if mark != "" && strings.Count(w.value, mark)*len(value) <= maxPath {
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
		target = s.resolve(s.substitute("$HOME")[0])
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

// gitOptions skips the options before git's subcommand, following -C.
func (s *scope) gitOptions(args []word) (*scope, []word) {
	parsed := optionSpec{short: "Cc", long: "git-dir work-tree namespace config-env", leading: true}.parse(args)
	if len(parsed.operands) == 0 {
		return s, args
	}
	return s.in(parsed.values("-C")), parsed.operands
}

func (s *scope) git(words []word, input string) {
	if len(words) == 0 {
		return
	}
	args := optionSpec{short: "smF", long: "source message file"}.parse(words[1:])
	if args.has("--help", "-h", "--dry-run") {
		return
	}
	switch words[0].value {
	case "commit", "merge", "cherry-pick", "revert", "am":
		// Flags such as -s take no value here, so look at the words themselves.
		commits := !slices.ContainsFunc(words, func(w word) bool {
			return slices.Contains([]string{"--abort", "--quit", "--no-commit", "--dry-run"}, w.value)
		})
		if commits && s.via == nil {
			s.effects.CommitDirs = append(s.effects.CommitDirs, cmp.Or(s.dir, s.startDir))
		}
	case "mv":
		s.transfer(words[1:], true)
	case "rm", "clean":
		if !args.has("--cached", "-n") {
			s.change(Remove, args.operands...)
		}
	case "restore":
		if !args.has("--staged", "-S") || args.has("--worktree", "-W") {
			s.change(Alter, args.operands...)
		}
	case "checkout":
		switch {
		case args.separator >= 0:
			s.change(Write, args.operands[args.separator:]...)
		case args.has("--ours", "--theirs"), len(args.operands) == 1 && args.operands[0].value == ".":
			s.change(Alter, args.operands...)
		case len(args.options) == 0:
			s.change(Write, tail(args.operands)...) // the first is a branch
		}
	case "apply":
		if !args.has("--check", "--cached", "--stat") {
			s.apply(diffChanges(input))
		}
	}
}

func (s *scope) patch(words []word, input string) {
	args := optionSpec{short: "pidorFBz", long: "strip input directory output"}.parse(words)
	s = s.in(args.values("-d", "--directory"))
	if args.has("--dry-run") {
		return
	}
	changes := diffChanges(input)
	if len(args.operands) == 0 {
		s.apply(changes)
		return
	}
	named := Change{Path: args.operands[0].value, Op: Alter}
	if len(changes) > 0 {
		named.Removed = changes[len(changes)-1].Removed
		named.Added = changes[len(changes)-1].Added
	}
	s.apply([]Change{named})
}

// find follows -exec and -delete. The files found are a glob under each root.
func (s *scope) find(c *call) {
	words := c.args
	end := slices.IndexFunc(words, func(w word) bool { return w.value == "(" || w.value == "!" || strings.HasPrefix(w.value, "-") })
	if end < 0 {
		return
	}
	roots, expression := words[:min(end, maxValues)], words[end:]
	if len(roots) == 0 {
		roots = []word{plainWord(".")}
	}
	name := "*"
	for i := 0; i < len(expression); i++ {
		rest := expression[i+1:]
		switch expression[i].value {
		case "-name", "-iname":
			if len(rest) > 0 && (i == 0 || expression[i-1].value != "!" && expression[i-1].value != "-not") {
				name = rest[0].value
			}
		case "-delete":
			for _, root := range roots {
				if !s.budget.spend(len(root.value) + len(name)) {
					return
				}
				s.change(Remove, plainWord(root.value+"/**/"+name))
			}
		case "-exec", "-execdir", "-ok":
			if n := slices.IndexFunc(rest, func(w word) bool { return w.value == ";" || w.value == "+" }); n >= 0 {
				rest = rest[:n]
			}
			for _, root := range roots {
				if !s.runWords(replace(rest, "{}", root.value+"/**/"+name)) {
					c.subject.addCode(joinText(rest))
					break
				}
				c.mark(Script, rest...)
			}
			i += len(rest)
		}
	}
}
