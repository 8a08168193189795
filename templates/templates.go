// Package templates holds the files that are built into gitmem, and the one
// catalogue of everything that it says to an agent.
package templates

import (
	"embed"
	"io/fs"
	"path"
	"strings"
)

// StarterRules is the gitmem.rules that init writes.
//
//go:embed starter.rules
var StarterRules string

// Demo has the files of `gitmem demo`, which are about an imaginary web shop: its repository
// in demo/project, its memory in demo/lessons, and what the agent learns in demo/new-lesson.md.
//
//go:embed demo
var Demo embed.FS

//go:embed completion skills
var files embed.FS

// Completion returns the completion script of bash, zsh or fish.
func Completion(shell string) ([]byte, error) { return files.ReadFile("completion/gitmem." + shell) }

// A Skill is the text of a SKILL.md and the name of its folder.
type Skill struct{ Name, Text string }

// Skills returns the skills that init installs for the agent, by name.
func Skills() (all []Skill) {
	names, _ := fs.Glob(files, "skills/*.md") // embedded files cannot fail to be read
	// An agent loads one skill at a time, so each that writes triggers has the whole guide to them.
	for _, name := range names {
		data, _ := files.ReadFile(name)
		text := strings.Replace(string(data), "{{when}}\n", WhenGuide(), 1)
		all = append(all, Skill{"gitmem-" + strings.TrimSuffix(path.Base(name), ".md"), text})
	}
	return all
}

// WhenGuide returns the guide to writing a lesson's triggers.
func WhenGuide() string {
	guide, _ := files.ReadFile("skills/when.txt")
	return string(guide)
}

// FormerSkills returns, without their text, the skills that an earlier release left in
// projects and whose jobs the present ones have taken over.
func FormerSkills() []Skill {
	return []Skill{
		{Name: "gitmem-close-session"}, {Name: "gitmem-dream"}, {Name: "gitmem-recap"}, {Name: "gitmem-save-reference"},
	}
}
