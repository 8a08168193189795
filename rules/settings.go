package rules

import (
	"fmt"
	"reflect"
	"strings"
)

// Settings are what "set" statements choose. A limit of 0 means no limit, and a
// period of 0 means never. [Set.List] describes each.
type Settings struct {
	Language string
	Project  struct{ Name string }
	Store    struct{ URL string }
	Sync     struct{ Review bool }
	Stats    struct{ Share bool }
	Recall   struct {
		Enabled       bool
		Limit, Budget int
	}
	Paths  struct{ Enabled bool }
	Cues   struct{ Enabled bool }
	Errors struct{ Enabled bool }
	Start  struct {
		Notes []string
		Recap bool
	}
	Guard  struct{ Close, Record, Task, Sizes, Lint, Subagents, Models, Selfcheck, Conflict, Teammates bool }
	Close  struct{ CaseSensitive bool }
	Record struct{ MinEdits int }
	Task   struct{ Pattern string }
	Core   struct {
		Budget, MaxLines int
		WarnRatio        float64
	}
	Lesson struct {
		MaxSize, MaxCount, MaxDescription int
		SizeExempt                        []string
	}
	Instructions struct {
		Budget int
		Files  []string
	}
	Marker    struct{ Limit, ArchiveDays int }
	Precedent struct {
		Keyword, Pointer      string
		ArchiveDays, MaxCount int
	}
	Archive   struct{ RetentionMonths int }
	Subagents struct {
		Routine, Strongest []string
		Lessons            bool
	}
	Models struct {
		Known      []string
		CheckHours int
	}
	Catalog struct {
		Topics   []string // as written; see [Settings.Topics]
		Preamble string
	}

	// Messages holds each `set message.ID = "text"` by ID. This package does not
	// know the ids; whoever does reports mistakes with [Set.ProblemAt].
	Messages map[string]Message
}

// A Message replaces a text of the message catalogue.
type Message struct {
	Position // of its name
	Text     string
}

// A Topic is a section of the catalog.
type Topic struct{ Slug, Title string }

// Topics returns catalog.topics in order. A topic without a title has its slug for one.
func (s *Settings) Topics() []Topic {
	topics := make([]Topic, len(s.Catalog.Topics))
	for i, entry := range s.Catalog.Topics {
		slug, title, _ := strings.Cut(entry, ":")
		if strings.TrimSpace(title) == "" {
			title = slug
		}
		topics[i] = Topic{strings.TrimSpace(slug), strings.TrimSpace(title)}
	}
	return topics
}

