//go:build unix

package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"gitmem/internal/memory"
	"gitmem/internal/memory/usage"
)

// BenchmarkGrowth gives the processor time of commands, MCP calls and the page's requests, git's
// included, at a usual size and at ten times it:
//
//	go test ./cmd/gitmem -run '^$' -bench Growth -benchtime 3x -timeout 30m
//
// The usual size is 500 lessons, 3,000 files, 10 MB of conversations and 5,000 counted replies.
// Commands also report their peak memory. A server's figure is for one of ten requests, with its share of the start.
func BenchmarkGrowth(b *testing.B) {
	bin := buildForSpeed(b)
	for _, scale := range []int{1, 10} {
		b.Run(fmt.Sprint(scale, "x"), func(b *testing.B) {
			r := newSpeedRig(b, bin, 500*scale)
			r.addCode(3000 * scale)
			r.addTriggers(50 * scale)
			r.addUsage(5000*scale, 500*scale)
			r.addConversations(scale * 10 << 20)
			for _, c := range r.growthCases() {
				b.Run(c.name, func(b *testing.B) { r.measureGrowth(b, c) })
			}
		})
	}
}

// A growthCase has one of args, tool and route.
type growthCase struct {
	name  string
	args  []string
	tool  string // the parameters of an MCP call
	route string
	// before prepares each run, untimed.
	before func()
	reply  string // what every run must give, or its time would mean nothing
}

func (r *speedRig) growthCases() []growthCase {
	query := strings.ReplaceAll(r.topics[7], ".", "")
	word, _, _ := strings.Cut(query, " ")
	call := func(tool, arguments string) string { return fmt.Sprintf(`{"name":%q,"arguments":%s}`, tool, arguments) }
	asked := fmt.Sprintf(`{"query":%q}`, query)
	removeDatabase := func() {
		found, _ := filepath.Glob(filepath.Join(r.home, ".local", "share", "gitmem", "*", "chats.db"))
		for _, file := range found {
			r.check(os.Remove(file))
		}
	}
	return []growthCase{
		{name: "triggers-one", args: []string{"triggers", "when-0"}, reply: "src/area0/f0.js"},
		{name: "triggers-all", args: []string{"triggers"}, reply: "src/area0/f0.js"},
		{name: "stats", args: []string{"stats"}, reply: "lesson-"},
		{name: "chats-index", args: []string{"chats", "index"}, before: removeDatabase, reply: "00 new messages"},
		{name: "chats-index-again", args: []string{"chats", "index"}, reply: " 0 "},
		{name: "chats-search", args: []string{"chats", "search", word}, reply: word},
		{name: "mcp-search", tool: call("search", asked), reply: "lesson-7"},
		{name: "mcp-read", tool: call("read", `{"id":"lesson-7"}`), reply: word},
		{name: "mcp-graph", tool: call("graph", `{"query":"hubs"}`), reply: "results"},
		{name: "mcp-brief", tool: call("brief", fmt.Sprintf(`{"topic":%q}`, query)), reply: "lesson-7"},
		{name: "mcp-conversations", tool: call("conversations", fmt.Sprintf(`{"query":%q}`, word)), reply: word},
		{name: "page-overview", route: "overview", reply: "project"},
		{name: "page-outcomes", route: "outcomes", reply: "heeded"},
		{name: "page-list", route: "lessons", reply: "total"},
		{name: "page-search", route: "lessons?q=" + url.QueryEscape(query), reply: "lesson-7"},
		{name: "page-lesson", route: "lesson?id=lesson-7", reply: word},
		{name: "page-graph", route: "graph?limit=250", reply: "nodes"},
		{name: "page-review", route: "review?limit=25", reply: "total"},
	}
}

