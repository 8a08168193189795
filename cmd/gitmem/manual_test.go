package main

import (
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/alecthomas/kong"

	"gitmem/internal/config"
	"gitmem/internal/textutil"
	"gitmem/templates"
)

var updatePage = flag.Bool("update", false, "rewrite the generated part of docs/commands.md")

const generatedMark = "<!-- The rest is generated: go test ./cmd/gitmem -run TestCommandsPage -update -->\n"

// TestCommandsPage keeps docs/commands.md in step with the program.
func TestCommandsPage(t *testing.T) {
	top := filepath.Join("..", "..")
	file := filepath.Join(top, "docs", "commands.md")
	data, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	written, generated, _ := strings.Cut(strings.ReplaceAll(string(data), "\r\n", "\n"), generatedMark)
	app := testParser(t).Model.Node

	_, jsonTable, _ := strings.Cut(written, "## JSON")
	for _, node := range visibleCommands(app) {
		hasJSON := slices.ContainsFunc(node.Flags, func(f *kong.Flag) bool { return f.Name == "json" })
		if row := regexp.MustCompile("(?m)^\\|[^|]*`" + exampleKey(node) + "`"); hasJSON && !row.MatchString(jsonTable) {
			t.Errorf("the JSON table lacks `%s`", exampleKey(node))
		}
	}
	for _, name := range variablesRead(t, top) {
		if !strings.Contains(written, "`"+name+"`") {
			t.Errorf("the environment table lacks `%s`", name)
		}
	}

	want := settingsTable(t) + reference(app)
	if *updatePage {
		if err := os.WriteFile(file, []byte(written+generatedMark+want), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if generated != want {
		t.Errorf("%s is behind; run this test with -update\n%s", file, textutil.Diff("page", "program", generated, want))
	}
}

// variablesRead lists the environment variables that the product's source
// names, apart from git's own.
func variablesRead(t *testing.T, top string) (names []string) {
	named := regexp.MustCompile(`(?:Getenv|LookupEnv)\("(\w+)"|"(GITMEM_\w+)"`)
	err := filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && (entry.Name() == "clienttest" || entry.Name() == ".git") && entry.IsDir() {
			return fs.SkipDir
		}
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		source, err := os.ReadFile(path)
		for _, match := range named.FindAllStringSubmatch(string(source), -1) {
			if name := match[1] + match[2]; !strings.HasPrefix(name, "GIT_") {
				names = append(names, name)
			}
		}
		return err
	})
	if err != nil || len(names) == 0 {
		t.Fatalf("found %d variables: %v", len(names), err)
	}
	return names
}

func settingsTable(t *testing.T) string {
	table := "\n| Setting | Meaning |\n|---|---|\n"
	for _, setting := range config.Settings() {
		table += tableRow(setting.Name, setting.Help)
	}
	return table
}

func tableRow(code, text string) string {
	escape := strings.NewReplacer("|", `\|`).Replace
	return fmt.Sprintf("| `%s` | %s |\n", escape(code), escape(text))
}

func reference(app *kong.Node) string {
	page := "\n## Flags of every command\n" + optionsTable(app)
	var titles []string
	sections := map[string]string{}
	for _, node := range visibleCommands(app) {
		if node == app || !node.Leaf() {
			continue
		}
		title := strings.TrimSuffix(node.ClosestGroup().Title, ":")
		if !slices.Contains(titles, title) {
			titles = append(titles, title)
		}
		name := exampleKey(node)
		sections[title] += fmt.Sprintf("\n### gitmem %s\n\n%s\n%s\n```sh\n%s\n```\n", name, node.Help, optionsTable(node), templates.Examples(name))
	}
	for _, title := range titles {
		page += "\n## " + title + "\n" + sections[title]
	}
	return page
}

func optionsTable(node *kong.Node) (table string) {
	for _, argument := range node.Positional {
		table += tableRow(argument.Summary(), argument.Help)
	}
	for _, f := range node.Flags {
		if f.Hidden || f.Name == "json" {
			continue
		}
		help := f.Help
		if f.Required {
			help += " Required."
		} else if f.Default != "" && f.PlaceHolder != "" { // without one, the flag shows its default
			help += " Default: `" + f.Default + "`."
		}
		table += tableRow(f.String(), help)
	}
	if table == "" {
		return ""
	}
	return "\n| Option | Meaning |\n|---|---|\n" + table
}
