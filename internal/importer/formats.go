package importer

import (
	"path"
	"path/filepath"
	"strings"

	"gitmem/internal/importer/watch"
	"gitmem/internal/lesson"
)

// A format is one tool's way to keep notes or rules. Every field but the name may be left out.
type format struct {
	name string // in the report

	// A file is of this format if it lies in one of the places, has such a name,
	// or lies in a folder with such a layout.
	places   []toolPlace
	isFile   func(lowerName string) bool
	isFolder func(dir string) bool
	// startsLike tells a JSON file of this format by its first bytes, since its name cannot.
	startsLike func(head string) bool

	// leftOut lists what is not imported from the top of such a folder.
	leftOut []leftOut
	// activation reads from a rule's header when the rule applies. Its keys tell the
	// format wherever the file lies, since people copy rules from one tool to another.
	activation func(h lesson.Header, l *lesson.Lesson, inOwnPlace bool) (a activation, found bool)
	// convert takes the place of [conversion.addNote].
	convert func(c *conversion, data []byte)
	maxSize int64 // of a file, if it may be larger than a lesson
}

// A toolPlace is a file or folder in which a tool looks for its rules, from the top of a package.
type toolPlace struct {
	path     string
	alwaysOn bool // a rule that does not say when it applies is always loaded
	text     bool // .txt files are rules too
	// onDemand lists the folders in it whose files run only when someone asks for them.
	onDemand string
}

// takes reports whether a file in the place has the name of a rule.
func (p toolPlace) takes(file string) bool {
	name := strings.ToLower(file)
	return watch.IsNoteName(name) || p.text && path.Ext(name) == ".txt"
}

type leftOut struct{ name, cause string }

// formats lists them all. Where several fit, the first counts.
var formats = [...]*format{
	{name: "Claude rules", places: []toolPlace{{path: ".claude/rules", alwaysOn: true}}},
	&cursorRules,
	{name: "Copilot instructions", places: []toolPlace{{path: ".github/instructions"}}, activation: copilotActivation},
	{name: "Kiro steering", places: []toolPlace{{path: ".kiro/steering", alwaysOn: true}}, activation: kiroActivation},
	{name: "Windsurf rules", activation: windsurfActivation, places: []toolPlace{
		{path: ".windsurf/rules"}, {path: ".devin/rules"}, {path: ".windsurfrules", alwaysOn: true},
	}},
	{name: "Cline rules", activation: clineActivation, places: []toolPlace{
		{path: ".clinerules", alwaysOn: true, text: true, onDemand: "workflows hooks skills"},
		{path: ".cline/rules", alwaysOn: true, text: true},
	}},
	{
		name:       "Continue rules",
		places:     []toolPlace{{path: ".continue/rules", alwaysOn: true}},
		activation: continueActivation,
	},
	{name: "Roo rules", places: []toolPlace{
		{path: ".roo/rules", alwaysOn: true, text: true}, {path: ".roorules", alwaysOn: true},
	}},
	{name: "Augment rules", activation: augmentActivation, places: []toolPlace{
		{path: ".augment/rules", alwaysOn: true},
		{path: ".augment/guidelines.md", alwaysOn: true},
		{path: ".augment-guidelines", alwaysOn: true},
	}},
	{name: "Amazon Q rules", places: []toolPlace{{path: ".amazonq/rules", alwaysOn: true}}},
	&rulesyncRules,
	&instructionFiles,
	&includedFiles,
	&hookifyRules,
	&mulchRecords,
	&memoryGraph,
	&memoryEngine,
	&memoryAgent,
	{name: "folder wiki", isFolder: func(dir string) bool {
		return has(dir, "user", "projects", "references") && has(dir, "decisions", "feedback")
	}},
	&autoMemory,
	&solutions,
	&decisionRecords,
	&plainMarkdown,
}

