package importer

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"gitmem/internal/importer/watch"
	"gitmem/templates"
)

// This file says what the names of files and folders mean.

// wordsOf cuts a name or a title into its words, in lower case.
func wordsOf(name string) []string {
	return strings.FieldsFunc(strings.ToLower(name), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r)
	})
}

// isOneOf reports whether a list, which spaces divide, has a word.
func isOneOf(word, list string) bool { return slices.Contains(strings.Fields(list), word) }

func hasWordOf(name, list string) bool {
	return slices.ContainsFunc(wordsOf(name), func(word string) bool { return isOneOf(word, list) })
}

func isHidden(name string) bool { return len(name) > 1 && name[0] == '.' }

// isForeign reports whether a folder holds other people's files, or samples.
func isForeign(folder string) bool {
	switch folder {
	case "node_modules", "vendor", "third_party", ".git", ".venv", "worktrees", ".worktrees",
		"testdata", "fixtures", "__fixtures__", "templates", "examples", "skills":
		return true
	}
	return false
}

const agentWords = "agent agents ai llm assistant claude codex gemini cursor copilot cline roo kiro windsurf devin " +
	"continue augment amazonq jules junie serena trae kilo kilocode goose opencode openhands qwen aider ruler"

// isAgentFolder reports whether a hidden folder is a coding agent's.
func isAgentFolder(name string) bool { return hasWordOf(name, agentWords) }

// namesAClient reports whether a word of a text is the name of a client, or of its files.
func namesAClient(word string) bool {
	name := strings.TrimSuffix(strings.Trim(strings.ToLower(word), ".,:;`*()/"), ".md")
	switch strings.TrimSuffix(strings.TrimSuffix(name, "/"), "rules") {
	case "claude", "cline", "codex", "gemini", "copilot", "windsurf", "cursor", "roo", "agents":
		return true
	}
	return false
}

// isToolingFolder reports whether a hidden folder is known to hold Markdown that is not for agents.
func isToolingFolder(name string) bool {
	return isOneOf(name, ".github .gitlab .gitea .forgejo .changeset .changes .vscode .idea .devcontainer .husky "+
		".storybook .vitepress .vuepress .yarn .circleci .obsidian")
}

// isNamedForNotes reports whether a name, such as agent-memory or rules-code, has a word for notes.
func isNamedForNotes(name string) bool {
	return hasWordOf(name, "memory memories rules pitfalls gotchas learnings lessons knowledge conventions guidelines")
}

// isForAgents reports whether a visible folder that is named for notes holds an agent's.
// Deep in a project, "memory" and "rules" are more often a part of the product.
func isForAgents(parents []string, name string) bool {
	plain := strings.TrimPrefix(strings.Join(wordsOf(name), "-"), "project-")
	atTop := len(parents) == 0 || len(parents) == 1 && isDocumentFolder(parents[0])
	return hasWordOf(name, agentWords+" pitfalls gotchas learnings") ||
		len(parents) > 0 && isAgentFolder(parents[len(parents)-1]) ||
		atTop && isOneOf(plain, "memory memories rules memory-bank")
}

func isDocumentFolder(name string) bool {
	return isOneOf(strings.ToLower(name), "docs doc documentation notes tasks architecture")
}

// notesFolder gives the format of a folder that holds notes by custom, or nil. A name such as
// "lessons" counts only among documents, since a course or a puzzle collection has one too.
func notesFolder(parents []string, name string) *format {
	inDocs := slices.ContainsFunc(parents, isDocumentFolder) || slices.ContainsFunc(parents, isHidden)
	switch {
	case isDecisionFolder(name) && (name != "decisions" || inDocs || len(parents) == 0):
		return &decisionRecords
	case name == "solutions" && inDocs:
		return &solutions
	case name == "lessons" && inDocs, name == "memories" && slices.Contains(parents, ".serena"),
		isOneOf(name, "learnings .learnings lessons-learned gotchas memory-bank"):
		return &plainMarkdown
	}
	return nil
}

func isNotesFile(lowerName string) bool {
	return isOneOf(strings.ReplaceAll(lowerName, "_", "-"),
		"lessons.md learnings.md lessons-learned.md gotchas.md pitfalls.md")
}

const leftOnDemand = "prompts that run on demand"

func isPromptFolder(name string) bool {
	return hasWordOf(name, "command commands prompts agents subagents chatmodes modes personas skill styles plugins")
}

// whyNoNotesIn says what a folder within an agent's holds, if that is not notes.
func whyNoNotesIn(name string) string {
	switch {
	case isNamedForNotes(name):
		return ""
	case isPromptFolder(name), hasWordOf(name, "workflows hooks scripts checks agent"):
		return leftOnDemand
	case hasWordOf(name, "plan plans specs tasks todos epics prds prps stories issues projects sessions handoffs "+
		"checkpoints logs history reports reviews audits artifacts output outputs archive backup backups tmp cache"):
		return "plans and records of single tasks"
	}
	return ""
}

// isOwnSkill reports whether a slash path is that of a skill which gitmem has written.
func isOwnSkill(file string) bool {
	isIt := func(s templates.Skill) bool { return s.Name == path.Base(path.Dir(file)) }
	return path.Base(file) == "SKILL.md" &&
		(slices.ContainsFunc(templates.Skills(), isIt) || slices.ContainsFunc(templates.FormerSkills(), isIt))
}

func isDocumentOrData(file string) bool {
	switch name := strings.ToLower(path.Base(file)); path.Ext(name) {
	case "", ".txt", ".json", ".jsonl", ".yaml", ".yml", ".csv", ".pdf", ".png", ".jpg", ".svg", ".gif":
		return true
	default:
		return watch.IsNoteName(name) || isHidden(name)
	}
}
