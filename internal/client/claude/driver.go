//go:build clients && linux

package claude

import (
	"path/filepath"

	"gitmem/internal/client/clienttest"
)

func init() { clienttest.Register(Driver{}) }

// Driver runs the real client in tests.
type Driver struct{}

func (Driver) Name() string { return "claude" }

func (Driver) Read(path string) clienttest.Call {
	return clienttest.Call{Tool: "Read", Args: clienttest.Args{"file_path": path}}
}

func (Driver) Write(path, content string) clienttest.Call {
	return clienttest.Call{Tool: "Write", Args: clienttest.Args{"file_path": path, "content": content}}
}

func (Driver) Edit(path, old, replacement string) clienttest.Call {
	return clienttest.Call{Tool: "Edit", Args: clienttest.Args{"file_path": path, "old_string": old, "new_string": replacement}}
}

func (Driver) Shell(command string) clienttest.Call {
	return clienttest.Call{Tool: "Bash", Args: clienttest.Args{"command": command}}
}

func (Driver) MCP(tool string, args clienttest.Args) clienttest.Call {
	return clienttest.Call{Tool: "mcp__gitmem__" + tool, Args: args}
}

func (Driver) Command(s clienttest.Session, modelURL string) (argv, env []string, err error) {
	// The package's own launcher is a placeholder until its install script has run.
	program := "@anthropic-ai/claude-code-" + clienttest.Platform() + "/claude"
	return append([]string{program, "-p", s.Prompt}, s.Flags...), []string{
		"ANTHROPIC_BASE_URL=" + modelURL,
		"ANTHROPIC_API_KEY=" + clienttest.DummyKey,
		"CLAUDE_CODE_TMPDIR=" + filepath.Join(s.Home, "tmp"),
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1",
		"DISABLE_AUTOUPDATER=1", "DISABLE_ERROR_REPORTING=1", "DISABLE_TELEMETRY=1",
	}, nil
}

func (Driver) Answer(x *clienttest.Exchange) { clienttest.MessagesAPI(x) }
