package client

import (
	"bytes"
	"encoding/json"
	"flag"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"gitmem/internal/fsutil"
	"gitmem/templates"
)

var update = flag.Bool("update", false, "rewrite the plugin's files")

// missingBinaryCommand tells the user how to get gitmem if the hooks will not find it. A folder among
// the plugin's data records that it has. Like [Entries.Command], it serves sh and PowerShell.
func missingBinaryCommand() string {
	const reply = `'{"systemMessage":"The gitmem plugin needs the gitmem program, which was not found. ` +
		`In a clone of the repository that the plugin came from, run: go install ./cmd/gitmem. ` +
		`Put it on your PATH, then run gitmem init in your project."}'`
	const sh = `PATH="$PATH:$HOME/` + launcherDir + `" command -v gitmem >/dev/null || ` +
		`{ test -d "$CLAUDE_PLUGIN_DATA" && mkdir "$CLAUDE_PLUGIN_DATA/told" 2>/dev/null && echo ` + reply + `; }; exit 0`
	const powerShell = `$env:PATH += [IO.Path]::PathSeparator + $global:HOME + '/` + launcherDir + `'; ` +
		`try { if (-not (Get-Command gitmem -ErrorAction Ignore)) { ` +
		`$null = New-Item -Type Directory -ErrorAction Stop (Join-Path $env:CLAUDE_PLUGIN_DATA told); ` + reply +
		` } } catch {}; exit 0`
	return `set gitmemPayload -Description \'' <# '; ` + sh + ` #>; ` + powerShell
}

// pluginFiles returns the marketplace and the plugin, by their paths in the repository.
func pluginFiles(t *testing.T) map[string][]byte {
	type object = map[string]any
	asJSON := func(v object) []byte {
		var out bytes.Buffer
		encoder := json.NewEncoder(&out)
		encoder.SetEscapeHTML(false)
		encoder.SetIndent("", "  ")
		if err := encoder.Encode(v); err != nil {
			t.Fatal(err)
		}
		return out.Bytes()
	}
	entries, hooks := claude.Entries(), map[string][]any{}
	entries.Args += " --plugin"
	for _, hook := range entries.Hooks {
		hooks[hook.Event] = append(hooks[hook.Event], entries.Item(hook))
	}
	notice := handler{Type: "command", Command: missingBinaryCommand(), Timeout: 20}
	hooks["SessionStart"] = append(hooks["SessionStart"], HookGroup{"startup", []any{notice}})

	const description = "Long-term memory for coding agents, kept in git"
	authors := object{"name": "The gitmem authors"}
	files := map[string][]byte{
		".claude-plugin/marketplace.json": asJSON(object{
			"name": "gitmem", "owner": authors, "metadata": object{"description": description},
			"plugins": []object{{"name": "gitmem", "source": "./plugin", "description": description}},
		}),
		// Without a version, each commit is a new one.
		"plugin/.claude-plugin/plugin.json": asJSON(object{
			"name": "gitmem", "description": description, "author": authors, "license": "MIT",
		}),
		"plugin/hooks/hooks.json": asJSON(object{"hooks": hooks}),
		"plugin/.mcp.json": asJSON(object{"mcpServers": object{pluginServer: object{
			"command": "gitmem", "args": claude.Setup.Server.Args(), "env": object{"GITMEM_PLUGIN": "true"},
		}}}),
	}
	for _, skill := range templates.Skills() {
		files["plugin/skills/"+skill.Name+"/SKILL.md"] = []byte(skill.Text)
	}
	return files
}

func TestPluginIsWhatInitRegisters(t *testing.T) {
	const top, remedy = "../..", "run `go test ./internal/client -run Plugin -update`"
	want := pluginFiles(t)
	if *update {
		if err := os.RemoveAll(filepath.Join(top, "plugin")); err != nil {
			t.Fatal(err)
		}
		for name, data := range want {
			if err := fsutil.Replace(filepath.Join(top, name), data, 0o644); err != nil {
				t.Fatal(err)
			}
		}
	}
	for name, data := range want {
		if got, _ := os.ReadFile(filepath.Join(top, name)); !bytes.Equal(got, data) {
			t.Errorf("%s is out of date; %s", name, remedy)
		}
	}
	err := fs.WalkDir(os.DirFS(top), "plugin", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && want[name] == nil {
			t.Errorf("%s is left over; %s", name, remedy)
		}
		return err
	})
	if err != nil {
		t.Error(err)
	}
}
