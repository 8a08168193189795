package web

import (
	"io/fs"
	"net"
	"net/http"
	"regexp"
	"strings"
	"testing"
)

func TestEveryRouteIsGuarded(t *testing.T) {
	r := withShop(t)
	port, earlier := r.server.port, r.serve(Options{Dir: r.dir})
	header := func(name, value string) func(*http.Request) {
		return func(request *http.Request) { request.Header.Set(name, value) }
	}
	// Only headers vary: every request goes to the rig's own server.
	host := func(name string) func(*http.Request) { return func(request *http.Request) { request.Host = name } }
	refusals := []struct {
		name   string
		change func(*http.Request)
		status int
	}{
		{"no token", func(request *http.Request) { request.Header.Del("Authorization") }, 401},
		{"empty token", header("Authorization", "Bearer "), 401},
		{"half the token", header("Authorization", "Bearer "+r.server.token[:13]), 401},
		{"another run's token", header("Authorization", "Bearer "+earlier.token), 401},
		{"the launch code", header("Authorization", "Bearer "+r.server.launch), 401},
		{"another host", host("site.example:" + port), 403},
		{"a host that only starts well", host("127.0.0.1.site.example:" + port), 403},
		{"another port", host("127.0.0.1:" + earlier.port), 403},
		{"another origin", header("Origin", "https://site.example"), 403},
		{"another port's origin", header("Origin", "http://127.0.0.1:"+earlier.port), 403},
		{"an opaque origin", header("Origin", "null"), 403},
	}
	before := r.lesson("indexes").Rev
	routes := map[string]any{
		"/": nil, "/api/overview": nil, "/api/lessons": nil, "/api/lesson?id=indexes": nil, "/api/history": nil, "/api/timeline": nil,
		"/api/check": checkRequest{ID: "a"}, "/api/graph": nil, "/api/conflicts": nil, "/api/review?limit=5": nil, "/api/try": act{"prompt", "indexes"},
		"/api/review": reviewRequest{Action: "retire", ID: "indexes", Rev: before}, "/api/resolve": resolveRequest{ID: "indexes"},
	}
	for path, body := range routes {
		for _, c := range refusals {
			if status, _, text := r.send(path, body, c.change); status != c.status || strings.Contains(text, "indexes") || strings.Contains(text, r.server.token) {
				t.Errorf("%s with %s: %d %s", path, c.name, status, text)
			}
		}
	}
	if r.lesson("indexes").Rev != before {
		t.Error("a refused request changed a lesson")
	}
	for _, path := range []string{"/api/lessons", "/page/app.js"} {
		if status, _, _ := r.send(path, nil, header("Sec-Fetch-Site", "same-site")); status != 403 {
			t.Errorf("%s for another port's page: %d", path, status)
		}
	}
	for name, change := range map[string]func(*http.Request){
		"localhost": host("localhost:" + port), "its own origin": header("Origin", "http://127.0.0.1:"+port),
		"the token as a parameter": func(request *http.Request) {
			request.Header.Del("Authorization")
			request.URL.RawQuery = "token=" + r.server.token
		},
	} {
		if status, _, text := r.send("/api/lessons", nil, change); status != 200 {
			t.Errorf("%s: %d %s", name, status, text)
		}
	}
}

func TestListensOnLoopbackOnly(t *testing.T) {
	if address := newRig(t).server.listener.Addr().(*net.TCPAddr); !address.IP.IsLoopback() {
		t.Errorf("listens on %v", address)
	}
}

func TestLaunchAddressWorksOnce(t *testing.T) {
	s := newRig(t).server
	if strings.Contains(s.LaunchURL(), s.token) {
		t.Fatal("the token would be on a command line")
	}
	for _, want := range []int{200, 401} {
		response, err := http.Get(s.LaunchURL())
		if err != nil {
			t.Fatal(err)
		}
		response.Body.Close()
		if response.StatusCode != want || want == 200 && response.Request.URL.String() != s.URL() {
			t.Errorf("%d at %s, want %d", response.StatusCode, response.Request.URL, want)
		}
	}
}

func TestFilesNeedNothingFromOutside(t *testing.T) {
	r := newRig(t)
	files, err := fs.ReadDir(pageFiles, "page")
	r.check(err)
	forbidden := regexp.MustCompile(`innerHTML|outerHTML|insertAdjacentHTML|document\.write|eval\(|@import|https?://`)
	for _, file := range files {
		status, header, text := r.send("/page/"+file.Name(), nil, nil)
		if status != 200 || !strings.HasPrefix(header.Get("Content-Security-Policy"), "default-src 'none'") || header.Get("Set-Cookie") != "" {
			t.Errorf("%s: %d %v", file.Name(), status, header)
		}
		if found := forbidden.FindString(strings.ReplaceAll(text, "http://www.w3.org/2000/svg", "")); found != "" {
			t.Errorf("%s has %s", file.Name(), found)
		}
	}
	if status, _, _ := r.send("/page/..%2fserver.go", nil, nil); status != 404 {
		t.Errorf("a file outside the page: %d", status)
	}
}
