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
	"io"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"

	"github.com/alecthomas/kong"

	_ "gitmem/cmd/gitmem/warmup" // a faster start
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
	return e.report(e.dispatch(args), len(args) > 0 && args[0] == "hook")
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

// leaveRoomForGarbage makes the collector wait for more garbage, until its result is called. A command that
// reads much and keeps little would otherwise spend a sixth of its time on a collection every few megabytes.
// Unlike a higher GOGC, this costs a large heap no more than a small one: the room is never touched.
func leaveRoomForGarbage() (release func()) {
	room := make([]byte, 16<<20)
	return func() { runtime.KeepAlive(room) }
}

func versionText() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "devel"
}
