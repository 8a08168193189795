// Package doctor checks what the hooks really use, from the clients' settings
// down to each lesson. Call [Examine].
package doctor

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"gitmem/internal/client/setup"
	"gitmem/internal/memory"
	"gitmem/internal/project"
)

// A Status says how a check went.
type Status string

// Only Failed means that memory does not work as it should.
const (
	OK      Status = "ok"
	Fixed   Status = "fixed"
	Warning Status = "warning"
	Failed  Status = "failed"
)

// A Finding is one result of a check.
type Finding struct {
	Check   string `json:"check"`
	Status  Status `json:"status"`
	Message string `json:"message"`
	Remedy  string `json:"remedy,omitempty"`
}

// runFix is the remedy of all that Examine can mend.
const runFix = "run `gitmem doctor --fix`"

// An exam is one pass over all checks.
type exam struct {
	ctx      context.Context
	m        *memory.Memory
	findings []Finding
}

func (e *exam) ok(check, format string, args ...any) { e.add(OK, check, "", format, args...) }

func (e *exam) add(status Status, check, remedy, format string, args ...any) {
	e.findings = append(e.findings, Finding{check, status, fmt.Sprintf(format, args...), remedy})
}

// Examine checks the project that holds dir. With fix it registers gitmem again
// where that is what is wrong; it never resets, forces or deletes.
func Examine(ctx context.Context, dir string, opts memory.Options, fix bool) []Finding {
	e := &exam{ctx: ctx}
	m, err := memory.Open(dir, opts)
	switch {
	case errors.Is(err, project.ErrNotFound) || err == nil && m.Project == nil:
		e.add(Failed, "store", "run doctor inside your project", "this is not a project's git repository")
	case errors.Is(err, memory.ErrNotInitialized):
		e.add(Failed, "store", "run `gitmem init`", "this project has no memory yet")
	case err != nil:
		e.add(Failed, "store", "put the store back, or run `gitmem init` to start a new one there", "%v", err)
	}
	e.m = m
	if m != nil {
		defer m.Close()
	}
	if len(e.findings) > 0 {
		return e.findings
	}
	before := e.run()
	if !fix || !slices.ContainsFunc(before, func(f Finding) bool { return f.Remedy == runFix }) {
		return before
	}
	_, err = setup.Repair(ctx, m)
	after := e.run()
	if err != nil {
		after = append(after, Finding{"fix", Failed, err.Error(), "mend that, then " + runFix})
	}
	var fixed []Finding
	for _, f := range before {
		if f.Remedy == runFix && !slices.Contains(after, f) {
			fixed = append(fixed, Finding{Check: f.Check, Status: Fixed, Message: f.Message})
		}
	}
	return append(fixed, after...)
}

func (e *exam) run() []Finding {
	e.findings = nil
	e.checkClients()
	e.checkRules()
	if e.checkStore() {
		e.checkActivity()
		e.checkMeaning()
	}
	return e.findings
}
