package importer

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"gitmem/internal/fsutil"
	"gitmem/internal/lesson"
	"gitmem/internal/memory"
	"gitmem/rules"
)

// carryOver appends to gitmem.rules the settings and rules that change something.
// It leaves alone what the file already has, and what the user has taken out.
func (r *reader) carryOver(ledger *ledger) error {
	var settings []statement
	var from []string
	if r.config != nil {
		settings = r.config.statements(r.report)
		from = append(from, r.config.file)
	}
	for _, rule := range r.rules {
		from = append(from, rule.file)
	}
	if from == nil {
		return nil
	}
	if r.project == nil || r.project.Bare {
		r.report.note("the settings in %s need a project to go to", strings.Join(from, ", "))
		return nil
	}
	path := filepath.Join(r.project.Root, memory.RulesFile)
	data, err := readLimited(path, lesson.MaxSize)
	if err != nil && !errors.Is(err, fs.ErrNotExist) || len(data) > lesson.MaxSize || slices.Contains(data, 0) {
		r.report.skip(from[0], Unreadable, "settings can be added only to a "+memory.RulesFile+" that is a plain UTF-8 file")
		return nil
	}
	newSettings, newRules := r.newSettings(settings, data, ledger), r.newRules(data, ledger)
	r.report.Settings = slices.Concat(newSettings, newRules)
	if r.opts.DryRun || r.report.Settings == nil {
		return nil
	}
	data = appendBlock(data, "# From "+engineConfigName, newSettings)
	data = appendBlock(data, "# From hookify", newRules)
	if err := fsutil.Rewrite(path, data); err != nil {
		return err
	}
	for _, text := range r.report.Settings {
		ledger.Lines[digest(text)] = true
	}
	return nil
}

func (r *reader) newSettings(statements []statement, file []byte, ledger *ledger) (added []string) {
	current := rules.Compile(rules.File{Name: memory.RulesFile, Data: file})
	private := len(statements) > 0 && r.isPrivateConfig()
	for _, s := range statements {
		alone := compileOne(s.text)
		wanted, has := settingNamed(alone, s.setting), settingNamed(current, s.setting)
		switch {
		case ledger.Lines[digest(s.text)] && !r.opts.Again:
		case s.setting == "" && slices.Contains(current.ClosePhrases(), alone.ClosePhrases()[0]):
		case s.setting != "" && wanted.Value == has.Value:
		case has.SetAt != nil:
			r.report.skip(r.config.file, Diverged, fmt.Sprintf("%s: %s already sets %s, which was kept", s.key, memory.RulesFile, s.setting))
		case private && strings.ContainsAny(s.text, `"/`): // a number or a switch tells nothing
			r.report.skip(r.config.file, NoEquivalent, fmt.Sprintf(
				"%s: this file is private, and %s is the team's; to share it, add: %s", s.key, memory.RulesFile, s.text))
		default:
			added = append(added, s.text)
		}
	}
	return added
}

// isPrivateConfig judges the engine's settings as it would a note in their place.
func (r *reader) isPrivateConfig() bool {
	dir := filepath.Dir(r.config.path)
	f := &sourceFile{path: r.config.path, rel: engineConfigName, folder: &folder{dir: dir}}
	f.place, _ = r.inProject(f.path)
	r.markIgnored(dir, f.path, []*sourceFile{f})
	return r.whyPrivate(f, "") != ""
}

func (r *reader) newRules(file []byte, ledger *ledger) (added []string) {
	current := strings.ReplaceAll(string(file), "\r\n", "\n")
	for _, rule := range r.rules {
		switch {
		case strings.Contains(current, rule.text), ledger.Lines[digest(rule.text)] && !r.opts.Again:
		case strings.Contains("\n"+current, "\nrule "+rules.Quote(rule.name)):
			r.report.skip(rule.file, Diverged, memory.RulesFile+" already has a rule of that name, which was kept")
		case rule.private:
			r.report.skip(rule.file, NoEquivalent, "this hookify rule is private, and "+memory.RulesFile+" is the team's; to share it, add: "+strings.ReplaceAll(rule.text, "\n", "\n    "))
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
