package embed

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
)

// A fakeServer follows the providers' protocol and limits, and its vectors count a few known words.
// Change its fields only between requests.
type fakeServer struct {
	Extra     int  // dimensions to add
	Reversed  bool // another model of the same dimension
	MaxInputs int  // in one request, if not zero
	MaxBytes  int  // in one input, if not zero
	FailAfter int  // inputs after which it answers 401, if not zero

	mu     sync.Mutex
	inputs []string
}

// Inputs returns every text embedded so far.
func (s *fakeServer) Inputs() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.inputs)
}

func (s *fakeServer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	fail := func(status int, message string) {
		w.WriteHeader(status)
		fmt.Fprintf(w, `{"error":{"code":%d,"message":%q}}`, status, message)
	}
	var request struct {
		Model  string
		Input  []string
		Format string `json:"encoding_format"`
	}
	err := json.NewDecoder(r.Body).Decode(&request)
	switch {
	case r.Method != http.MethodPost || r.URL.Path != "/v1/embeddings":
		fail(http.StatusNotFound, "not found")
	case err != nil || request.Model == "" || request.Format != "float" || len(request.Input) == 0 || slices.Contains(request.Input, ""):
		fail(http.StatusBadRequest, "invalid input")
	case s.FailAfter > 0 && len(s.inputs) >= s.FailAfter:
		fail(http.StatusUnauthorized, "bad key: "+r.Header.Get("Authorization"))
	case s.MaxInputs > 0 && len(request.Input) > s.MaxInputs:
		fail(http.StatusUnprocessableEntity, "too many inputs")
	case s.MaxBytes > 0 && slices.ContainsFunc(request.Input, func(text string) bool { return len(text) > s.MaxBytes }):
		fail(http.StatusInternalServerError, "input is too large to process")
	default:
		s.inputs = append(s.inputs, request.Input...)
		var items []string
		for i, text := range slices.Backward(request.Input) { // the index gives the order
			vector, _ := json.Marshal(s.vector(text))
			items = append(items, fmt.Sprintf(`{"object":"embedding","index":%d,"embedding":%s}`, i, vector))
		}
		fmt.Fprintf(w, `{"object":"list","data":[%s],"model":%q}`, strings.Join(items, ","), request.Model)
	}
}

// vector has one dimension for each group of synonyms, and one for the rest.
func (s *fakeServer) vector(text string) []float32 {
	groups := [][]string{{"automobile", "vehicle"}, {"physician", "doctor"}, {"deploy", "rollout"}}
	v := make([]float32, 1+len(groups)+s.Extra)
	v[0] = 0.1
	for i, group := range groups {
		for _, word := range group {
			v[1+i] += float32(strings.Count(strings.ToLower(text), word))
		}
	}
	if s.Reversed {
		slices.Reverse(v)
	}
	return v
}
