package hooks

import (
	"strings"

	"gitmem/internal/client"
	"gitmem/internal/term"
)

// mayBeTemporary is true in CI, in a cloud session, and in any clone in which nobody has run init.
func mayBeTemporary(e *event) bool { return client.OnTemporaryMachine() || e.memory.Link().Guest }

// handOverLessons sends or prints the new lessons at each stop, since any may be the machine's last.
func handOverLessons(e *event) error {
	text, err := e.memory.HandOver(e.ctx, client.InCI())
	if text != "" {
		var cleaned strings.Builder
		term.NewWriter(&cleaned).Block(text) // a CI runner obeys commands in its log
		e.toUser = append(e.toUser, cleaned.String())
	}
	return err
}
