package rules

import (
	"path"
	"strings"

	"gitmem/internal/text/dedupe"
)

// Tools lists the names after "on tool", in which "*" stands for any text, for
// a client that must be told which calls to report. A /pattern/ is given as "*".
func (s *Set) Tools() []string {
	var names []string
	for _, r := range s.rules {
		for _, on := range r.conditions {
			if on.trigger != Tool {
				continue
			}
			for _, p := range on.include {
				if p.kind == regexpPattern {
					names = append(names, "*")
				} else {
					names = append(names, p.source)
				}
			}
		}
	}
	return dedupe.Values(names)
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
