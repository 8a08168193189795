package embed

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"gitmem/internal/fsutil"
	"gitmem/internal/lesson"
	"gitmem/internal/memory"
)

func newDoc(id, text string, private bool) doc {
	return doc{id, len(text), private, func() (*lesson.Lesson, error) { return &lesson.Lesson{ID: id, Body: text}, nil }}
}

func filler(n int) (docs []doc) {
	for i := range n {
		docs = append(docs, newDoc(fmt.Sprint("filler", i), "rollout", false))
	}
	return docs
}

func serve(t *testing.T, h http.Handler) *index {
	server := httptest.NewServer(h)
	t.Cleanup(server.Close)
	return at(t, server.URL)
}

func at(t *testing.T, url string) *index {
	c, err := newClient(url, "", "hunter2")
	if err != nil {
		t.Fatal(err)
	}
	return newIndex(c, t.TempDir())
}

func clientOf(x *index) *client { return x.model.(*client) }

func fill(t *testing.T, x *index, docs []doc) Report {
	t.Helper()
	report, err := x.fill(t.Context(), docs, nil)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

// similar searches as Rank does, and returns the keys with a cosine of 0.5 or more.
func similar(ctx context.Context, x *index, query string, docs []doc) (keys []string, behind int, err error) {
	r, err := x.rank(ctx, query, 0.5, func(*cache) bool {
		behind, _ = x.topUp(ctx, docs, searchBudget)
		return true
	})
	if err != nil {
		return nil, 0, err
	}
	return r.from(r.Floor(0)), behind, nil
}

func wantSimilar(t *testing.T, x *index, query string, docs []doc, wantBehind int, want ...string) {
	t.Helper()
	if got, behind, err := similar(t.Context(), x, query, docs); err != nil || behind != wantBehind || !slices.Equal(got, want) {
		t.Errorf("similar(%q) = %q, %d behind, %v; want %q, %d behind", query, got, behind, err, want, wantBehind)
	}
}

func TestFillThenSmallSteps(t *testing.T) {
	server := &fakeServer{}
	x := serve(t, server)
	docs := []doc{newDoc("both", "vehicle doctor", false), newDoc("van", "vehicle", true), newDoc("other", "rollout", false)}
	if _, _, err := similar(t.Context(), x, "automobile", docs); !errors.Is(err, ErrNoCache) || len(server.Inputs()) > 0 {
		t.Errorf("before fill: %v, sent %q", err, server.Inputs())
	}
	fill(t, x, docs)
	wantSimilar(t, x, "automobile", docs, 0, "van", "both")
	wantSimilar(t, x, "nothing alike", docs, 0)
	if got := server.Inputs(); !slices.Contains(got, "search_document: van vehicle") || !slices.Contains(got, "search_query: automobile") {
		t.Errorf("sent %q", got)
	}
	docs = append(docs, newDoc("new", "doctor", false))
	wantSimilar(t, x, "physician", append(filler(batchSize), docs...), batchSize+1, "both")
	wantSimilar(t, x, "physician", docs, 0, "new", "both")
	otherModel := filepath.Join(filepath.Dir(x.path), "other"+vectorsSuffix)
	if err := os.WriteFile(otherModel, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	if report := fill(t, x, docs[:1]); report.Embedded != 0 || report.Cached != 1 {
		t.Errorf("report = %+v", report)
	}
	if data, _ := os.ReadFile(x.path); strings.Contains(string(data), "van") || !strings.Contains(string(data), "both") {
		t.Error("the cache must hold the vectors of present lessons only")
	}
	if fsutil.Exists(otherModel) {
		t.Error("another model's vectors are left")
	}
}

func TestFillResumes(t *testing.T) {
	server := &fakeServer{FailAfter: batchSize}
	x, docs := serve(t, server), filler(batchSize+5)
	if _, err := x.fill(t.Context(), docs, nil); err == nil || !strings.Contains(err.Error(), "401") || strings.Contains(err.Error(), "hunter2") {
		t.Fatalf("err = %v", err)
	}
	data, _ := os.ReadFile(x.path)
	if err := os.WriteFile(x.path, data[:len(data)-3], 0o600); err != nil {
		t.Fatal(err)
	}
	server.FailAfter = 0
	if report := fill(t, x, docs); report.Cached != batchSize-1 || report.Embedded != 6 {
		t.Errorf("report = %+v", report)
	}
	if report := fill(t, x, docs); report.Embedded != 0 {
		t.Errorf("report = %+v", report)
	}
}

func TestServerLimits(t *testing.T) {
	server, busy := &fakeServer{MaxInputs: 3, MaxBytes: 600}, true
	x := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		busy = !busy
		if busy {
			w.Header().Set("Retry-After", "0")
			w.WriteHeader(http.StatusTooManyRequests)
			return
		}
		server.ServeHTTP(w, r)
	}))
	docs := append(filler(9), newDoc("long", strings.Repeat("doctor ", 5000), false))
	fill(t, x, docs)
	wantSimilar(t, x, "physician", docs, 0, "long")
}

