package importer

import (
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"

	"gitmem/rules"
)

// settingFor returns the gitmem setting that takes an engine key's value.
func settingFor(key string) string {
	return map[string]string{
		"archive_stale_months":         "archive.retention_months",
		"catalog_preamble":             "catalog.preamble",
		"core_budget_bytes":            "core.budget",
		"core_warn_ratio":              "core.warn_ratio",
		"description_warn_chars":       "lesson.max_description",
		"instructions_budget_chars":    "instructions.budget",
		"instructions_files":           "instructions.files",
		"known_model_substrs":          "models.known",
		"lesson_count_warn":            "lesson.max_count",
		"llm_actuality_enabled":        "guard.models",
		"llm_actuality_interval_hours": "models.check_hours",
		"marker_archive_days":          "marker.archive_days",
		"marker_limit":                 "marker.limit",
		"feedback_warn_bytes":          "lesson.max_size",
		"oversize_bytes":               "lesson.max_size",
		"precedent_archive_days":       "precedent.archive_days",
		"precedent_count_warn":         "precedent.max_count",
		"precedent_keyword":            "precedent.keyword",
		"precedent_pointer":            "precedent.pointer",
		"retrieve_top_n":               "recall.limit",
		"routine_subagent_types":       "subagents.routine",
		"session_close_case_sensitive": "close.case_sensitive",
		"session_start_notes":          "start.notes",
		"size_exempt":                  "lesson.size_exempt",
		"stale_reconcile_gate":         "guard.close",
		"stop_lessons_enabled":         "guard.record",
		"strongest_model_substr":       "subagents.strongest",
		"task_close_lesson_gate":       "guard.task",
		"task_close_pattern":           "task.pattern",
		"topic_order":                  "catalog.topics",
	}[key]
}

// A statement is one line of rules and the engine key that it came from.
type statement struct {
	key     string
	setting string // empty for close phrases
	text    string
}

// statements converts the settings, and reports those that it cannot.
func (c *engineConfig) statements(report *Report) []statement {
	var all []statement
	for _, key := range slices.Sorted(maps.Keys(c.values)) {
		value, setting := c.values[key], settingFor(key)
		var text string
		var err error
		switch {
		case strings.HasPrefix(key, "_") || compact(value) == "null" ||
			slices.Contains([]string{"memory_dir", "project_root", "core_file", "catalog_file", "archive_dir_name"}, key):
			continue
		case key == "core_size_unit" && c.text(key) == "chars":
			continue
		case key == "oversize_bytes" && c.values["feedback_warn_bytes"] != nil:
			err = errors.New("gitmem has one limit for a lesson's size, and feedback_warn_bytes sets it")
		case key == "messages":
			all = append(all, c.messages(report)...)
			continue
		case key == "session_close_pattern":
			text, err = c.closePattern(report)
		case key == "task_close_pattern":
			text, err = goPattern(c.text(key))
		case key == "topic_order":
			text, err = topics(value)
		case setting == "":
			err = errors.New("gitmem has no such setting")
		default:
			text, err = literal(key, value)
		}
		if setting != "" {
			text = "set " + setting + " = " + text
		}
		if err == nil {
			if problems := compileOne(text).Problems; len(problems) > 0 {
				err = errors.New(problems[0].Message)
			}
		}
		if err != nil {
			report.skip(c.file, NoEquivalent, key+": "+err.Error())
			continue
		}
		all = append(all, statement{key, setting, text})
	}
	return all
}

// literal writes a JSON value as the rule language does.
func literal(key string, value json.RawMessage) (string, error) {
	var list []string
	var text string
	switch {
	case json.Unmarshal(value, &list) == nil:
		if key == "size_exempt" {
			for i := range list {
				list[i] = strings.TrimSuffix(list[i], ".md")
			}
		}
		return quoteAll(list), nil
	case json.Unmarshal(value, &text) == nil:
		if _, err := strconv.ParseFloat(text, 64); err == nil || text == "true" || text == "false" {
			return text, nil
		}
		return rules.Quote(text), nil
	}
	text = compact(value)
	if text[0] == '{' || text[0] == '[' {
		return "", errors.New("expected a number, a truth value, a text or a list of texts")
	}
	return strings.TrimSuffix(text, ".0"), nil
}

func quoteAll(list []string) string {
	quoted := make([]string, len(list))
	for i, s := range list {
		quoted[i] = rules.Quote(s)
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}

func topics(value json.RawMessage) (string, error) {
	var pairs [][]string
	if json.Unmarshal(value, &pairs) != nil {
		return literal("", value)
	}
	list := make([]string, len(pairs))
	for i, pair := range pairs {
		list[i] = strings.Join(pair, ": ")
	}
	return quoteAll(list), nil
}
