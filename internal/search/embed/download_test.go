package embed

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

const content = "0123456789"

// serveHub starts a hub, and returns its model and a list of the requests made.
func serveHub(t *testing.T, answer func(w http.ResponseWriter, r *http.Request, nth int)) (hubModel, *[]string) {
	var requests []string
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests = append(requests, strings.TrimSpace(r.URL.Path+" "+r.Header.Get("Range")))
		answer(w, r, len(requests))
	}))
	t.Cleanup(server.Close)
	for name, value := range map[string]string{"HF_ENDPOINT": server.URL + "/", "HF_HOME": t.TempDir(), "HF_HUB_CACHE": "", "HF_HUB_OFFLINE": ""} {
		t.Setenv(name, value)
	}
	return hubModel{"o/m", "abc", []hubFile{{"d/w", int64(len(content)), fmt.Sprintf("%x", sha256.Sum256([]byte(content)))}}}, &requests
}

func whole(w http.ResponseWriter, r *http.Request, _ int) {
	http.ServeContent(w, r, "", time.Time{}, strings.NewReader(content))
}

func breakOff(w http.ResponseWriter, part string) {
	w.Header().Set("Content-Length", fmt.Sprint(len(content)))
	fmt.Fprint(w, part)
}

func wantFetched(t *testing.T, m hubModel) string {
	t.Helper()
	dir, err := fetch(t.Context(), m, nil)
	file := filepath.Join(os.Getenv("HF_HOME"), "hub", "models--o--m", "snapshots", "abc", "d", "w")
	if data, _ := os.ReadFile(file); err != nil || string(data) != content || !strings.HasPrefix(file, dir) {
		t.Fatalf("got %q in %s, %v", data, dir, err)
	}
	return file
}

func TestBrokenDownloadsGoOn(t *testing.T) {
	const whole1, rest = "/o/m/resolve/abc/d/w", "/o/m/resolve/abc/d/w bytes=4-"
	for name, c := range map[string]struct {
		first   string
		noRange bool
		want    []string
	}{
		"resumed":       {first: "0123", want: []string{whole1, rest}},
		"range ignored": {first: "0123", noRange: true, want: []string{whole1, rest}},
		"bad start":     {first: "xxxx", want: []string{whole1, rest, whole1}},
	} {
		m, requests := serveHub(t, func(w http.ResponseWriter, r *http.Request, nth int) {
			if c.noRange {
				r.Header.Del("Range")
			}
			if nth == 1 {
				breakOff(w, c.first)
			} else {
				whole(w, r, nth)
			}
		})
		wantFetched(t, m)
		if !slices.Equal(*requests, c.want) {
			t.Errorf("%s: asked for %q", name, *requests)
		}
	}
}

func TestOnlyWhatIsMissingOrDamagedIsFetched(t *testing.T) {
	m, requests := serveHub(t, whole)
	t.Setenv("HF_HUB_OFFLINE", "1")
	if _, err := fetch(t.Context(), m, nil); err == nil || len(*requests) > 0 {
		t.Errorf("offline: %v, asked for %q", err, *requests)
	}
	t.Setenv("HF_HUB_OFFLINE", "")
	var done, total int64
	if _, err := fetch(t.Context(), m, func(d, t int64) { done, total = d, t }); err != nil || done != 10 || total != 10 {
		t.Errorf("progress %d of %d, %v", done, total, err)
	}
	if err := os.WriteFile(wantFetched(t, m), []byte("0123456780"), 0o600); err != nil {
		t.Fatal(err)
	}
	wantFetched(t, m)
	if len(*requests) != 2 {
		t.Errorf("asked for %q", *requests)
	}
}

func TestAMirrorWithOnlyTheMainBranch(t *testing.T) {
	m, _ := serveHub(t, func(w http.ResponseWriter, r *http.Request, nth int) {
		if strings.Contains(r.URL.Path, "/main/") {
			whole(w, r, nth)
		} else {
			http.NotFound(w, r)
		}
	})
	wantFetched(t, m)
}

func TestOtherContentIsRefused(t *testing.T) {
	m, _ := serveHub(t, func(w http.ResponseWriter, _ *http.Request, _ int) { fmt.Fprint(w, "<html>Please sign in</html>") })
	_, err := fetch(t.Context(), m, nil)
	left, _ := filepath.Glob(filepath.Join(os.Getenv("HF_HOME"), "hub/*/snapshots/abc/d/*"))
	if err == nil || !strings.Contains(err.Error(), "checksum") || len(left) > 0 {
		t.Errorf("err = %v, left %q", err, left)
	}
}
