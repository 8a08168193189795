package main

import (
	"errors"
	"strings"

	"gitmem/internal/memory"
)

type retireCmd struct {
	ID        string   `arg:"" help:"An id, or a unique stem or name."`
	Words     []string `arg:"" optional:"" name:"reason" help:"Why it no longer holds."`
	Reason    string   `short:"m" placeholder:"TEXT" help:"The same, as a flag."`
	InvalidAt string   `placeholder:"DATE" help:"When it stopped being true; today by default."`
	jsonFlag
}

func (c *retireCmd) Run(e *env) error {
	invalidAt, err := dateFlag("--invalid-at", c.InvalidAt)
	if err != nil {
		return err
	}
	words := strings.Join(c.Words, " ")
	m, err := e.open()
	if err != nil {
		return err
	}
	if e.warnOfRules(m, c.ID) && e.interactive && !e.confirm("Retire it all the same?") {
		return errors.New("nothing was retired")
	}
	written, err := m.Retire(e.ctx, c.ID, invalidAt, c.Reason+" "+words)
	if err != nil {
		return err
	}
	return e.printWritten(c.jsonFlag, "Retired", written)
}

type rmCmd struct {
	IDs   []string `arg:"" name:"id" help:"Ids, or unique stems or names."`
	Force bool     `short:"f" help:"Remove a lesson even if a rule names it."`
	jsonFlag
}

func (c *rmCmd) Run(e *env) error {
	m, err := e.open()
	if err != nil {
		return err
	}
	if e.warnOfRules(m, c.IDs...) && !c.Force && !e.confirm("Remove all the same?") {
		return errors.New("nothing was removed; change the rule first, or add --force")
	}
	written, err := m.Remove(e.ctx, c.IDs...)
	if err != nil {
		return err
	}
	return e.printIDs(c.jsonFlag, "Removed", written)
}

// warnOfRules says which of some lessons a rule names, and reports whether any is.
func (e *env) warnOfRules(m *memory.Memory, refs ...string) bool {
	warnings := m.NamedByRules(e.ctx, refs...)
	for _, warning := range warnings {
		e.warn(errors.New(warning))
	}
	return len(warnings) > 0
}
