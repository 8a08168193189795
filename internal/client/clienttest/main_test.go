//go:build clients && linux

// Package clienttest runs the real clients against a scripted model and returns
// what that model was sent. It holds only tests, and their rig in rig_*_test.go.
//
// It is built only on Linux and with the tag "clients":
//
//	.ci/install-clients DIR
//	GITMEM_TEST_CLIENTS=DIR go test -tags clients ./internal/client/clienttest
//
// A client gets a network that holds only loopback, an environment built from
// nothing and a dummy key. The file system is not confined: scripted commands really run.
package clienttest

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"gitmem/internal/fsutil"
)

// binaryVar hands the built gitmem to the isolated process, which has no
// network to fetch modules with. Set it to test a binary built elsewhere.
const binaryVar = "GITMEM_TEST_BINARY"

func TestMain(m *testing.M) {
	code, err := buildAndRun(m)
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
	}
	os.Exit(code)
}

func buildAndRun(m *testing.M) (int, error) {
	if os.Getenv(binaryVar) == "" {
		// No client has this folder on its PATH, and its name holds a space.
		dir, err := os.MkdirTemp("", "gitmem tools ")
		if err != nil {
			return 1, err
		}
		defer os.RemoveAll(dir)
		binary := filepath.Join(dir, "gitmem")
		build := exec.Command("go", "build", "-o", binary, "gitmem/cmd/gitmem")
		if out, err := build.CombinedOutput(); err != nil {
			return 1, fmt.Errorf("build gitmem: %w\n%s", err, out)
		}
		if err := os.Setenv(binaryVar, binary); err != nil {
			return 1, err
		}
	}
	return Isolate(m.Run)
}

// A world is one user's home with a project in which gitmem is set up.
type world struct {
	*testing.T
	home, project string
}

const (
	usersSQL  = "db/migrations/001_users.sql"
	ordersSQL = "db/migrations/002_orders.sql"
)

// newWorld passes its arguments to gitmem init.
func newWorld(t *testing.T, initArgs ...string) *world {
	t.Helper()
	t.Parallel()
	// Not t.TempDir: the clients put sockets in here, whose paths must be short.
	home, err := os.MkdirTemp("", "home")
	w := &world{t, home, filepath.Join(home, "my shop")}
	w.must(err)
	t.Cleanup(func() { _ = os.RemoveAll(home) }) // a session's last work may still be writing
	w.must(os.Mkdir(filepath.Join(home, "tmp"), 0o755))
	for _, name := range []string{usersSQL, ordersSQL, "web/page.txt"} {
		w.write(name, "old\n")
	}
	w.run("git", "init", "-q", "-b", "main")
	w.run("git", "add", ".")
	w.run("git", "commit", "-qm", "Start")
	w.gitmem(append([]string{"init"}, initArgs...)...)
	return w
}

var everyClient = flag.Bool("every-client", false, "run all scenarios with the clients that are slow to start, too")

// forEachClient runs test in a world set up for that client alone.
func forEachClient(t *testing.T, test func(*world, Client)) { forClients(t, drivers, test) }

// forQuickClients is for a scenario whose parts others cover in every client.
func forQuickClients(t *testing.T, test func(*world, Client)) {
	forClients(t, slices.DeleteFunc(slices.Clone(drivers), func(c Client) bool {
		return !*everyClient && (c == copilot{} || c == opencode{})
	}), test)
}

func forClients(t *testing.T, clients []Client, test func(*world, Client)) {
	t.Parallel()
	for _, c := range clients {
		t.Run(c.Name(), func(t *testing.T) { test(newWorld(t, "--client", c.Name()), c) })
	}
}

func (w *world) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w *world) path(name string) string { return filepath.Join(w.project, name) }

func (w *world) write(name, text string) {
	w.Helper()
	w.must(fsutil.Replace(w.path(name), []byte(text), 0o644))
}

func (w *world) run(program string, args ...string) string {
	w.Helper()
	var stderr strings.Builder
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env, cmd.Stderr = w.project, Env(w.home), &stderr
	out, err := cmd.Output()
	if err != nil {
		w.Fatalf("%s %q: %v\n%s%s", program, args, err, out, &stderr)
	}
	return strings.TrimSpace(string(out))
}

func (w *world) gitmem(args ...string) string {
	w.Helper()
	return w.run(os.Getenv(binaryVar), args...)
}

// converse runs a session, by default from the top of the project. Claude Code
// may use what its user would approve; writing files is not among that.
func (w *world) converse(s Session) conversation {
	w.Helper()
	s.Home = w.home
	if s.Dir == "" {
		s.Dir = w.project
	}
	if s.Client == (claude{}) {
		s.Flags = append(s.Flags, "--allowedTools", "Bash,Edit(db/**),mcp__gitmem")
	}
	result, err := s.Run(w.Context())
	w.must(err)
	if len(result.Requests) == 0 {
		w.Fatalf("the model was never asked:\n%s", result.Output)
	}
	return conversation{w.T, result}
}

func (w *world) ask(c Client, prompt string, script ...Turn) conversation {
	w.Helper()
	return w.converse(Session{Client: c, Prompt: prompt, Script: script})
}

func (w *world) wantFile(name, want string) {
	w.Helper()
	if got, err := os.ReadFile(w.path(name)); err != nil || string(got) != want {
		w.Errorf("%s holds %q (%v), want %q", name, got, err, want)
	}
}

func (w *world) wantIn(what, text, want string) {
	w.Helper()
	if !strings.Contains(text, want) {
		w.Errorf("%s lacks %q:\n%s", what, want, text)
	}
}

type conversation struct {
	*testing.T
	Result
}

// of keeps the requests of one sub-agent, or with "" of the main conversation.
func (c conversation) of(agent string) conversation {
	c.Helper()
	c.Requests = slices.DeleteFunc(slices.Clone(c.Requests), func(r Request) bool { return r.Agent != agent })
	if len(c.Requests) == 0 {
		c.Fatalf("no request came from %q:\n%s", agent, c.Output)
	}
	return c
}

// wantSeen checks how often each request held text. A request repeats the
// earlier turns, so a count that stays level means "not shown again".
func (c conversation) wantSeen(text string, want ...int) {
	c.Helper()
	var got []int
	for _, r := range c.Requests {
		got = append(got, strings.Count(r.Text, text))
	}
	if !slices.Equal(got, want) {
		c.Errorf("the requests held %q %v times, want %v\n%s", text, got, want, c.excerpts())
	}
}

// excerpts shows what the client printed and where gitmem spoke last.
func (c conversation) excerpts() string {
	out := c.Output
	for line := range strings.Lines(c.Requests[len(c.Requests)-1].Text) {
		if lower := strings.ToLower(line); strings.Contains(lower, "gitmem") || strings.Contains(lower, "lesson") {
			out += fmt.Sprintf("\n> %.240s", strings.TrimSpace(line))
		}
	}
	return out
}

// eventually waits for what a hook left to a background process.
func (w *world) eventually(what string, done func() bool) {
	w.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			w.Fatalf("gave up waiting until %s", what)
		}
	}
}
