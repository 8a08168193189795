package hooks

import "strings"

func geminiClient() *client {
	return &client{
		name: "gemini", projectVariable: "GEMINI_PROJECT_DIR",
		kindOf: geminiKind, decodeTool: decodeGeminiTool, encode: geminiOutput,
		dropsEarlyContext: true,
	}
}

func geminiKind(name string) eventKind {
	switch name {
	case "SessionStart":
		return sessionStart
	case "BeforeAgent":
		return userPrompt
	case "BeforeTool":
		return beforeTool
	case "AfterTool":
		return afterTool
	case "PreCompress": // sent before every request, whether or not anything is compressed
		return modelTurn
	case "AfterAgent":
		return stop
	case "SessionEnd":
		return sessionEnd
	}
	return unknownEvent
}

type geminiInput struct {
	File      string `json:"file_path"`
	Content   string `json:"content"`
	NewString string `json:"new_string"`
	Command   string `json:"command"`
	Dir       string `json:"dir_path"`
	Agent     string `json:"agent_name"`
	Prompt    string `json:"prompt"`
}

type geminiResult struct {
	Content string `json:"llmContent"`
	Error   *struct {
		Message string `json:"message"`
	} `json:"error"`
}

func decodeGeminiTool(p *payload, e *event) {
	in, result := decode[geminiInput](p.Input), decode[geminiResult](p.Result)
	e.failed = result.Error != nil
	switch p.Tool {
	case "read_file":
		e.tool = readTool
		e.addFile(in.File)
	case "write_file", "replace":
		e.tool, e.whole, e.text = editTool, p.Tool == "write_file", in.Content+in.NewString
		e.addFile(in.File)
	case "run_shell_command":
		e.tool, e.command = shellTool, in.Command
		e.addFile(in.Dir)
		if len(e.files) > 0 {
			e.cwd, e.files = e.files[0], nil
		}
		// The exit code is given only when it is not zero.
		if at := strings.LastIndex(result.Content, "\nExit Code: "); at >= 0 && !strings.HasPrefix(result.Content[at:], "\nExit Code: 0") {
			e.failed, e.output = true, strings.TrimPrefix(strings.TrimPrefix(result.Content[:at], "<untrusted_context>\n"), "Output: ")
		}
	case "invoke_agent":
		e.tool, e.launch = agentTool, launch{kind: in.Agent, task: in.Prompt}
	default:
		if strings.HasPrefix(p.Tool, "mcp_gitmem_") {
			e.tool = memoryTool
		}
	}
}

// geminiOutput refuses a call by blocking it: Gemini ignores permissionDecision.
func geminiOutput(e *event, r reply) output {
	if r.refusal != "" {
		r.block = r.refusal
	}
	return standardOutput(e, r)
}
