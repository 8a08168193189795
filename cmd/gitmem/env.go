package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"

	"gitmem/internal/client"
	"gitmem/internal/client/setup"
	"gitmem/internal/local"
	"gitmem/internal/memory"
	"gitmem/internal/session"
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

// options returns the options to open a memory with. They name the agent session that runs this command, if
// one does.
func (e *env) options() memory.Options {
	opts := memory.Options{Warn: e.warn, Work: session.Work, Forget: session.Forget}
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
	joined := false
	if e.global {
		m, err = memory.OpenPersonal(e.ctx, e.options())
	} else {
		m, joined, err = memory.OpenOrJoin(e.ctx, ".", e.options())
	}
	if err != nil {
		return nil, err
	}
	if joined {
		e.stderr.Printf("gitmem: using the memory that this clone has fetched; `gitmem init` connects your agents to it\n")
	}
	e.opened = m
	_ = m.NoteProject() // only a convenience, and the store may be read-only
	e.restoreSetup(m)
	e.mergeFetched(m)
	return m, nil
}

// openToRead opens the memory for a command that reads. It commits what was changed in the folder, and warns
// of what could not be.
func (e *env) openToRead() (*memory.Memory, error) {
	m, pending, err := e.openRefreshed()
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

// openLibrary is [env.openToRead] for a command that needs no store, and so makes none before init.
func (e *env) openLibrary() (*memory.Library, error) {
	m, err := memory.Open(".", e.options())
	if err == nil {
		m.Close()
	} else if errors.Is(err, memory.ErrNotInitialized) && !e.global {
		e.beforeInit, err = memory.OpenBeforeInit(".", e.options())
		return e.beforeInit, err
	}
	m, err = e.openToRead()
	if err != nil {
		return nil, err
	}
	return m.Library, nil
}

// maxWarnings is how many warnings of one kind a command prints.
const maxWarnings = 5

// openRefreshed is [env.openToRead] for a command that itself reports the files that were not committed.
func (e *env) openRefreshed() (*memory.Memory, store.Pending, error) {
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

// restoreSetup puts back the clients' settings that `git clean` removed. A failure is only a warning, so that
// the user's command still runs.
func (e *env) restoreSetup(m *memory.Memory) {
	if written, err := setup.Restore(e.ctx, m); err != nil {
		e.warn(fmt.Errorf("the clients' settings lack gitmem and could not be restored: %w", err))
	} else if len(written) > 0 {
		e.stderr.Printf("gitmem: restored %s\n", listFiles(written))
	}
}

// mergeFetched merges the lessons that the project's own fetch has brought, and tells a person what is new.
func (e *env) mergeFetched(m *memory.Memory) {
	// sync lists for itself all that comes, and git calls its hooks in the middle of a merge.
	if e.command == "sync" || e.command == "git-hook" {
		return
	}
	if err := m.Receive(e.ctx); err != nil {
		e.warn(fmt.Errorf("the fetched lessons were not merged: %w", err))
	}
	// The output of an agent's command does not reach the user; the next hook's does.
	if e.options().Client != "" {
		return
	}
	lines, _ := m.TakeNews(e.ctx) // the store may be read-only
	for _, line := range lines {
		e.stderr.Printf("%s\n", line)
	}
}