// table is the one list of settings: defaults, checks, suggestions, the listing
// and the table in the manual all come from it. To add a setting, add a field
// and a row, then run "go test ./rules -update".
func (s *Settings) table() []setting {
	const many = 100_000_000
	return []setting{
		choice("language", &s.Language, []string{"en", "ru"}, "Language of messages to the agent."),
		freeText("project.name", &s.Project.Name, "", "This project's name in a store that several projects share."),
		freeText("store.url", &s.Store.URL, "", "Memory repository that `init` offers to use; it always asks first."),
		toggle("sync.review", &s.Sync.Review, false, "Make every sync one for review, automatic ones too."),
		toggle("stats.share", &s.Stats.Share, false, "Send each clone's counts with sync, for `stats --team`."),

		toggle("recall.enabled", &s.Recall.Enabled, true, "Show lessons that fit a prompt."),
		number("recall.limit", &s.Recall.Limit, 5, 1000, "Most lessons shown for one prompt."),
		number("recall.budget", &s.Recall.Budget, 4000, many,
			"Most characters in one hook reply; the client's own cap still holds."),
		toggle("paths.enabled", &s.Paths.Enabled, true,
			"Show a lesson at the moments that its `when`, `paths` and `commands` name."),
		toggle("cues.enabled", &s.Cues.Enabled, true,
			"Show a lesson at a read, edit or command that its text or origin points to."),
		toggle("errors.enabled", &s.Errors.Enabled, true, "Show the lesson that fits a failed command's output."),
		list("start.notes", &s.Start.Notes, nil, "Lines shown at every session start."),
		toggle("start.recap", &s.Start.Recap, true, "Say at session start where unfinished work stopped."),

		toggle("guard.close", &s.Guard.Close, true,
			"Give the checklist on a close phrase, and remember what a session leaves unchecked."),
		toggle("guard.record", &s.Guard.Record, true, "Ask for a lesson after a commit or substantial edits."),
		toggle("guard.task", &s.Guard.Task, true, "Ask for a lesson when a task is closed."),
		toggle("guard.sizes", &s.Guard.Sizes, true,
			"Watch the size of `MEMORY.md`, lessons, instruction files and session markers."),
		toggle("guard.lint", &s.Guard.Lint, true, "Check a lesson when it is written, and name a near-duplicate."),
		toggle("guard.subagents", &s.Guard.Subagents, true,
			"Pause once when a routine sub-agent gets the strongest model, or none."),
		toggle("guard.models", &s.Guard.Models, true,
			"Warn of an unknown model family, and ask the agent whether there are new ones."),
		toggle("guard.selfcheck", &s.Guard.Selfcheck, true, "Report problems in settings at session start."),
		toggle("guard.conflict", &s.Guard.Conflict, true,
			"Keep a session from overwriting a lesson that changed since it read it."),
		toggle("guard.teammates", &s.Guard.Teammates, true,
			"Pause an agent once before it deletes or rewrites a teammate's lesson."),

		toggle("close.case_sensitive", &s.Close.CaseSensitive, false, "Close phrases must match in case."),
		number("record.min_edits", &s.Record.MinEdits, 5, many, "Edits without a commit that count as substantial."),
		{name: "task.pattern", kind: patternSetting, target: &s.Task.Pattern, preset: defaultTaskPattern,
			help: "Finds closed tasks in a commit message; the id is the first group that is not empty."},

		number("core.budget", &s.Core.Budget, 15000, many, "Most characters in `MEMORY.md`."),
		{name: "core.warn_ratio", kind: ratioSetting, target: &s.Core.WarnRatio, preset: 0.8, most: 1,
			help: "Share of that budget at which to warn."},
		number("core.max_lines", &s.Core.MaxLines, 200, many, "Most lines in `MEMORY.md`; Claude Code loads 200."),
		number("lesson.max_size", &s.Lesson.MaxSize, 9000, many, "Size of a lesson above which to warn."),
		number("lesson.max_count", &s.Lesson.MaxCount, 500, many, "Number of lessons above which to warn."),
		number("lesson.max_description", &s.Lesson.MaxDescription, 500, many,
			"Characters in a description above which to warn."),
		list("lesson.size_exempt", &s.Lesson.SizeExempt, nil, "Lessons that may be of any size."),
		number("instructions.budget", &s.Instructions.Budget, 20000, many, "Most characters in an instruction file."),
		list("instructions.files", &s.Instructions.Files, []string{"CLAUDE.md"},
			"The instruction files, from the project's root."),

		number("marker.limit", &s.Marker.Limit, 200, many, "Most characters in a one-line session marker."),
		number("marker.archive_days", &s.Marker.ArchiveDays, 7, 36500, "Days after which a marker is archived."),
		freeText("precedent.keyword", &s.Precedent.Keyword, "Precedent", "Word that opens a precedent paragraph."),
		freeText("precedent.pointer", &s.Precedent.Pointer, "moved to",
			"Words before the link left where a precedent was."),
		number("precedent.archive_days", &s.Precedent.ArchiveDays, 30, 36500,
			"Days after which a precedent is archived."),
		number("precedent.max_count", &s.Precedent.MaxCount, 3, many, "Precedents in one lesson at which to warn."),
		number("archive.retention_months", &s.Archive.RetentionMonths, 6, 1200,
			"Months after which an archived lesson is listed as stale."),

		list("subagents.routine", &s.Subagents.Routine, []string{"Explore", "general-purpose", "claude-code-guide"},
			"Sub-agent types that need no strong model."),
		list("subagents.strongest", &s.Subagents.Strongest, []string{"opus"},
			"Parts of the names of the strongest models."),
		toggle("subagents.lessons", &s.Subagents.Lessons, true, "Give each sub-agent the lessons that fit its task."),
		list("models.known", &s.Models.Known, []string{"opus", "sonnet", "haiku", "fable", "gpt", "gemini"},
			"Parts of the names of known model families."),
		number("models.check_hours", &s.Models.CheckHours, 24, 876000, "Hours between checks for new model families."),

		list("catalog.topics", &s.Catalog.Topics, []string{"workflow", "testing", "infra", "security", "docs", "core"},
			"Order of the catalog's sections, each `\"slug\"` or `\"slug: Title\"`."),
		freeText("catalog.preamble", &s.Catalog.Preamble, "", "Text at the top of `CATALOG.md`."),
	}
}

