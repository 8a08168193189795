package web

import (
	"net/http"
	"net/url"
	"slices"
	"sync"

	"gitmem/internal/textutil"
)

// warnings collects the faults that did not stop one request.
type warnings struct {
	mu    sync.Mutex
	texts []string
}

func (w *warnings) add(err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if !slices.Contains(w.texts, err.Error()) {
		w.texts = append(w.texts, err.Error())
	}
}

func (w *warnings) take() []string {
	w.mu.Lock()
	defer w.mu.Unlock()
	texts := w.texts
	w.texts = nil
	return texts
}

// Browsers refuse a reply with huge headers.
const (
	maxWarnings      = 20
	maxWarningLength = 500
)

// sendIn puts the warnings in a header, since not every answer is an object with room for them.
func (w *warnings) sendIn(header http.Header) {
	texts, values := w.take(), url.Values{}
	for _, text := range texts[:min(len(texts), maxWarnings)] {
		values.Add("w", textutil.Shorten(text, maxWarningLength))
	}
	if len(values) > 0 {
		header.Set("Gitmem-Warnings", values.Encode())
	}
}