func TestChangedModel(t *testing.T) {
	server := &fakeServer{}
	x, docs := serve(t, server), []doc{newDoc("car", "vehicle", false)}
	fill(t, x, docs)
	server.Extra = 2
	if _, _, err := similar(t.Context(), x, "automobile", docs); err == nil || !strings.Contains(err.Error(), "6 dimensions, not 4") {
		t.Errorf("err = %v", err)
	}
	for _, server.Reversed = range []bool{false, true} {
		if report := fill(t, x, docs); !report.Restarted || report.Embedded != 1 {
			t.Errorf("report = %+v", report)
		}
		wantSimilar(t, x, "automobile", docs, 0, "car")
	}
}

func TestDownOrSlow(t *testing.T) {
	x, docs := serve(t, &fakeServer{}), filler(1)
	fill(t, x, docs)
	slow := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		<-r.Context().Done()
	}))
	x.model = at(t, slow.URL).model
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if _, _, err := similar(ctx, x, "deploy", docs); err == nil || !strings.Contains(err.Error(), "in time") {
		t.Errorf("slow: %v", err)
	}
	slow.Close()
	if _, _, err := similar(t.Context(), x, "deploy", docs); err == nil {
		t.Error("down: no error")
	}
}

// withoutSocket answers requests without opening a socket.
type withoutSocket struct{ http.Handler }

func (p withoutSocket) RoundTrip(r *http.Request) (*http.Response, error) {
	w := httptest.NewRecorder()
	p.ServeHTTP(w, r)
	return w.Result(), nil
}

func TestPrivateLessonsStayOnThisMachine(t *testing.T) {
	server, x := &fakeServer{}, at(t, "https://embeddings.invalid/v1")
	clientOf(x).http.Transport = withoutSocket{server}
	key := "ghp_" + "Zx8Kq2Lm9Vb4Nc7Rt1Yw5Hs3Jd6Fg0PaUe2i"
	docs := []doc{newDoc("shared", "vehicle "+key, false), newDoc("mine", "vehicle diary", true)}
	if report := fill(t, x, docs); report.Withheld != 1 || report.Embedded != 1 {
		t.Errorf("report = %+v", report)
	}
	wantSimilar(t, x, "automobile "+key, docs, 0, "shared")
	if sent := strings.Join(server.Inputs(), " "); strings.Contains(sent, "diary") || strings.Contains(sent, key) {
		t.Errorf("sent %q", sent)
	}
}

func TestLoopbackRule(t *testing.T) {
	for url, want := range map[string]bool{
		"http://localhost:1": true, "http://127.0.0.2": true, "http://[::1]:1/v1/": true, "http://[::ffff:127.0.0.1]": true,
		"http://localhost.invalid": false, "http://127.0.0.1.invalid": false, "http://localhost@host.invalid": false, "http://192.0.2.1": false,
	} {
		c := clientOf(at(t, url))
		if direct := c.http.Transport.(*http.Transport).Proxy == nil; (c.where == onLoopback) != want || direct != want || c.endpoint.Path != "/v1/embeddings" {
			t.Errorf("%s: loopback %v, direct %v, path %s", url, c.where, direct, c.endpoint.Path)
		}
	}
	if requireLoopback("tcp", "192.0.2.1:80", nil) == nil || requireLoopback("tcp", "[::1]:80", nil) != nil {
		t.Error("the resolved address is misjudged")
	}
	for _, url := range []string{"", "localhost:11434", "file:///etc", "http://"} {
		if _, err := newClient(url, "", ""); err == nil {
			t.Errorf("%q was accepted", url)
		}
	}
}

