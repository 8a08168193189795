package main

import (
	"fmt"
	"slices"
	"strings"

	"gitmem/internal/config"
	"gitmem/internal/memory"
	"gitmem/internal/search/embed"
	"gitmem/internal/term"
	"gitmem/internal/textutil"
)

type configCmd struct {
	Args  []string `arg:"" optional:"" name:"name [value]" complete:"setting" help:"A setting to print, and a value to give it."`
	Unset bool     `help:"Return the setting to its default."`
	jsonFlag
}

// A configEntry is a setting of either kind: "local" ones are git config on
// this machine, and "team" ones are in gitmem.rules.
type configEntry struct {
	Name  string `json:"name"`
	Value string `json:"value"`
	Scope string `json:"scope"`
	Help  string `json:"help"`
}

func (c *configCmd) Run(e *env) error {
	if len(c.Args) > 1 && (c.Args[0] == "get" || c.Args[0] == "set") {
		c.Args = c.Args[1:]
	}
	if len(c.Args) > 2 || c.Unset && len(c.Args) != 1 {
		return usagef("give a setting's name, and either a value or --unset")
	}
	m, err := e.open()
	if err != nil {
		return err
	}
	entries, err := configEntries(e, m)
	if err != nil {
		return err
	}
	if len(c.Args) == 0 {
		return e.print(c.jsonFlag, entries, func() { e.printConfig(entries) })
	}
	name := c.Args[0]
	team := slices.IndexFunc(entries, func(entry configEntry) bool {
		return entry.Scope == "team" && entry.Name == name
	})
	changing := len(c.Args) == 2 || c.Unset
	setting, isLocal := config.Find(name)
	var entry configEntry
	switch {
	case team >= 0 && changing:
		return fmt.Errorf("%s is a team setting; write `set %s = ...` in %s", name, name, memory.RulesFile)
	case team >= 0:
		entry = entries[team]
	case !isLocal:
		return usagef("no such setting: %s%s", name, settingHint(name, entries))
	case changing:
		return setSetting(e, m, setting, strings.Join(c.Args[1:], ""))
	default:
		entry = configEntry{Name: name, Scope: "local"}
		entry.Value, err = settingText(e, m, setting)
		if err != nil {
			return err
		}
	}
	return e.print(c.jsonFlag, entry, func() { e.stdout.Block(entry.Value + "\n") })
}

func settingText(e *env, m *memory.Memory, s config.Setting) (string, error) {
	if s.Home == config.InRemote {
		return m.RemoteSetting(s.Name)
	}
	return m.Machine(e.ctx).Text(s.Name), nil
}

// setSetting changes a setting of this machine, or unsets it if value is "".
func setSetting(e *env, m *memory.Memory, s config.Setting, value string) error {
	if err := s.Check(value); err != nil {
		return err
	}
	switch {
	case s.Home == config.InRemote:
		return m.SetRemoteSetting(e.ctx, s.Name, value)
	case s.Home == config.InUserConfig:
		return s.SetForUser(e.ctx, value)
	case s.Name == "embed.local" && value == "":
		return embed.StopLocal(e.ctx, m)
	}
	return m.Store.SetConfig(e.ctx, config.Section+s.Name, value)
}

func configEntries(e *env, m *memory.Memory) ([]configEntry, error) {
	if err := m.Machine(e.ctx).Err(); err != nil {
		return nil, err
	}
	var entries []configEntry
	for _, s := range config.Settings() {
		value, err := settingText(e, m, s)
		if err != nil {
			return nil, err
		}
		entries = append(entries, configEntry{s.Name, value, "local", s.Help})
	}
	for _, s := range m.Rules().List() {
		entries = append(entries, configEntry{s.Name, s.Value, "team", s.Help})
	}
	for _, problem := range m.Rules().Problems {
		e.warn(problem)
	}
	return entries, nil
}

func settingHint(name string, entries []configEntry) string {
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name)
	}
	hint := textutil.DidYouMean(name, names)
	return when(hint != "", "; "+hint)
}

func (e *env) printConfig(entries []configEntry) {
	headings := map[string]string{
		"local": "This machine (gitmem config NAME VALUE, or git config gitmem.NAME):",
		"team":  "The team (set NAME = VALUE in " + memory.RulesFile + "):",
	}
	for i, entry := range entries {
		if i == 0 || entries[i-1].Scope != entry.Scope {
			e.stdout.Block(when(entry.Scope == "team", "\n"))
			e.stdout.Styled(term.Bold, "%s\n", headings[entry.Scope])
		}
		e.printf("  %s = %s", entry.Name, entry.Value)
		e.stdout.Styled(term.Dim, "  # %s\n", entry.Help)
	}
}
