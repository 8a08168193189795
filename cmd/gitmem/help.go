package main

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"gitmem/templates"
)

// everyday lists the commands that a newcomer meets first.
func everyday() []string { return []string{"init", "add", "search", "review", "sync", "undo", "ui"} }

// briefHelp is printHelp, except that the program's own help names only the everyday commands.
func briefHelp(options kong.HelpOptions, parsed *kong.Context) error {
	if parsed.Selected() != nil {
		return printHelp(options, parsed)
	}
	return printEveryday(parsed)
}

func printEveryday(parsed *kong.Context) error {
	app := parsed.Model.Node
	var help strings.Builder
	fmt.Fprintf(&help, "Usage: gitmem <command> [flags]\n\n%s\n\n", app.Help)
	for _, name := range everyday() {
		at := slices.IndexFunc(app.Children, func(command *kong.Node) bool { return command.Name == name })
		fmt.Fprintf(&help, "  %-9s %s\n", name, app.Children[at].Help)
	}
	help.WriteString(`
In a project, "gitmem" alone says how its memory is doing.
"gitmem demo" shows it at work, and "gitmem help --all" lists every command.
Run "gitmem <command> --help" for more information on a command.
`)
	_, err := io.WriteString(parsed.Stdout, help.String())
	return err
}

// printHelp is kong's help followed by the command's examples.
func printHelp(options kong.HelpOptions, parsed *kong.Context) error {
	var help strings.Builder
	stdout := parsed.Stdout
	parsed.Stdout = &help
	err := kong.DefaultHelpPrinter(options, parsed)
	parsed.Stdout = stdout
	if err != nil {
		return err
	}
	// Hidden commands leave this heading with nothing under it.
	text := strings.Replace(help.String(), "Commands:\n\n", "", 1)
	text, advice, advised := strings.Cut(text, "\nRun \"gitmem ")
	if examples := templates.Examples(exampleKey(cmp.Or(parsed.Selected(), parsed.Model.Node))); examples != "" {
		text += "\nExamples:\n  " + strings.ReplaceAll(examples, "\n", "\n  ") + "\n"
	}
	// The start's instruction sends here an agent that has no skills.
	if parsed.Selected() != nil && commandPath(parsed.Selected()) == "triggers" {
		text += "\n" + templates.WhenGuide()
	}
	_, err = io.WriteString(stdout, text+when(advised, "\nRun \"gitmem "+advice))
	return err
}

// exampleKey returns the name under which [templates.Examples] has a command, or the program itself.
func exampleKey(node *kong.Node) string { return cmp.Or(commandPath(node), node.Name) }
