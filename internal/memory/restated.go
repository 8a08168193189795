package memory

import (
	"context"
	"fmt"
	"slices"
	"strings"
)

// checkRestated keeps an add from being lost when its body is stored already.
// A new description is a conflict; other new keys are named in a warning.
func (w *Memory) checkRestated(ctx context.Context, id string, d Draft) error {
	stored, err := w.Get(ctx, id, View{})
	if err != nil {
		return err
	}
	if !slices.Equal(wordsOf(d.Description), wordsOf(stored.Description)) {
		return fmt.Errorf("%w: %s has this body already, described as %q; edit it, or add this one with --supersedes %[2]s or an id of its own",
			ErrConflict, id, stored.Description)
	}
	var ignored []string
	for _, key := range []struct {
		name    string
		differs bool
	}{
		{"type", d.Type != "" && !strings.EqualFold(d.Type, stored.Type)},
		{"topic", d.Topic != "" && d.Topic != stored.Topic},
		{"project", d.Project != "" && d.Project != stored.Project},
		{"valid_at", len(d.Supersedes) == 0 && !d.ValidAt.IsZero() && Date(d.ValidAt).String() != stored.ValidAt.String()},
		{"pinned", d.Pinned && !stored.Pinned},
		{"sensitive", d.Sensitive && !stored.Sensitive},
	} {
		if key.differs {
			ignored = append(ignored, key.name)
		}
	}
	if len(ignored) > 0 {
		w.Warn(fmt.Errorf("%s says the same, so it keeps its own %s; edit it to change that", id, strings.Join(ignored, ", ")))
	}
	return nil
}
