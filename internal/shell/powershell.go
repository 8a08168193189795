package shell

import (
	"cmp"
	"slices"
	"strings"
)

// cmdletValued are the options of PowerShell's file commands that take a value.
const cmdletValued = "path literalpath filepath destination value pattern encoding itemtype newname " +
	"filter include exclude erroraction totalcount tail"

// take returns a cmdlet's next argument, which may be named or given by position.
func (c *call) take(options string) []word {
	if values := c.values(options); len(values) > 0 {
		return values
	}
	first := c.operands[:min(1, len(c.operands))]
	c.operands = tail(c.operands)
	return first
}

func (c *call) takePaths() []word { return windowsPaths(c.take("-path -literalpath -filepath")) }

// windowsPaths splits lists such as a,b and turns backslashes into slashes.
func windowsPaths(words []word) []word {
	var paths []word
	for _, w := range words {
		for path := range strings.SplitSeq(w.value, ",") {
			paths = append(paths, plainWord(strings.ReplaceAll(path, `\`, "/")))
		}
	}
	return paths
}

func removesItems(s *scope, c *call) {
	paths := c.takePaths()
	s.change(Change{Op: Remove}, append(paths, windowsPaths(c.operands)...)...)
}

func renamesItem(s *scope, c *call) { s.change(Change{Op: Remove}, c.takePaths()...) }

func transfersItems(s *scope, c *call) {
	s.transfer(slices.Concat(c.takePaths(), windowsPaths(c.take("-destination"))), nil, c.name == "move-item")
}

func writesItem(s *scope, c *call) {
	changes, text := s.change(Change{Op: Write}, c.takePaths()...), cmp.Or(c.input, unknown)
	if value := c.take("-value"); len(value) > 0 {
		text = printed(value)
	}
	s.fill(changes, text, c.name == "add-content" || c.has("-append"))
}

func readsItem(s *scope, c *call) { s.read(c.takePaths()...) }

func searchesItem(s *scope, c *call) {
	c.take("-pattern")
	readsItem(s, c)
}

func setsLocation(s *scope, c *call) {
	c.operands = c.takePaths()
	changesDir(s, c)
}
