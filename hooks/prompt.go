package hooks

import (
	"context"

	"gitmem/internal/recall"
)

// A promptTrigger recalls lessons for what the user typed.
type promptTrigger struct {
	triggers triggers
	touched  []string // the session's files
	answer   string   // the end of its agent's last one

	closes bool // set by decide
}

func (p *promptTrigger) decide(ctx context.Context) (answer, error) {
	e := p.triggers.call
	d, err := p.triggers.decide(ctx, recall.Event{
		Moment: recall.AtPrompt, Dir: e.Cwd, Prompt: e.Prompt, Touched: p.touched, Answer: p.answer, Call: e.located,
	})
	p.closes = d.Closes
	return p.triggers.give(d), err
}
