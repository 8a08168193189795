package main

import (
	"os"

	"gitmem/internal/recall"
)

type recallCmd struct {
	Prompt []string `arg:"" optional:"" help:"The prompt; standard input by default."`
	jsonFlag
}

func (c *recallCmd) Run(e *env) error {
	if len(c.Prompt) == 0 {
		if e.interactive {
			return usagef("give a prompt")
		}
		c.Prompt = []string{"-"}
	}
	prompt, err := e.words(c.Prompt, maxPrompt)
	if err != nil {
		return err
	}
	m, err := e.memory()
	if err != nil {
		return err
	}
	dir, err := os.Getwd()
	if err != nil {
		return err
	}
	outcome, err := recall.Preview(e.ctx, m.Library, recall.Event{Moment: recall.AtPrompt, Dir: dir, Prompt: prompt})
	if err != nil {
		return err
	}
	recalled := outcome.Recalled()
	return e.print(c.jsonFlag, recalled, func() {
		if outcome.Text != "" {
			e.stdout.Block(outcome.Text + "\n")
		}
		for _, lesson := range recalled {
			if lesson.GivenAtStart {
				e.printf("- %s (%s): %s [given at the session's start]\n", lesson.ID, lesson.File, lesson.Description)
			}
		}
	})
}
