package importer

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"gitmem/internal/fsutil"
	"gitmem/internal/lesson"
	"gitmem/internal/memory"
	"gitmem/rules"
)

// addToRulesFile appends to gitmem.rules the settings and rules that change something.
// It leaves alone what the file already has, and what the user has taken out.
func (im *importer) addToRulesFile() error {
	var settings []statement
	var from []string
	if im.engine != nil {
		settings = im.engine.statements(im.report)
		from = append(from, im.engine.file.name)
	}
	for _, rule := range im.rules {
		from = append(from, rule.file.name)
	}
	if from == nil {
		return nil
	}
	if im.project == nil || im.project.Bare {
		im.report.note("the settings in %s need a project to go to", strings.Join(from, ", "))
		return nil
	}
	path := filepath.Join(im.project.Root, memory.RulesFile)
	data, err := readLimited(path, lesson.MaxSize)
	if err != nil && !errors.Is(err, fs.ErrNotExist) || len(data) > lesson.MaxSize || slices.Contains(data, 0) {
		im.report.skip(from[0], Unreadable,
			"settings can be added only to a "+memory.RulesFile+" that is a plain UTF-8 file")
		return nil
	}
	newSettings, newRules := im.newSettings(settings, data), im.newRules(data)
	im.report.Settings = slices.Concat(newSettings, newRules)
	if im.opts.DryRun || im.report.Settings == nil {
		return nil
	}
	data = appendBlock(data, "# From "+engineConfigName, newSettings)
	data = appendBlock(data, "# From hookify", newRules)
	if err := fsutil.Rewrite(path, data); err != nil {
		return err
	}
	for _, text := range im.report.Settings {
		im.state.Carried[digest(text)] = true
	}
	return nil
}

func (im *importer) newSettings(statements []statement, file []byte) (added []string) {
	current := rules.Compile(rules.File{Name: memory.RulesFile, Data: file})
	private := false
	if len(statements) > 0 {
		im.decidePrivacy(im.engine.file)
		private = im.engine.file.private != ""
	}
	for _, s := range statements {
		alone := compileOne(s.text)
		wanted, has := settingNamed(alone, s.setting), settingNamed(current, s.setting)
		switch {
		case im.state.Carried[digest(s.text)] && !im.opts.Again:
		case s.setting == "" && slices.Contains(current.ClosePhrases(), alone.ClosePhrases()[0]):
		case s.setting != "" && wanted.Value == has.Value:
		case has.SetAt != nil:
			im.report.skip(im.engine.file.name, Diverged, fmt.Sprintf(
				"%s: %s already sets %s, which was kept", s.key, memory.RulesFile, s.setting))
		case private && strings.ContainsAny(s.text, `"/`): // a number or a switch tells nothing
			im.report.skip(im.engine.file.name, NoEquivalent, fmt.Sprintf(
				"%s: this file is private, and %s is the team's; to share it, add: %s",
				s.key, memory.RulesFile, s.text))
		default:
			added = append(added, s.text)
		}
	}
	return added
}

func (im *importer) newRules(file []byte) (added []string) {
	current := strings.ReplaceAll(string(file), "\r\n", "\n")
	for _, rule := range im.rules {
		switch {
		case strings.Contains(current, rule.text), im.state.Carried[digest(rule.text)] && !im.opts.Again:
		case strings.Contains("\n"+current, "\nrule "+rules.Quote(rule.name)):
			im.report.skip(rule.file.name, Diverged,
				memory.RulesFile+" already has a rule of that name, which was kept")
		case rule.file.private != "":
			im.report.skip(rule.file.name, NoEquivalent, "this hookify rule is private, and "+memory.RulesFile+
				" is the team's; to share it, add: "+strings.ReplaceAll(rule.text, "\n", "\n    "))
		default:
			added = append(added, rule.text)
			current += "\n" + rule.text
		}
	}
	return added
}

// appendBlock adds lines under a comment, with the file's own line ends.
func appendBlock(file []byte, comment string, lines []string) []byte {
	if lines == nil {
		return file
	}
	block := comment + "\n" + strings.Join(lines, "\n") + "\n"
	if len(file) > 0 {
		block = "\n" + block
		if file[len(file)-1] != '\n' {
			block = "\n" + block
		}
	}
	if strings.Contains(string(file), "\r\n") {
		block = strings.ReplaceAll(block, "\n", "\r\n")
	}
	return append(file, block...)
}

func compileOne(statement string) *rules.Set {
	return rules.Compile(rules.File{Name: memory.RulesFile, Data: []byte(statement + "\n")})
}

func settingNamed(set *rules.Set, name string) rules.Setting {
	for _, s := range set.List() {
		if s.Name == name {
			return s
		}
	}
	return rules.Setting{}
}

// goPattern rewrites a Python regular expression as a /pattern/. Go has no
// look-around, but the common use of it, "no such character here", has a stand-in.
func goPattern(python string) (string, error) {
	if python == "" {
		return "", errors.New("expected a pattern")
	}
	const class = `(?:\[((?:\\.|[^\\\]^])(?:\\.|[^\\\]])*)\]|(\\[wdS]))\)`
	python = regexp.MustCompile(`\(\?<!`+class).ReplaceAllString(python, `(?:^|[^${1}${2}])`)
	python = regexp.MustCompile(`\(\?!`+class).ReplaceAllString(python, `(?:$$|[^${1}${2}])`)
	if regexp.MustCompile(`(?:^|[^\\])\(\?<?[!=]`).MatchString(python) {
		return "", errors.New("its look-around has no counterpart in Go; write the pattern anew in gitmem.rules")
	}
	differences := regexp.MustCompile(`(?s)\\u[[:xdigit:]]{4}|\\.|\(\?i?ui?\)|[/\n]`)
	return "/" + differences.ReplaceAllStringFunc(python, func(s string) string {
		switch {
		case s == "/":
			return `\/`
		case s == "\n":
			return `\n`
		case s == `\Z`:
			return `\z`
		case s == "(?u)":
			return ""
		case s[0] == '(':
			return "(?i)"
		case len(s) == len(`\u0000`):
			return `\x{` + s[2:] + "}"
		}
		return s
	}) + "/", nil
}
