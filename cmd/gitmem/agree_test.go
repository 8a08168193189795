package main

import (
	"bufio"
	"bytes"
	"cmp"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
)

// agree puts one event to every front end. Each must give the lessons that the
// script names, and Try the hook's very text, which becomes standard output.
func agree(ts *testscript.TestScript, _ bool, args []string) {
	on, subject, want := args[0], args[1], args[2:]
	require := func(frontEnd string, got []string) {
		slices.Sort(got)
		if !slices.Equal(got, want) {
			ts.Fatalf("%s gives %q, want %q", frontEnd, got, want)
		}
	}
	text := askHook(ts, on, subject)
	var shown []string
	for _, match := range regexp.MustCompile(`(?m)^- (\S+): `).FindAllStringSubmatch(text, -1) {
		shown = append(shown, match[1])
	}
	require("the hook", shown)
	if tried := askTry(ts, on, subject); tried != text {
		ts.Fatalf("Try gives\n%s\nbut the hook\n%s", tried, text)
	}
	require("MCP", unpinned(askMCP(ts, on, subject)))
	explained := decoded[struct{ Lessons []listedLesson }](ts, output(ts, "", "rules", "explain", "--json", "--on", on, subject))
	require("rules explain", unpinned(explained.Lessons))
	if on == "prompt" {
		require("recall", unpinned(decoded[[]listedLesson](ts, output(ts, "", "recall", "--json", subject))))
		found := decoded[[]listedLesson](ts, output(ts, "", "search", "--explain", "--json", subject))
		require("search --explain", unpinned(slices.DeleteFunc(found, func(l listedLesson) bool { return !l.Hook.Shown })))
	}
	if on == "prompt" && len(want) > 0 {
		cases := encoded(ts, map[string]any{"q": subject, "relevant": want})
		ts.Check(os.WriteFile(ts.MkAbs("../cases.jsonl"), []byte(cases), 0o644))
		scores := decoded[struct{ Served, Precision float64 }](ts, output(ts, "", "eval", "--json", "../cases.jsonl"))
		if scores.Served != 1 || scores.Precision != 1 {
			ts.Fatalf("eval gives %+v for what the hook shows", scores)
		}
	}
	fmt.Fprint(ts.Stdout(), text)
}

type listedLesson struct {
	ID   string
	Hook struct{ Shown bool }
}

// unpinned leaves out the script's pinned lesson, which listings keep.
func unpinned(lessons []listedLesson) (ids []string) {
	for _, l := range lessons {
		if l.ID != "money" {
			ids = append(ids, l.ID)
		}
	}
	return ids
}

func askHook(ts *testscript.TestScript, on, subject string) string {
	session := rand.Text()
	send := func(event string, fields map[string]any) string {
		fields["hook_event_name"], fields["session_id"], fields["cwd"] = event, session, ts.MkAbs(".")
		reply := decoded[struct {
			HookSpecificOutput struct{ AdditionalContext, PermissionDecisionReason string }
		}](ts, cmp.Or(output(ts, encoded(ts, fields), "hook"), "{}")).HookSpecificOutput
		return reply.AdditionalContext + reply.PermissionDecisionReason
	}
	send("SessionStart", map[string]any{"source": "startup"})
	switch on {
	case "prompt":
		return send("UserPromptSubmit", map[string]any{"prompt": subject})
	case "error":
		return send("PostToolUseFailure", map[string]any{"tool_name": "Bash", "tool_input": map[string]string{"command": "make"}, "error": subject})
	case "command":
		return send("PreToolUse", map[string]any{"tool_name": "Bash", "tool_input": map[string]string{"command": subject}})
	}
	tool := map[string]string{"read": "Read", "edit": "Edit"}[on]
	return send("PreToolUse", map[string]any{"tool_name": tool, "tool_input": map[string]string{"file_path": ts.MkAbs(subject)}})
}

func askMCP(ts *testscript.TestScript, on, subject string) []listedLesson {
	requests := `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"t","version":"1"}}}
{"jsonrpc":"2.0","method":"notifications/initialized"}
{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"search","arguments":` + encoded(ts, map[string]string{"on": on, "query": subject}) + "}}\n"
	_, second, _ := strings.Cut(output(ts, requests, "mcp"), "\n")
	reply := decoded[struct {
		Result struct{ Content []struct{ Text string } }
	}](ts, second)
	return decoded[struct{ Lessons []listedLesson }](ts, reply.Result.Content[0].Text).Lessons
}

func askTry(ts *testscript.TestScript, on, subject string) string {
	server := gitmemIn(ts, "ui", "--no-open")
	printed, err := server.StdoutPipe()
	ts.Check(err)
	ts.Check(server.Start())
	defer func() {
		_ = server.Process.Kill()
		_ = server.Wait()
	}()
	line, err := bufio.NewReader(printed).ReadString('\n')
	ts.Check(err)
	url := strings.Replace(regexp.MustCompile(`http://\S+`).FindString(line), "/?", "/api/try?", 1)
	response, err := http.Post(url, "application/json", strings.NewReader(encoded(ts, map[string]string{"on": on, "text": subject})))
	ts.Check(err)
	defer response.Body.Close()
	var reply struct{ Text, Error string }
	ts.Check(json.NewDecoder(response.Body).Decode(&reply))
	return reply.Text + reply.Error
}

func gitmemIn(ts *testscript.TestScript, args ...string) *exec.Cmd {
	cmd := exec.Command("gitmem", args...)
	cmd.Dir = ts.MkAbs(".")
	for _, name := range []string{"HOME", "PATH", "TZ", "GIT_CONFIG_NOSYSTEM", "GITMEM_FOREGROUND"} {
		cmd.Env = append(cmd.Env, name+"="+ts.Getenv(name))
	}
	return cmd
}

func output(ts *testscript.TestScript, stdin string, args ...string) string {
	cmd := gitmemIn(ts, args...)
	var stderr bytes.Buffer
	cmd.Stdin, cmd.Stderr = strings.NewReader(stdin), &stderr
	out, err := cmd.Output()
	if err != nil {
		ts.Fatalf("gitmem %q: %v\n%s", args, err, &stderr)
	}
	return string(out)
}

func encoded(ts *testscript.TestScript, v any) string {
	data, err := json.Marshal(v)
	ts.Check(err)
	return string(data)
}

func decoded[T any](ts *testscript.TestScript, text string) (v T) {
	if err := json.Unmarshal([]byte(text), &v); err != nil {
		ts.Fatalf("%v in %s", err, text)
	}
	return v
}
