package importer

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"gitmem/internal/lesson"
	"gitmem/internal/markdown"
)

func isDecisionFolder(name string) bool {
	return slices.Contains([]string{
		"adr", "adrs", "decisions", "decision-records", "architecture-decisions", "architecture-decision-records",
	}, strings.ToLower(name))
}

// isDecisionRecord goes by the folder, or by a name such as 0007-queue.md or ADR-7.md.
func isDecisionRecord(file string) bool {
	name := strings.ToLower(path.Base(file))
	number := name[:len(name)-len(strings.TrimLeft(name, "0123456789"))]
	return slices.ContainsFunc(strings.Split(path.Dir(file), "/"), isDecisionFolder) ||
		strings.HasPrefix(name, "adr-") || strings.HasPrefix(name, "adr_") || len(number) > 1 && number[0] == '0'
}

func isTemplate(file string) bool {
	name := strings.TrimSuffix(strings.ToLower(path.Base(file)), ".md")
	name = strings.TrimLeft(strings.TrimPrefix(name, "adr-0"), "0x_-")
	return name == "template" || name == "adr-template" || name == "decision-template"
}

// decisionChanges closes a record whose status says that it no longer holds.
func decisionChanges(l *lesson.Lesson) []lesson.Change {
	if lesson.Closed(l.Status) {
		return nil
	}
	for _, line := range append(statusLines(l.Body), l.Status) {
		// "~~Accepted~~ Superseded by" and "Accepted, later superseded by" are closed; "Partly superseded" is not.
		words := strings.FieldsFunc(strings.ToLower(line), func(r rune) bool { return !unicode.IsLetter(r) })
		if slices.Contains(words, "proposed") && slices.Contains(words, "accepted") && strings.ContainsAny(line, "|/") {
			continue // the template's list of choices
		}
		words = slices.DeleteFunc(words, func(word string) bool {
			return slices.Contains([]string{"accepted", "proposed", "later", "now", "then", "status"}, word)
		})
		if len(words) == 0 || slices.Contains(words[:min(len(words), 3)], "part") {
			continue
		}
		switch words[0] {
		case "superseded", "superceded", "replaced", "заменено":
			var successors []string
			for _, link := range lesson.Links(line) {
				successors = append(successors, strings.TrimSuffix(path.Base(link.Target), ".md"))
			}
			return []lesson.Change{lesson.Set("status", lesson.Superseded), lesson.SetList("superseded_by", successors)}
		case "deprecated", "obsolete", "rejected", "withdrawn", "retired", "reverted", "отклонено", "устарело":
			return []lesson.Change{lesson.Set("status", lesson.Retired)}
		}
	}
	return nil
}

// statusLines returns the text of a "Status" section, or else the value of a
// "Status:" line or table row above the record's first part.
func statusLines(body string) []string {
	var lines []string
	inSection, parts := false, 0
	for _, line := range markdown.Prose(body) {
		heading := strings.HasPrefix(line, "#")
		if heading && inSection {
			break
		}
		label, value, _ := strings.Cut(strings.Replace(strings.TrimLeft(line, "#|-*_> \t"), "|", ":", 1), ":")
		label = strings.ToLower(strings.Trim(label, "*_ \t"))
		isStatus := label == "status" || label == "статус"
		switch {
		case inSection:
			lines = append(lines, line)
		case isStatus && strings.Trim(value, "*_ \t") == "":
			inSection = true
		case isStatus && (parts < 2 || heading):
			lines = append(lines, value)
		case strings.HasPrefix(label, "superseded by") && parts == 0 && len(lesson.Links(line)) > 0:
			lines = append(lines, line)
		case strings.HasPrefix(line, "##"):
			parts++
		}
	}
	return lines
}
