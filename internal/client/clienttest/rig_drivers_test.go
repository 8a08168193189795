//go:build clients && linux

package clienttest

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"gitmem/internal/client"
	"gitmem/internal/client/jsonedit"
	"gitmem/internal/fsutil"
)

// drivers are the clients that can be run offline.
var drivers = []Client{claude{}, codex{}, gemini{}, copilot{}, opencode{}}

type claude struct{}

func (claude) Name() string { return "claude" }

func (claude) Read(path string) Call {
	return Call{Tool: "Read", Args: Args{"file_path": path}}
}

func (claude) Write(path, content string) Call {
	return Call{Tool: "Write", Args: Args{"file_path": path, "content": content}}
}

func (claude) Edit(path, old, replacement string) Call {
	return Call{Tool: "Edit", Args: Args{"file_path": path, "old_string": old, "new_string": replacement}}
}

func (claude) Shell(command string) Call {
	return Call{Tool: "Bash", Args: Args{"command": command}}
}

func (claude) MCP(tool string, args Args) Call {
	return Call{Tool: "mcp__gitmem__" + tool, Args: args}
}

func (claude) Command(s Session, modelURL string) (argv, env []string, err error) {
	// The package's own launcher is a placeholder until its install script has run.
	program := "@anthropic-ai/claude-code-" + Platform() + "/claude"
	return append([]string{program, "-p", s.Prompt}, s.Flags...), []string{
		"ANTHROPIC_BASE_URL=" + modelURL,
		"ANTHROPIC_API_KEY=" + DummyKey,
		"CLAUDE_CODE_TMPDIR=" + filepath.Join(s.Home, "tmp"),
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1",
		"DISABLE_AUTOUPDATER=1", "DISABLE_ERROR_REPORTING=1", "DISABLE_TELEMETRY=1",
	}, nil
}

func (claude) Answer(x *Exchange) { MessagesAPI(x) }

// codex has a model that calls every tool from a JavaScript snippet.
type codex struct{}

func (codex) Name() string { return "codex" }

func (c codex) Read(path string) Call { return c.Shell("cat '" + path + "'") }

func (c codex) Edit(path, old, replacement string) Call {
	return c.tool("apply_patch", fmt.Sprintf("*** Begin Patch\n*** Update File: %s\n@@\n-%s\n+%s\n*** End Patch\n", path, old, replacement))
}

func (c codex) Shell(command string) Call {
	return c.tool("exec_command", Args{"cmd": command})
}

func (c codex) MCP(tool string, args Args) Call {
	return c.tool("mcp__gitmem__"+tool, args)
}

func (codex) tool(name string, input any) Call {
	return Call{Tool: "exec", Input: fmt.Sprintf("text(await tools.%s(%s))", name, Encode(input))}
}

