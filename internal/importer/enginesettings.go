package importer

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"gitmem/rules"
	"gitmem/templates"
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
	places := []string{"memory_dir", "project_root", "core_file", "catalog_file", "archive_dir_name"}
	for _, key := range slices.Sorted(maps.Keys(c.values)) {
		value, setting := c.values[key], settingFor(key)
		var text string
		var err error
		switch {
		case strings.HasPrefix(key, "_") || compact(value) == "null" || slices.Contains(places, key):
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
			report.skip(c.file.name, NoEquivalent, key+": "+err.Error())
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

// closePattern converts the pattern that closes a session. A close phrase is
// judged by the text around it, so its stand-ins must consume none.
func (c *engineConfig) closePattern(report *Report) (string, error) {
	python := c.text("session_close_pattern")
	const notWord = `!(?:\[\\w[^\]]*\]|\\w)\)`
	python = regexp.MustCompile(`\(\?<`+notWord+`(\\?[/#!@])`).ReplaceAllString(python, `\B$1`)
	python = regexp.MustCompile(`\(\?<?`+notWord).ReplaceAllString(python, `\b`)
	// Any other exception is about negation or code, which Closes knows by itself.
	// A phrase that fires too often is better than one that is lost.
	exceptions := regexp.MustCompile(`\(\?<?!(?:\\.|[^\\()]|\((?:\\.|[^\\()])*\))*\)`)
	python = exceptions.ReplaceAllStringFunc(python, func(exception string) string {
		report.note("session_close_pattern lost %s, since Go has no look-around; "+
			"gitmem itself ignores a close phrase that is negated or part of code", exception)
		return ""
	})
	pattern, err := goPattern(python)
	if compact(c.values["session_close_case_sensitive"]) != "true" {
		pattern += "i"
	}
	return "close " + pattern, err
}

// counterparts lists the engine's messages that gitmem says at the same moment:
// the engine's id, gitmem's, and each placeholder that changes its name. The
// others are about the engine's own commands and files, or are parts of a line.
// notes.intro is left alone: it tells the agent that lessons are not orders.
var counterparts = [...][]string{
	{"applies_to.gate.header", "pause.intro"},
	{"bloat.core_over", "size.core_over", "{budget}", "{limit}"},
	{"bloat.core_wall_over", "size.core_bytes", "{wall}", "{limit}"},
	{"bloat.core_warn", "size.core_near", "{budget}", "{limit}"},
	{"bloat.description_long", "lint.long_description", "{filename}", "{id}"},
	{"bloat.instructions_large", "size.instructions", "{filename}", "{file}", "{budget}", "{limit}"},
	{"bloat.lesson_over", "size.lesson", "{filename}", "{id}"},
	{"concurrency.conflict_reason", "conflict.changed", "{filename}", "{id}"},
	{"health.many_lessons", "size.count", "{total}", "{size}"},
	{"marker.violation_reason", "size.marker", "{actual_length_or_multiline}", "{size}"},
	{"model_guard.no_model_reason", "subagent.no_model", "{subagent_type}", "{type}"},
	{"model_guard.strongest_model_reason", "subagent.strongest", "{subagent_type}", "{type}"},
	{"model_registry.unknown_model", "models.unknown"},
	{"stale_reconcile.checklist.clean", "close.reviewed"},
	{"stale_reconcile.checklist.header", "close.intro"},
	{"stop_check.closure_reminder", "record.task", "#{task_id}", "{tasks}", "{task_id}", "{tasks}"},
	{"stop_check.reminder_message", "record.commit"},
}

// messages converts the replaced messages that have a counterpart, and names the rest.
func (c *engineConfig) messages(report *Report) []statement {
	var texts map[string]string
	if json.Unmarshal(c.values["messages"], &texts) != nil {
		report.skip(c.file.name, NoEquivalent, "messages: expected an object of texts")
		return nil
	}
	maps.DeleteFunc(texts, func(id, _ string) bool { return strings.HasPrefix(id, "_") })
	var all []statement
	for _, pair := range counterparts {
		text, replaced := texts[pair[0]]
		if !replaced {
			continue
		}
		unit := cmp.Or(texts["unit.chars"], "characters")
		if pair[1] == "size.lesson" {
			unit = cmp.Or(texts["unit.bytes"], "bytes")
		}
		if pair[1] == "pause.intro" {
			footer := cmp.Or(texts["applies_to.gate.footer"], "Then retry the call; it will pass.")
			text += "\n" + strings.TrimSpace(footer)
			delete(texts, "applies_to.gate.footer")
		}
		renames := slices.Concat(pair[2:], []string{"{core_file}", "MEMORY.md", "{unit}", unit, "{{", "{", "}}", "}"})
		s := statement{key: "messages." + pair[0], setting: "message." + pair[1]}
		text = strings.NewReplacer(renames...).Replace(text)
		s.text = "set " + s.setting + " = " + rules.Quote(strings.TrimSpace(text))
		set := compileOne(s.text)
		if problems := append(set.Problems, templates.CheckMessages(set)...); len(problems) > 0 {
			report.skip(c.file.name, NoEquivalent, s.key+": "+problems[0].Message)
		} else {
			all = append(all, s)
		}
		delete(texts, pair[0])
	}
	if ids := slices.Sorted(maps.Keys(texts)); len(ids) > 0 {
		const named = 8
		if len(ids) > named {
			ids = append(ids[:named], fmt.Sprintf("and %d more", len(ids)-named))
		}
		report.skip(c.file.name, NoEquivalent, "messages that gitmem does not say: "+strings.Join(ids, ", "))
	}
	// Russian replacements want the rest of the catalogue in Russian too.
	if slices.ContainsFunc(all, func(s statement) bool { return strings.ContainsAny(s.text, "ыэя") }) {
		all = append(all, statement{"messages", "language", `set language = "ru"`})
	}
	return all
}
