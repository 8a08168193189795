package main

import (
	"io"
	"net/http"
	"net/http/httptest"

	"github.com/rogpeppe/go-internal/testscript"

	"gitmem/internal/search/embed/embedtest"
)

// startEmbedder is the script command `embedder MODE`. It starts a stand-in
// embeddings server and puts its address in $EMBEDDER. MODE is plain, wider
// (more dimensions), slow (never answers) or down. The mode folder writes a
// stand-in local model to $WORK/model instead.
func startEmbedder(ts *testscript.TestScript, _ bool, args []string) {
	var handler http.Handler = &embedtest.Server{}
	switch args[0] {
	case "folder":
		ts.Check(embedtest.WriteModel(ts.Getenv("WORK") + "/model"))
		return
	case "wider":
		handler = &embedtest.Server{Extra: 2}
	case "slow":
		handler = http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
			_, _ = io.Copy(io.Discard, r.Body)
			<-r.Context().Done()
		})
	case "down":
		handler = http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	}
	server := httptest.NewServer(handler)
	ts.Defer(server.Close)
	ts.Setenv("EMBEDDER", server.URL)
}