func (codex) Command(s Session, modelURL string) (argv, env []string, err error) {
	home := filepath.Join(s.Home, ".codex")
	// The two trust flags stand for the steps that a person takes in a terminal.
	argv = []string{".bin/codex", "exec", "--trust"}
	if config, _ := os.ReadFile(filepath.Join(home, "config.toml")); !strings.Contains(string(config), "trusted_hash") {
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
	return argv, []string{"CODEX_HOME=" + home, "SCRIPTED_KEY=" + DummyKey}, os.MkdirAll(home, 0o755)
}

func (codex) Answer(x *Exchange) { ResponsesAPI(x) }

// Approve stores what Codex does when a person trusts a project and its hooks.
func (codex) Approve(home, root string) error {
	text := fmt.Sprintf("[projects.%q]\ntrust_level = \"trusted\"\n", root)
	file := jsonedit.Read(root, ".codex/hooks.json")
	for _, h := range client.FindHooks(file, client.IsGitmemHook) {
		event := strings.ToLower(regexp.MustCompile(`\B[A-Z]`).ReplaceAllString(h.Event, "_$0"))
		handler := object{"async": false}
		file.Decode(&handler, h.Path...)
		group := object{"event_name": event, "hooks": []object{handler}}
		if h.Matcher != "" {
			group["matcher"] = h.Matcher
		}
		var sorted strings.Builder
		encoder := json.NewEncoder(&sorted)
		encoder.SetEscapeHTML(false)
		if err := encoder.Encode(group); err != nil {
			return err
		}
		key := filepath.Join(root, ".codex/hooks.json") + ":" + event + ":0:0"
		hash := sha256.Sum256([]byte(strings.TrimSpace(sorted.String())))
		text += fmt.Sprintf("[hooks.state.%q]\ntrusted_hash = \"sha256:%x\"\n", key, hash)
	}
	return fsutil.Replace(filepath.Join(home, ".codex", "config.toml"), []byte(text), 0o644)
}

type gemini struct{}

func (gemini) Name() string { return "gemini" }

func (gemini) Read(path string) Call {
	return Call{Tool: "read_file", Args: Args{"file_path": path}}
}

func (gemini) Edit(path, old, replacement string) Call {
	return Call{Tool: "replace", Args: Args{
		"file_path": path, "old_string": old, "new_string": replacement, "instruction": "Change one line",
	}}
}

func (gemini) Shell(command string) Call {
	return Call{Tool: "run_shell_command", Args: Args{"command": command}}
}

func (gemini) MCP(tool string, args Args) Call {
	return Call{Tool: "mcp_gitmem_" + tool, Args: args}
}

const geminiOffline = `{
  "security": {"auth": {"selectedType": "gemini-api-key"}},
  "general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false},
  "privacy": {"usageStatisticsEnabled": false},
  "telemetry": {"enabled": false}
}`

func (gemini) Command(s Session, modelURL string) (argv, env []string, err error) {
	err = fsutil.Replace(filepath.Join(s.Home, ".gemini", "settings.json"), []byte(geminiOffline), 0o644)
	return append([]string{".bin/gemini", "-p", s.Prompt, "--approval-mode", "yolo"}, s.Flags...), []string{
		"GOOGLE_GEMINI_BASE_URL=" + modelURL,
		"GEMINI_API_KEY=" + DummyKey,
		"GEMINI_MODEL=gemini-2.5-pro", // a named model saves the request that picks one
		"GEMINI_CLI_TRUST_WORKSPACE=true",
		// These two halve the start-up, which is most of a run.
		"GEMINI_CLI_NO_RELAUNCH=true",
		"NODE_COMPILE_CACHE=" + filepath.Join(os.Getenv(PrefixVar), "compile-cache"),
	}, err
}

func (gemini) Answer(x *Exchange) { GenerateContentAPI(x) }

type copilot struct{}

func (copilot) Name() string { return "copilot" }

func (copilot) Read(path string) Call {
	return Call{Tool: "view", Args: Args{"path": path}}
}

func (copilot) Edit(path, old, replacement string) Call {
	return Call{Tool: "edit", Args: Args{"path": path, "old_str": old, "new_str": replacement}}
}

func (copilot) Shell(command string) Call {
	return Call{Tool: "bash", Args: Args{"command": command, "description": "Run it"}}
}

func (copilot) MCP(tool string, args Args) Call {
	return Call{Tool: "gitmem-" + tool, Args: args}
}

func (copilot) Command(s Session, modelURL string) (argv, env []string, err error) {
	program := "@github/copilot-" + Platform() + "/copilot"
	return append([]string{program, "-p", s.Prompt}, s.Flags...), []string{
		"COPILOT_OFFLINE=true", "COPILOT_AUTO_UPDATE=false",
		"COPILOT_ALLOW_ALL=true", // stands for the user's trust and approvals
		"COPILOT_PROVIDER_TYPE=anthropic", "COPILOT_PROVIDER_BASE_URL=" + modelURL, "COPILOT_PROVIDER_API_KEY=" + DummyKey,
		"COPILOT_MODEL=claude-sonnet-4.5",
		"XDG_CACHE_HOME=" + filepath.Join(os.Getenv(PrefixVar), "cache"), // it unpacks itself there, once
	}, nil
}

func (copilot) Answer(x *Exchange) { MessagesAPI(x) }

type opencode struct{}

func (opencode) Name() string { return "opencode" }

func (opencode) Read(path string) Call {
	return Call{Tool: "read", Args: Args{"filePath": path}}
}

func (opencode) Edit(path, old, replacement string) Call {
	return Call{Tool: "edit", Args: Args{"filePath": path, "oldString": old, "newString": replacement}}
}

func (opencode) Shell(command string) Call {
	return Call{Tool: "bash", Args: Args{"command": command, "description": "Run it"}}
}

func (opencode) MCP(tool string, args Args) Call {
	return Call{Tool: "gitmem_" + tool, Args: args}
}

func (opencode) Command(s Session, modelURL string) (argv, env []string, err error) {
	// With a plugin present, OpenCode waits for npm unless its own package seems installed.
	const lock = `{"packages":{"":{"dependencies":{"@opencode-ai/plugin":"*"}}}}`
	for _, dir := range []string{filepath.Join(s.Home, ".config", "opencode"), filepath.Join(s.Dir, ".opencode")} {
		err = errors.Join(err, os.MkdirAll(filepath.Join(dir, "node_modules"), 0o755), os.WriteFile(filepath.Join(dir, "package-lock.json"), []byte(lock), 0o644))
	}
	program := "opencode-" + Platform() + "/bin/opencode"
	return slices.Concat([]string{program, "run", "--title", "Test"}, s.Flags, strings.Fields(s.Prompt)), []string{
		"PWD=" + s.Dir, "npm_config_offline=true",
		`OPENCODE_CONFIG_CONTENT={"model":"anthropic/claude-sonnet-4-5","autoupdate":false,"share":"disabled","snapshot":false,` +
			`"provider":{"anthropic":{"options":{"baseURL":"` + modelURL + `/v1","apiKey":"` + DummyKey + `"}}}}`,
		"OPENCODE_DISABLE_MODELS_FETCH=1", "OPENCODE_DISABLE_AUTOUPDATE=1", "OPENCODE_DISABLE_DEFAULT_PLUGINS=1", "OPENCODE_DISABLE_LSP_DOWNLOAD=1",
	}, err
}

func (opencode) Answer(x *Exchange) { MessagesAPI(x) }
