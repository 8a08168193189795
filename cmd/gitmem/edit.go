package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"runtime"

	"gitmem/internal/fsutil"
	"gitmem/internal/lesson"
	"gitmem/internal/memory"
)

type editCmd struct {
	ID   string `arg:"" help:"An id, or a unique stem or name."`
	Base string `placeholder:"REV" help:"The rev that your text started from; changes made since are merged in."`
	File string `placeholder:"FILE|-" help:"The whole new file. Without it, $EDITOR opens."`
	jsonFlag
}

func (c *editCmd) Run(e *env) error {
	m, err := e.open()
	if err != nil {
		return err
	}
	written, err := c.edit(e, m)
	if err != nil {
		return err
	}
	return e.printWritten(c.jsonFlag, "Saved", written)
}

func (c *editCmd) edit(e *env, m *memory.Memory) (memory.Written, error) {
	if c.File == "" {
		return e.editInEditor(m, c.ID, c.Base)
	}
	data, err := e.readInput(c.File, lesson.MaxSize)
	if err != nil {
		return memory.Written{}, err
	}
	return m.Edit(e.ctx, memory.Source{ID: c.ID, Base: c.Base}, data)
}

// editInEditor lets the user edit a lesson in their editor. It works on a copy, so that a parallel change is
// merged and not overwritten.
func (e *env) editInEditor(m *memory.Memory, ref, base string) (memory.Written, error) {
	editor := cmp.Or(os.Getenv("VISUAL"), os.Getenv("EDITOR"))
	if editor == "" {
		return memory.Written{}, usagef("set $EDITOR, or give the new text with --file")
	}
	if _, err := m.Refresh(e.ctx); err != nil {
		return memory.Written{}, err
	}
	source, err := m.Source(e.ctx, ref)
	if err != nil {
		return memory.Written{}, err
	}
	edited, err := runEditor(editor, path.Base(source.ID)+".md", source.Data)
	if err != nil && (edited == nil || bytes.Equal(edited, source.Data)) {
		return memory.Written{}, err
	}
	var written memory.Written
	if err == nil {
		source.Base = cmp.Or(base, source.Base)
		written, err = m.Edit(e.ctx, source, edited)
	}
	if err != nil && !errors.Is(err, memory.ErrConflict) {
		err = fmt.Errorf("%w; your text is kept in %s", err, m.KeepRefused(source.ID, edited))
	}
	return written, err
}

// runEditor opens data in an editor, as a temporary file. It returns what the file holds afterwards, even if
// the editor failed.
func runEditor(editor, name string, data []byte) ([]byte, error) {
	dir, err := os.MkdirTemp("", "gitmem-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	file := filepath.Join(dir, name)
	if err := os.WriteFile(file, data, 0o600); err != nil {
		return nil, err
	}
	// As in git, the variable is a shell command and the file its argument.
	cmd := exec.Command("sh", "-c", editor+` "$@"`, editor, file)
	if _, err := exec.LookPath("sh"); err != nil && runtime.GOOS == "windows" {
		cmd = exec.Command(editor, file)
	}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	err = cmd.Run()
	if err != nil {
		err = fmt.Errorf("editor %s: %w", editor, err)
	}
	edited, readErr := fsutil.ReadTracked(file)
	return edited, errors.Join(err, readErr)
}