func (r *speedRig) measureGrowth(b *testing.B, c growthCase) {
	const requests = 10
	r.b = b
	var spent time.Duration
	for b.Loop() {
		if c.before != nil {
			c.before()
		}
		var replies []string
		var cmd *exec.Cmd
		switch {
		case c.tool != "":
			cmd = r.command(r.project, r.gitmem, "mcp")
			replies = r.callTool(cmd, c.tool, requests)
		case c.route != "":
			cmd = r.command(r.project, r.gitmem, "ui", "--no-open")
			replies = r.request(cmd, c.route, requests)
		default:
			cmd = r.command(r.project, r.gitmem, c.args...)
			out, err := cmd.Output()
			r.check(err)
			replies = []string{string(out)}
		}
		for _, reply := range replies {
			if !strings.Contains(reply, c.reply) || strings.Contains(reply, `"isError":true`) {
				b.Fatalf("the reply lacks %q: %.300s", c.reply, reply)
			}
		}
		spent += (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()) / time.Duration(len(replies))
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(spent.Seconds()*1000/float64(b.N), "cpu-ms")
	if c.args != nil {
		if c.before != nil {
			c.before()
		}
		out, _ := r.run(r.project, "", r.peak, append([]string{r.gitmem}, c.args...)...)
		peak, err := strconv.ParseFloat(out, 64)
		r.check(err)
		b.ReportMetric(peak/1e6, "peak-MB")
	}
}

// start starts a server, and returns a function that reads its next line of output.
func (r *speedRig) start(server *exec.Cmd) (nextLine func() string) {
	pipe, err := server.StdoutPipe()
	r.check(err)
	r.check(server.Start())
	r.b.Cleanup(func() { _ = server.Process.Kill() }) // in case the benchmark fails
	out := bufio.NewReader(pipe)
	return func() string {
		line, err := out.ReadString('\n')
		r.check(err)
		return strings.TrimSpace(line)
	}
}

// callTool runs an MCP server for some calls of one tool.
func (r *speedRig) callTool(server *exec.Cmd, params string, times int) (replies []string) {
	in, err := server.StdinPipe()
	r.check(err)
	nextLine := r.start(server)
	send := func(format string, args ...any) {
		_, err := fmt.Fprintf(in, `{"jsonrpc":"2.0",`+format+"}\n", args...)
		r.check(err)
	}
	send(`"id":0,"method":"initialize","params":` +
		`{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"bench","version":"1"}}`)
	nextLine()
	send(`"method":"notifications/initialized"`)
	for i := range times {
		send(`"id":%d,"method":"tools/call","params":%s`, i+1, params)
		replies = append(replies, nextLine())
	}
	r.check(in.Close())
	r.check(server.Wait())
	return replies
}

// request runs the page's server for some requests of one route.
func (r *speedRig) request(server *exec.Cmd, route string, times int) (replies []string) {
	origin, token, _ := strings.Cut(r.start(server)(), "/?token=")
	for range times {
		request, err := http.NewRequestWithContext(r.b.Context(), http.MethodGet, origin+"/api/"+route, nil)
		r.check(err)
		request.Header.Set("Authorization", "Bearer "+token)
		response, err := http.DefaultClient.Do(request)
		r.check(err)
		body, err := io.ReadAll(response.Body)
		r.check(err)
		r.check(response.Body.Close())
		replies = append(replies, string(body))
	}
	r.check(server.Process.Signal(os.Interrupt))
	r.check(server.Wait())
	return replies
}

const codeAreas = 100

// addCode commits files of about 4 KB, and then 100 small changes to them.
func (r *speedRig) addCode(files int) {
	name := func(i int) string { return fmt.Sprintf("src/area%d/f%d.js", i%codeAreas, i) }
	code := func(i int) string {
		var text strings.Builder
		for range 80 {
			w := strings.Fields(r.words(5))
			fmt.Fprintf(&text, "const %s = %s.Get(%s); // %s — %s\n", w[0], w[1], w[2], w[3], w[4])
		}
		return text.String() + fmt.Sprintf("legacy%d(now());\n", i)
	}
	for i := range files {
		r.write(filepath.Join(r.project, name(i)), code(i))
	}
	r.git(r.project, "config gc.auto 0", "add src", "commit -qm Code")
	for i := range 100 {
		r.write(filepath.Join(r.project, name(i*7)), code(i*7))
		r.git(r.project, "commit -qm Change "+name(i*7))
	}
}

// addTriggers adds lessons that look for a text. One in five looks in all of the code.
func (r *speedRig) addTriggers(lessons int) {
	source := filepath.Join(r.home, "triggers")
	for i := range lessons {
		place := fmt.Sprintf("src/area%d/**", i%codeAreas)
		if i%5 == 0 {
			place = "src/**"
		}
		r.write(filepath.Join(source, fmt.Sprintf("when-%d.md", i)), fmt.Sprintf(
			"---\ndescription: %s\nwhen:\n  - edit %q adding /\\blegacy%d\\(\\s*now|\\.%s\\.Put\\(/\n---\n%s\n",
			r.words(10), place, i, r.words(1), r.words(60)))
	}
	r.run(r.project, "", r.gitmem, "import", source)
}

// addUsage counts replies over the past hundred days, and an outcome for one in five.
func (r *speedRig) addUsage(replies, lessons int) {
	r.b.Setenv("HOME", r.home)
	m, err := memory.Open(r.project, memory.Options{})
	r.check(err)
	defer m.Close()
	for i := range replies {
		at := time.Now().AddDate(0, 0, 100*i/replies-99)
		keys := []string{fmt.Sprint("lesson-", int(r.zipf.Uint64())%lessons)}
		r.check(usage.RecordInjection(m.Local(), usage.Injection{Time: at, Event: "prompt", Chars: 300, Lessons: keys}))
		if i%5 == 0 {
			count := usage.Count{Day: at.Format(time.DateOnly), Keys: keys, Outcomes: usage.Outcomes{Paused: 1, Heeded: 1}}
			r.check(usage.RecordOutcome(m.Local(), count))
		}
		if i%1000 == 0 { // as the job after a session does
			r.check(usage.Fold(r.b.Context(), m.Local()))
		}
	}
}

// addConversations writes and indexes Claude Code sessions in which a quarter of the bytes are talk.
func (r *speedRig) addConversations(size int) {
	quoted := func(text string) []byte {
		data, err := json.Marshal(text)
		r.check(err)
		return data
	}
	for session, written := 0, 0; written < size; session++ {
		var text strings.Builder
		record := func(role, content string) {
			at := time.Now().Add(-time.Duration(session) * time.Hour).Format(time.RFC3339)
			fmt.Fprintf(&text, `{"type":%q,"uuid":%q,"sessionId":"s%d","cwd":%s,"timestamp":%q,"message":{"content":%s}}`+"\n",
				role, r.fresh("message"), session, quoted(r.project), at, content)
		}
		for range 100 {
			record("user", string(quoted(r.words(30))))
			record("assistant", fmt.Sprintf(`[{"type":"text","text":%s}]`, quoted(r.words(150))))
			record("user", fmt.Sprintf(`[{"type":"tool_result","content":%s}]`, quoted(strings.Repeat("a line of a file\n", 200))))
		}
		r.write(filepath.Join(r.home, ".claude", "projects", "project", fmt.Sprint("s", session, ".jsonl")), text.String())
		written += text.Len()
	}
	r.run(r.project, "", r.gitmem, "chats", "index")
}
