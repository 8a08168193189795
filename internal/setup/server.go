package setup

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

const (
	serversKey  = "mcpServers"
	approvedKey = "enabledMcpjsonServers" // Claude Code starts these without asking
)

// An mcpServer is the entry for `gitmem mcp` in Claude Code's and Gemini's files.
type mcpServer struct {
	Command string   `json:"command"`
	Args    []string `json:"args"`
	Trust   bool     `json:"trust,omitempty"` // Gemini calls its tools without asking
}

// addServer registers the MCP server, unless the user has an entry of their own.
func (s settings) addServer(server mcpServer) error {
	if s.Raw(serversKey, "gitmem") != "" && !s.replaced(serversKey, "gitmem") ||
		s.text(serversKey, "gitmem", "command") == server.Command {
		return nil
	}
	if s.Raw(serversKey, "gitmem", "command") != "" {
		return s.Set([]string{serversKey, "gitmem", "command"}, server.Command)
	}
	return s.replace(server, serversKey, "gitmem")
}

func (s settings) removeServer() error {
	// Where the record is lost, an entry that runs the launcher can only be ours.
	launcher, _ := Launcher()
	if s.Raw(serversKey, "gitmem") != "" && s.replaced(serversKey, "gitmem") ||
		s.text(serversKey, "gitmem", "command") == launcher {
		return s.remove(serversKey, "gitmem")
	}
	return nil
}

func (s settings) approvalIndex() string {
	for _, i := range s.Keys(approvedKey) {
		if s.text(approvedKey, i) == "gitmem" {
			return i
		}
	}
	return ""
}

func (s settings) approveServer() error {
	if s.approvalIndex() != "" {
		return nil
	}
	setKey(&s.undo.Replaced, approvedKey, "")
	return s.add([]string{approvedKey}, "", "gitmem")
}

func (s settings) withdrawApproval() error {
	if i := s.approvalIndex(); i != "" && s.replaced(approvedKey) {
		return s.remove(approvedKey, i)
	}
	return nil
}

// Codex's file is TOML. gitmem's table is added as text at the end, after one
// line break, and is known again by the comment on its first line.
const codexTableHead = "[mcp_servers.gitmem] # added by gitmem init"

// Codex hides most variables from a server, and refuses an unapproved tool
// when nobody is there to ask.
const codexTableRest = `args = ["mcp"]
env_vars = ["XDG_DATA_HOME"]
default_tools_approval_mode = "approve"
`

// codexServer checks a config.toml and returns the command of gitmem's server.
func codexServer(text string) (command string, found bool, err error) {
	var config struct {
		Servers map[string]struct{ Command string } `toml:"mcp_servers"`
	}
	err = toml.Unmarshal([]byte(strings.TrimPrefix(text, "\uFEFF")), &config)
	if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := syntax.Position()
		err = fmt.Errorf("line %d: %w", line, err)
	}
	server, found := config.Servers["gitmem"]
	return server.Command, found, err
}

func (p *plan) addCodexServer(command string) error {
	f, err := p.open(codexConfigFile)
	if err != nil {
		return err
	}
	text := string(f.wanted)
	current, found, err := codexServer(text)
	if err != nil {
		return fmt.Errorf("%s: %w", p.path(f.name), err)
	}
	if found && (current == command || f.untouched || !strings.Contains(text, codexTableHead)) {
		return nil
	}
	line, err := toml.Marshal(map[string]string{"command": command})
	if err != nil {
		return err
	}
	table := codexTableHead + "\n" + string(line) + codexTableRest
	text = withoutCodexTable(text)
	if text != "" {
		table = "\n" + table
	}
	if strings.Contains(text, "\r\n") {
		table = strings.ReplaceAll(table, "\n", "\r\n")
	}
	if _, _, err := codexServer(text + table); err != nil {
		return fmt.Errorf("%s: write mcp_servers as [mcp_servers.NAME] tables, so that one can be added: %w", p.path(f.name), err)
	}
	f.wanted = []byte(text + table)
	return nil
}

func (p *plan) removeCodexServer() error {
	f, err := p.open(codexConfigFile)
	if err != nil || !strings.Contains(string(f.wanted), codexTableHead) {
		return err
	}
	text := withoutCodexTable(string(f.wanted))
	for _, version := range []string{string(f.wanted), text} {
		if _, _, err := codexServer(version); err != nil {
			return fmt.Errorf("%s: %w", p.path(f.name), err)
		}
	}
	f.wanted = append([]byte{}, text...)
	if text == "" && f.undo.Created {
		f.wanted = nil
	}
	return nil
}

// withoutCodexTable takes out gitmem's table and those that Codex has nested
// under it. Comments and blank lines before the next table stay.
func withoutCodexTable(text string) string {
	head, table, found := strings.Cut(text, codexTableHead)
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
