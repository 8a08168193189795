package main

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"time"

	"gitmem/internal/lesson"
	"gitmem/internal/memory"
)

// viewFlags are embedded by commands that can look at the past.
type viewFlags struct {
	AsOf    string `placeholder:"WHEN" help:"Use what had been recorded by this date or revision."`
	ValidAt string `placeholder:"DATE" help:"Keep what was true on this date."`
}

func (f viewFlags) view() (view memory.View, err error) {
	view.AsOf = f.AsOf
	view.ValidAt, err = dateFlag("--valid-at", f.ValidAt)
	return view, err
}

// A natural is a flag's value that cannot be negative.
type natural int

func (n natural) Validate() error {
	if n < 0 {
		return fmt.Errorf("%d is negative", n)
	}
	return nil
}

// orAll turns a limit of zero into one that is never reached.
func (n natural) orAll() int {
	if n == 0 {
		return math.MaxInt32
	}
	return int(n)
}

// anchorFlags reads --anchor values. A file is looked for from here, as a shell
// completes it, and failing that from the project's root.
func anchorFlags(values []string) (anchors []lesson.Anchor, err error) {
	for _, value := range values {
		a, err := lesson.ParseAnchor(value)
		if err != nil {
			return nil, usagef("--anchor: %w", err)
		}
		if _, err := os.Stat(a.File); err == nil {
			a.File, err = filepath.Abs(a.File)
			if err != nil {
				return nil, err
			}
		}
		anchors = append(anchors, a)
	}
	return anchors, nil
}

// dateFlag parses the value of a flag that takes a date. A wrong one is a usage error.
func dateFlag(flag, value string) (time.Time, error) {
	t, err := lesson.OptionalDate(flag, value)
	if err != nil {
		return t, usageError{err}
	}
	return t, nil
}

// jsonFlag is embedded by every command that prints data.
type jsonFlag struct {
	JSON bool `help:"Print JSON."`
}

type filterFlags struct {
	Type  string `help:"Only lessons of this type."`
	Topic string `help:"Only lessons on this topic."`
	All   bool   `help:"Include superseded, retired and archived lessons."`
	viewFlags
}

func (f filterFlags) filter() (memory.Filter, error) {
	view, err := f.view()
	return memory.Filter{View: view, Type: f.Type, Topic: f.Topic, All: f.All}, err
}
