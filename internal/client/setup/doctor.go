package setup

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"gitmem/internal/git"
	"gitmem/internal/memory"
	"gitmem/internal/project"
)

// An Outcome says how a check went.
type Outcome string

// Only Failed means that memory does not work as it should.
const (
	OK      Outcome = "ok"
	Fixed   Outcome = "fixed"
	Warning Outcome = "warning"
	Failed  Outcome = "failed"
)

// A Finding is one result of a check.
type Finding struct {
	Check   string  `json:"check"`
	Status  Outcome `json:"status"`
	Message string  `json:"message"`
	Remedy  string  `json:"remedy,omitempty"`
}

// runFix is the remedy of all that Doctor can mend.
const runFix = "run `gitmem doctor --fix`"

// An exam is one pass over all checks.
type exam struct {
	ctx      context.Context
	m        *memory.Memory
	findings []Finding
}

func (e *exam) ok(check, format string, args ...any) { e.add(OK, check, "", format, args...) }

func (e *exam) add(status Outcome, check, remedy, format string, args ...any) {
	e.findings = append(e.findings, Finding{check, status, fmt.Sprintf(format, args...), remedy})
}

// maxNamed is how many faults of one kind are listed before the rest are counted.
const maxNamed = 10

func (e *exam) addEach(status Outcome, check, remedy string, faults []string) {
	for _, fault := range faults[:min(len(faults), maxNamed)] {
		e.add(status, check, remedy, "%s", fault)
	}
	if more := len(faults) - maxNamed; more > 0 {
		e.add(status, check, remedy, "and %d more", more)
	}
}

// Doctor checks what the hooks really use in the project that holds dir, from the
// clients' settings down to each lesson. With fix it registers gitmem again where
// that is what is wrong; it never resets, forces or deletes, and uses no network.
func Doctor(ctx context.Context, dir string, opts memory.Options, fix bool) []Finding {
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
	err = connect(ctx, m, registration{}, &Report{})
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
	if err := git.CheckVersion(e.ctx); err != nil {
		e.add(Failed, "git", "install a current git", "%v", err)
	}
	e.checkClients()
	e.checkRules()
	if e.checkStore() {
		e.checkActivity()
		e.checkMeaning()
	}
	return e.findings
}
