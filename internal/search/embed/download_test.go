package embed

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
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
	for name, value := range map[string]string{"HF_ENDPOINT": server.URL + "/", "HF_HOME": t.TempDir(), "HF_HUB_CACHE": "", "HF_HUB_OFFLINE": "",
		"HF_TOKEN": "", "HUGGINGFACE_HUB_CACHE": "", "TRANSFORMERS_OFFLINE": "", "HF_HUB_DISABLE_IMPLICIT_TOKEN": ""} {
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
	dir, err := fetch(t.Context(), m, Progress{})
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
	if _, err := fetch(t.Context(), m, Progress{}); err == nil || len(*requests) > 0 {
		t.Errorf("offline: %v, asked for %q", err, *requests)
	}
	t.Setenv("HF_HUB_OFFLINE", "")
	var done, total int64
	if _, err := fetch(t.Context(), m, Progress{Bytes: func(d, t int64) { done, total = d, t }}); err != nil || done != 10 || total != 10 {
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
	_, err := fetch(t.Context(), m, Progress{})
	left, _ := filepath.Glob(filepath.Join(os.Getenv("HF_HOME"), "hub/*/snapshots/abc/d/*"))
	if err == nil || !strings.Contains(err.Error(), "checksum") || len(left) > 0 {
		t.Errorf("err = %v, left %q", err, left)
	}
}

func TestTheTokenGoesToTheHubAlone(t *testing.T) {
	var sent []string
	note := func(r *http.Request) { sent = append(sent, r.Header.Get("Authorization")) }
	storage := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		note(r)
		whole(w, r, 0)
	}))
	defer storage.Close()
	m, _ := serveHub(t, func(w http.ResponseWriter, r *http.Request, _ int) {
		note(r)
		http.Redirect(w, r, storage.URL, http.StatusFound)
	})
	t.Setenv("HF_TOKEN", "dummy\r\n")
	wantFetched(t, m)
	if !slices.Equal(sent, []string{"Bearer dummy", ""}) {
		t.Errorf("sent %q", sent)
	}

	m, _ = serveHub(t, func(w http.ResponseWriter, r *http.Request, _ int) {
		http.Redirect(w, r, "nowhere://"+strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "), http.StatusFound)
	})
	t.Setenv("HF_TOKEN", "dummy")
	if _, err := fetch(t.Context(), m, Progress{}); err == nil || !strings.Contains(err.Error(), "nowhere://HF_TOKEN") {
		t.Errorf("got %v", err)
	}
}

func TestAnExpiredTokenDoesNotStopAPublicModel(t *testing.T) {
	m, _ := serveHub(t, func(w http.ResponseWriter, r *http.Request, nth int) {
		if r.Header.Get("Authorization") != "" {
			w.WriteHeader(http.StatusUnauthorized)
		} else {
			whole(w, r, nth)
		}
	})
	t.Setenv("HF_TOKEN", "dummy")
	wantFetched(t, m)
}

func TestARateLimitIsWaitedForUnlessItIsLong(t *testing.T) {
	for _, c := range []struct {
		header, value string
		pause         time.Duration
	}{{"RateLimit", `"resolvers";r=0;t=200`, 200 * time.Second}, {"Retry-After", "7", 7 * time.Second}, {"Retry-After", "3600", 0}} {
		m, requests := serveHub(t, func(w http.ResponseWriter, _ *http.Request, _ int) {
			w.Header().Set(c.header, c.value)
			w.WriteHeader(http.StatusTooManyRequests)
		})
		ctx, cancel := context.WithCancel(t.Context())
		var pause time.Duration
		_, err := fetch(ctx, m, Progress{Limited: func(d time.Duration) { pause = d; cancel() }})
		cancel()
		if pause != c.pause || len(*requests) != 1 || !errors.Is(err, context.Canceled) && !strings.Contains(err.Error(), "in 1h") {
			t.Errorf("%v: paused for %s after %q: %v", c, pause, *requests, err)
		}
	}
}

func TestADownloadGoesOnOnlyWhileItGains(t *testing.T) {
	m, _ := serveHub(t, func(w http.ResponseWriter, _ *http.Request, nth int) {
		w.Header().Set("Content-Length", fmt.Sprint(len(content)-nth+1))
		w.WriteHeader(http.StatusPartialContent)
		fmt.Fprint(w, content[nth-1:nth])
	})
	wantFetched(t, m)

	m, requests := serveHub(t, func(w http.ResponseWriter, _ *http.Request, _ int) { breakOff(w, "0123") })
	if _, err := fetch(t.Context(), m, Progress{}); !errors.Is(err, io.ErrUnexpectedEOF) || len(*requests) != 1+attempts {
		t.Errorf("the same start each time: %v after %q", err, *requests)
	}
}

func TestOlderVariablesAreHonoured(t *testing.T) {
	m, _ := serveHub(t, whole)
	cache := t.TempDir()
	t.Setenv("HUGGINGFACE_HUB_CACHE", cache)
	t.Setenv("TRANSFORMERS_OFFLINE", "1")
	if _, err := fetch(t.Context(), m, Progress{}); err == nil || !strings.Contains(err.Error(), cache+", and TRANSFORMERS_OFFLINE") {
		t.Errorf("got %v", err)
	}
}
