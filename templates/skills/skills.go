// Package skills holds the skills that init installs for the agent, one
// Markdown file each. Call [All].
package skills

import (
	"embed"
	"strings"
)

//go:embed *.md
var files embed.FS

// A Skill is the text of a SKILL.md and the name of its folder.
type Skill struct{ Name, Text string }

// All returns the skills by name.
func All() []Skill {
	var all []Skill
	entries, _ := files.ReadDir(".") // embedded files cannot fail to be read
	for _, entry := range entries {
		text, _ := files.ReadFile(entry.Name())
		all = append(all, Skill{"gitmem-" + strings.TrimSuffix(entry.Name(), ".md"), string(text)})
	}
	return all
}

// Replaced returns, without their text, the skills that a released version
// installed and whose jobs the present ones have taken over.
func Replaced() []Skill {
	return []Skill{{Name: "gitmem-close-session"}, {Name: "gitmem-dream"}, {Name: "gitmem-recap"}, {Name: "gitmem-save-reference"}}
}
