package codex

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"gitmem/internal/client"
	"gitmem/internal/shell"
)

func decode(p *client.Payload, e *client.Event) {
	switch e.Kind {
	case client.BeforeTool, client.AfterTool:
		decodeTool(p, e)
	case client.UserPrompt:
		e.Interrupted = client.EndsInterrupted(e.Transcript, `"type":"turn_aborted"`, `"role":"assistant"`)
	case client.Stop, client.SessionEnd:
		e.Unattended = bytes.Contains(client.Head(e.Transcript), []byte(`"source":"exec"`))
	}
}

type toolInput struct {
	Command   string `json:"command"`
	Message   string `json:"message"`
	AgentType string `json:"agent_type"`
	Model     string `json:"model"`
}

func decodeTool(p *client.Payload, e *client.Event) {
	in, result := client.Part[toolInput](p.Input), client.Part[string](p.Result)
	switch {
	case p.Tool == "apply_patch":
		e.Failed = strings.HasPrefix(result, "Exit code: ") && !strings.HasPrefix(result, "Exit code: 0")
		e.AddEdits(shell.PatchChanges(in.Command)...)
	case p.Tool == "Bash":
		e.Tool, e.Command = client.ShellTool, in.Command
		// There is no exit code. The command is not marked as failed on a guess,
		// but output that reads like an error is worth a look in the memory.
		if readsLikeFailure(result) && !onlyPrints(in.Command) {
			e.Output = result
		}
	case strings.HasSuffix(p.Tool, "spawn_agent"):
		e.Tool, e.Launch = client.AgentTool, client.Launch{Kind: cmp.Or(in.AgentType, "default"), Task: in.Message, ChosenModel: in.Model}
	case strings.HasPrefix(p.Tool, "mcp__gitmem__"):
		e.Tool = client.MemoryTool
	}
}

func readsLikeFailure(output string) bool {
	const tail = 8000
	output = strings.ToLower(output[max(0, len(output)-tail):])
	return slices.ContainsFunc([]string{
		"error:", "error[", "error ", "err!", "fatal:", "panic:", "exception", "traceback", "failed", "--- fail", "not found",
		"no such file", "permission denied", "refused", "cannot ", "undefined", "timed out", "ошибка",
	}, func(sign string) bool { return strings.Contains(output, sign) })
}

// onlyPrints reports whether a command shows files, whose text may well speak of errors.
func onlyPrints(command string) bool {
	return !slices.ContainsFunc(shell.Parse(command, "/").Commands, func(simple string) bool {
		return !slices.ContainsFunc([]string{"cat ", "sed ", "head", "tail", "nl ", "rg ", "grep ", "ls", "cd ", "git diff", "git log", "gitmem "},
			func(prefix string) bool { return strings.HasPrefix(simple, prefix) })
	})
}
