package shell

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// run records a simple command. Input is the text it is fed and the result the
// text it prints, where those are known: enough to follow a script or a patch
// through a pipe.
func (s *scope) run(words []word, input string) (output string) {
	s, words = s.unwrap(words)
	if len(words) == 0 {
		return ""
	}
	name, args := programName(words[0]), words[1:]
	if name == "git" {
		s, args = s.gitOptions(args)
	}
	shown := []string{words[0].display()}
	if path.IsAbs(words[0].text) || hasDrive(words[0].text) || strings.HasSuffix(words[0].text, ".exe") {
		shown[0] = name
	}
	for _, arg := range args {
		shown = append(shown, arg.display())
	}
	s.effects.Commands = append(s.effects.Commands, strings.Join(shown, " "))

	switch name {
	case "cd", "pushd", "popd":
		s.changeDir(name, args)
	case "sh", "bash", "zsh", "dash", "ksh", "ash":
		parsed := optionSpec{short: "oO", long: "rcfile init-file", leading: true}.parse(args)
		if parsed.has("-c") && len(parsed.operands) > 0 {
			s.subshell().script(parsed.operands[0].text)
		} else if len(parsed.operands) == 0 || parsed.has("-s") {
			s.subshell().script(input)
		}
	case "eval":
		s.script(joinText(args))
	case "echo":
		return joinText(optionSpec{leading: true}.parse(args).operands)
	case "printf":
		return joinText(args[max(len(args)-1, 0):])
	case "git":
		s.git(args, input)
	case "find":
		s.find(args)
	case "apply_patch", "applypatch":
		s.editNames(PatchPaths(joinText(args) + "\n" + input))
	case "patch":
		s.patch(args, input)
	default:
		s.files(name, args)
	}
	if name == "cat" && len(args) == 0 {
		return input
	}
	return ""
}

func programName(w word) string {
	return strings.TrimSuffix(w.value[strings.LastIndexAny(w.value, `/\`)+1:], ".exe")
}

func joinText(words []word) string {
	texts := make([]string, len(words))
	for i, w := range words {
		texts[i] = w.text
	}
	return strings.Join(texts, " ")
}

func (s *scope) editNames(names []string) {
	for _, name := range names {
		s.edit(plainWord(name))
	}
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
			for _, mark := range args.values("-I", "-J") {
				words = replace(words, mark.value, unknown)
			}
		}
	}
	return s, nil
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
		if commits {
			s.effects.CommitDirs = append(s.effects.CommitDirs, cmp.Or(s.dir, s.startDir))
		}
	case "mv":
		s.transfer(words[1:], true)
	case "rm", "clean":
		if !args.has("--cached", "-n") {
			s.edit(args.operands...)
		}
	case "restore":
		if !args.has("--staged", "-S") || args.has("--worktree", "-W") {
			s.edit(args.operands...)
		}
	case "checkout":
		switch {
		case args.separator >= 0:
			s.edit(args.operands[args.separator:]...)
		case args.has("--ours", "--theirs"), len(args.operands) == 1 && args.operands[0].value == ".":
			s.edit(args.operands...)
		case len(args.options) == 0:
			s.edit(tail(args.operands)...) // the first is a branch
		}
	case "apply":
		if !args.has("--check", "--cached", "--stat") {
			s.editNames(diffPaths(input))
		}
	}
}

func (s *scope) patch(words []word, input string) {
	args := optionSpec{short: "pidorFBz", long: "strip input directory output"}.parse(words)
	s = s.in(args.values("-d", "--directory"))
	if args.has("--dry-run") {
		return
	}
	if len(args.operands) > 0 {
		s.edit(args.operands[0])
	} else {
		s.editNames(diffPaths(input))
	}
}

// find follows -exec and -delete. The files found are a glob under each root.
func (s *scope) find(words []word) {
	if s.depth >= maxScripts {
		return
	}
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
				s.edit(plainWord(root.value + "/**/" + name))
			}
		case "-exec", "-execdir", "-ok":
			if n := slices.IndexFunc(rest, func(w word) bool { return w.value == ";" || w.value == "+" }); n >= 0 {
				rest = rest[:n]
			}
			for _, root := range roots {
				child := s.subshell()
				child.depth++
				if len(roots) > 1 {
					child.depth = maxScripts - 1 // nested finds would multiply
				}
				child.run(replace(rest, "{}", root.value+"/**/"+name), "")
			}
			i += len(rest)
		}
	}
}
