package codex

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"gitmem/internal/client/settings"
	"gitmem/internal/textutil"
)

// Codex's file is TOML. gitmem's table is added as text at the end, after one
// line break, and is known again by the comment on its first line.
const tableHead = "[mcp_servers.gitmem] # added by gitmem init"

// Codex hides most variables from a server, and refuses an unapproved tool
// when nobody is there to ask.
const tableRest = `args = ["mcp"]
env_vars = ["XDG_DATA_HOME"]
default_tools_approval_mode = "approve"
`

// readServer checks a config.toml and returns the command of gitmem's server.
func readServer(text string) (command string, found bool, err error) {
	var config struct {
		Servers map[string]struct{ Command string } `toml:"mcp_servers"`
	}
	err = toml.Unmarshal([]byte(strings.TrimPrefix(text, textutil.BOM)), &config)
	if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := syntax.Position()
		err = fmt.Errorf("line %d: %w", line, err)
	}
	server, found := config.Servers["gitmem"]
	return server.Command, found, err
}

func addServer(p *settings.Plan, command string) error {
	f, err := p.Open(configFile)
	if err != nil {
		return err
	}
	text := string(f.Wanted)
	current, found, err := readServer(text)
	if err != nil {
		return fmt.Errorf("%s: %w", p.Path(f.Name), err)
	}
	if found && (current == command || f.Untouched || !strings.Contains(text, tableHead)) {
		return nil
	}
	line, err := toml.Marshal(map[string]string{"command": command})
	if err != nil {
		return err
	}
	table := tableHead + "\n" + string(line) + tableRest
	text = withoutTable(text)
	if text != "" {
		table = "\n" + table
	}
	if strings.Contains(text, "\r\n") {
		table = strings.ReplaceAll(table, "\n", "\r\n")
	}
	if _, _, err := readServer(text + table); err != nil {
		return fmt.Errorf("%s: write mcp_servers as [mcp_servers.NAME] tables, so that one can be added: %w", p.Path(f.Name), err)
	}
	f.Wanted = []byte(text + table)
	return nil
}

func removeServer(p *settings.Plan) error {
	f, err := p.Open(configFile)
	if err != nil || !strings.Contains(string(f.Wanted), tableHead) {
		return err
	}
	text := withoutTable(string(f.Wanted))
	for _, version := range []string{string(f.Wanted), text} {
		if _, _, err := readServer(version); err != nil {
			return fmt.Errorf("%s: %w", p.Path(f.Name), err)
		}
	}
	f.Wanted = append([]byte{}, text...)
	if text == "" && f.Undo.Created {
		f.Wanted = nil
	}
	return nil
}

// withoutTable takes out gitmem's table and those that Codex has nested
// under it. Comments and blank lines before the next table stay.
func withoutTable(text string) string {
	head, table, found := strings.Cut(text, tableHead)
	if !found {
		return text
	}
	lines := slices.Collect(strings.Lines(table))
	end := min(1, len(lines))
	for i := end; i < len(lines); i++ {
		line := strings.TrimSpace(lines[i])
		if strings.HasPrefix(line, "[") && !strings.HasPrefix(line, "[mcp_servers.gitmem.") {
			break
		}
		if line != "" && line[0] != '#' {
			end = i + 1
		}
	}
	tail := strings.Join(lines[end:], "")
	if trimmed := strings.TrimSuffix(strings.TrimSuffix(head, "\n"), "\r"); tail == "" || strings.HasSuffix(trimmed, "\n") {
		head = trimmed
	}
	return head + tail
}
