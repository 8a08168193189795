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
	"gitmem/internal/textutil"
)

// A toolRule is another tool's rule or instruction file, and when it applies. It is zero for a note.
type toolRule struct {
	format   *format
	home     string // the folder above its tool's place, from the project's root
	pkg      string // the package that it belongs to, from the project's root
	alwaysOn bool
	onDemand bool // it runs when someone asks for it
	off      bool
	globs    []string
	alsoFor  []string // the globs of its copies for other tools
	lost     []string // what gitmem has no equivalent for
}

// toolRuleOf tells from a file's path which tool reads it, and for which package.
func (im *importer) toolRuleOf(f *file) toolRule {
	format, place, before := toolPlaceOf(filepath.ToSlash(f.path))
	if format == nil && f.includedBy != nil {
		pkg := f.includedBy[0].tool.pkg
		return toolRule{format: &includedFiles, home: pkg, pkg: pkg}
	}
	// In a plain folder of notes, a file named AGENTS.md is one more note.
	if format == nil || format == &instructionFiles && !f.named {
		return toolRule{}
	}
	top := im.top
	if repo, err := project.Find(filepath.Dir(f.path)); err == nil {
		top = repo.Root
	}
	pkg, _ := project.Within(top, filepath.FromSlash(before))
	if pkg == "." {
		pkg = ""
	}
	below, _, _ := strings.Cut(strings.TrimPrefix(filepath.ToSlash(f.path), before+place.path+"/"), "/")
	rule := toolRule{format: format, home: pkg, pkg: pkg, alwaysOn: place.alwaysOn}
	rule.onDemand = isOneOf(below, place.onDemand)
	// An agent's own folder, as in .roo/rules-code/AGENTS.md, is no package.
	folders := strings.Split(pkg, "/")
	isAgents := func(name string) bool { return isHidden(name) && isAgentFolder(name) }
	if at := slices.IndexFunc(folders, isAgents); at >= 0 {
		rule.pkg = path.Join(folders[:at]...)
	}
	return rule
}

// id returns the id of a rule, which keeps apart the rules of different packages.
// An instruction file is renamed, since a client would load a lesson named CLAUDE.md as instructions.
func (t toolRule) id(id string) string {
	if t.format == &instructionFiles {
		id = strings.TrimSuffix(lesson.Slug(path.Base(id)), "-instructions") + "-instructions"
	}
	if t.home != "" {
		id = lesson.Slug(t.home) + "/" + id
	}
	return id
}

// An activation is what a rule's header says of when it applies.
type activation struct {
	mode  string // in any tool's words; see [toolRule.activate]
	globs []string
	key   string // a key that would mean something else in a lesson
}

func copilotActivation(h lesson.Header, _ *lesson.Lesson, _ bool) (activation, bool) {
	a := activation{mode: "glob", globs: h.Words("applyTo")}
	if len(a.globs) == 0 {
		a.mode = "auto"
	} else if slices.ContainsFunc(a.globs, matchesAll) && !slices.ContainsFunc(a.globs, isExclusion) {
		a.mode = "always"
	}
	return a, h.Has("applyTo")
}

func kiroActivation(h lesson.Header, l *lesson.Lesson, _ bool) (activation, bool) {
	a := activation{mode: cmp.Or(h.Word("inclusion"), "fileMatch")}
	a.globs = append(h.Words("fileMatchPattern"), l.Paths...)
	return a, h.Has("inclusion") || h.Has("fileMatchPattern")
}

func windsurfActivation(h lesson.Header, l *lesson.Lesson, inOwnPlace bool) (activation, bool) {
	mode := strings.ToLower(h.Word("trigger"))
	isKnown := slices.Contains([]string{"always_on", "glob", "model_decision", "manual"}, mode)
	return activation{mode, l.Paths, "trigger"}, isKnown || mode != "" && inOwnPlace
}

func clineActivation(h lesson.Header, _ *lesson.Lesson, inOwnPlace bool) (activation, bool) {
	return activation{mode: "off"}, inOwnPlace && h.HasEmptyList("paths")
}

func continueActivation(h lesson.Header, l *lesson.Lesson, inOwnPlace bool) (activation, bool) {
	if h.Word("invokable") == "true" {
		return activation{mode: "on demand"}, inOwnPlace
	}
	// A rule with a regex waits for a file that matches it.
	return activation{mode: "auto"}, inOwnPlace && h.Has("regex") && !l.Pinned && len(l.Paths) == 0
}

