package hooks

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"gitmem/internal/local"
	"gitmem/internal/memory"
	"gitmem/internal/project"
)

type fields = map[string]any

// A world is a project with a memory, in a home directory of its own.
type world struct {
	t       *testing.T
	root    string
	lessons string
	jobs    []local.Job
}

func newBareWorld(t *testing.T) *world {
	home := project.RealPath(t.TempDir())
	for name, value := range map[string]string{
		"HOME": home, "USERPROFILE": home, "LOCALAPPDATA": "", "XDG_DATA_HOME": "", "XDG_CONFIG_HOME": "", "GIT_CONFIG_NOSYSTEM": "1", "CLAUDE_PROJECT_DIR": "", "GEMINI_PROJECT_DIR": "",
	} {
		t.Setenv(name, value)
	}
	w := &world{t: t, root: filepath.Join(home, "project")}
	w.write("../.gitconfig", "[user]\nname = Dev\nemail = dev@example.com\n[init]\ndefaultBranch = main\n")
	w.write("a.txt", "hello\n")
	w.sh("git init -q && git add -A && git commit -qm Start")
	t.Chdir(home) // a hook's own folder may stand for the session's
	return w
}

func newWorld(t *testing.T) *world { return newBareWorld(t).withMemory() }

// beside starts another repository in the same home directory, without a memory.
func (w *world) beside(name string) *world {
	other := &world{t: w.t, root: w.path(name)}
	other.write("a.txt", "hello\n")
	other.sh("git init -q && git add -A && git commit -qm Start")
	return other
}

func (w *world) withMemory() *world {
	p, err := project.Find(w.root)
	w.check(err)
	m, _, err := memory.Create(w.t.Context(), p, memory.Placement{}, memory.Options{})
	w.check(err)
	defer m.Close()
	w.lessons = m.LessonsDir()
	return w
}

func (w *world) check(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

func (w *world) path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(w.root, name)
}

func (w *world) write(name, text string) {
	w.t.Helper()
	w.check(os.MkdirAll(filepath.Dir(w.path(name)), 0o755))
	w.check(os.WriteFile(w.path(name), []byte(text), 0o644))
}

// forSh gives the Windows paths in a command slashes, since sh takes a backslash for an escape.
func forSh(command string) string {
	return regexp.MustCompile(`\b[A-Z]:\\[^\s'"]*`).ReplaceAllStringFunc(command, filepath.ToSlash)
}

func (w *world) sh(command string) string {
	w.t.Helper()
	cmd := exec.Command("sh", "-c", forSh(command))
	cmd.Dir = w.root
	out, err := cmd.CombinedOutput()
	if err != nil {
		w.t.Fatalf("%s: %v\n%s", command, err, out)
	}
	return string(out)
}

// memory opens the memory as a command run by the given session would.
func (w *world) memory(session string) *memory.Memory {
	m, err := memory.Open(w.root, memory.Options{Session: session})
	w.check(err)
	w.t.Cleanup(m.Close)
	return m
}

func (w *world) local() local.Dir { return local.OfStore(filepath.Join(w.lessons, "..", ".git")) }

func (w *world) lessonFile(id string) string { return filepath.Join(w.lessons, id+".md") }

// teach commits lessons, given as alternating ids and files.
func (w *world) teach(idsAndFiles ...string) {
	for i := 0; i < len(idsAndFiles); i += 2 {
		w.write(w.lessonFile(idsAndFiles[i]), idsAndFiles[i+1])
	}
	pending, err := w.memory("").Refresh(w.t.Context())
	w.check(err)
	if len(pending.Held) > 0 {
		w.t.Fatal(pending.Held)
	}
}

func lessonText(description, keys, body string) string {
	return "---\ndescription: " + description + "\n" + keys + "---\n" + body + "\n"
}

var migrations = lessonText("Never edit an applied database migration", "paths: [\"db/**\"]\n", "Checksums break on deploy.")

// An agent sends one session's events.
type agent struct {
	*world
	client string
	base   fields
	calls  int
}

func (w *world) session(id string) *agent {
	return &agent{world: w, base: fields{"session_id": id, "cwd": w.root}}
}

// A result is a reply, whichever client it is for.
type result struct {
	t                             *testing.T
	raw                           string
	context, refusal, block, user string
}

