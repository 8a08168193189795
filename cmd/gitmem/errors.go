package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"gitmem/internal/memory"
	"gitmem/internal/textutil"
)

// The exit codes are part of the interface.
const (
	exitFailed   = 1
	exitUsage    = 2
	exitConflict = 3
)

// An exitError ends a command that has already said all there is to say.
type exitError int

func (e exitError) Error() string { return fmt.Sprintf("exit status %d", int(e)) }

// A usageError is a wrong use of a command that its grammar could not catch.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// report prints the error of a command, with any advice, and returns the exit code.
func (e *env) report(err error, isHook bool) int {
	var exit exitError
	var usage usageError
	var parse *kong.ParseError
	var notFound *memory.NotFound
	switch {
	case err == nil:
		return 0
	case isHook: // exit code 2 would block the agent
		e.warn(err)
		return 0
	case errors.As(err, &exit):
		return int(exit)
	case errors.As(err, &usage), errors.As(err, &parse):
		e.warn(withCommandMeant(err, parse))
		command := e.command
		var selected *kong.Node
		if parse != nil && parse.Context != nil && parse.Context.Selected() != nil {
			selected = parse.Context.Selected()
			command = commandPath(selected)
		}
		if takesText(selected) && strings.HasPrefix(err.Error(), "unknown flag") {
			e.warn(errors.New("if that is part of your text, put -- before the text"))
		}
		e.stderr.Printf("gitmem: see `gitmem %s--help`\n", when(command != "", command+" "))
		return exitUsage
	case errors.Is(err, memory.ErrConflict):
		e.warn(err)
		return exitConflict
	case errors.As(err, &notFound) && e.opened != nil:
		if id := e.nearestID(notFound.Ref); id != "" {
			err = fmt.Errorf("%w; did you mean %s?", err, id)
		}
	}
	e.warn(err)
	return exitFailed
}

// withCommandMeant replaces kong's guess, which goes by spelling, for a word that other tools use for a command.
func withCommandMeant(err error, parse *kong.ParseError) error {
	if parse == nil || parse.Context == nil || len(parse.Context.Args) == 0 {
		return err
	}
	word := parse.Context.Args[0]
	for command, others := range map[string][]string{
		"add": {"new", "create", "remember"}, "rm": {"remove", "delete", "forget"}, "sync": {"push", "pull", "fetch"},
		"search": {"find", "grep"}, "show": {"cat", "get"}, "log": {"history"}, "undo": {"revert"},
	} {
		if slices.Contains(others, word) && findChild(parse.Context.Model.Node, word) == nil {
			return fmt.Errorf("there is no command %s; did you mean %q?", word, command)
		}
	}
	return err
}

// nearestID returns the lesson that a mistyped or cut-off reference most likely means, or "".
func (e *env) nearestID(ref string) string {
	items, _ := e.opened.List(e.ctx, memory.Filter{All: true}) // a hint is not worth a second error
	var ids []string
	for _, item := range items {
		if item.ID == ref {
			continue
		}
		if len(ref) > 2 && strings.Contains(item.ID, ref) {
			return item.ID
		}
		ids = append(ids, item.ID)
	}
	return textutil.Closest(ref, ids)
}
