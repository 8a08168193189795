package main

import (
	"errors"
	"strings"

	"gitmem/internal/lesson"
	"gitmem/internal/memory"
	"gitmem/internal/term"
)

// This file prints the results that several commands share.

// printItem prints a lesson as one line of a list, with its marks.
func (e *env) printItem(item memory.Item) {
	marks := strings.Fields(when(item.Status != lesson.Active, item.Status))
	marks = append(marks,
		when(item.Global && !e.global, "personal"),
		when(item.Private && !item.Sensitive, "private"),
		when(item.Sensitive, "sensitive"),
		when(item.Pinned, "pinned"),
		when(item.ByMeaning, "similar"))
	e.printLine(item.ID, item.Description, append(marks, item.Doubts()...)...)
}

// printWritten prints the result of a change to one lesson, after a verb such as "Added".
func (e *env) printWritten(f jsonFlag, verb string, w memory.Written) error {
	return e.print(f, w, func() {
		for _, advice := range w.Advice {
			e.warn(errors.New(advice))
		}
		if w.Existing {
			verb = "Already stored as"
		}
		e.printf("%s %s%s%s\n",
			verb, w.ID, when(w.Private, " (private)"), when(w.Merged, ", merged with the changes made since your base"))
	})
}

// printIDs prints the result of a change to several lessons, one line each.
func (e *env) printIDs(f jsonFlag, verb string, written []memory.Written) error {
	type record struct {
		ID string `json:"id"`
	}
	records := make([]record, len(written))
	for i, w := range written {
		records[i].ID = w.ID
	}
	return e.print(f, records, func() {
		for _, w := range written {
			e.printf("%s %s\n", verb, w.ID)
		}
	})
}

func (e *env) printChanges(changes []memory.FileChange) {
	for _, change := range changes {
		e.printf("  %-8s  %s\n", change.Action, change.ID)
	}
}

func (e *env) printDiff(diff string) {
	for line := range strings.Lines(diff) {
		style := term.Plain
		switch line[0] {
		case '+':
			style = term.Green
		case '-':
			style = term.Red
		}
		e.stdout.Styled(style, "%s\n", strings.TrimRight(line, "\r\n"))
	}
}
