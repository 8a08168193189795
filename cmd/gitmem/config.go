package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"gitmem/internal/cli/term"
	"gitmem/internal/memory"
	"gitmem/internal/text/suggest"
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
	team := slices.IndexFunc(entries, func(entry configEntry) bool { return entry.Scope == "team" && entry.Name == name })
	entry := configEntry{Name: name, Scope: "local"}
	switch changing := len(c.Args) == 2 || c.Unset; {
	case changing && team >= 0:
		return fmt.Errorf("%s is a team setting; write `set %s = ...` in %s", name, name, memory.RulesFile)
	case changing:
		err = m.SetSetting(e.ctx, name, strings.Join(c.Args[1:], ""))
	case team >= 0:
		entry = entries[team]
	default:
		entry.Value, err = m.Setting(e.ctx, name)
	}
	if errors.Is(err, memory.ErrUnknownSetting) {
		return usagef("%w%s", err, settingHint(name, entries))
	}
	if err != nil || len(c.Args) == 2 || c.Unset {
		return err
	}
	return e.print(c.jsonFlag, entry, func() { e.printf("%s\n", entry.Value) })
}

func configEntries(e *env, m *memory.Memory) ([]configEntry, error) {
	local, err := m.Settings(e.ctx)
	var entries []configEntry
	for _, s := range local {
		entries = append(entries, configEntry{s.Name, s.Value, "local", s.Help})
	}
	for _, s := range m.Rules().List() {
		entries = append(entries, configEntry{s.Name, s.Value, "team", s.Help})
	}
	for _, problem := range m.Rules().Problems {
		e.warn(problem)
	}
	return entries, err
}

func settingHint(name string, entries []configEntry) string {
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name)
	}
	hint := suggest.DidYouMean(name, names)
	return when(hint != "", "; "+hint)
}

func (e *env) printConfig(entries []configEntry) {
	headings := map[string]string{
		"local": "This machine (gitmem config NAME VALUE, or git config gitmem.NAME):\n",
		"team":  "\nThe team (set NAME = VALUE in " + memory.RulesFile + "):\n",
	}
	for i, entry := range entries {
		if i == 0 || entries[i-1].Scope != entry.Scope {
			e.stdout.Styled(term.Bold, headings[entry.Scope])
		}
		e.printf("  %s = %s", entry.Name, entry.Value)
		e.stdout.Styled(term.Dim, "  # "+entry.Help+"\n")
	}
}
