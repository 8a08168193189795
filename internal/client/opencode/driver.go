//go:build clients && linux

package opencode

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gitmem/internal/client/clienttest"
)

func init() { clienttest.Register(Driver{}) }

// Driver runs the real client in tests.
type Driver struct{}

func (Driver) Name() string { return "opencode" }

func (Driver) Read(path string) clienttest.Call {
	return clienttest.Call{Tool: "read", Args: clienttest.Args{"filePath": path}}
}

func (Driver) Edit(path, old, replacement string) clienttest.Call {
	return clienttest.Call{Tool: "edit", Args: clienttest.Args{"filePath": path, "oldString": old, "newString": replacement}}
}

func (Driver) Shell(command string) clienttest.Call {
	return clienttest.Call{Tool: "bash", Args: clienttest.Args{"command": command, "description": "Run it"}}
}

func (Driver) MCP(tool string, args clienttest.Args) clienttest.Call {
	return clienttest.Call{Tool: "gitmem_" + tool, Args: args}
}

func (Driver) Command(s clienttest.Session, modelURL string) (argv, env []string, err error) {
	// With a plugin present, OpenCode waits for npm unless its own package seems installed.
	const lock = `{"packages":{"":{"dependencies":{"@opencode-ai/plugin":"*"}}}}`
	for _, dir := range []string{filepath.Join(s.Home, ".config", "opencode"), filepath.Join(s.Dir, ".opencode")} {
		err = errors.Join(err, os.MkdirAll(filepath.Join(dir, "node_modules"), 0o755), os.WriteFile(filepath.Join(dir, "package-lock.json"), []byte(lock), 0o644))
	}
	program := "opencode-" + clienttest.Platform() + "/bin/opencode"
	return slices.Concat([]string{program, "run", "--title", "Test"}, s.Flags, strings.Fields(s.Prompt)), []string{
		"PWD=" + s.Dir, "npm_config_offline=true",
		`OPENCODE_CONFIG_CONTENT={"model":"anthropic/claude-sonnet-4-5","autoupdate":false,"share":"disabled","snapshot":false,` +
			`"provider":{"anthropic":{"options":{"baseURL":"` + modelURL + `/v1","apiKey":"` + clienttest.DummyKey + `"}}}}`,
		"OPENCODE_DISABLE_MODELS_FETCH=1", "OPENCODE_DISABLE_AUTOUPDATE=1", "OPENCODE_DISABLE_DEFAULT_PLUGINS=1", "OPENCODE_DISABLE_LSP_DOWNLOAD=1",
	}, err
}

func (Driver) Answer(x *clienttest.Exchange) { clienttest.MessagesAPI(x) }
