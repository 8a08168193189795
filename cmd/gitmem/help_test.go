package main

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/alecthomas/kong"
	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"gitmem/templates"
)

func testParser(t *testing.T) *kong.Kong {
	t.Helper()
	parser, err := newParser(&cli{})
	if err != nil {
		t.Fatal(err)
	}
	return parser
}

// visibleCommands lists node and all under it that help shows.
func visibleCommands(node *kong.Node) []*kong.Node {
	nodes := []*kong.Node{node}
	for _, child := range node.Children {
		if !child.Hidden {
			nodes = append(nodes, visibleCommands(child)...)
		}
	}
	return nodes
}

func commandsWithExamples(t *testing.T) (commands []string) {
	data, err := os.ReadFile(filepath.Join("..", "..", "templates", "messages", "examples.txt"))
	for _, heading := range regexp.MustCompile(`(?m)^\[(.+)\]$`).FindAllSubmatch(data, -1) {
		commands = append(commands, string(heading[1]))
	}
	if len(commands) == 0 {
		t.Fatalf("found no examples: %v", err)
	}
	return commands
}

func TestEveryCommandIsExplained(t *testing.T) {
	unclaimed := commandsWithExamples(t)
	for _, node := range visibleCommands(testParser(t).Model.Node) {
		name := exampleKey(node)
		unclaimed = slices.DeleteFunc(unclaimed, func(other string) bool { return other == name })
		if node.Parent != nil && node.ClosestGroup() == nil {
			t.Errorf("%s is in no group", name)
		}
		values := slices.Clone(node.Positional)
		for _, flag := range node.Flags {
			if !flag.Hidden {
				values = append(values, flag.Value)
			}
		}
		for _, value := range values {
			if value.Help == "" {
				t.Errorf("%s: %s has no help tag", name, value.Name)
			}
		}
		isOwn := func(command string) bool { return node.Parent == nil || strings.HasPrefix(command+" ", name+" ") }
		if !slices.ContainsFunc(commandsIn(t, templates.Examples(name)), isOwn) {
			t.Errorf("%s needs an example in templates/messages/examples.txt", name)
		}
	}
	if len(unclaimed) > 0 {
		t.Errorf("there are examples for %q, but no such commands", unclaimed)
	}
}

// commandsIn parses each call of gitmem in a shell script, and names the commands.
func commandsIn(t *testing.T, script string) (commands []string) {
	t.Helper()
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "example")
	if err != nil {
		t.Fatalf("%v in:\n%s", err, script)
	}
	for node := range syntax.Preorder(file) {
		call, ok := node.(*syntax.CallExpr)
		if !ok || len(call.Args) == 0 || call.Args[0].Lit() != "gitmem" {
			continue
		}
		args, err := expand.Fields(nil, call.Args[1:]...)
		if err != nil {
			t.Fatal(err)
		}
		if parsed, err := testParser(t).Parse(args); err != nil {
			t.Errorf("gitmem %q: %v", args, err)
		} else {
			commands = append(commands, exampleKey(parsed.Selected()))
		}
	}
	return commands
}
