//go:build clients && linux

package gemini

import (
	"os"
	"path/filepath"

	"gitmem/internal/client/clienttest"
	"gitmem/internal/fsutil"
)

func init() { clienttest.Register(Driver{}) }

// Driver runs the real client in tests.
type Driver struct{}

func (Driver) Name() string { return "gemini" }

func (Driver) Read(path string) clienttest.Call {
	return clienttest.Call{Tool: "read_file", Args: clienttest.Args{"file_path": path}}
}

func (Driver) Edit(path, old, replacement string) clienttest.Call {
	return clienttest.Call{Tool: "replace", Args: clienttest.Args{
		"file_path": path, "old_string": old, "new_string": replacement, "instruction": "Change one line",
	}}
}

func (Driver) Shell(command string) clienttest.Call {
	return clienttest.Call{Tool: "run_shell_command", Args: clienttest.Args{"command": command}}
}

func (Driver) MCP(tool string, args clienttest.Args) clienttest.Call {
	return clienttest.Call{Tool: "mcp_gitmem_" + tool, Args: args}
}

const geminiOffline = `{
  "security": {"auth": {"selectedType": "gemini-api-key"}},
  "general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false},
  "privacy": {"usageStatisticsEnabled": false},
  "telemetry": {"enabled": false}
}`

func (Driver) Command(s clienttest.Session, modelURL string) (argv, env []string, err error) {
	err = fsutil.Replace(filepath.Join(s.Home, ".gemini", "settings.json"), []byte(geminiOffline), 0o644)
	return append([]string{".bin/gemini", "-p", s.Prompt, "--approval-mode", "yolo"}, s.Flags...), []string{
		"GOOGLE_GEMINI_BASE_URL=" + modelURL,
		"GEMINI_API_KEY=" + clienttest.DummyKey,
		"GEMINI_MODEL=gemini-2.5-pro", // a named model saves the request that picks one
		"GEMINI_CLI_TRUST_WORKSPACE=true",
		// These two halve the start-up, which is most of a run.
		"GEMINI_CLI_NO_RELAUNCH=true",
		"NODE_COMPILE_CACHE=" + filepath.Join(os.Getenv(clienttest.PrefixVar), "compile-cache"),
	}, err
}

func (Driver) Answer(x *clienttest.Exchange) { clienttest.GenerateContentAPI(x) }
