package main

import (
	"os"

	"gitmem/internal/memory"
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
	prompt, err := e.textOf(c.Prompt, maxPrompt)
	if err != nil {
		return err
	}
	m, err := e.openToRead()
	if err != nil {
		return err
	}
	outcome, err := e.previewPrompt(m, prompt)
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
				e.printf("- %s: %s [given at the session's start]\n", lesson.ID, lesson.Description)
			}
		}
	})
}

// previewPrompt returns what the prompt hook would give a fresh session in the working directory.
func (e *env) previewPrompt(m *memory.Memory, prompt string) (recall.Outcome, error) {
	dir, err := os.Getwd()
	if err != nil {
		return recall.Outcome{}, err
	}
	return recall.Preview(e.ctx, m.Library, recall.Event{Moment: recall.AtPrompt, Dir: dir, Prompt: prompt})
}
