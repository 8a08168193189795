// Command gitmem gives coding agents a long-term memory kept in git.
//
// Each command parses its arguments, calls a package and prints. Data goes to
// standard output; diagnostics go to standard error after the program's name.
//
// Watching a container's CPU limit would cost every hook a twentieth of its time.
//
//go:debug containermaxprocs=0
//go:debug updatemaxprocs=0
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	_ "gitmem/cmd/gitmem/warmup" // a faster start
	"gitmem/internal/memory"
	"gitmem/internal/textutil"
)

// The exit codes are part of the interface.
const (
	exitFailed   = 1
	exitUsage    = 2
	exitConflict = 3
)

// version is set by the release build.
var version string

func main() { os.Exit(run(os.Args[1:], os.Stdin, os.Stdout, os.Stderr)) }

func run(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	if opts, ok := fastHook(args); ok {
		runHook(opts, stdin, stdout, stderr)
		return 0
	}
	e := newEnv(context.Background(), stdin, stdout, stderr)
	defer e.close()
	err := e.dispatch(args)

	var exit exitError
	var usage usageError
	var parse *kong.ParseError
	var notFound *memory.NotFound
	switch {
	case err == nil:
		return 0
	case len(args) > 0 && args[0] == "hook": // exit code 2 would block the agent
		e.warn(err)
		return 0
	case errors.As(err, &exit):
		return int(exit)
	case errors.As(err, &usage), errors.As(err, &parse):
		e.warn(err)
		if parse != nil && parse.Context != nil && takesText(parse.Context.Selected()) && strings.HasPrefix(err.Error(), "unknown flag") {
			e.warn(errors.New("if that is part of your text, put -- before the text"))
		}
		e.stderr.Printf("gitmem: see `gitmem %s--help`\n", commandOf(parse, e.command))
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

func commandOf(parse *kong.ParseError, command string) string {
	if parse != nil && parse.Context != nil && parse.Context.Selected() != nil {
		command = commandPath(parse.Context.Selected())
	}
	if command == "" {
		return ""
	}
	return command + " "
}

// commandPath is what to type: kong's own Path adds aliases in brackets.
func commandPath(node *kong.Node) string {
	if node.Parent == nil {
		return ""
	}
	return strings.TrimSpace(commandPath(node.Parent) + " " + node.Name)
}

func (e *env) dispatch(args []string) error {
	var root cli
	exited := false
	options := []kong.Option{kong.Writers(e.stdout.Raw, e.stderr.Raw), kong.Exit(func(int) { exited = true })}
	if len(args) == 2 && args[1] == "--all" && slices.Contains([]string{"help", "--help", "-h"}, args[0]) {
		args = []string{"--help"}
		options = append(options, kong.Help(printHelp))
	} else if len(args) > 0 && args[0] == "help" {
		args = append(args[1:], "--help")
	}
	parser, err := newParser(&root, options...)
	if err != nil {
		return err
	}
	parsed, err := parser.Parse(normalizeArgs(parser.Model.Node, args))
	if exited { // --help or --version has been printed
		return nil
	}
	if err != nil {
		return err
	}
	if root.Dir != "" {
		// As a shell would, keep the links that the path leads through.
		entered, _ := filepath.Abs(root.Dir)
		if err := errors.Join(os.Chdir(root.Dir), os.Setenv("PWD", entered)); err != nil {
			return err
		}
	}
	e.global, e.command = root.Global, commandPath(parsed.Selected())
	return parsed.Run(e)
}

// An exitError ends a command that has already said all there is to say.
type exitError int

func (e exitError) Error() string { return fmt.Sprintf("exit status %d", int(e)) }

// A usageError is a wrong use of a command that its grammar could not catch.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

func versionText() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "devel"
}
