package hooks

import (
	"fmt"
	"strings"
	"testing"
)

func TestMonitorIsAShellBeforeAndAfterTheCall(t *testing.T) {
	w := newWorld(t).denying(`edit "gen/**"`, `command "git push --force"`)
	w.write("../make.sh", "mkdir gen; echo x > gen/api.ts\n")
	a := w.session("s")
	a.prompt("Watch the build")
	a.before("Monitor", fields{"command": "git push --force"}).refuses("No command")
	a.before("Monitor", fields{"command": "tail -f log > gen/log"}).refuses("No edit")
	a.before("Monitor", fields{"ws": fields{"url": "ws://example.com"}}).silent()
	a.before("Monitor", fields{"command": "sh ../make.sh"}).silent()
	w.sh("sh ../make.sh")
	a.after("Monitor", fields{"command": "sh ../make.sh"})
	a.stop().blocks("gen/api.ts", "No edit")
}

func TestAnMCPToolIsAnEdit(t *testing.T) {
	w := newWorld(t).denying(`edit "gen/**"`, `edit "src/**" adding "console.log"`, `read ".env"`)
	w.teach("migrations", migrations)
	w.write("src/a.js", "a\n")
	w.write("gen/api.ts", "a\n")
	w.sh("git add -A && git commit -qm More")
	a := w.session("s")
	a.base["cwd"] = w.path("src") // the server has not moved with the shell
	a.prompt("Rename it")
	a.before("mcp__serena__replace_symbol_body", fields{"relative_path": "gen/api.ts", "name_path": "A", "body": "b"}).refuses("gen/**")
	a.before("mcp__fs__edit_file", fields{"path": w.path("src/a.js"), "edits": []fields{{"oldText": "a", "newText": "console.log(a)"}}}).refuses("adding")
	a.before("mcp__fs__read_text_file", fields{"path": w.path(".env")}).refuses("No read")
	a.before("mcp__fs__read_text_file", fields{"path": w.path("gen/api.ts")}).silent()
	a.before("mcp__github__create_or_update_file", fields{"owner": "o", "repo": "r", "path": "gen/api.ts", "content": "b"}).silent()
	// A person's edit in a turn that changed nothing is not the agent's.
	w.write("gen/api.ts", "by hand\n")
	a.stop().silent()

	a.before("mcp__fs__write_file", fields{"path": w.path("db/1.sql"), "content": "b"}).refuses("Checksums")
	a.endTurn()
	a.before("mcp__serena__rename_symbol", fields{"relative_path": "src/a.js", "name_path": "A", "new_name": "B"}).silent()
	w.write("gen/api.ts", "renamed\n")
	a.stop().blocks("gen/api.ts", "No edit")

	// A lesson that it writes is committed, and the next session has it.
	lesson := fields{"path": w.lessonFile("queues"), "content": lessonText("Queue names are lower case", "paths: [queues]\n", "The broker folds them.")}
	a.before("mcp__fs__write_file", lesson).passes()
	w.write(w.lessonFile("queues"), lesson["content"].(string))
	a.after("mcp__fs__write_file", lesson)
	w.session("next").tryEdit("queues/a.go").refuses("The broker folds them.")
}

func TestEachClientsFormOfACallMeetsTheRules(t *testing.T) {
	w := newWorld(t).denying(`tool "merge_pull_request"`, `command "make release"`, `edit "*.ipynb" adding "secret"`, `edit "a.txt"`)
	for _, c := range []struct {
		client, event, tool, input string
		denied                     bool
	}{
		{"cursor", "preToolUse", "MCP:merge_pull_request", `{}`, true},
		{"opencode", "PreToolUse", "github_merge_pull_request", `{}`, true},
		{"copilot", "PreToolUse", "github-mcp-server-merge_pull_request", `{}`, true},
		{"copilot", "PreToolUse", "Edit", `{"command":"view","path":"a.txt"}`, false},
		{"copilot", "PreToolUse", "Edit", `{"command":"create","path":"a.ipynb","file_text":"secret"}`, true},
		// VS Code sends these through Copilot's entries, with no transcript.
		{"copilot", "PreToolUse", "run_in_terminal", `{"command":"make release"}`, true},
		{"copilot", "PreToolUse", "create_and_run_task", `{"task":{"command":"make","args":["release"]}}`, true},
		{"copilot", "PreToolUse", "edit_notebook_file", `{"filePath":"a.ipynb","newCode":["a","secret"]}`, true},
		{"copilot", "PreToolUse", "mcp_filesystem_write_file", `{"path":"a.txt","content":"b"}`, true},
	} {
		a := &agent{world: w, client: c.client}
		r := a.sendRaw(fmt.Sprintf(`{"timestamp":"now","session_id":"s","cwd":%q,"hook_event_name":%q,"tool_name":%q,"tool_input":%s}`,
			w.root, c.event, c.tool, c.input))
		if strings.Contains(r.raw, "Refused by a rule") != c.denied {
			t.Errorf("%s, %s %s: got %q", c.client, c.tool, c.input, r.raw)
		}
	}
}

func TestADenialIsNotCalledAReference(t *testing.T) {
	a := newWorld(t).denying(`command "git push --force"`).session("s")
	a.before("Bash", fields{"command": "git push --force"}).refuses("No command").lacks("not orders")
}
