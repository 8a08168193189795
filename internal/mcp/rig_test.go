package mcp

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"gitmem/internal/textutil"
)

// binDir holds the real gitmem.
var binDir string

func TestMain(m *testing.M) {
	var err error
	binDir, err = os.MkdirTemp("", "gitmem-mcp-")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(binDir)
	m.Run()
}

// build is not part of TestMain, which every fuzzing worker runs too.
var build = sync.OnceValues(func() ([]byte, error) {
	return exec.Command("go", "build", "-o", binDir, "gitmem/cmd/gitmem").CombinedOutput()
})

// A rig is a git repository in a home directory of its own.
type rig struct {
	*testing.T
	home, project string
	dir           string // where commands start
	env           []string
}

func withoutMemory(t *testing.T) *rig {
	t.Parallel()
	if out, err := build(); err != nil {
		t.Fatalf("go build: %v\n%s", err, out)
	}
	home := t.TempDir()
	r := &rig{T: t, home: home, project: filepath.Join(home, "shop"), dir: home, env: []string{
		"HOME=" + home, "USERPROFILE=" + home, "XDG_DATA_HOME=" + filepath.Join(home, "data"),
		"PATH=" + binDir + string(os.PathListSeparator) + os.Getenv("PATH"),
		"GIT_CONFIG_NOSYSTEM=1", "GIT_CEILING_DIRECTORIES=" + filepath.Dir(home), "GITMEM_FOREGROUND=1",
	}}
	r.run("git", "init", "-q", r.project)
	r.dir = r.project
	return r
}

func withMemory(t *testing.T) *rig {
	r := withoutMemory(t)
	r.run("gitmem", "init", "--client", "claude")
	return r
}

func (r *rig) command(name string, args ...string) *exec.Cmd {
	if name == "gitmem" {
		name = filepath.Join(binDir, name)
		if runtime.GOOS == "windows" {
			name += ".exe"
		}
	}
	cmd := exec.Command(name, args...)
	cmd.Dir, cmd.Env = r.dir, r.env
	return cmd
}

func (r *rig) run(name string, args ...string) string {
	r.Helper()
	var stderr strings.Builder
	cmd := r.command(name, args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		r.Fatalf("%s %q: %v\n%s", name, args, err, &stderr)
	}
	return strings.TrimSpace(string(out))
}

// inStore runs git in the shared history.
func (r *rig) inStore(args ...string) string {
	r.Helper()
	return r.run("git", append([]string{"-C", r.run("gitmem", "path")}, args...)...)
}

func (r *rig) write(file, text string) {
	r.Helper()
	if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
		r.Fatal(err)
	}
	if err := os.WriteFile(file, []byte(text), 0o644); err != nil {
		r.Fatal(err)
	}
}

func (r *rig) want(text string, parts ...string) {
	r.Helper()
	for _, part := range parts {
		if absent, negated := strings.CutPrefix(part, "!"); strings.Contains(text, absent) == negated {
			r.Errorf("want %q in:\n%s", part, textutil.ShortenBytes(text, 3000))
		}
	}
}

type args = map[string]any

// An agent is the SDK's client, connected to `gitmem mcp`.
type agent struct {
	*rig
	session *sdk.ClientSession
	meta    sdk.Meta
}

func (r *rig) connect(client string, flags ...string) *agent {
	r.Helper()
	session, err := sdk.NewClient(&sdk.Implementation{Name: client, Version: "1"}, nil).
		Connect(r.Context(), &sdk.CommandTransport{Command: r.command("gitmem", append(flags, "mcp")...)}, nil)
	if err != nil {
		r.Fatal(err)
	}
	r.Cleanup(func() {
		if err := session.Close(); err != nil {
			r.Errorf("the server did not end cleanly with its input: %v", err)
		}
	})
	return &agent{rig: r, session: session}
}

func (a *agent) send(tool string, in args, wantError bool) string {
	a.Helper()
	result, err := a.session.CallTool(a.Context(), &sdk.CallToolParams{Meta: a.meta, Name: tool, Arguments: in})
	if err != nil {
		a.Fatalf("%s: %v", tool, err)
	}
	text := result.Content[0].(*sdk.TextContent).Text
	if result.IsError != wantError {
		a.Fatalf("%s: isError is %v: %s", tool, result.IsError, text)
	}
	if len(text) > maxResult || !wantError && result.StructuredContent == nil {
		a.Errorf("%s: %d bytes, structured content %T", tool, len(text), result.StructuredContent)
	}
	return text
}

func (a *agent) call(tool string, in args) string {
	a.Helper()
	return a.send(tool, in, false)
}

func (a *agent) refused(tool string, in args) string {
	a.Helper()
	return a.send(tool, in, true)
}

// An answer has the keys that tests carry from one call to the next.
type answer struct {
	Rev, Body  string
	NextOffset int `json:"next_offset"`
	Commits    []struct{ Commit string }
	Messages   []struct{ ID string }
}

func (a *agent) get(tool string, in args) (out answer) {
	a.Helper()
	if err := json.Unmarshal([]byte(a.call(tool, in)), &out); err != nil {
		a.Fatal(err)
	}
	return out
}
