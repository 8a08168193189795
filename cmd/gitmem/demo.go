package main

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"gitmem/internal/cli/demo"
	"gitmem/internal/cli/term"
)

type demoCmd struct {
	Keep bool `help:"Leave the temporary project in place, to try commands in."`
	jsonFlag
}

func (c *demoCmd) Run(e *env) error {
	play, err := demo.Run(e.ctx, c.Keep)
	if err != nil {
		return err
	}
	return e.print(c.jsonFlag, play, func() {
		e.printf("A temporary web shop with %s in its memory.\nThe agent is scripted; the hooks and git are real.\n", count(play.Lessons, "lesson"))
		for i, scene := range play.Scenes {
			e.stdout.Styled(term.Bold, "\n%d. %s\n", i+1, scene.Title)
			for _, line := range scene.Lines {
				e.printDemoLine(line)
			}
		}
		if !c.Keep {
			e.printf("\nNothing was left behind; `gitmem demo --keep` leaves the project to play with.\nTo start for real, run `gitmem init` in a repository of yours.\n")
			return
		}
		e.printf("\nThe project is kept. Try:\n")
		for _, command := range []string{"list", "log", "recall how do we deploy to production", "ui"} {
			e.printf("  gitmem -C %s %s\n", shellWord(play.Project), command)
		}
		e.printf("Delete %s when you are done.\n", play.Folder)
	})
}

func shellWord(text string) string {
	if quoted, err := syntax.Quote(text, syntax.LangPOSIX); err == nil {
		return quoted
	}
	return text
}

// demoWidth and the column of speakers fill a terminal of 80.
const demoWidth = 69

func (e *env) printDemoLine(line demo.Line) {
	colour := term.Yellow
	switch line.Who {
	case demo.User:
		colour = term.Bold
	case demo.Gitmem:
		colour = term.Green
	}
	who := line.Who
	for paragraph := range strings.SplitSeq(line.Text, "\n") {
		for _, row := range wrap(paragraph, demoWidth) {
			e.stdout.Styled(colour, "%8s │ ", who)
			who = ""
			if line.Remark {
				e.stdout.Styled(term.Dim, "(%s)\n", row)
			} else {
				e.printf("%s\n", row)
			}
		}
	}
}

// wrap breaks a line at spaces, and indents the later rows under its text.
func wrap(line string, width int) (rows []string) {
	indent := strings.Repeat(" ", len(line)-len(strings.TrimLeft(line, " ->")))
	for len(line) > width {
		at := strings.LastIndexByte(line[:width+1], ' ')
		if at <= len(indent) {
			break
		}
		rows, line = append(rows, line[:at]), indent+line[at+1:]
	}
	return append(rows, line)
}
