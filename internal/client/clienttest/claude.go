//go:build clients && linux

package clienttest

import (
	"encoding/json"
	"path/filepath"
	"runtime"
	"strings"
)

// Claude is Claude Code, which speaks the Messages API.
type Claude struct{}

func (Claude) Name() string { return "claude" }

func (Claude) Read(path string) Call { return Call{Tool: "Read", Args: Args{"file_path": path}} }

func (Claude) Write(path, content string) Call {
	return Call{Tool: "Write", Args: Args{"file_path": path, "content": content}}
}

func (Claude) Edit(path, old, replacement string) Call {
	return Call{Tool: "Edit", Args: Args{"file_path": path, "old_string": old, "new_string": replacement}}
}

func (Claude) Shell(command string) Call { return Call{Tool: "Bash", Args: Args{"command": command}} }

func (Claude) MCP(tool string, args Args) Call { return Call{Tool: "mcp__gitmem__" + tool, Args: args} }

func (Claude) command(s Session, modelURL string) (argv, env []string, err error) {
	// The package's own launcher is a placeholder until its install script has run.
	program := "@anthropic-ai/claude-code-linux-" + strings.Replace(runtime.GOARCH, "amd64", "x64", 1) + "/claude"
	return append([]string{program, "-p", s.Prompt}, s.Flags...), []string{
		"ANTHROPIC_BASE_URL=" + modelURL,
		"ANTHROPIC_API_KEY=" + dummyKey,
		"CLAUDE_CODE_TMPDIR=" + filepath.Join(s.Home, "tmp"),
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1",
		"DISABLE_AUTOUPDATER=1", "DISABLE_ERROR_REPORTING=1", "DISABLE_TELEMETRY=1",
	}, nil
}

func (Claude) answer(x *exchange) {
	if strings.HasSuffix(x.path, "/count_tokens") {
		x.sendJSON(object{"input_tokens": 100})
		return
	}
	var request struct {
		Model string
		Tools []json.RawMessage
	}
	turn := Say("OK") // a request that offers no tools is housekeeping
	if json.Unmarshal(x.data, &request) == nil && len(request.Tools) > 0 {
		turn = x.nextTurn(x.userTexts("messages"))
	}
	x.sendEvent("message_start", object{"message": object{
		"id": x.newID("msg_"), "type": "message", "role": "assistant", "model": request.Model,
		"content": []object{}, "usage": object{"input_tokens": turn.tokens(), "output_tokens": 1},
	}})
	index, stopReason := 0, "end_turn"
	sendBlock := func(start, delta object) {
		x.sendEvent("content_block_start", object{"index": index, "content_block": start})
		x.sendEvent("content_block_delta", object{"index": index, "delta": delta})
		x.sendEvent("content_block_stop", object{"index": index})
		index++
	}
	if turn.Text != "" {
		sendBlock(object{"type": "text", "text": ""}, object{"type": "text_delta", "text": turn.Text})
	}
	for _, call := range turn.Calls {
		stopReason = "tool_use"
		sendBlock(object{"type": "tool_use", "id": x.newID("toolu_"), "name": call.Tool, "input": object{}},
			object{"type": "input_json_delta", "partial_json": encode(call.Args)})
	}
	x.sendEvent("message_delta", object{"delta": object{"stop_reason": stopReason}, "usage": object{"output_tokens": 10}})
	x.sendEvent("message_stop", object{})
}
