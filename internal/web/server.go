// Package web serves the page of `gitmem ui`.
//
// Call [Listen], give [Server.URL] to the user, then call [Server.Serve]. The
// server is a thin layer: each request opens the memory, calls the package that
// implements the operation, and answers in JSON. docs/ui.md lists the routes.
//
// Lesson text never becomes markup. Markdown is parsed here into a tree of a few
// known tags, from which the page builds DOM nodes, and the page's
// Content-Security-Policy forbids every other way of making them.
package web

import (
	"context"
	"crypto/rand"
	"embed"
	"errors"
	"fmt"
	"net"
	"net/http"
	"path"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"gitmem/internal/memory"
	"gitmem/internal/session"
)

//go:embed page
var pageFiles embed.FS

// clientName names the page in the commits that it makes.
const clientName = "ui"

// Options say what to serve, and where.
type Options struct {
	Dir      string // any folder of the project
	Personal bool   // serve the personal store instead
	Port     int    // zero for any free one
}

// A Server shows one memory to the browsers of one user.
type Server struct {
	opts     Options
	listener net.Listener
	port     string

	token    string
	launch   string // stands for the token once; see [Server.LaunchURL]
	launched atomic.Bool

	graphs graphCache
	// writing makes a check that a lesson is as the page saw it one step with the write.
	writing sync.Mutex
}

// Listen opens a port on the loopback interface and makes this run's token.
func Listen(opts Options) (*Server, error) {
	listener, err := net.Listen("tcp4", net.JoinHostPort("127.0.0.1", strconv.Itoa(opts.Port)))
	if err != nil {
		return nil, err
	}
	port := strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
	return &Server{opts: opts, listener: listener, port: port, token: rand.Text(), launch: rand.Text()}, nil
}

// URL returns the page's address, with the token.
func (s *Server) URL() string { return "http://127.0.0.1:" + s.port + "/?token=" + s.token }

// LaunchURL returns an address that leads to the page once. It is for a
// browser's command line, which the machine's other users can read.
func (s *Server) LaunchURL() string { return "http://127.0.0.1:" + s.port + "/?launch=" + s.launch }

// Serve answers requests until ctx ends, and then lets a write under way finish.
func (s *Server) Serve(ctx context.Context) error {
	server := &http.Server{
		Handler:           s.guard(s.routes()),
		ReadHeaderTimeout: 10 * time.Second,
		BaseContext:       func(net.Listener) context.Context { return ctx },
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(s.listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	// Browsers hold spare connections open, for which Shutdown would wait.
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer cancel()
	if err := server.Shutdown(grace); err != nil && !errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	s.writing.Lock()
	defer s.writing.Unlock()
	return server.Close()
}

func (s *Server) routes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{$}", s.serveIndex)
	mux.HandleFunc("GET /page/{file}", func(w http.ResponseWriter, r *http.Request) {
		serveFile(w, r, r.PathValue("file"))
	})
	mux.Handle("GET /api/overview", api(s, overview))
	mux.Handle("GET /api/outcomes", api(s, outcomes))
	mux.Handle("GET /api/lessons", api(s, listLessons))
	mux.Handle("GET /api/lesson", api(s, showLesson))
	mux.Handle("GET /api/author", api(s, showAuthor))
	mux.Handle("GET /api/removed", api(s, showRemoved))
	mux.Handle("GET /api/history", api(s, history))
	mux.Handle("GET /api/timeline", api(s, timeline))
	mux.Handle("GET /api/graph", api(s, s.picture))
	mux.Handle("GET /api/review", api(s, reviewQueue))
	mux.Handle("GET /api/conflicts", api(s, conflicts))
	mux.Handle("GET /api/candidates", api(s, listCandidates))
	mux.Handle("POST /api/candidates", s.write(decideCandidate))
	mux.Handle("POST /api/try", api(s, try))
	mux.Handle("POST /api/check", api(s, checkTriggers))
	mux.Handle("POST /api/review", s.write(review))
	mux.Handle("POST /api/resolve", s.write(resolve))
	mux.Handle("POST /api/edit", s.write(edit))
	mux.Handle("POST /api/restore", s.write(restore))
	mux.Handle("POST /api/undo", s.write(undo))
	return mux
}

func (s *Server) serveIndex(w http.ResponseWriter, r *http.Request) {
	switch {
	case s.hasToken(r):
		serveFile(w, r, "index.html")
	case equal(r.URL.Query().Get("launch"), s.launch) && s.launched.CompareAndSwap(false, true):
		http.Redirect(w, r, "/?token="+s.token, http.StatusSeeOther)
	default:
		http.Error(w, needsToken, http.StatusUnauthorized)
	}
}

// serveFile sends one of the page's files. It names the content types itself: the system's table may be wrong,
// and browsers refuse a module of any other type.
func serveFile(w http.ResponseWriter, r *http.Request, name string) {
	data, err := pageFiles.ReadFile("page/" + name)
	if err != nil {
		http.NotFound(w, r)
		return
	}
	kind := "text/html"
	switch path.Ext(name) {
	case ".js":
		kind = "text/javascript"
	case ".css":
		kind = "text/css"
	case ".svg":
		kind = "image/svg+xml"
	}
	w.Header().Set("Content-Type", kind+"; charset=utf-8")
	_, _ = w.Write(data) // fails only if the browser has gone
}

func (s *Server) open(ctx context.Context, warn func(error)) (m *memory.Memory, err error) {
	opts := memory.Options{Client: clientName, Warn: warn, Work: session.Work}
	if s.opts.Personal {
		m, err = memory.OpenPersonal(ctx, opts)
	} else {
		m, err = memory.Open(s.opts.Dir, opts)
	}
	if err != nil {
		return nil, fmt.Errorf("open the memory: %w", err)
	}
	return m, nil
}
