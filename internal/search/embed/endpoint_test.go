package embed

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"
)

func TestAServersErrorIsFoundInAnyShape(t *testing.T) {
	for _, body := range []string{
		`{"error": {"message": "no model"}}`, `{"error": "no model"}`, `{"detail": "no model"}`, "no model\n",
		`{"error": "Bad Request", "message": "no model"}`, `{"detail": [{"input": "a lesson", "msg": "no model"}]}`,
		`[{"error": {"code": 400, "message": "no model"}}]`,
	} {
		if got := errorText([]byte(body)); got != "no model" {
			t.Errorf("%s gives %q", body, got)
		}
	}
	if got := errorText([]byte("<html>502</html>")); got != "" {
		t.Errorf("a page gives %q", got)
	}
}

func TestTheFormatIsLeftOutForAServerThatRefusesIt(t *testing.T) {
	refused := 0
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if body, _ := io.ReadAll(r.Body); bytes.Contains(body, []byte("encoding_format")) {
			refused++
			http.Error(w, `{"detail": "encoding_format must be base64"}`, http.StatusBadRequest)
		} else {
			fmt.Fprint(w, `{"data": [{"embedding": [1, 0]}]}`)
		}
	}))
	defer server.Close()
	c, err := newClient(server.URL, "", "")
	if err != nil {
		t.Fatal(err)
	}
	for range 2 {
		if vectors, err := c.persist(t.Context(), []string{"a"}); err != nil || len(vectors) != 1 || refused != 1 {
			t.Errorf("got %v, %v after %d refusals", vectors, err, refused)
		}
	}
}
