package embed

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A hub is Hugging Face's server, or the mirror that the user has chosen.
type hub struct {
	address *url.URL
	token   string
	// refused is set once the hub has refused the token. The models are public, so it may do without.
	refused bool
}

func newHub() (*hub, error) {
	address, err := url.Parse(cmp.Or(os.Getenv("HF_ENDPOINT"), "https://huggingface.co"))
	if err != nil || address.Host == "" {
		return nil, errors.New("HF_ENDPOINT must look like https://huggingface.co")
	}
	h := &hub{address: address}
	if !isOn("HF_HUB_DISABLE_IMPLICIT_TOKEN") {
		h.token = strings.TrimSpace(os.Getenv("HF_TOKEN"))
	}
	return h, nil
}

// isOn reads a variable as Hugging Face's own clients do.
func isOn(variable string) bool {
	return slices.Contains([]string{"1", "true", "yes", "on"}, strings.ToLower(os.Getenv(variable)))
}

// get asks for a file from an offset on. It honours HTTPS_PROXY and NO_PROXY.
func (h *hub) get(ctx context.Context, from int64, path ...string) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, h.address.JoinPath(path...).String(), nil)
	if err != nil {
		return nil, err
	}
	if from > 0 {
		request.Header.Set("Range", fmt.Sprintf("bytes=%d-", from))
	}
	sendsToken := h.token != "" && !h.refused
	if sendsToken {
		request.Header.Set("Authorization", "Bearer "+h.token)
	}
	response, err := (&http.Client{CheckRedirect: followWithoutToken}).Do(request)
	if err != nil {
		return nil, err
	}
	status := response.StatusCode
	if status == http.StatusOK || status == http.StatusPartialContent {
		return response, nil
	}
	response.Body.Close()
	if sendsToken && (status == http.StatusUnauthorized || status == http.StatusForbidden) {
		h.refused = true
		return h.get(ctx, from, path...)
	}
	return nil, &hubError{status: status, pause: pauseAskedBy(response), tokenRefused: h.refused}
}

// followWithoutToken follows a redirect. Go would pass the token on to a subdomain or another port.
func followWithoutToken(next *http.Request, earlier []*http.Request) error {
	const maxRedirects = 10
	if len(earlier) >= maxRedirects {
		return errors.New("there are too many redirects")
	}
	next.Header.Del("Authorization")
	return nil
}

// withoutToken hides the token in an error, which may quote what a server has sent back.
func (h *hub) withoutToken(err error) error {
	if h.token == "" || !strings.Contains(err.Error(), h.token) {
		return err
	}
	return errors.New(strings.ReplaceAll(err.Error(), h.token, "HF_TOKEN"))
}

// longestPause is a little over the five minutes for which the hub counts requests.
const longestPause = 6 * time.Minute

// A hubError is an answer without the file.
type hubError struct {
	status       int
	pause        time.Duration // that the server has asked for
	tokenRefused bool
}

func (e *hubError) Error() string {
	text := fmt.Sprintf("the server answered %d %s", e.status, http.StatusText(e.status))
	if e.pause > 0 {
		text += fmt.Sprintf("; try again in %s", e.pause)
	}
	switch {
	case e.tokenRefused:
		text += "; it has refused HF_TOKEN"
	case e.status == http.StatusUnauthorized || e.status == http.StatusTooManyRequests:
		text += "; a token in HF_TOKEN may help"
	}
	return text
}

// mayPass reports whether asking again might give another answer.
func (e *hubError) mayPass() bool {
	return e.status == http.StatusTooManyRequests || e.status >= http.StatusInternalServerError
}

// pauseAskedBy reads how long a busy server wants to be left alone, or returns zero.
// The hub says so in a header such as `RateLimit: "resolvers";r=0;t=55`.
func pauseAskedBy(response *http.Response) time.Duration {
	if response.StatusCode != http.StatusTooManyRequests && response.StatusCode != http.StatusServiceUnavailable {
		return 0
	}
	given := response.Header.Get("Retry-After")
	if at, err := http.ParseTime(given); err == nil {
		return max(0, time.Until(at).Round(time.Second))
	}
	isSeparator := func(r rune) bool { return r == ';' || r == ',' || r == ' ' }
	for field := range strings.FieldsFuncSeq(response.Header.Get("RateLimit"), isSeparator) {
		if left, ok := strings.CutPrefix(field, "t="); ok && response.StatusCode == http.StatusTooManyRequests {
			given = cmp.Or(given, left)
		}
	}
	seconds, _ := strconv.ParseUint(given, 10, 31) // zero if it is no number
	return time.Duration(seconds) * time.Second
}
