//go:build clients && linux

package clienttest

import (
	"fmt"
	"os"
	"path/filepath"
)

// Codex is the Codex CLI, which speaks the Responses API. Its model calls
// every tool from a JavaScript snippet.
type Codex struct{}

func (Codex) Name() string { return "codex" }

func (c Codex) Read(path string) Call { return c.Shell("cat '" + path + "'") }

func (c Codex) Edit(path, old, replacement string) Call {
	return c.tool("apply_patch", fmt.Sprintf("*** Begin Patch\n*** Update File: %s\n@@\n-%s\n+%s\n*** End Patch\n", path, old, replacement))
}

func (c Codex) Shell(command string) Call { return c.tool("exec_command", Args{"cmd": command}) }

func (c Codex) MCP(tool string, args Args) Call { return c.tool("mcp__gitmem__"+tool, args) }

func (Codex) tool(name string, input any) Call {
	return Call{Tool: "exec", Input: fmt.Sprintf("text(await tools.%s(%s))", name, encode(input))}
}

func (Codex) command(s Session, modelURL string) (argv, env []string, err error) {
	home := filepath.Join(s.Home, ".codex")
	// The two trust flags stand for the steps that a person takes in a terminal.
	argv = []string{".bin/codex", "exec", "--trust", "--dangerously-bypass-hook-trust"}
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
	return argv, []string{"CODEX_HOME=" + home, "SCRIPTED_KEY=" + dummyKey}, os.MkdirAll(home, 0o755)
}

func (Codex) answer(x *exchange) {
	turn, id := x.nextTurn(x.userTexts("input")), x.newID("resp_")
	x.sendEvent("response.created", object{"response": object{"id": id}})
	sendItem := func(item object) { x.sendEvent("response.output_item.done", object{"item": item}) }
	if turn.Text != "" {
		sendItem(object{"type": "message", "role": "assistant", "id": x.newID("msg_"),
			"content": []object{{"type": "output_text", "text": turn.Text}}})
	}
	for _, call := range turn.Calls {
		item := object{"call_id": x.newID("call_"), "name": call.Tool}
		if call.Namespace != "" {
			item["namespace"] = call.Namespace
		}
		if call.Args == nil {
			item["type"], item["input"] = "custom_tool_call", call.Input
		} else {
			item["type"], item["arguments"] = "function_call", encode(call.Args)
		}
		sendItem(item)
	}
	x.sendEvent("response.completed", object{"response": object{"id": id, "usage": object{
		"input_tokens": turn.tokens(), "output_tokens": 10, "total_tokens": turn.tokens() + 10,
	}}})
}
