package importer

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"gitmem/internal/glob"
	"gitmem/internal/lesson"
	"gitmem/internal/project"
)

// A toolRule is another tool's rule or instruction file, and when it applies.
type toolRule struct {
	toolPlace
	pkg   string // the package that it belongs to, from the project's root
	globs []string
	drop  []string // keys that would mean something else in a lesson
	lost  []string // what gitmem has no equivalent for
}

// placeInTool tells from a file's path which tool reads it, and for which package.
func (r *reader) placeInTool(f *sourceFile) toolRule {
	place, before, ok := toolPlaceOf(filepath.ToSlash(f.path))
	// In a plain folder of notes, a file named AGENTS.md is one more note.
	if !ok || place.format == formatInstructions && !f.named {
		return toolRule{}
	}
	top := r.top
	if repo, err := project.Find(filepath.Dir(f.path)); err == nil {
		top = repo.Root
	}
	pkg, _ := project.Within(top, filepath.FromSlash(before))
	if pkg == "." {
		pkg = ""
	}
	return toolRule{toolPlace: place, pkg: pkg}
}

// id keeps apart the rules of different packages. An instruction file is
// renamed, since a client would load a lesson named CLAUDE.md as instructions.
func (t toolRule) id(id string) string {
	if t.format == formatInstructions {
		id = strings.TrimSuffix(lesson.Slug(path.Base(id)), "-instructions") + "-instructions"
	}
	if t.pkg != "" {
		id = lesson.Slug(t.pkg) + "/" + id
	}
	return id
}

// read works out when the rule applies. The keys tell the format wherever the
// file lies, since people copy rules from one tool's folder to another's.
func (t *toolRule) read(h lesson.Header, l *lesson.Lesson) {
	t.globs = l.Paths
	t.alwaysOn = t.alwaysOn && len(l.Paths) == 0 || l.Pinned
	switch trigger := strings.ToLower(h.Word("trigger")); {
	case h.Has("applyTo"):
		t.format = formatCopilot
		t.globs = h.Words("applyTo")
		t.alwaysOn = false
		if slices.ContainsFunc(t.globs, matchesAll) && !slices.ContainsFunc(t.globs, isExclusion) {
			t.activate("always", nil)
		}
	case h.Has("inclusion") || h.Has("fileMatchPattern"):
		t.format = formatKiro
		t.activate(cmp.Or(h.Word("inclusion"), "fileMatch"), append(h.Words("fileMatchPattern"), l.Paths...))
	case slices.Contains([]string{"always_on", "glob", "model_decision", "manual"}, trigger), trigger != "" && t.format == formatWindsurf:
		t.format = formatWindsurf
		t.drop = append(t.drop, "trigger")
		t.activate(trigger, l.Paths)
	}
	if t.format == "" {
		return
	}
	if h.Has("excludeAgent") {
		t.lost = append(t.lost, "excludeAgent; the lesson is shown to every agent")
	}
	if strings.Contains(l.Body, "#[[file:") {
		t.lost = append(t.lost, "#[[file:…]]; the lesson names the file and does not include it")
	}
	t.scope()
}

// activate reads Kiro's inclusion and Windsurf's trigger.
func (t *toolRule) activate(mode string, globs []string) {
	t.alwaysOn, t.globs = false, nil
	switch strings.ToLower(mode) {
	case "always", "always_on":
		t.alwaysOn = true
	case "filematch", "glob":
		t.globs = globs
		if len(globs) == 0 {
			t.lost = append(t.lost, mode+" without a pattern; the lesson is recalled when a prompt fits it")
		}
	case "auto", "model_decision":
	default:
		t.lost = append(t.lost, fmt.Sprintf("the mode %q; the lesson is recalled when a prompt fits it", mode))
	}
}

// scope starts the globs at the rule's package, and names those that cannot work.
func (t *toolRule) scope() {
	var globs []string
	for _, pattern := range t.globs {
		if err := glob.CheckListed(pattern); err != nil {
			t.lost = append(t.lost, fmt.Sprintf("the glob %q: %v", pattern, err))
		} else if slices.ContainsFunc([]string{"!(", "@(", "+(", "?("}, func(group string) bool { return strings.Contains(pattern, group) }) {
			t.lost = append(t.lost, fmt.Sprintf("the extended glob %q; write it with {a,b} and !", pattern))
		} else {
			globs = append(globs, glob.Under(t.pkg, pattern))
		}
	}
	onlyExclusions := len(globs) > 0 && !slices.ContainsFunc(globs, func(pattern string) bool { return !isExclusion(pattern) })
	wholePackage := t.pkg != "" && (t.alwaysOn || t.format == formatInstructions)
	if onlyExclusions || wholePackage {
		globs = append([]string{glob.Under(t.pkg, "**")}, slices.DeleteFunc(globs, func(pattern string) bool { return !isExclusion(pattern) })...)
		t.alwaysOn = false
	}
	t.globs = globs
}

// changes says the same in gitmem's keys, which every release reads.
func (t toolRule) changes(l *lesson.Lesson) []lesson.Change {
	if t.format == "" {
		return nil
	}
	var changes []lesson.Change
	for _, key := range t.drop {
		changes = append(changes, lesson.Delete(key))
	}
	if !slices.Equal(t.globs, l.Paths) {
		changes = append(changes, lesson.Delete("globs"), lesson.Delete("applies_to"), lesson.SetList("paths", t.globs))
	}
	if t.alwaysOn && !l.Pinned {
		changes = append(changes, lesson.SetRaw("pinned", "true"))
	} else if l.Pinned && !t.alwaysOn {
		changes = append(changes, lesson.Delete("alwaysApply"), lesson.Delete("pinned"))
	}
	return changes
}

func matchesAll(pattern string) bool { return pattern == "**" || pattern == "*" || pattern == "**/*" }

func isExclusion(pattern string) bool {
	_, is := glob.Exclusion(pattern)
	return is
}

// onlyPoints reports whether an instruction file is no more than a pointer to
// another, such as "@AGENTS.md".
func onlyPoints(body string) bool {
	var text []string
	comment := regexp.MustCompile(`(?s)<!--.*?-->`)
	for line := range strings.Lines(comment.ReplaceAllString(body, "")) {
		if line := strings.TrimSpace(line); line != "" && line[0] != '#' && line[0] != '@' {
			text = append(text, line)
		}
	}
	return len(text) == 0 || len(text) == 1 && len(text[0]) < 120 && (strings.Contains(text[0], "AGENTS.md") || strings.Contains(text[0], "CLAUDE.md"))
}
