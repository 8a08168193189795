package hooks

import (
	"bytes"
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"gitmem/internal/client"
)

func recordedPayloads(t testing.TB) []string {
	clients, _ := filepath.Abs("../internal/client")
	files, _ := filepath.Glob(filepath.Join(clients, "testdata", "*", "*.json"))
	if len(files) == 0 {
		t.Fatal("no payloads")
	}
	return files
}

// Every recorded payload gets silence or a reply that its client accepts.
func TestRecordedPayloads(t *testing.T) {
	files := recordedPayloads(t)
	w := newWorld(t)
	w.teach("greeting", lessonText("Change the greeting only with a commit", "paths: [a.txt]\n", "It is translated."))
	replied := map[string]bool{}
	for _, file := range files {
		data, err := os.ReadFile(file)
		w.check(err)
		var p fields
		w.check(json.Unmarshal(bytes.ReplaceAll(data, []byte("/home/dev/project"), []byte(w.root)), &p))
		for _, key := range []string{"session_id", "sessionId", "conversation_id"} {
			if p[key] != nil {
				p[key] = file
			}
		}
		a := &agent{world: w, client: filepath.Base(filepath.Dir(file))}
		payload, err := json.Marshal(p)
		w.check(err)
		r := a.sendRaw(string(payload)).lacks("gitmem doctor")
		replied[a.client+"/"+filepath.Base(file)] = strings.Contains(r.raw, "It is translated.")
		if r.raw == "" {
			continue
		}
		var o standardReply
		w.check(json.Unmarshal([]byte(r.raw), &o))
		if o.Specific != nil && (o.Specific.Event != cmp.Or(p["hook_event_name"], p["hookEventName"]) || o.Specific.Permission == "allow" || a.client == "gemini" && o.Specific.Permission != "") {
			t.Errorf("%s: %s", file, r.raw)
		}
	}
	for _, name := range []string{
		"claude/UserPromptSubmit", "claude/PreToolUse-Edit", "claude/PreToolUse-Read",
		"codex/UserPromptSubmit", "codex/PreToolUse-apply_patch", "codex/PreToolUse-Bash-read",
		"gemini/BeforeAgent", "gemini/BeforeTool-replace", "gemini/AfterTool-read_file",
		"copilot/UserPromptSubmit", "copilot/PreToolUse-Edit", "copilot/PreToolUse-Read",
		"opencode/UserPromptSubmit", "opencode/PreToolUse-edit", "cursor/preToolUse-Write", "vscode/PreToolUse-replace",
	} {
		if !replied[name+".json"] {
			t.Errorf("%s did not bring the lesson", name)
		}
	}
}

func TestOddPayloads(t *testing.T) {
	w := newWorld(t)
	t.Chdir(w.root)
	for _, payload := range []string{"", "null", "[]", "{}", `{"hook_event_name":"Future"}`, `{"hook_event_name":"PreToolUse","tool_name":"Edit","tool_input":7}`} {
		w.session("s").sendRaw(payload).silent()
	}
	var out bytes.Buffer
	if err := Run(t.Context(), strings.NewReader(`{"hook_event_name":"Sto`), &out, Options{}); err == nil || out.Len() > 0 {
		t.Errorf("a cut-off payload gave %v, %q", err, out.String())
	}
	w.teach("migrations", migrations)
	w.session("s").sendRaw("\ufeff" + `{"hook_event_name":"UserPromptSubmit","session_id":"../../x","model":{},"prompt":"` + aboutMigrations + `"}`).shows("Checksums")
}

func TestCodex(t *testing.T) {
	w := newWorld(t)
	w.teach("migrations", migrations, "MEMORY", "- Prefers short answers\n"+strings.Repeat("- Ещё одна строка\n", 700),
		"port", lessonText("EADDRINUSE on port 5173 means a stale vite server is listening", "", "Stop it."))
	transcript := w.path("../rollout.jsonl")
	w.write(transcript, `{"type":"token_count"}`+"\n")
	a := w.session("s")
	a.client, a.base["transcript_path"], a.base["model"] = "codex", transcript, "gpt-6"
	if text := a.start("startup").shows("`remember`", "Prefers short answers").lacks("gitmem models").context; len(text) >= 10000 {
		t.Errorf("%d bytes", len(text))
	}
	patch := func(lines string) result {
		return a.before("apply_patch", fields{"command": "*** Begin Patch\n" + lines + "\n*** End Patch\n"})
	}
	patch("*** Update File: a.txt\n*** Move to: db/a.sql").refuses("Checksums")
	patch("*** Add File: b.txt\n+x\n*** Delete File: db/old.sql").refuses("Checksums")
	w.sh(`echo '{"type":"token_count"}' >> ` + transcript)
	patch("*** Delete File: db/other.sql").silent()

	ran := func(command string) result {
		return a.send("PostToolUse", fields{"tool_name": "Bash", "tool_input": fields{"command": command},
			"tool_response": "Error: listen EADDRINUSE: address already in use :::5173"})
	}
	ran("cat old.log").silent()
	ran("npm run dev").shows("Stop it.")
}

func TestGemini(t *testing.T) {
	w := newWorld(t)
	w.teach("migrations", migrations)
	a := w.session("s")
	a.client = "gemini"
	tool := func(event, name, file string) result {
		return a.send(event, fields{"tool_name": name, "tool_input": fields{"file_path": file}})
	}
	transcript := filepath.Join(t.TempDir(), "session.jsonl")
	a.base["transcript_path"] = transcript
	sendResults := func(at time.Time) {
		w.sh(`echo '{"timestamp":"` + at.UTC().Format(time.RFC3339Nano) + `","type":"user"}' >> ` + transcript)
	}
	sendResults(time.Now().Add(-time.Second))
	tool("BeforeTool", "replace", "db/a.sql").blocks("Checksums")
	tool("BeforeTool", "write_file", "db/a.sql").blocks("Checksums")
	sendResults(time.Now())
	w.sh(`echo '{"$set":{"messages":[{"type":"user"}]}}' >> ` + transcript)
	tool("BeforeTool", "write_file", "db/c.sql").silent()

	a.base["session_id"] = "reader"
	tool("BeforeTool", "read_file", "db/a.sql").silent()
	tool("AfterTool", "read_file", "db/a.sql").shows("Checksums")
	call := fields{"tool_name": "run_shell_command", "tool_input": fields{"command": commit("x")}}
	a.send("BeforeTool", call)
	w.sh(commit("x"))
	a.send("AfterTool", call)
	a.send("AfterAgent", nil).blocks("nothing to record")
}

func FuzzReadEvent(f *testing.F) {
	for _, file := range recordedPayloads(f) {
		data, _ := os.ReadFile(file)
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, c := range client.All() {
			_, e, err := c.Decode(data)
			if err != nil {
				continue
			}
			for _, file := range e.Files {
				if !filepath.IsAbs(file) {
					t.Fatalf("%q is not absolute", file)
				}
			}
		}
	})
}