func TestRedirectsAreNotFollowed(t *testing.T) {
	target := &fakeServer{}
	x := serve(t, http.RedirectHandler(clientOf(serve(t, target)).endpoint.String(), http.StatusTemporaryRedirect))
	if _, err := x.fill(t.Context(), filler(1), nil); err == nil || len(target.Inputs()) > 0 {
		t.Errorf("err = %v, sent on %q", err, target.Inputs())
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(`{"data":[{"index":1,"embedding":[1,2]},{"index":0,"embedding":[0,0]}]}`))
	f.Add([]byte(`{"data":[{"index":1,"embedding":[1]},{"index":1,"embedding":[1]}]}`))
	f.Add([]byte(magic + "\x01\x00\x00\x00" + strings.Repeat("x", 80)))
	f.Fuzz(func(t *testing.T, data []byte) {
		if v, err := parseVectors(data, 2); err == nil && (len(v[0]) == 0 || len(v[0]) != len(v[1])) {
			t.Errorf("accepted %v", v)
		}
		if c := parseCache("", data); c.size > len(data) {
			t.Errorf("size %d of %d", c.size, len(data))
		} else if c.dimension > 0 {
			_, _ = c.rank(make([]float32, c.dimension), -1)
		}
	})
}

func TestOnlyTheTeamsOwnWordsMayLeaveTheMachine(t *testing.T) {
	for _, item := range []memory.Item{{ID: "a", Private: true}, {ID: "a", Global: true}, {ID: "archive/precedents-2026-Q1"}} {
		if !staysLocal(item) {
			t.Errorf("%+v may be sent", item)
		}
	}
	if staysLocal(memory.Item{ID: "archive/old"}) {
		t.Error("a shared lesson is withheld")
	}
}

func TestStoredVectorsKeepTheirCosines(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, dimension := range []int{5, 16, 384} {
		a, b := make([]float32, dimension), make([]float32, dimension)
		for i := range a {
			a[i] = float32(random.NormFloat64())
			b[i] = a[i] + float32(random.NormFloat64())
		}
		p, _ := (&cache{dimension: dimension}).probe(normalise(a))
		stored := appendVector(nil, normalise(b))
		if got := p.cosines(nil, record{vectors: stored})[0]; math.Abs(got-dot(a, b)) > 0.005 {
			t.Errorf("%d dimensions: cosine %f, want %f", dimension, got, dot(a, b))
		}
		if fast, plain := dotSteps(p, stored[4:]), dotStepsPortable(p, stored[4:]); fast != plain {
			t.Errorf("%d dimensions: %d, but portably %d", dimension, fast, plain)
		}
	}
}

func TestPassages(t *testing.T) {
	long := strings.Repeat("Words of prose. ", 20)
	l := &lesson.Lesson{ID: "db/slow_joins", Description: "Joins are slow", Keywords: []string{"sql"}}
	l.Body = "## Short\n**Brief.**\n## Cause\n```\nSELECT 1\n```\n" + long + "\n## Fix\n" + long
	got := passages(l)
	if len(got) != 3 || got[0] != "slow joins. Joins are slow sql" ||
		!strings.HasPrefix(got[1], "slow joins: Short Brief. Cause Words") || !strings.HasPrefix(got[2], "slow joins: Fix Words") {
		t.Errorf("got %q", got)
	}
	l.Body = strings.Repeat("## Entry\n"+long+"\n", 100)
	if got := passages(l); len(got) != maxPassages {
		t.Errorf("a long lesson has %d passages", len(got))
	}
}

func TestAHugeCacheIsNotReadWhole(t *testing.T) {
	x, docs := serve(t, &fakeServer{}), filler(3)
	fill(t, x, docs)
	if err := os.Truncate(x.path, 3<<30); err != nil {
		t.Fatal(err)
	}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	report := fill(t, x, docs[1:])
	runtime.ReadMemStats(&after)
	if used := after.TotalAlloc - before.TotalAlloc; report.Cached != 2 || used > 32<<20 {
		t.Errorf("%+v, with %d bytes allocated", report, used)
	}
}
