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
	"gitmem/internal/project"
	"gitmem/rules"
)

// carryOver appends to gitmem.rules the statements that change something. It
// leaves alone what the file already sets, and what the user has taken out.
func (c *engineConfig) carryOver(report *Report, into *project.Project, opts Options, ledger *ledger) error {
	statements := c.statements(report)
	if into == nil || into.Bare {
		report.note("the settings in %s need a project to go to", c.file)
		return nil
	}
	path := filepath.Join(into.Root, memory.RulesFile)
	data, err := readLimited(path, lesson.MaxSize)
	if err != nil && !errors.Is(err, fs.ErrNotExist) || len(data) > lesson.MaxSize || slices.Contains(data, 0) {
		report.skip(c.file, Unreadable, "settings can be added only to a "+memory.RulesFile+" that is a plain UTF-8 file")
		return nil
	}
	current := rules.Compile(rules.File{Name: memory.RulesFile, Data: data})
	for _, s := range statements {
		alone := compileOne(s.text)
		wanted, has := settingNamed(alone, s.setting), settingNamed(current, s.setting)
		switch {
		case ledger.Lines[digest(s.text)] && !opts.Again:
		case s.setting == "" && slices.Contains(current.ClosePhrases(), alone.ClosePhrases()[0]):
		case s.setting != "" && wanted.Value == has.Value:
		case has.SetAt != nil:
			report.skip(c.file, Diverged, fmt.Sprintf("%s: %s already sets %s, which was kept", s.key, memory.RulesFile, s.setting))
		default:
			report.Settings = append(report.Settings, s.text)
		}
	}
	if opts.DryRun || report.Settings == nil {
		return nil
	}
	addition := "# From " + engineConfigName + "\n" + strings.Join(report.Settings, "\n") + "\n"
	if len(data) > 0 {
		addition = "\n" + addition
		if data[len(data)-1] != '\n' {
			addition = "\n" + addition
		}
	}
	if strings.Contains(string(data), "\r\n") {
		addition = strings.ReplaceAll(addition, "\n", "\r\n")
	}
	if err := fsutil.Rewrite(path, append(data, addition...)); err != nil {
		return err
	}
	for _, text := range report.Settings {
		ledger.Lines[digest(text)] = true
	}
	return nil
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
