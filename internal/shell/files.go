package shell

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// readsOperands is for a program that reads the files that it is given, or changes them in place.
func readsOperands(s *scope, c *call) { s.readOrAlter(c, c.has(c.program.inPlace), c.operands) }

// readsLastOperand is the same for one whose other operands are its script.
func readsLastOperand(s *scope, c *call) {
	if n := len(c.operands); n > 1 {
		s.readOrAlter(c, c.has(c.program.inPlace), c.operands[n-1:])
	}
}

func (s *scope) readOrAlter(c *call, inPlace bool, files []word) {
	if inPlace {
		s.change(Change{Op: Alter, IfFolder: c.program.inFolder}, files...)
	} else {
		s.read(files...)
	}
}

func changesOperands(op Op) func(*scope, *call) {
	return func(s *scope, c *call) { s.change(Change{Op: op}, c.operands...) }
}

func searchesFiles(s *scope, c *call) { s.read(c.afterScript("-e -f --regexp --file --files")...) }

func removesOperands(s *scope, c *call) {
	reach := NoFiles
	// /s is cmd's spelling, and an unknown variable may hold the option.
	mayRecurse := func(w word) bool { return strings.EqualFold(w.value, "/s") || strings.Contains(w.text, "$") }
	if c.has("-r -R --recursive") || slices.ContainsFunc(c.args, mayRecurse) {
		reach = AllFiles
	}
	s.change(Change{Op: Remove, Reach: reach}, c.operands...)
}

func writesInput(s *scope, c *call) {
	s.fill(s.change(Change{Op: Write}, c.operands...), cmp.Or(c.input, unknown), c.has("-a --append"))
}

func doesAsDd(s *scope, c *call) {
	for _, w := range c.args {
		if strings.HasPrefix(w.value, "of=") {
			s.change(Change{Op: Write}, w.from(len("of=")))
		} else if strings.HasPrefix(w.value, "if=") {
			s.read(w.from(len("if=")))
		}
	}
}

func doesAsAwk(s *scope, c *call) {
	isVariable := func(w word) bool { return strings.Contains(w.value, "=") }
	files := slices.DeleteFunc(slices.Clone(c.afterScript("-f -e --file --source")), isVariable)
	s.readOrAlter(c, joinText(c.values("-i --include")) == "inplace", files)
}

var transferOptions = optionSpec{short: "tSm", long: "target-directory suffix"}

func transfersOperands(s *scope, c *call) {
	s.transfer(c.operands, c.values("-t --target-directory"), c.name == "mv")
}

func doesAsRsync(s *scope, c *call) {
	operands := slices.Clone(c.operands)
	for i, w := range operands {
		if strings.HasSuffix(w.value, "/") { // what is in the folder
			operands[i].value += "."
		}
	}
	s.transfer(operands, nil, false)
}

// transfer records a copy or a move into a folder, or else to the last of the
// sources. "cp a b" writes b/a if b is a folder, which only the disk can tell, so
// b is recorded as the edit and a as its IfFolder.
func (s *scope) transfer(sources, folder []word, move bool) {
	targets, isFolder := folder, len(folder) > 0
	if !isFolder {
		if len(sources) < 2 {
			return
		}
		sources, targets = sources[:len(sources)-1], sources[len(sources)-1:]
		base := path.Base(targets[0].value)
		isFolder = len(sources) > 1 || strings.HasSuffix(targets[0].value, "/") || base == "." || base == ".."
	}
	if move {
		s.change(Change{Op: Remove}, sources...)
	}
	for _, source := range sources {
		target, name := targets[0], path.Base(source.value)
		if isFolder {
			target, name = plainWord(target.value+"/"+strings.ReplaceAll(name, "*", unknown)), ""
		}
		s.change(Change{Op: Write, Source: s.pathOf(source), IfFolder: strings.ReplaceAll(name, unknown, "*")}, target)
	}
}