func (a *agent) sendRaw(payload string) result {
	a.t.Helper()
	var out bytes.Buffer
	a.check(Run(a.t.Context(), strings.NewReader(payload), &out, Options{Client: a.client, Background: func(_ string, r local.Request) error {
		a.jobs = append(a.jobs, r.Jobs...)
		return nil
	}}))
	r := result{t: a.t, raw: out.String()}
	if out.Len() == 0 {
		return r
	}
	var o standardReply
	a.check(json.Unmarshal(out.Bytes(), &o))
	r.block, r.user = o.Reason, o.SystemMessage
	if o.Specific != nil {
		r.context, r.refusal = o.Specific.Context, o.Specific.PermissionReason
	}
	return r
}

func (a *agent) send(event string, more fields) result {
	a.t.Helper()
	all := maps.Clone(a.base)
	maps.Copy(all, more)
	all["hook_event_name"] = event
	payload, err := json.Marshal(all)
	a.check(err)
	return a.sendRaw(string(payload))
}

func (a *agent) start(source string) result { return a.send("SessionStart", fields{"source": source}) }
func (a *agent) prompt(text string) result  { return a.send("UserPromptSubmit", fields{"prompt": text}) }
func (a *agent) stop() result               { return a.send("Stop", fields{"stop_hook_active": false}) }
func (a *agent) endTurn()                   { a.send("PostToolBatch", nil).silent() }

func (a *agent) before(tool string, input fields) result {
	a.calls++
	return a.send("PreToolUse", fields{"tool_name": tool, "tool_input": input, "tool_use_id": fmt.Sprint("call", a.calls)})
}

func (a *agent) after(tool string, input fields) result {
	return a.send("PostToolUse", fields{"tool_name": tool, "tool_input": input, "tool_use_id": fmt.Sprint("call", a.calls)})
}

func (a *agent) editInput(file string) fields {
	return fields{"file_path": a.path(file), "old_string": "a", "new_string": "b"}
}

func (a *agent) tryEdit(file string) result { return a.before("Edit", a.editInput(file)) }

func (a *agent) tryWrite(file, text string) result {
	return a.before("Write", fields{"file_path": a.path(file), "content": text})
}

// doWrite goes through a whole Write call that must not be refused.
func (a *agent) doWrite(file, text string) result {
	a.t.Helper()
	a.tryWrite(file, text).passes()
	a.write(file, text)
	return a.after("Write", fields{"file_path": a.path(file), "content": text})
}

func (a *agent) read(file string) result {
	r := a.before("Read", fields{"file_path": a.path(file)})
	a.after("Read", fields{"file_path": a.path(file)})
	return r
}

func (a *agent) tryShell(command string) result {
	return a.before("Bash", fields{"command": forSh(command)})
}

// doShell really runs a command between its two hooks.
func (a *agent) doShell(command string) result {
	a.t.Helper()
	a.tryShell(command).passes()
	a.sh(command)
	return a.after("Bash", fields{"command": forSh(command)})
}

func (r result) silent() {
	r.t.Helper()
	if r.raw != "" {
		r.t.Fatalf("want silence, got %s", r.raw)
	}
}

func (r result) passes() result {
	r.t.Helper()
	if r.refusal+r.block != "" {
		r.t.Fatalf("want no refusal, got %s", r.raw)
	}
	return r
}

func (r result) holds(kind, text string, parts []string) result {
	r.t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			r.t.Fatalf("want %s with %q, got %q", kind, part, r.raw)
		}
	}
	return r
}

func (r result) shows(parts ...string) result {
	r.t.Helper()
	return r.holds("context", r.context, parts)
}
func (r result) refuses(parts ...string) result {
	r.t.Helper()
	return r.holds("a refusal", r.refusal, parts)
}
func (r result) blocks(parts ...string) result {
	r.t.Helper()
	return r.holds("a block", r.block, parts)
}
func (r result) tells(parts ...string) result {
	r.t.Helper()
	return r.holds("a message", r.user, parts)
}

func (r result) lacks(parts ...string) result {
	r.t.Helper()
	for _, part := range parts {
		if strings.Contains(r.context+r.refusal+r.block+r.user, part) {
			r.t.Fatalf("want no %q, got %s", part, r.raw)
		}
	}
	return r
}

// A standardReply is a reply in Claude Code's format.
type standardReply struct {
	Reason, SystemMessage string
	Specific              *struct {
		Event            string `json:"hookEventName"`
		Context          string `json:"additionalContext"`
		Permission       string `json:"permissionDecision"`
		PermissionReason string `json:"permissionDecisionReason"`
	} `json:"hookSpecificOutput"`
}
