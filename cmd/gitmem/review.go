package main

import (
	"errors"
	"os"
	"strings"
	"time"
	"unicode"

	xterm "golang.org/x/term"

	"gitmem/internal/cli/term"
	"gitmem/internal/lesson"
	"gitmem/internal/memory"
	"gitmem/internal/upkeep"
	"gitmem/internal/upkeep/agenda"
)

type reviewCmd struct {
	List bool `help:"Print the queue, as without a terminal."`
	jsonFlag
}

func (c *reviewCmd) Run(e *env) error {
	m, err := e.memory()
	if err != nil {
		return err
	}
	queue, err := agenda.List(e.ctx, m)
	if err != nil {
		return err
	}
	if len(queue) == 0 || c.List || c.JSON || !e.interactive || !term.Is(e.stdout.Raw) {
		return printList(e, c.jsonFlag, queue, "Nothing to review.", e.printEntry)
	}
	return e.review(m, queue)
}

func (e *env) printEntry(entry upkeep.Entry) {
	entry.CodeChanged = nil // the reasons say so
	e.printItem(entry.Item)
	for _, reason := range entry.Reasons {
		e.printf("  %s: %s\n", entry.Kind, reason)
	}
}

// key reads one key press, without waiting for Enter. Ctrl-C, Ctrl-D and the
// end of input read as q.
func (e *env) key(prompt string) rune {
	if fd := int(os.Stdin.Fd()); e.interactive {
		if state, err := xterm.MakeRaw(fd); err == nil {
			defer e.printf("\n")
			defer func() { _ = xterm.Restore(fd, state) }()
		}
	}
	e.stdout.Styled(term.Yellow, prompt+" ")
	key, _, err := e.stdin.ReadRune()
	switch {
	case err != nil || key == 'C'-'@' || key == 'D'-'@':
		return 'q'
	case key == '\x1b':
		// The left arrow ends in D, which must not pass for delete.
		_, _ = e.stdin.Discard(e.stdin.Buffered())
	}
	return unicode.ToLower(key)
}

// previewLines keeps a lesson and its question on one screen.
const previewLines = 12

var errQuit = errors.New("the person has had enough")

func (e *env) review(m *memory.Memory, queue []upkeep.Entry) error {
	done := 0
	for i, entry := range queue {
		e.printf("\n[%d/%d] ", i+1, len(queue))
		settled, err := e.reviewEntry(m, entry)
		if errors.Is(err, errQuit) {
			break
		} else if err != nil {
			e.warn(err)
		} else if settled {
			done++
		}
	}
	e.printf("\nSettled %d of %d. `gitmem undo` reverts the last change.\n", done, len(queue))
	return nil
}

func (e *env) reviewEntry(m *memory.Memory, entry upkeep.Entry) (settled bool, err error) {
	switch entry.Kind {
	case agenda.Conflict:
		return e.reviewConflict(m, entry)
	case agenda.KeptBack:
		return e.reviewKeptBack(m, entry)
	case agenda.Candidate:
		return e.reviewCandidate(m, entry.ID)
	case agenda.Dream:
		return e.reviewDream(m)
	}
	d, err := m.Get(e.ctx, entry.ID, memory.View{})
	if err != nil {
		return false, err
	}
	e.printEntry(entry)
	if lines := strings.Split(strings.TrimSpace(d.Body), "\n"); lines[0] != "" {
		e.printf("\n    %s\n%s", strings.Join(lines[:min(len(lines), previewLines)], "\n    "), when(len(lines) > previewLines, "    …\n"))
	}
	return e.decide(m, entry, d)
}

// decide asks about one lesson until something has been done with it. Its only error is errQuit.
func (e *env) decide(m *memory.Memory, entry upkeep.Entry, d *memory.Detail) (settled bool, _ error) {
	prompt := "[k]eep [e]dit [r]etire [d]elete " + when(d.Private, "[s]hare") + when(!d.Private, "[p]rivate") + " [v]iew [n]ext [q]uit"
	for {
		var err error
		switch key := e.key(prompt); key {
		case 'q':
			return false, errQuit
		case 'n', ' ':
			return false, nil
		case 'v':
			e.printf("%s\n", memory.Text(d.Raw))
		default:
			settled, err = e.act(m, &entry, key)
			if err == nil && settled {
				err = upkeep.MarkReviewed(m, entry)
			}
		}
		if err != nil {
			e.warn(err)
		} else if settled {
			return true, nil
		}
	}
}

func (e *env) act(m *memory.Memory, entry *upkeep.Entry, key rune) (done bool, err error) {
	switch {
	case key == 'k':
		err = upkeep.Keep(e.ctx, m, *entry)
	case key == 'e':
		_, err = e.editInEditor(m, entry.ID, "")
	case key == 'r' && entry.Status != lesson.Archived:
		_, err = m.Writer().Retire(e.ctx, entry.ID, time.Time{})
	case key == 'd' && e.key("Delete "+entry.ID+"? [y/N]") == 'y':
		_, err = m.Writer().Remove(e.ctx, entry.ID)
	case key == 's' && entry.Private && e.key("Share "+entry.ID+" with the team? [y/N]") == 'y':
		var ids []string
		ids, err = m.Writer().Share(e.ctx, entry.ID)
		if err == nil {
			entry.ID = ids[0]
		}
	case key == 'p' && !entry.Private:
		var withdrawn memory.Withdrawn
		withdrawn, err = m.Writer().Unshare(e.ctx, entry.ID)
		if len(withdrawn.PushedTo) > 0 {
			e.printf("It is private from now on, but earlier versions were pushed to %s.\n", strings.Join(withdrawn.PushedTo, ", "))
		}
	default:
		return false, nil
	}
	return true, err
}
