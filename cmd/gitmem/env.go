package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"

	"gitmem/internal/client"
	"gitmem/internal/local"
	"gitmem/internal/memory"
	"gitmem/internal/term"
	"gitmem/store"
)

// An env is what a command runs in. Everything printed through it is cleaned;
// see package term.
type env struct {
	ctx            context.Context
	stdin          *bufio.Reader
	stdout, stderr *term.Writer
	// interactive means that a person can answer a question.
	interactive bool
	piped       bool // standard input is a pipe or a file
	global      bool
	command     string

	opened     *memory.Memory
	beforeInit *memory.Library
	warned     sync.Map // the warnings given
}

func newEnv(ctx context.Context, stdin io.Reader, stdout, stderr io.Writer) *env {
	return &env{
		ctx: ctx, stdin: bufio.NewReader(stdin), stdout: term.NewWriter(stdout), stderr: term.NewWriter(stderr),
		interactive: term.Is(stdin) && term.Is(stderr), piped: isPiped(stdin),
	}
}

func isPiped(stdin io.Reader) bool {
	file, ok := stdin.(*os.File)
	if !ok {
		return false
	}
	info, err := file.Stat()
	return err == nil && (info.Mode()&os.ModeNamedPipe != 0 || info.Size() > 0)
}

func (e *env) close() {
	if e.beforeInit != nil {
		e.beforeInit.Close()
	}
	if e.opened != nil {
		e.opened.Close()
		// The end of a session does this too, but a store may be used without sessions.
		if s := e.opened.Store; s.NeedsMaintenance() {
			_ = local.Start(s.Dir(), local.Request{Jobs: []local.Job{local.MaintainJob}})
		}
	}
}

// options names the agent session that is running this command, if one is.
func (e *env) options() memory.Options {
	opts := memory.Options{Warn: e.warn}
	opts.Client, opts.Session = client.Running()
	opts.Session = cmp.Or(os.Getenv("GITMEM_SESSION"), opts.Session)
	return opts
}

// open returns the memory as it is committed. It suits commands that write,
// since every write first commits what was changed in the folder.
func (e *env) open() (m *memory.Memory, err error) {
	if e.opened != nil {
		return e.opened, nil
	}
	if e.global {
		m, err = memory.OpenPersonal(e.ctx, e.options())
	} else {
		m, err = memory.Open(".", e.options())
	}
	if err != nil {
		return nil, err
	}
	e.opened = m
	_ = m.NoteProject() // only a convenience, and the store may be read-only
	e.restoreSetup(m)
	e.receive(m)
	return m, nil
}

// memory is open for commands that read: it commits what was changed in the
// folder, and says what could not be.
func (e *env) memory() (*memory.Memory, error) {
	m, pending, err := e.refreshed()
	for i := range pending.Held[:min(len(pending.Held), maxWarnings)] {
		e.warn(fmt.Errorf("not committed: %w", &pending.Held[i]))
	}
	if more := len(pending.Held) - maxWarnings; more > 0 {
		e.warn(fmt.Errorf("and %d more; see `gitmem status`", more))
	}
	if len(pending.Missing) > 0 {
		e.warn(errors.New(missingAdvice(pending.Missing)))
	}
	return m, err
}

// library is memory for commands that also work before init.
func (e *env) library() (*memory.Library, error) {
	m, err := e.memory()
	if errors.Is(err, memory.ErrNotInitialized) {
		e.beforeInit, err = memory.OpenBeforeInit(".", e.options())
		return e.beforeInit, err
	} else if err != nil {
		return nil, err
	}
	return m.Library, nil
}

const maxWarnings = 5

func (e *env) refreshed() (*memory.Memory, store.Pending, error) {
	m, err := e.open()
	if err != nil {
		return nil, store.Pending{}, err
	}
	pending, err := m.Refresh(e.ctx)
	if err != nil {
		// What is committed can still be read.
		e.warn(fmt.Errorf("changes in the lessons folder were not committed: %w", err))
	}
	return m, pending, nil
}

// ask returns a person's answer, or "" if there is nobody to ask.
func (e *env) ask(question string) string {
	if !e.interactive {
		return ""
	}
	e.stderr.Printf("%s ", question)
	answer, _ := e.stdin.ReadString('\n')
	return strings.TrimSpace(answer)
}

func (e *env) confirm(question string) bool {
	answer := strings.ToLower(e.ask(question + " [y/N]"))
	return answer == "y" || answer == "yes"
}

// readInput reads a file, or standard input for "-", up to limit bytes.
func (e *env) readInput(name string, limit int64) ([]byte, error) {
	var in io.Reader = e.stdin
	if name != "-" {
		file, err := os.Open(name)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		in = file
	}
	data, err := io.ReadAll(io.LimitReader(in, limit+1))
	if int64(len(data)) > limit {
		return nil, fmt.Errorf("the input is over the limit of %d MiB", limit>>20)
	}
	return data, err
}

// words joins a command's arguments, or reads standard input if they are "-".
func (e *env) words(args []string, limit int64) (string, error) {
	if len(args) != 1 || args[0] != "-" {
		return strings.Join(args, " "), nil
	}
	data, err := e.readInput("-", limit)
	return string(data), err
}
