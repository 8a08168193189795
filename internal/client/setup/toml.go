package setup

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"gitmem/internal/textutil"
)

// tableHead starts the MCP server's table in Codex's TOML file. The table is added
// as text at the end, after one line break, and is known again by this comment.
const tableHead = "[mcp_servers.gitmem] # added by gitmem init"

// tableRest follows the command. Codex hides most variables from a server, and
// refuses an unapproved tool when nobody is there to ask.
const tableRest = `args = ["mcp"]
env_vars = ["XDG_DATA_HOME"]
default_tools_approval_mode = "approve"
`

// readServerTable checks a config.toml and returns the command of gitmem's server.
func readServerTable(text string) (command string, found bool, err error) {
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

// addServerTable registers the MCP server, unless the user has a table of their own.
func (f *file) addServerTable(command string) error {
	text := string(f.wanted)
	current, found, err := readServerTable(text)
	if err != nil {
		return err
	}
	if found && (current == command || f.untouched || !strings.Contains(text, tableHead)) {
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
	if _, _, err := readServerTable(text + table); err != nil {
		return fmt.Errorf("write mcp_servers as [mcp_servers.NAME] tables, so that one can be added: %w", err)
	}
	f.wanted = []byte(text + table)
	return nil
}

// removeServerTable undoes addServerTable.
func (f *file) removeServerTable() error {
	if !strings.Contains(string(f.wanted), tableHead) {
		return nil
	}
	text := withoutTable(string(f.wanted))
	for _, version := range []string{string(f.wanted), text} {
		if _, _, err := readServerTable(version); err != nil {
			return err
		}
	}
	f.wanted = append([]byte{}, text...)
	if text == "" && f.undo.Created {
		f.wanted = nil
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
	trimmed := strings.TrimSuffix(strings.TrimSuffix(head, "\n"), "\r")
	if tail == "" || strings.HasSuffix(trimmed, "\n") {
		head = trimmed
	}
	return head + tail
}
