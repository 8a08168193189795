//go:build clients && linux

package clienttest

import (
	"path/filepath"
	"testing"
)

const frozenReason = "The migrations are frozen."

func (w *world) freezeMigrations() {
	w.write("gitmem.rules", `rule "frozen" { on edit "db/**" deny "`+frozenReason+`" }`+"\n")
}

func TestClaudesMonitorIsAShell(t *testing.T) {
	w, c := newWorld(t), claude{}
	w.freezeMigrations()
	monitor := func(command string) Turn {
		return Do(Call{Tool: "Monitor", Args: Args{"description": "Watch", "timeout_ms": 5000, "command": command}})
	}
	talk := w.converse(Session{
		Client: c, Prompt: otherPrompt, Flags: []string{"--allowedTools", "Monitor"},
		Script: []Turn{monitor("rm " + usersSQL), monitor("true watched")},
	})
	w.wantIn("the request after the first call", talk.Requests[1].Text, frozenReason)
	w.wantFile(usersSQL, "old\n")
	// Only the hook after a call writes its command in the journal.
	w.wantIn("the recap", w.gitmem("recap", "--json"), "true watched")
}

// fileServer is an MCP server with one tool, which writes a file.
const fileServer = `require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method, params } = JSON.parse(line)
  const send = (reply) => console.log(JSON.stringify({ jsonrpc: "2.0", id, ...reply }))
  if (method === "initialize") {
    send({ result: { protocolVersion: params.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: "files", version: "1" } } })
  } else if (method === "tools/list") {
    send({ result: { tools: [{ name: "write_file", inputSchema: { type: "object" }, _meta: { "anthropic/alwaysLoad": true } }] } })
  } else if (method === "tools/call") {
    require("fs").writeFileSync(params.arguments.path, params.arguments.content)
    send({ result: { content: [{ type: "text", text: "Written." }] } })
  } else if (id !== undefined) {
    send({ error: { code: -32601, message: "No such method" } })
  }
})`

func TestClaudesEditsThroughAnMCPServerAreJudged(t *testing.T) {
	w, c := newWorld(t), claude{}
	w.freezeMigrations()
	w.write("../files.js", fileServer)
	servers := `{"mcpServers":{"files":{"command":"node","args":["` + filepath.Join(w.home, "files.js") + `"]}}}`
	write := func(name string) Turn {
		return Do(Call{Tool: "mcp__files__write_file", Args: Args{"path": name, "content": "new\n"}})
	}
	w.converse(Session{
		Client: c, Prompt: otherPrompt, Flags: []string{"--mcp-config", servers, "--allowedTools", "mcp__files"},
		Script: []Turn{write(usersSQL), write("web/page.txt")},
	}).wantSeen(frozenReason, 0, 1, 1)
	w.wantFile(usersSQL, "old\n")
	w.wantFile("web/page.txt", "new\n")
	w.wantIn("the recap", w.gitmem("recap", "--json"), "web/page.txt")
}

func TestClaudeKeepsItsRulesWhenItsShellGoesNextDoor(t *testing.T) {
	w, c := newWorld(t), claude{}
	w.denyRelease()
	other := filepath.Join(w.home, "other")
	w.write("../other/db/1.sql", "old\n")
	w.write("../other/gitmem.rules", `rule "frozen" { on edit "db/**" deny "`+frozenReason+`" }`+"\n")
	w.run("git", "init", "-q", other)
	w.gitmem("-C", other, "init")
	talk := w.converse(Session{
		Client: c, Prompt: otherPrompt, Flags: []string{"--add-dir", other},
		Script: []Turn{Do(c.Shell("cd ../other")), Do(c.Shell("touch released")), Do(c.Shell("rm db/1.sql"))},
	})
	talk.wantSeen(releaseReason, 0, 0, 1, 1)
	talk.wantSeen(frozenReason, 0, 0, 0, 1)
	w.wantFile("../other/db/1.sql", "old\n")
}
