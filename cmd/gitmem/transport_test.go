//go:build unix

package main

import (
	"fmt"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

const passwordHelper = `!f() { test "$1" = get && echo username=dev && echo password=open-sesame; }; f`

// serve offers the user's origin.git over smart HTTP on loopback, behind a password.
func (u user) serve() (url string) {
	git, err := exec.LookPath("git")
	if err != nil {
		u.t.Fatal(err)
	}
	backend := &cgi.Handler{Path: git, Args: []string{"http-backend"},
		Env: []string{"GIT_PROJECT_ROOT=" + u.home, "GIT_HTTP_EXPORT_ALL=1", "REMOTE_USER=dev", "HOME=" + u.home}}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password != "open-sesame" {
			w.Header().Set("WWW-Authenticate", `Basic realm="git"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		backend.ServeHTTP(w, r)
	}))
	u.t.Cleanup(server.Close)
	return server.URL + "/origin.git"
}

func (u user) sessionEvent(dir, event string, env ...string) string {
	u.t.Helper()
	cmd := u.command(dir, "gitmem", "hook")
	cmd.Env = append(cmd.Env, env...)
	cmd.Stdin = strings.NewReader(fmt.Sprintf(`{"hook_event_name":%q,"source":"startup","session_id":"s%d","cwd":%q}`, event, time.Now().UnixNano(), cmd.Dir))
	out, err := cmd.CombinedOutput()
	if err != nil {
		u.t.Fatalf("%s: %v\n%s", event, err, out)
	}
	return string(out)
}

func (u user) eventually(what string, done func() bool) {
	u.t.Helper()
	for start := time.Now(); !done(); time.Sleep(20 * time.Millisecond) {
		if time.Since(start) > time.Minute {
			u.t.Fatal("still waiting until", what)
		}
	}
}

func TestSyncOverHTTP(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	url := u.serve()
	for _, name := range []string{"app", "peer"} {
		u.clone(name)
		u.must(name, "git", "remote", "set-url", "origin", url)
	}
	u.must("app", "git", "config", "credential.helper", passwordHelper) // in the project alone
	u.must("app", "gitmem", "add", "--id", "first", "--description", "Sent by hand")
	u.must("app", "gitmem", "sync", "--yes")

	// Without a helper, an automatic sync fails without asking anyone.
	asked := filepath.Join(u.home, "asked")
	askpass := filepath.Join(u.home, "askpass")
	if err := os.WriteFile(askpass, []byte("#!/bin/sh\ntouch '"+asked+"'\n"), 0o755); err != nil {
		t.Fatal(err)
	}
	u.must("peer", "git", "config", "core.askPass", askpass)
	u.must("peer", "gitmem", "config", "autoSync", "true")
	u.must("peer", "gitmem", "add", "--id", "second", "--description", "Sent by a hook")
	u.sessionEvent("peer", "SessionStart", "GIT_ASKPASS="+askpass, "SSH_ASKPASS="+askpass)
	if _, err := os.Stat(asked); err == nil {
		t.Error("the automatic sync asked for a password")
	}
	if status := u.must("peer", "gitmem", "status"); !strings.Contains(status, "last sync failed") || !strings.Contains(status, "1 unpushed: second") {
		t.Errorf("status hides the failure:\n%s", status)
	}

	// With one it pulls, but pushes only once a person has said yes.
	u.must("", "git", "config", "--global", "credential.helper", passwordHelper)
	u.sessionEvent("peer", "SessionStart")
	pushed := func(id string) bool {
		_, err := u.try("origin.git", "git", "cat-file", "-e", "gitmem:lessons/"+id+".md")
		return err == nil
	}
	if _, pulled := u.lessons("peer")["first"]; !pulled || pushed("second") {
		t.Errorf("before a yes: pulled %v, pushed %v", pulled, pushed("second"))
	}
	u.must("peer", "gitmem", "sync", "--yes")
	u.must("peer", "gitmem", "add", "--id", "third", "--description", "Sent when the session ends")
	u.sessionEvent("peer", "SessionEnd")
	if !pushed("third") {
		t.Error("the end of the session pushed nothing")
	}
}

func TestRemoteThatHangs(t *testing.T) {
	t.Parallel()
	var waiting, most atomic.Int32
	over := make(chan struct{})
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if now := waiting.Add(1); now > most.Load() {
			most.Store(now)
		}
		defer waiting.Add(-1)
		select {
		case <-r.Context().Done(): // the process that asked has gone
		case <-over:
		}
	}))
	defer server.Close()
	defer close(over)
	u := newUser(t)
	u.clone("app")
	u.must("app", "gitmem", "config", "remote", server.URL+"/memory.git")
	u.must("app", "gitmem", "config", "autoSync", "true")

	// While one automatic sync hangs, hooks and writes go on, and no second one starts.
	u.must("app", "gitmem", "config", "syncTimeout", "10m")
	u.sessionEvent("app", "SessionStart", "GITMEM_FOREGROUND=") // detached
	u.eventually("the sync reaches the remote", func() bool { return waiting.Load() == 1 })
	for range 200 {
		u.sessionEvent("app", "SessionStart")
	}
	u.must("app", "gitmem", "add", "--id", "meanwhile", "--description", "Written meanwhile")
	if waiting.Load() != 1 || most.Load() != 1 {
		t.Errorf("%d syncs are waiting, and %d were at once", waiting.Load(), most.Load())
	}
	server.CloseClientConnections()
	u.eventually("that sync gives up", func() bool { return strings.Contains(u.must("app", "gitmem", "status"), "last sync failed") })

	// A sync of either kind ends at its deadline, and takes its helpers with it.
	u.must("app", "gitmem", "config", "syncTimeout", "1s")
	if _, err := u.try("app", "gitmem", "sync", "--yes"); err == nil || !strings.Contains(err.Error(), "did not answer within 1s") {
		t.Errorf("sync gives %v", err)
	}
	u.must("app", "gitmem", "config", "syncTimeout", "900ms")
	u.must("app", "gitmem", "background", "sync")
	u.eventually("no process is connected", func() bool { return waiting.Load() == 0 })
	if status := u.must("app", "gitmem", "status"); !strings.Contains(status, "did not answer within 900ms") || !strings.Contains(status, "1 unpushed: meanwhile") {
		t.Errorf("status hides the failure:\n%s", status)
	}
}