// The rows that other code asks for by name.
var (
	cursorRules = format{
		name:   "Cursor rules",
		places: []toolPlace{{path: ".cursor/rules"}, {path: ".cursorrules", alwaysOn: true}},
		isFile: func(name string) bool { return path.Ext(name) == ".mdc" || path.Ext(name) == ".cursorrules" },
	}
	rulesyncRules = format{
		name:       "rulesync rules",
		places:     []toolPlace{{path: ".rulesync/rules", alwaysOn: true}},
		activation: rulesyncActivation,
	}
	includedFiles = format{name: "included files"}
	mulchRecords  = format{
		name:       "mulch",
		startsLike: startsLikeMulch,
		convert:    (*conversion).addMulch,
		maxSize:    64 << 20,
	}
	instructionFiles = format{name: "instruction files", places: []toolPlace{
		{path: ".github/copilot-instructions.md"},
		{path: ".claude/CLAUDE.md"},
		{path: ".claude/claude.md"}, // the same file on macOS and Windows
		{path: "CLAUDE.md"},
		{path: "CLAUDE.local.md"},
		{path: "AGENTS.md"},
		{path: "AGENTS.override.md"},
		{path: "GEMINI.md"},
	}}
	hookifyRules = format{name: "hookify rules", isFile: isHookifyName, convert: (*conversion).addHookify}
	memoryGraph  = format{
		name:       "MCP memory graph",
		startsLike: startsLikeGraph,
		convert:    (*conversion).addGraph,
		maxSize:    256 << 20,
	}
	memoryEngine = format{name: "claude-memory-engine", isFolder: isEngineFolder, leftOut: []leftOut{
		{"drafts", "not lessons to the engine either; import this folder itself to keep it"},
		{"_deleted", "not lessons to the engine either; import this folder itself to keep it"},
	}}
	memoryAgent = format{
		name:     "Memory Agent",
		isFolder: func(dir string) bool { return has(dir, "_archive", "_candidate", "_ops-archive-older.md") },
		leftOut: []leftOut{
			{"_candidate", "a staged reorganisation; import this folder itself to keep it"},
			{"_ops-archive-older.md", "old lines of MEMORY.md; import this file itself to keep them"},
		},
	}
	autoMemory = format{
		name:     "Claude Code auto-memory",
		isFolder: func(dir string) bool { return has(dir, "MEMORY.md") },
	}
	solutions = format{
		name:     "docs/solutions",
		isFolder: func(dir string) bool { return filepath.Base(dir) == "solutions" },
	}
	decisionRecords = format{
		name:     "decision records",
		isFolder: func(dir string) bool { return isDecisionFolder(filepath.Base(dir)) },
	}
	plainMarkdown = format{name: "Markdown", isFile: watch.IsNoteName}
	otherStore    = format{name: "gitmem"}
)

// formatOfFile goes by a file's name, and for JSON by how it starts. It returns nil for one of no known format.
func formatOfFile(file string) *format {
	name, head := strings.ToLower(filepath.Base(file)), ""
	if isJSONName(name) {
		data, _ := readLimited(file, 1<<16)
		head = strings.ReplaceAll(string(data), "\x00", "") // it may be UTF-16
	}
	for _, f := range formats {
		if f.isFile != nil && f.isFile(name) || f.startsLike != nil && f.startsLike(head) {
			return f
		}
	}
	if tool, place, _ := toolPlaceOf(filepath.ToSlash(file)); tool != nil && place.takes(name) {
		return &plainMarkdown
	}
	return nil
}

// formatOfFolder goes by a folder's layout.
func formatOfFolder(dir string) *format {
	for _, f := range formats {
		if f.isFolder != nil && f.isFolder(dir) {
			return f
		}
	}
	return &plainMarkdown
}

// toolPlaceOf returns the format and the place that a slash path lies in, and what
// precedes that place. The format is nil if there is none.
func toolPlaceOf(file string) (_ *format, _ toolPlace, before string) {
	for _, f := range formats {
		for _, place := range f.places {
			if at := strings.Index("/"+file+"/", "/"+place.path+"/"); at >= 0 {
				return f, place, file[:at]
			}
		}
	}
	return nil, toolPlace{}, ""
}
