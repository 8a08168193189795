//go:build clients && linux

package copilot

import (
	"os"
	"path/filepath"

	"gitmem/internal/client/clienttest"
)

func init() { clienttest.Register(Driver{}) }

// Driver runs the real client in tests.
type Driver struct{}

func (Driver) Name() string { return "copilot" }

func (Driver) Read(path string) clienttest.Call {
	return clienttest.Call{Tool: "view", Args: clienttest.Args{"path": path}}
}

func (Driver) Edit(path, old, replacement string) clienttest.Call {
	return clienttest.Call{Tool: "edit", Args: clienttest.Args{"path": path, "old_str": old, "new_str": replacement}}
}

func (Driver) Shell(command string) clienttest.Call {
	return clienttest.Call{Tool: "bash", Args: clienttest.Args{"command": command, "description": "Run it"}}
}

func (Driver) MCP(tool string, args clienttest.Args) clienttest.Call {
	return clienttest.Call{Tool: "gitmem-" + tool, Args: args}
}

func (Driver) Command(s clienttest.Session, modelURL string) (argv, env []string, err error) {
	program := "@github/copilot-" + clienttest.Platform() + "/copilot"
	return append([]string{program, "-p", s.Prompt}, s.Flags...), []string{
		"COPILOT_OFFLINE=true", "COPILOT_AUTO_UPDATE=false",
		"COPILOT_ALLOW_ALL=true", // stands for the user's trust and approvals
		"COPILOT_PROVIDER_TYPE=anthropic", "COPILOT_PROVIDER_BASE_URL=" + modelURL, "COPILOT_PROVIDER_API_KEY=" + clienttest.DummyKey,
		"COPILOT_MODEL=claude-sonnet-4.5",
		"XDG_CACHE_HOME=" + filepath.Join(os.Getenv(clienttest.PrefixVar), "cache"), // it unpacks itself there, once
	}, nil
}

func (Driver) Answer(x *clienttest.Exchange) { clienttest.MessagesAPI(x) }
