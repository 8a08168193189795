package main

import (
	"gitmem/internal/client/setup"
	"gitmem/internal/term"
)

type doctorCmd struct {
	Fix bool `help:"Mend what is safe to mend."`
	jsonFlag
}

func (c *doctorCmd) Run(e *env) error {
	if _, err := e.setupProject(); err != nil {
		return err
	}
	findings := setup.Doctor(e.ctx, ".", e.options(), c.Fix)
	if err := e.print(c.jsonFlag, findings, func() { e.printFindings(findings) }); err != nil {
		return err
	}
	for _, f := range findings {
		if f.Status == setup.Failed {
			return exitError(exitFailed)
		}
	}
	return nil
}

func (e *env) printFindings(findings []setup.Finding) {
	for _, f := range findings {
		style := term.Yellow
		if f.Status == setup.OK || f.Status == setup.Fixed {
			style = term.Dim
		}
		e.stdout.Styled(style, "%s", f.Status)
		e.printf("%*s%-10s %s\n", len("warning ")-len(f.Status), "", f.Check, f.Message)
		if f.Remedy != "" {
			e.printf("%19s%s\n", "-> ", f.Remedy)
		}
	}
}
