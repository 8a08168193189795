package shell

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// files records what the common file tools read and write.
func (s *scope) files(name string, words []word, input string) {
	operands := func(spec optionSpec) []word { return spec.parse(words).operands }
	switch name {
	case "rm", "rmdir", "unlink":
		args, reach := optionSpec{}.parse(words), NoFiles
		isCmdSwitch := func(w word) bool { return strings.EqualFold(w.value, "/s") }
		if args.has("-r", "-R", "--recursive") || slices.ContainsFunc(words, isCmdSwitch) ||
			strings.Contains(joinText(words), "$") {
			reach = AllFiles // an unknown variable may hold the option
		}
		s.remove(reach, args.operands...)
	case "tee", "sponge":
		args := optionSpec{}.parse(words)
		s.fill(s.change(Write, args.operands...), cmp.Or(input, unknown), args.has("-a", "--append"))
	case "touch":
		s.change(Write, operands(optionSpec{short: "drt", long: "date reference"})...)
	case "truncate", "shred":
		s.change(Alter, operands(optionSpec{short: "srn", long: "size reference"})...)
	case "mv", "cp", "ln", "install":
		s.transfer(words, name == "mv")
	case "rsync":
		words = slices.Clone(words)
		for i, w := range words {
			if strings.HasSuffix(w.value, "/") { // what is in the folder
				words[i].value += "."
			}
		}
		s.transfer(words, false)
	case "dd":
		for _, w := range words {
			if strings.HasPrefix(w.value, "of=") {
				s.change(Write, w.from(len("of=")))
			} else if strings.HasPrefix(w.value, "if=") {
				s.read(w.from(len("if=")))
			}
		}
	case "curl":
		s.change(Write, optionSpec{short: "oHdXuAFe", long: "output"}.parse(words).values("-o", "--output")...)
	case "wget":
		s.change(Write, optionSpec{short: "O", long: "output-document"}.parse(words).values("-O", "--output-document")...)

	case "sed", "gsed":
		args := sedArguments(words)
		files := args.afterScript("-e", "-f", "--expression", "--file")
		if args.has("-i", "-I", "--in-place") {
			s.substituteIn(files, args.scripts("-e", "--expression"))
		} else {
			s.read(files...)
		}
	case "perl", "ruby":
		args := optionSpec{short: "eE", attached: "iMmIFrx"}.parse(words)
		if args.has("-i") {
			substitutions := slices.DeleteFunc(args.values("-e", "-E"), func(w word) bool { return !strings.HasPrefix(w.text, "s") })
			s.substituteIn(args.afterScript("-e", "-E"), substitutions)
		} else if args.has("-n", "-p") {
			s.read(args.afterScript("-e", "-E")...)
		}
	case "awk", "gawk":
		args := awkArguments(words)
		files := slices.DeleteFunc(args.afterScript("-f", "-e", "--file", "--source"), func(w word) bool { return strings.Contains(w.value, "=") })
		s.readOrEdit(joinText(args.values("-i", "--include")) == "inplace", files)
	case "jq", "yq":
		args := optionSpec{short: "o", long: "indent"}.parse(words)
		if n := len(args.operands); n > 1 {
			s.readOrEdit(args.has("-i", "--inplace", "--in-place"), args.operands[n-1:])
		}
	case "gofmt", "goimports", "prettier":
		args := optionSpec{short: "r", long: "config parser"}.parse(words)
		first := len(s.effects.Changes)
		s.readOrEdit(args.has("-w", "--write"), args.operands)
		for i := first; i < len(s.effects.Changes); i++ {
			s.effects.Changes[i].IfFolder = formatted(name)
		}
	case "sort":
		args := optionSpec{short: "okStT", long: "output key"}.parse(words)
		s.read(args.operands...)
		s.change(Write, args.values("-o", "--output")...)

	case "cat", "tac", "less", "more", "wc", "diff", "cmp", "strings", "source", ".":
		s.read(operands(optionSpec{short: "U"})...)
	case "head", "tail":
		s.read(operands(optionSpec{short: "nc", long: "lines bytes"})...)
	case "nl", "cut", "bat":
		s.read(operands(optionSpec{short: "bcdfilrsvw", long: "line-range language"})...)
	case "grep", "egrep", "fgrep", "rg":
		s.read(grepArguments(words).afterScript("-e", "-f", "--regexp", "--file", "--files")...)
	}
}

// formatted returns a glob for the files in a folder that a formatter takes.
func formatted(program string) string {
	if program == "prettier" {
		return "**/*.{js,jsx,mjs,cjs,ts,tsx,mts,cts,json,jsonc,css,scss,less,html,vue,md,mdx,yml,yaml,graphql}"
	}
	return "**/*.go"
}

func awkArguments(words []word) arguments {
	return optionSpec{short: "fvFie", long: "file assign include source"}.parse(words)
}

func grepArguments(words []word) arguments {
	return optionSpec{short: "efABCmgt", long: "regexp file glob type include exclude exclude-dir context max-count"}.parse(words)
}

func (s *scope) readOrEdit(inPlace bool, files []word) {
	if inPlace {
		s.change(Alter, files...)
	} else {
		s.read(files...)
	}
}

// transfer records a copy or a move. "cp a b" writes b/a if b is a folder, which
// only the disk can tell, so b is recorded as the edit and a as its IfFolder.
func (s *scope) transfer(words []word, move bool) {
	args := optionSpec{short: "tSm", long: "target-directory suffix exclude"}.parse(words)
	if args.has("--dry-run") {
		return
	}
	sources, targets := args.operands, args.values("-t", "--target-directory")
	isFolder := len(targets) > 0
	if !isFolder {
		if len(sources) < 2 {
			return
		}
		sources, targets = sources[:len(sources)-1], sources[len(sources)-1:]
		base := path.Base(targets[0].value)
		isFolder = len(sources) > 1 || strings.HasSuffix(targets[0].value, "/") || base == "." || base == ".."
	}
	if move {
		s.change(Remove, sources...)
	}
	for _, source := range sources {
		target, name := targets[0], path.Base(source.value)
		if isFolder {
			target, name = plainWord(target.value+"/"+strings.ReplaceAll(name, "*", unknown)), ""
		}
		for _, i := range s.change(Write, target) {
			change := &s.effects.Changes[i]
			change.Source, change.IfFolder = s.pathOf(source), strings.ReplaceAll(name, unknown, "*")
		}
	}
}