type settingKind string

const (
	flagSetting    settingKind = "switch"
	numberSetting  settingKind = "number"
	ratioSetting   settingKind = "ratio"
	textSetting    settingKind = "text"
	listSetting    settingKind = "list"
	patternSetting settingKind = "pattern"
)

// A setting is a row of the table, bound to a field of one Settings.
type setting struct {
	name    string
	kind    settingKind
	target  any // a pointer to the field
	preset  any // the default, of the field's type
	most    int
	choices []string
	help    string
}

func toggle(name string, field *bool, preset bool, help string) setting {
	return setting{name: name, kind: flagSetting, target: field, preset: preset, help: help}
}

func number(name string, field *int, preset, most int, help string) setting {
	return setting{name: name, kind: numberSetting, target: field, preset: preset, most: most, help: help}
}

func freeText(name string, field *string, preset, help string) setting {
	return setting{name: name, kind: textSetting, target: field, preset: preset, help: help}
}

// choice makes a setting with fixed values, of which the first is the default.
func choice(name string, field *string, choices []string, help string) setting {
	return setting{name: name, kind: textSetting, target: field, preset: choices[0], choices: choices, help: help}
}

func list(name string, field *[]string, preset []string, help string) setting {
	return setting{name: name, kind: listSetting, target: field, preset: preset, help: help}
}

// Defaults returns the settings of a project without rules.
func Defaults() Settings {
	var s Settings
	for _, row := range s.table() {
		reflect.ValueOf(row.target).Elem().Set(reflect.ValueOf(row.preset))
	}
	return s
}

// A Setting describes one setting. Its values are written as in a rules file.
type Setting struct {
	Name    string    `json:"name"`
	Type    string    `json:"type"`
	Value   string    `json:"value"`
	Default string    `json:"default"`
	Help    string    `json:"help"`
	SetAt   *Position `json:"set_at,omitempty"` // nil if no statement sets it
}

// List describes every setting, and after them each replaced message.
func (s *Set) List() []Setting {
	var all []Setting
	for _, row := range s.Settings.table() {
		kind := string(row.kind)
		if row.choices != nil {
			kind = row.takes()
		}
		value := literal(reflect.ValueOf(row.target).Elem().Interface())
		all = append(all, Setting{row.name, kind, value, literal(row.preset), row.help, s.assignedAt(row.name)})
	}
	for _, a := range s.assignments {
		id, ok := strings.CutPrefix(a.name, messagePrefix)
		if message := s.Settings.Messages[id]; ok && message.Position == a.at {
			const help = "Replaces a message."
			all = append(all, Setting{a.name, string(textSetting), Quote(message.Text), "", help, &a.at})
		}
	}
	return all
}

func literal(value any) string {
	switch v := value.(type) {
	case string:
		return Quote(v)
	case []string:
		quoted := make([]string, len(v))
		for i, s := range v {
			quoted[i] = Quote(s)
		}
		return "[" + strings.Join(quoted, ", ") + "]"
	}
	return fmt.Sprint(value)
}
