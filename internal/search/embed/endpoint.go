package embed

import (
	"bytes"
	"cmp"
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
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"gitmem/internal/lesson"
	"gitmem/internal/local"
	"gitmem/internal/secret"
	"gitmem/internal/textutil"
)

const (
	// defaultEndpointModel is Ollama's usual embedding model.
	defaultEndpointModel = "nomic-embed-text"

	maxReply     = 64 << 20
	maxTextRunes = 2000
	minTextRunes = 200
	batchTimeout = 2 * time.Minute
	maxRetries   = 3
)

// A client speaks OpenAI's embeddings protocol, as Ollama and llama.cpp do:
//
//	POST BASE/embeddings  {"model": M, "input": [TEXT...], "encoding_format": "float"}
//	200                   {"data": [{"index": 0, "embedding": [0.1, ...]}, ...]}
//	otherwise             {"error": {"message": TEXT}}, or another shape; see [errorText]
type client struct {
	endpoint *url.URL
	model    string
	key      string
	where    place
	http     *http.Client
	// omitsFormat is set once the server has refused encoding_format, as Voyage does. Some gateways need it.
	omitsFormat atomic.Bool
}

func newClient(address, model, key string) (*client, error) {
	u, err := endpoint(address)
	if err != nil {
		return nil, err
	}
	where, transport := elsewhere, &http.Transport{Proxy: http.ProxyFromEnvironment}
	if isLoopback(u.Hostname()) {
		// What is meant for this machine must stay on it, whatever the proxy
		// settings say and whatever "localhost" resolves to.
		where, transport = onLoopback, &http.Transport{DialContext: (&net.Dialer{Control: requireLoopback}).DialContext}
	}
	return &client{endpoint: u, model: cmp.Or(model, defaultEndpointModel), key: key, where: where, http: &http.Client{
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
	status   int
	message  string
	wait     time.Duration
	ofFormat bool // the server objects to encoding_format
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

func (c *client) name() string            { return c.model }
func (c *client) id() string              { return local.Digest(c.model)[:16] }
func (c *client) place() place            { return c.where }
func (c *client) understands(string) bool { return true }
func (c *client) close()                  { c.http.CloseIdleConnections() }

// passages gives one text a lesson: a server's model reads long texts, and may charge for each.
func (c *client) passages(l *lesson.Lesson) []string { return []string{summary(l) + " " + l.Body} }

func (c *client) embed(ctx context.Context, texts []string, kind textKind) ([][]float32, error) {
	inputs := make([]string, len(texts))
	for i, text := range texts {
		// Masked before the final cut, which could leave half a secret unrecognised.
		text = secret.Mask(textutil.Head(text, 8*maxTextRunes))
		inputs[i] = taskPrefix(c.model, kind) + textutil.Head(textutil.Squeeze(text), maxTextRunes)
	}
	return c.persist(ctx, inputs)
}

// persist embeds texts, waiting for a busy endpoint and sending less at a time
// to one that refuses the size.
func (c *client) persist(ctx context.Context, texts []string) ([][]float32, error) {
	for waits, retriedWithoutFormat := 0, c.omitsFormat.Load(); ; {
		attempt, cancel := context.WithTimeout(ctx, batchTimeout)
		vectors, err := c.send(attempt, texts)
		cancel()
		var r *refusal
		switch length := len([]rune(texts[0])); {
		case !errors.As(err, &r):
			return vectors, err
		case r.ofFormat && !retriedWithoutFormat:
			retriedWithoutFormat = true
			c.omitsFormat.Store(true)
		case r.busy() && waits < maxRetries:
			waits++
			select {
			case <-ctx.Done():
				return nil, err
			case <-time.After(r.wait):
			}
		case r.maybeTooLarge() && len(texts) > 1:
			vectors, err = c.persist(ctx, texts[:len(texts)/2])
			if err != nil {
				return nil, err
			}
			rest, err := c.persist(ctx, texts[len(texts)/2:])
			return append(vectors, rest...), err
		case r.maybeTooLarge() && length > minTextRunes:
			texts = []string{textutil.Head(texts[0], length/2)}
		default:
			return nil, err
		}
	}
}

func (c *client) send(ctx context.Context, texts []string) ([][]float32, error) {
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
	format := "float"
	if c.omitsFormat.Load() {
		format = ""
	}
	body, err := json.Marshal(struct {
		Model  string   `json:"model"`
		Input  []string `json:"input"`
		Format string   `json:"encoding_format,omitempty"`
	}{c.model, texts, format})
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
	r := &refusal{
		status:   response.StatusCode,
		wait:     min(cmp.Or(pauseAskedBy(response), time.Second), time.Minute),
		ofFormat: response.StatusCode/100 == 4 && bytes.Contains(body, []byte("encoding_format")),
	}
	if response.StatusCode/100 == 3 {
		r.message = "redirects are not followed; set the final URL"
	} else if text := errorText(body); text != "" {
		if c.key != "" {
			text = strings.ReplaceAll(text, c.key, "KEY")
		}
		r.message = fmt.Sprintf("%.200q", text)
	}
	return r
}

// errorText finds a server's own words in the body of a refusal. They may be plain
// text, or lie at any depth of JSON under one of the usual keys.
func errorText(body []byte) string {
	var reply any
	if json.Unmarshal(body, &reply) == nil {
		return messageIn(reply)
	}
	if text := strings.TrimSpace(string(body)); !strings.HasPrefix(text, "<") { // a proxy's page says little
		return text
	}
	return ""
}

func messageIn(reply any) (text string) {
	switch reply := reply.(type) {
	case string:
		return reply
	case []any:
		for _, item := range reply {
			text = cmp.Or(text, messageIn(item))
		}
	case map[string]any:
		for _, key := range []string{"message", "msg", "detail", "error", "errors"} {
			text = cmp.Or(text, messageIn(reply[key]))
		}
	}
	return text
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
		if i < 0 || i >= want || vectors[i] != nil || size == 0 || size > maxDimension ||
			size != len(reply.Data[0].Embedding) {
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
