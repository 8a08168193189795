//go:build clients && linux

package codex

import (
	"fmt"
	"os"
	"path/filepath"

	"gitmem/internal/client/clienttest"
	"gitmem/internal/client/settings"
	"gitmem/internal/fsutil"
)

func init() { clienttest.Register(Driver{}) }

// Driver runs the real client in tests. Its model calls every tool from a
// JavaScript snippet.
type Driver struct{}

func (Driver) Name() string { return "codex" }

func (c Driver) Read(path string) clienttest.Call { return c.Shell("cat '" + path + "'") }

func (c Driver) Edit(path, old, replacement string) clienttest.Call {
	return c.tool("apply_patch", fmt.Sprintf("*** Begin Patch\n*** Update File: %s\n@@\n-%s\n+%s\n*** End Patch\n", path, old, replacement))
}

func (c Driver) Shell(command string) clienttest.Call {
	return c.tool("exec_command", clienttest.Args{"cmd": command})
}

func (c Driver) MCP(tool string, args clienttest.Args) clienttest.Call {
	return c.tool("mcp__gitmem__"+tool, args)
}

func (Driver) tool(name string, input any) clienttest.Call {
	return clienttest.Call{Tool: "exec", Input: fmt.Sprintf("text(await tools.%s(%s))", name, clienttest.Encode(input))}
}

func (Driver) Command(s clienttest.Session, modelURL string) (argv, env []string, err error) {
	home := filepath.Join(s.Home, ".codex")
	// The two trust flags stand for the steps that a person takes in a terminal.
	argv = []string{".bin/codex", "exec", "--trust"}
	if _, user := readConfig(filepath.Join(home, "config.toml")); len(user.Hooks.State) == 0 {
		argv = append(argv, "--dangerously-bypass-hook-trust")
	}
	for _, setting := range []string{
		`model_provider="scripted"`,
		`model_providers.scripted={name="scripted",wire_api="responses",env_key="SCRIPTED_KEY",base_url="` + modelURL + `/v1"}`,
		"analytics.enabled=false", "feedback.enabled=false",
		"check_for_update_on_startup=false", "features.plugins=false",
		`sandbox_mode="workspace-write"`,
	} {
		argv = append(argv, "-c", setting)
	}
	argv = append(append(argv, s.Flags...), s.Prompt)
	return argv, []string{"CODEX_HOME=" + home, "SCRIPTED_KEY=" + clienttest.DummyKey}, os.MkdirAll(home, 0o755)
}

func (Driver) Answer(x *clienttest.Exchange) { clienttest.ResponsesAPI(x) }

// Approve stores what Codex does when a person trusts a project and its hooks.
func (Driver) Approve(home, root string) error {
	text := fmt.Sprintf("[projects.%q]\ntrust_level = \"trusted\"\n", root)
	file := settings.Peek(root, hooksFile)
	for _, h := range file.FindHooks(settings.IsGitmemHook) {
		text += fmt.Sprintf("[hooks.state.%q]\ntrusted_hash = %q\n", approvalKey(root, h), hashOf(file, h))
	}
	return fsutil.Replace(filepath.Join(home, ".codex", "config.toml"), []byte(text), 0o644)
}
