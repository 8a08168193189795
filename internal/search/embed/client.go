package embed

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strconv"
	"strings"
	"syscall"
	"time"
)

const maxReply = 64 << 20

// A client speaks OpenAI's embeddings protocol, as Ollama and llama.cpp do:
//
//	POST BASE/embeddings  {"model": M, "input": [TEXT...], "encoding_format": "float"}
//	200                   {"data": [{"index": 0, "embedding": [0.1, ...]}, ...]}
//	otherwise             {"error": {"message": TEXT}}
type client struct {
	endpoint *url.URL
	model    string
	key      string
	loopback bool
	http     *http.Client
}

func newClient(c Config) (*client, error) {
	u, err := endpoint(c.URL)
	if err != nil {
		return nil, err
	}
	loopback := isLoopback(u.Hostname())
	transport := &http.Transport{Proxy: http.ProxyFromEnvironment}
	if loopback {
		// What is meant for this machine must stay on it, whatever the proxy
		// settings say and whatever "localhost" resolves to.
		transport = &http.Transport{DialContext: (&net.Dialer{Control: requireLoopback}).DialContext}
	}
	return &client{u, c.Model, c.Key, loopback, &http.Client{
		Transport: transport,
		// A redirect would send the lessons somewhere the user never chose.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}, nil
}

// endpoint completes a server's address, its API base or the full URL.
func endpoint(address string) (*url.URL, error) {
	u, err := url.Parse(strings.TrimSpace(address))
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" {
		return nil, errors.New("the embeddings URL must look like http://localhost:11434/v1")
	}
	u.Path = strings.TrimRight(u.Path, "/")
	if u.Path == "" {
		u.Path = "/v1"
	}
	if !strings.HasSuffix(u.Path, "/embeddings") {
		u.Path += "/embeddings"
	}
	return u, nil
}

func isLoopback(host string) bool {
	addr, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && addr.Unmap().IsLoopback()
}

// requireLoopback sees the resolved address just before each connection.
func requireLoopback(_, address string, _ syscall.RawConn) error {
	if to, err := netip.ParseAddrPort(address); err != nil || !to.Addr().Unmap().IsLoopback() {
		return fmt.Errorf("%s is not on this machine", address)
	}
	return nil
}

// A refusal is an answer other than 200.
type refusal struct {
	status  int
	message string
	wait    time.Duration
}

func (r *refusal) Error() string {
	return strings.TrimSuffix(fmt.Sprintf("%d %s: %s", r.status, http.StatusText(r.status), r.message), ": ")
}

// maybeTooLarge reports whether less input might succeed. llama.cpp answers
// 500 to a text that is longer than its batch size.
func (r *refusal) maybeTooLarge() bool {
	return r.status == http.StatusBadRequest || r.status == http.StatusRequestEntityTooLarge ||
		r.status == http.StatusUnprocessableEntity || r.status == http.StatusInternalServerError
}

func (r *refusal) busy() bool {
	return r.status == http.StatusTooManyRequests || r.status == http.StatusServiceUnavailable
}

// embed returns a unit vector for each text.
func (c *client) embed(ctx context.Context, texts []string) ([][]float32, error) {
	vectors, err := c.post(ctx, texts)
	if inner := (*url.Error)(nil); errors.As(err, &inner) {
		err = inner.Err // the URL may hold a key
	}
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return nil, fmt.Errorf("%s did not answer in time", c.endpoint.Host)
	case err != nil:
		return nil, fmt.Errorf("%s: %w", c.endpoint.Host, err)
	}
	return vectors, nil
}

func (c *client) post(ctx context.Context, texts []string) ([][]float32, error) {
	body, err := json.Marshal(struct {
		Model  string   `json:"model"`
		Input  []string `json:"input"`
		Format string   `json:"encoding_format"`
	}{c.model, texts, "float"})
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.endpoint.String(), bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	if c.key != "" {
		request.Header.Set("Authorization", "Bearer "+c.key)
	}
	response, err := c.http.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	body, err = io.ReadAll(io.LimitReader(response.Body, maxReply))
	if err != nil {
		return nil, err
	}
	if response.StatusCode != http.StatusOK {
		return nil, c.refused(response, body)
	}
	return parseVectors(body, len(texts))
}

func (c *client) refused(response *http.Response, body []byte) *refusal {
	r := &refusal{status: response.StatusCode, wait: time.Second}
	if seconds, err := strconv.Atoi(response.Header.Get("Retry-After")); err == nil {
		r.wait = time.Duration(min(seconds, 60)) * time.Second
	}
	var reply struct{ Error struct{ Message string } }
	if response.StatusCode/100 == 3 {
		r.message = "redirects are not followed; set the final URL"
	} else if json.Unmarshal(body, &reply) == nil && reply.Error.Message != "" {
		if c.key != "" {
			reply.Error.Message = strings.ReplaceAll(reply.Error.Message, c.key, "KEY")
		}
		r.message = fmt.Sprintf("%.200q", reply.Error.Message)
	}
	return r
}

func parseVectors(body []byte, want int) ([][]float32, error) {
	var reply struct {
		Data []struct {
			Index     *int
			Embedding []float32
		}
	}
	if err := json.Unmarshal(body, &reply); err != nil {
		return nil, fmt.Errorf("the answer is not a list of embeddings: %w", err)
	}
	if len(reply.Data) != want {
		return nil, fmt.Errorf("%d embeddings came back for %d texts", len(reply.Data), want)
	}
	vectors := make([][]float32, want)
	for i, item := range reply.Data {
		if item.Index != nil {
			i = *item.Index
		}
		size := len(item.Embedding)
		if i < 0 || i >= want || vectors[i] != nil || size == 0 || size > maxDimension || size != len(reply.Data[0].Embedding) {
			return nil, errors.New("the embeddings are empty, uneven or wrongly numbered")
		}
		vectors[i] = normalise(item.Embedding)
	}
	return vectors, nil
}

func normalise(v []float32) []float32 {
	if length := math.Sqrt(dot(v, v)); length > 0 {
		for i := range v {
			v[i] = float32(float64(v[i]) / length)
		}
	}
	return v
}

func dot(a, b []float32) (sum float64) {
	for i := range a {
		sum += float64(a[i]) * float64(b[i])
	}
	return sum
}
