package shell

import (
	"path"
	"slices"
	"strings"
)

// doesAsFind follows -exec and -delete. The files found are a glob under each root.
func doesAsFind(s *scope, c *call) {
	words := c.args
	end := slices.IndexFunc(words, func(w word) bool {
		return w.value == "(" || w.value == "!" || strings.HasPrefix(w.value, "-")
	})
	if end < 0 {
		return
	}
	roots, expression := valuesOf(words[:end]), words[end:]
	if len(roots) == 0 {
		roots = []string{"."}
	}
	tests := valuesOf(expression)
	hasOr := slices.Contains(tests, "-o") || slices.Contains(tests, "-or")
	var names []string
	onlyFolders := false
	for i := 0; i < len(tests); i++ {
		// A test narrows the search unless it is negated, or only says where not to look.
		narrows := i+1 < len(tests) && (i == 0 || tests[i-1] != "!" && tests[i-1] != "-not") &&
			(i+2 == len(tests) || tests[i+2] != "-prune")
		switch test := tests[i]; {
		case narrows && (test == "-name" || test == "-iname"):
			names = append(names, tests[i+1])
		case narrows && test == "-type" && !hasOr:
			onlyFolders = tests[i+1] == "d"
		case narrows && test == "-path" && !hasOr && len(roots) == 1:
			literal, _, _ := strings.Cut(strings.NewReplacer("?", "*", "[", "*").Replace(tests[i+1]), "*")
			if dir, _ := path.Split(literal); strings.HasPrefix(dir, roots[0]) {
				roots = []string{dir}
			}
		case test == "-delete" && !onlyFolders: // it removes a folder only if that is empty
			for _, found := range s.found(roots, names) {
				s.change(Change{Op: Remove, Reach: NoFiles}, plainWord(found))
			}
		case test == "-exec" || test == "-execdir" || test == "-ok":
			command := expression[i+1:]
			if n := slices.IndexFunc(command, func(w word) bool { return w.value == ";" || w.value == "+" }); n >= 0 {
				command = command[:n]
			}
			for _, found := range s.found(roots, names) {
				if !s.runWords(s.replace(command, "{}", found)) {
					c.statement.addCode(joinText(command))
					break
				}
				c.mark(Script, command...)
			}
			i += len(command)
		}
	}
}

// found returns globs for the files of any of these names under the roots.
func (s *scope) found(roots, names []string) (globs []string) {
	if len(names) == 0 {
		names = []string{"*"}
	}
	for _, root := range roots {
		for _, name := range names {
			if !s.spend(len(root) + len(name) + costOfWord) {
				return globs
			}
			globs = append(globs, root+"/**/"+name)
		}
	}
	return globs
}
