package rules

import (
	"cmp"
	"path"
	"strings"
)

// matchTool tries an "on tool" line on the names of one tool. An exception for any of them spares it.
func (on *condition) matchTool(names []text) verdict {
	var matched, excepted *pattern
	for i := range names {
		matched = cmp.Or(matched, firstMatch(on.include, &names[i]))
		excepted = cmp.Or(excepted, firstMatch(on.except, &names[i]))
	}
	if matched != nil && excepted != nil {
		return verdict{excepted: excepted}
	}
	return verdict{fires: matched}
}

// matchesTool compares a name from a rule with a tool's. Clients put the server's
// name before that of an MCP tool, each in its own way, so the tool's own name is enough.
func matchesTool(name, tool string) bool {
	name = strings.ToLower(name)
	tool = strings.ToLower(tool)
	if ok, _ := path.Match(name, tool); ok {
		return true
	}
	rest, isMCP := strings.CutPrefix(tool, "mcp__")
	if _, own, ok := strings.Cut(rest, "__"); isMCP && ok {
		matched, _ := path.Match(name, own)
		return matched
	}
	// With single underscores, nothing shows where the server's name ends.
	matched, _ := path.Match("mcp_*_"+name, tool)
	return matched
}
