package web

import (
	"crypto/subtle"
	"net/http"
	"strings"
)

// policy is the page's Content-Security-Policy: it may use its own files and routes and nothing else. Trusted
// Types with no policy makes innerHTML and its kin throw.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; " +
	"require-trusted-types-for 'script'; trusted-types 'none'"

const needsToken = "this needs the token of the running `gitmem ui`; open the address that it printed"

// guard keeps out other sites and other users of the machine. The token is never
// a cookie, since browsers send those to every port of a host.
func (s *Server) guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", policy)
		header.Set("Cache-Control", "no-store")
		header.Set("Referrer-Policy", "no-referrer")
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("X-DNS-Prefetch-Control", "off")
		header.Set("Cross-Origin-Opener-Policy", "same-origin")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		switch {
		case !s.isOwnHost(r.Host): // as when a site has pointed its own name at 127.0.0.1
			refuse(w, http.StatusForbidden, "the Host must be 127.0.0.1:"+s.port+" or localhost:"+s.port)
		case fromElsewhere(r):
			refuse(w, http.StatusForbidden, "requests from another origin are refused")
		case strings.HasPrefix(r.URL.Path, "/api/") && !s.hasToken(r):
			refuse(w, http.StatusUnauthorized, needsToken)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

func (s *Server) isOwnHost(host string) bool {
	if s.port == "80" && !strings.Contains(host, ":") {
		host += ":80"
	}
	return host == "127.0.0.1:"+s.port || strings.EqualFold(host, "localhost:"+s.port)
}

// fromElsewhere reports whether another origin's page made the request. A link
// to the page itself may be followed from anywhere: it still needs the token.
func fromElsewhere(r *http.Request) bool {
	origin, stated := r.Header["Origin"]
	if stated && (len(origin) != 1 || !strings.EqualFold(origin[0], "http://"+r.Host)) {
		return true
	}
	site := r.Header.Get("Sec-Fetch-Site")
	return r.URL.Path != "/" && site != "" && site != "same-origin" && site != "none"
}

func (s *Server) hasToken(r *http.Request) bool {
	return equal(r.Header.Get("Authorization"), "Bearer "+s.token) || equal(r.URL.Query().Get("token"), s.token)
}

func equal(given, secret string) bool {
	return subtle.ConstantTimeCompare([]byte(given), []byte(secret)) == 1
}
