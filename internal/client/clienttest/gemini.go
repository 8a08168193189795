//go:build clients && linux

package clienttest

import (
	"os"
	"path/filepath"
	"strings"

	"gitmem/internal/fsutil"
)

// Gemini is the Gemini CLI, which speaks the generateContent API.
type Gemini struct{}

func (Gemini) Name() string { return "gemini" }

func (Gemini) Read(path string) Call { return Call{Tool: "read_file", Args: Args{"file_path": path}} }

func (Gemini) Edit(path, old, replacement string) Call {
	return Call{Tool: "replace", Args: Args{
		"file_path": path, "old_string": old, "new_string": replacement, "instruction": "Change one line",
	}}
}

func (Gemini) Shell(command string) Call {
	return Call{Tool: "run_shell_command", Args: Args{"command": command}}
}

func (Gemini) MCP(tool string, args Args) Call { return Call{Tool: "mcp_gitmem_" + tool, Args: args} }

const geminiOffline = `{
  "security": {"auth": {"selectedType": "gemini-api-key"}},
  "general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false},
  "privacy": {"usageStatisticsEnabled": false},
  "telemetry": {"enabled": false}
}`

func (Gemini) command(s Session, modelURL string) (argv, env []string, err error) {
	err = fsutil.Replace(filepath.Join(s.Home, ".gemini", "settings.json"), []byte(geminiOffline), 0o644)
	return append([]string{".bin/gemini", "-p", s.Prompt, "--approval-mode", "yolo"}, s.Flags...), []string{
		"GOOGLE_GEMINI_BASE_URL=" + modelURL,
		"GEMINI_API_KEY=" + dummyKey,
		"GEMINI_MODEL=gemini-2.5-pro", // a named model saves the request that picks one
		"GEMINI_CLI_TRUST_WORKSPACE=true",
		// These two halve the start-up, which is most of a run.
		"GEMINI_CLI_NO_RELAUNCH=true",
		"NODE_COMPILE_CACHE=" + filepath.Join(os.Getenv(PrefixVar), "compile-cache"),
	}, err
}

func (Gemini) answer(x *exchange) {
	switch {
	case strings.HasSuffix(x.path, ":countTokens"):
		x.sendJSON(object{"totalTokens": 100})
	case strings.HasSuffix(x.path, ":streamGenerateContent"):
		x.sendEvent("", geminiResponse(x.nextTurn(x.userTexts("contents"))))
	default: // housekeeping, which expects JSON
		x.sendJSON(geminiResponse(Say("{}")))
	}
}

func geminiResponse(turn Turn) object {
	var parts []object
	if turn.Text != "" {
		parts = append(parts, object{"text": turn.Text})
	}
	for _, call := range turn.Calls {
		parts = append(parts, object{"functionCall": object{"name": call.Tool, "args": call.Args}})
	}
	return object{
		"candidates": []object{{"finishReason": "STOP", "content": object{"role": "model", "parts": parts}}},
		"usageMetadata": object{
			"promptTokenCount": turn.tokens(), "candidatesTokenCount": 10, "totalTokenCount": turn.tokens() + 10,
		},
	}
}
