package web

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gitmem/internal/memory"
	"gitmem/internal/project"
	"gitmem/store"
)

// A rig is a project with a memory and a running server, in a home directory of its own.
type rig struct {
	testing.TB
	dir    string
	remote string
	server *Server
}

func newRig(t testing.TB) *rig {
	home := t.TempDir()
	for name, value := range map[string]string{
		"HOME": home, "USERPROFILE": home, "XDG_DATA_HOME": filepath.Join(home, "data"), "XDG_CONFIG_HOME": filepath.Join(home, "config"),
		"GIT_CONFIG_NOSYSTEM": "1", "GIT_CEILING_DIRECTORIES": filepath.Dir(home), "GIT_AUTHOR_NAME": "Dev", "GIT_AUTHOR_EMAIL": "dev@example.com",
	} {
		t.Setenv(name, value)
	}
	r := &rig{TB: t, remote: filepath.Join(home, "remote.git")}
	r.git("init", "-q", "--bare", r.remote)
	r.dir = r.clone("shop")
	r.server = r.serve(Options{Dir: r.dir})
	return r
}

func (r *rig) check(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *rig) git(args ...string) {
	r.Helper()
	if out, err := exec.Command("git", args...).CombinedOutput(); err != nil {
		r.Fatalf("git %q: %v\n%s", args, err, out)
	}
}

// clone makes a project whose memory syncs with the rig's remote.
func (r *rig) clone(name string) string {
	dir := filepath.Join(filepath.Dir(r.remote), name)
	r.git("init", "-q", dir)
	p, err := project.Find(dir)
	r.check(err)
	m, _, err := memory.Create(r.Context(), p, memory.Placement{Repo: r.remote}, memory.Options{})
	r.check(err)
	m.Close()
	return p.Root
}

func (r *rig) serve(opts Options) *Server {
	s, err := Listen(opts)
	r.check(err)
	ctx, stop := context.WithCancel(context.Background())
	ended := make(chan error)
	go func() { ended <- s.Serve(ctx) }()
	r.Cleanup(func() {
		http.DefaultClient.CloseIdleConnections()
		stop()
		if err := <-ended; err != nil {
			r.Errorf("the server did not end cleanly: %v", err)
		}
	})
	return s
}

func (r *rig) open(dir string) *memory.Memory {
	m, err := memory.Open(dir, memory.Options{})
	r.check(err)
	r.Cleanup(m.Close)
	return m
}

func (r *rig) writeFile(name, text string) {
	r.check(os.MkdirAll(filepath.Dir(name), 0o755))
	r.check(os.WriteFile(name, []byte(text), 0o644))
}

// record commits lessons, given as id and text in turn, on a date, at a time, or with "" now.
func (r *rig) record(dir, date string, lessons ...string) {
	r.Helper()
	if date != "" {
		if !strings.Contains(date, "T") {
			date += "T12:00:00Z"
		}
		r.Setenv("GIT_AUTHOR_DATE", date)
		defer os.Unsetenv("GIT_AUTHOR_DATE")
	}
	r.check(r.open(dir).Store.Update(r.Context(), "Write", func(tx *store.Tx) error {
		for pair := range slices.Chunk(lessons, 2) {
			r.check(tx.Write(store.LessonPath(pair[0]), []byte(pair[1])))
		}
		return nil
	}))
}

func (r *rig) lesson(id string) *memory.Detail {
	r.Helper()
	d, err := r.open(r.dir).Get(r.Context(), id, memory.View{})
	r.check(err)
	return d
}

const migrations = `---
description: Never edit an applied migration; add a new one
type: feedback
topic: database
paths: ["db/**"]
valid_at: 2024-01-10
---
The runner skips a number it has seen. See [[indexes]], [[nowhere]] and [[tool:flyway]].
`

// withShop records a memory in which the two time axes differ: deploys moved to
// tags in April, but that was written down only in June.
func withShop(t testing.TB) *rig {
	r := newRig(t)
	r.writeFile(filepath.Join(r.dir, "db", "1.sql"), "create table orders;\n")
	r.record(r.dir, "2024-01-15",
		"migrations", migrations,
		"indexes", "---\ndescription: Build indexes concurrently on large tables\ntype: project\ntopic: Database\n---\nA plain index blocked checkout for four minutes.\n",
		"deploy-main", "---\ndescription: Every merge is deployed\ntype: project\ntopic: release\nvalid_at: 2024-01-01\n---\nThere is no release step.\n")
	r.record(r.dir, "2024-06-01",
		"deploy-tags", "---\ndescription: Only tags are deployed\ntype: project\ntopic: release\nvalid_at: 2024-04-01\nsupersedes: [deploy-main]\n---\nPush a tag.\n",
		"user/editor", "---\ndescription: Prefers short answers\ntype: user\n---\nNo preamble.\n")
	r.record(r.dir, "2024-07-01", "migrations", strings.Replace(migrations, "a number", "any number", 1))
	return r
}

// conflict makes lessons in which this clone says "ours" and Ann's "theirs".
func (r *rig) conflict(ids ...string) {
	other := r.clone("other")
	writeAndSync := func(dir, word, author, date string) {
		r.Setenv("GIT_AUTHOR_NAME", author)
		var lessons []string
		for _, id := range ids {
			lessons = append(lessons, id, "---\ndescription: The timeout of "+id+"\n---\nThe value is "+word+" here.\n")
		}
		r.record(dir, date, lessons...)
		_, err := r.open(dir).Sync(r.Context(), store.SyncOptions{Yes: true})
		r.check(err)
	}
	writeAndSync(other, "theirs", "Ann", "2024-03-01")
	writeAndSync(r.dir, "ours", "Dev", "")
}

// send makes a request with the token, unless change says otherwise.
func (r *rig) send(path string, body any, change func(*http.Request)) (status int, header http.Header, text string) {
	r.Helper()
	method, data := http.MethodGet, []byte(nil)
	if body != nil {
		method = http.MethodPost
		data, _ = json.Marshal(body)
	}
	request, err := http.NewRequest(method, "http://127.0.0.1:"+r.server.port+path, bytes.NewReader(data))
	r.check(err)
	request.Header.Set("Authorization", "Bearer "+r.server.token)
	if change != nil {
		change(request)
	}
	response, err := http.DefaultClient.Do(request)
	r.check(err)
	defer response.Body.Close()
	data, err = io.ReadAll(response.Body)
	r.check(err)
	return response.StatusCode, response.Header, string(data)
}

// expect calls a route, by POST if there is a body, and checks the status and
// the parts of the answer. A part that starts with "!" must be absent.
func (r *rig) expect(status int, route string, body any, parts ...string) string {
	r.Helper()
	got, _, text := r.send("/api/"+route, body, nil)
	if got != status {
		r.Fatalf("%s: status %d, want %d: %s", route, got, status, text)
	}
	for _, part := range parts {
		if part, absent := strings.CutPrefix(part, "!"); strings.Contains(text, part) == absent {
			r.Errorf("%s: %s is there: %v, in\n%s", route, part, absent, text)
		}
	}
	return text
}

// each returns one key of every object in a list of a route's answer, joined by spaces.
func (r *rig) each(route, list, key string) string {
	r.Helper()
	var answer map[string]any
	r.check(json.Unmarshal([]byte(r.expect(http.StatusOK, route, nil)), &answer))
	var values []string
	for _, item := range answer[list].([]any) {
		values = append(values, item.(map[string]any)[key].(string))
	}
	return strings.Join(values, " ")
}

type object = map[string]any
