package main

import (
	"fmt"
	"strings"

	"gitmem/internal/index/cue"
	"gitmem/internal/term"
	"gitmem/internal/textutil"
	"gitmem/rules"
)

type showCmd struct {
	ID  string `arg:"" help:"An id, or a unique stem or name."`
	Raw bool   `help:"Print the file byte for byte, unless the output is a terminal."`
	viewFlags
	jsonFlag
}

func (c *showCmd) Run(e *env) error {
	view, err := c.view()
	if err != nil {
		return err
	}
	m, err := e.openToRead()
	if err != nil {
		return err
	}
	d, err := m.Get(e.ctx, c.ID, view)
	if err != nil {
		return err
	}
	if c.Raw && !c.JSON && !term.Is(e.stdout.Raw) {
		_, err := e.stdout.Raw.Write(d.Raw)
		return err
	}
	for i := range d.Warnings {
		e.warn(&d.Warnings[i])
	}
	return e.print(c.jsonFlag, d, func() {
		if len(d.SupersededBy) > 0 {
			e.warn(fmt.Errorf("%s is superseded by %s", d.ID, strings.Join(d.SupersededBy, ", ")))
		}
		for _, p := range rules.OfLesson(d.Lesson).Problems {
			e.warn(fmt.Errorf("%s: the line `%s` of when does not work: %s", d.ID, p.Source, p.Message))
		}
		if d.Unlanded != "" {
			e.warn(fmt.Errorf("%s is unlanded: this checkout lacks the work of the branch %s", d.ID, d.Unlanded))
		}
		if d.CodeChanged != nil {
			e.warn(fmt.Errorf("%s: %s; see `gitmem stale`", d.ID, d.CodeChanged.Note()))
		}
		e.stdout.Block(strings.TrimSuffix(textutil.Readable(d.Raw), "\n") + "\n")
		if !c.Raw {
			e.printCues(d.Cues)
		}
	})
}

// printCues lists the most telling cues of each kind.
func (e *env) printCues(cues []cue.Cue) {
	const maxListed = 8
	if len(cues) > 0 {
		e.stdout.Styled(term.Dim, "\nCues, derived from the lesson:\n")
	}
	for _, kind := range []cue.Kind{cue.File, cue.LearnedIn, cue.Name, cue.Command, cue.Step} {
		var texts []string
		for _, c := range cues {
			if c.Kind == kind {
				texts = append(texts, c.Text+when(c.Warned, " (warned against)"))
			}
		}
		if len(texts) > maxListed {
			texts = append(texts[:maxListed], fmt.Sprintf("and %d more", len(texts)-maxListed))
		}
		if len(texts) > 0 {
			e.printf("  %-8s %s\n", kind, strings.Join(texts, ", "))
		}
	}
}
