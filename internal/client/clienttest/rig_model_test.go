//go:build clients && linux

package clienttest

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"
)

// Args is the input of a tool call.
type Args map[string]any

// A Call is one use of a tool by the model.
type Call struct {
	Tool      string
	Args      Args
	Namespace string // of some of Codex's tools
	Input     string // in place of Args, for Codex's free-form tools
}

// A Turn is one answer of the model. Its calls are parallel.
type Turn struct {
	Text   string
	Calls  []Call
	Tokens int // the size of the context it reports; a huge one forces compaction
	// Think delays the answer, as a real model would, for a client that writes its transcript late.
	Think time.Duration
	// Pace is the time between its calls in the Messages API, whose client may run one while the next is written.
	Pace time.Duration
}

// Say returns a turn that only answers.
func Say(text string) Turn { return Turn{Text: text} }

// Do returns a turn that makes the calls in parallel.
func Do(calls ...Call) Turn { return Turn{Calls: calls} }

func (t Turn) tokens() int { return max(t.Tokens, 100) }

// A Request is what the model received for one turn.
type Request struct {
	// Agent is the task of the sub-agent that asked; "" in the main conversation.
	Agent string
	// Text is every string in the request, system prompt and tools included.
	Text string
}

// model plays a script. It says "Done." once the script has run out.
type model struct {
	client Client

	mu       sync.Mutex
	scripts  map[string][]Turn // by Request.Agent
	requests []Request
	lastID   int
}

func (m *model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	data, err := io.ReadAll(r.Body)
	var body any
	if r.Method != http.MethodPost || err != nil || json.Unmarshal(data, &body) != nil {
		http.NotFound(w, r)
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.client.Answer(&Exchange{model: m, w: w, path: r.URL.Path, data: data, body: body})
}

// An Exchange is one HTTP request to the model, as a wire protocol sees it.
type Exchange struct {
	model *model
	w     http.ResponseWriter
	path  string
	data  []byte
	body  any
}

// nextTurn records the request and takes its answer from the script. A
// sub-agent is known by its task, which starts one of the user's messages or
// follows the client's own tag there.
func (x *Exchange) nextTurn(userTexts []string) Turn {
	m, agent := x.model, ""
	for task := range m.scripts {
		if task != "" && slices.ContainsFunc(userTexts, func(s string) bool { return strings.HasPrefix(s, task) || strings.Contains(s, ">\n\n"+task) }) {
			agent = task
		}
	}
	m.requests = append(m.requests, Request{Agent: agent, Text: strings.Join(stringsIn(x.body), "\n")})
	script := m.scripts[agent]
	if len(script) == 0 {
		return Say("Done.")
	}
	m.scripts[agent] = script[1:]
	time.Sleep(script[0].Think)
	return script[0]
}

// newID is unique across runs too, since a resumed session holds earlier ones.
func (x *Exchange) newID(prefix string) string {
	x.model.lastID++
	return fmt.Sprintf("%s%p%03d", prefix, x.model, x.model.lastID)
}

// object is a JSON object of a wire protocol, written once and never read.
type object = map[string]any

func (x *Exchange) sendJSON(v object) {
	x.w.Header().Set("Content-Type", "application/json")
	fmt.Fprint(x.w, Encode(v))
}

// sendEvent writes one server-sent event, named after its type if it has one.
func (x *Exchange) sendEvent(kind string, v object) {
	x.w.Header().Set("Content-Type", "text/event-stream")
	if kind != "" {
		v["type"] = kind
		fmt.Fprintf(x.w, "event: %s\n", kind)
	}
	fmt.Fprintf(x.w, "data: %s\n\n", Encode(v))
}

// Encode returns the JSON of a part of a script.
func Encode(v any) string {
	data, err := json.Marshal(v)
	if err != nil {
		panic(err) // only a test's own script can hold something else than JSON
	}
	return string(data)
}

// stringsIn lists the strings of a decoded JSON value in a fixed order.
func stringsIn(v any) []string {
	var all []string
	switch v := v.(type) {
	case string:
		all = append(all, v)
	case []any:
		for _, element := range v {
			all = append(all, stringsIn(element)...)
		}
	case object:
		for _, key := range slices.Sorted(maps.Keys(v)) {
			all = append(all, stringsIn(v[key])...)
		}
	}
	return all
}

// userTexts lists the strings of the user's messages in the named list, which
// all three protocols mark with a role.
func (x *Exchange) userTexts(list string) []string {
	var texts []string
	body, _ := x.body.(object)
	messages, _ := body[list].([]any)
	for _, message := range messages {
		if m, _ := message.(object); m["role"] == "user" || m["type"] == "agent_message" {
			texts = append(texts, stringsIn(m)...)
		}
	}
	return texts
}