func augmentActivation(h lesson.Header, _ *lesson.Lesson, inOwnPlace bool) (activation, bool) {
	return activation{mode: h.Word("type"), key: "type"}, inOwnPlace && h.Has("type")
}

func rulesyncActivation(h lesson.Header, l *lesson.Lesson, inOwnPlace bool) (activation, bool) {
	switch {
	case h.HasEmptyList("targets"):
		return activation{mode: "off"}, inOwnPlace
	case len(l.Paths) > 0 && !slices.ContainsFunc(l.Paths, matchesAll):
		return activation{}, false
	case h.Word("root") == "true", h.Word("localRoot") == "true": // the source of the instruction files
		return activation{mode: "auto"}, inOwnPlace
	}
	return activation{mode: "always"}, inOwnPlace
}

// read works out when the rule applies, and returns the changes that say so in gitmem's keys.
func (t *toolRule) read(h lesson.Header, l *lesson.Lesson) (changes []lesson.Change) {
	t.globs = l.Paths
	t.alwaysOn = t.alwaysOn && len(l.Paths) == 0 && !strings.EqualFold(h.Word("alwaysApply"), "false") || l.Pinned
	for _, format := range formats {
		if format.activation == nil {
			continue
		}
		if a, found := format.activation(h, l, format == t.format); found {
			t.format = format
			t.activate(a)
			if a.key != "" {
				changes = append(changes, lesson.Delete(a.key))
			}
			break
		}
	}
	if t.format == nil {
		return nil
	}
	t.off = t.off || strings.EqualFold(h.Word("enabled"), "false") || strings.EqualFold(h.Word("disabled"), "true")
	if t.off {
		changes = append(changes, lesson.Set("status", lesson.Retired))
	}
	if t.off || t.onDemand {
		t.alwaysOn, t.globs = false, nil
	}
	if h.Has("regex") {
		t.lost = append(t.lost, "regex; the lesson does not depend on what a file holds")
	}
	if h.Has("excludeAgent") {
		t.lost = append(t.lost, "excludeAgent; the lesson is shown to every agent")
	}
	if strings.Contains(l.Body, "#[[file:") {
		t.lost = append(t.lost, "#[[file:…]]; the lesson names the file and does not include it")
	}
	t.scope()
	if len(t.alsoFor) > 0 {
		t.globs = textutil.Unique(slices.Concat(t.globs, t.alsoFor))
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

func (t *toolRule) activate(a activation) {
	t.alwaysOn, t.globs = false, nil
	switch strings.ToLower(a.mode) {
	case "always", "always_on", "always_apply":
		t.alwaysOn = true
	case "filematch", "glob":
		t.globs = a.globs
		if len(a.globs) == 0 {
			t.lost = append(t.lost, a.mode+" without a pattern; the lesson is recalled when a prompt fits it")
		}
	case "off":
		t.off = true
	case "on demand":
		t.onDemand = true
	case "auto", "model_decision", "agent_requested":
	default:
		t.lost = append(t.lost, fmt.Sprintf("the mode %q; the lesson is recalled when a prompt fits it", a.mode))
	}
}

// scope starts the globs at the rule's package, and names those that cannot work.
func (t *toolRule) scope() {
	var globs, exclusions []string
	for _, pattern := range t.globs {
		hasGroup := func(start string) bool { return strings.Contains(pattern, start) }
		if err := glob.CheckListed(pattern); err != nil {
			t.lost = append(t.lost, fmt.Sprintf("the glob %q: %v", pattern, err))
		} else if slices.ContainsFunc([]string{"!(", "@(", "+(", "?("}, hasGroup) {
			t.lost = append(t.lost, fmt.Sprintf("the extended glob %q; write it with {a,b} and !", pattern))
		} else if globs = append(globs, glob.Under(t.pkg, pattern)); isExclusion(pattern) {
			exclusions = append(exclusions, globs[len(globs)-1])
		}
	}
	onlyExclusions := len(globs) > 0 && len(globs) == len(exclusions)
	if onlyExclusions || t.pkg != "" && (t.alwaysOn || t.format == &instructionFiles || t.format == &includedFiles) {
		globs, t.alwaysOn = append([]string{glob.Under(t.pkg, "**")}, exclusions...), false
	}
	t.globs = globs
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
	return len(text) == 0 || len(text) == 1 && len(text[0]) < 120 &&
		(strings.Contains(text[0], "AGENTS.md") || strings.Contains(text[0], "CLAUDE.md"))
}
