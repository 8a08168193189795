//go:build clients && linux

package clienttest

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"time"
)

// PrefixVar names the folder that .ci/install-clients filled.
const PrefixVar = "GITMEM_TEST_CLIENTS"

const (
	// DummyKey is the API key of every run.
	DummyKey   = "dummy-key-for-a-scripted-model"
	runTimeout = 3 * time.Minute
)

// A Client is an agent program: how to start it, what it expects of a model,
// and how its model asks for the everyday tools.
type Client interface {
	// Name is the client's name in gitmem's --client flag.
	Name() string
	Read(path string) Call
	Edit(path, old, replacement string) Call
	Shell(command string) Call
	// MCP calls a tool of gitmem's MCP server.
	MCP(tool string, args Args) Call

	// Command gives a headless run, with the program relative to node_modules.
	Command(s Session, modelURL string) (argv, env []string, err error)
	// Answer replies to the client in the protocol that it speaks.
	Answer(x *Exchange)
}

// A Session is one headless run of a client.
type Session struct {
	Client Client
	Home   string // a scratch HOME
	Dir    string // where the client starts
	Prompt string
	Script []Turn
	Agents map[string][]Turn // the scripts of sub-agents, by the start of their task
	Flags  []string          // more arguments for the client
	Env    []string          // more variables
	Path   []string          // folders to put first on the client's PATH
}

// A Result is what a run left behind.
type Result struct {
	Requests []Request // in order; housekeeping such as titles is left out
	Output   string    // what the client printed
}

// Env returns the whole environment of a program run in a scratch home.
func Env(home string, path ...string) []string {
	return []string{
		"HOME=" + home,
		"TMPDIR=" + filepath.Join(home, "tmp"),
		"PATH=" + strings.Join(append(path[:len(path):len(path)], "/usr/bin", "/bin"), ":"),
		"SHELL=/bin/bash",
		"LANG=C.UTF-8",
		"GIT_CONFIG_NOSYSTEM=1",
		"GIT_AUTHOR_NAME=Test", "GIT_AUTHOR_EMAIL=test@example.com",
		"GIT_COMMITTER_NAME=Test", "GIT_COMMITTER_EMAIL=test@example.com",
	}
}

// Run starts the client and waits for it to finish its prompt.
func (s Session) Run(ctx context.Context) (Result, error) {
	if err := checkOffline(); err != nil {
		return Result{}, err
	}
	prefix := os.Getenv(PrefixVar)
	if !filepath.IsAbs(prefix) {
		return Result{}, fmt.Errorf("set %s to the absolute path given to .ci/install-clients", PrefixVar)
	}
	if err := os.MkdirAll(filepath.Join(s.Home, "tmp"), 0o755); err != nil {
		return Result{}, err
	}
	m := &model{client: s.Client, scripts: map[string][]Turn{"": s.Script}}
	maps.Copy(m.scripts, s.Agents)
	server := httptest.NewServer(m)
	defer server.Close()
	argv, env, err := s.Client.Command(s, server.URL)
	if err != nil {
		return Result{}, err
	}

	ctx, cancel := context.WithTimeout(ctx, runTimeout)
	defer cancel()
	var output bytes.Buffer
	cmd := exec.CommandContext(ctx, filepath.Join(prefix, "node_modules", argv[0]), argv[1:]...)
	cmd.Dir = s.Dir
	cmd.Env = append(Env(s.Home, append([]string{filepath.Join(prefix, "bin")}, s.Path...)...), env...)
	cmd.Env = append(cmd.Env, s.Env...)
	cmd.Stdout, cmd.Stderr = &output, &output
	// The launchers start children, so a timeout has to end the whole group.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	cmd.WaitDelay = 5 * time.Second
	err = cmd.Run()
	if err != nil {
		err = fmt.Errorf("%s: %w\n%s", s.Client.Name(), err, &output)
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	return Result{Requests: m.requests, Output: output.String()}, err
}

// Platform is npm's name for this system, which ends the names of native packages.
func Platform() string { return "linux-" + strings.Replace(runtime.GOARCH, "amd64", "x64", 1) }
