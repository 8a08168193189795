package web

import (
	"strings"

	"gitmem/internal/memory"
)

// An editRequest has a lesson's whole file, as it was typed over the version Rev.
type editRequest struct {
	ID   string `json:"id"`
	Rev  string `json:"rev"`
	Text string `json:"text"`
	Held string `json:"held"` // the rev of the held text, if that is what was typed over
}

func edit(c *call) (written memory.Written, err error) {
	var r editRequest
	if err := c.decode(&r); err != nil {
		return written, err
	}
	item, err := c.findOwn(r.ID, r.Rev)
	if err != nil {
		return written, err
	}
	if strings.TrimSpace(r.Text) == "" {
		return written, badRequest("the text is empty")
	}
	base, err := c.fileAt(r.Rev)
	if err != nil {
		return written, err
	}
	source, err := c.memory.Source(c.ctx, item.ID)
	if err != nil {
		return written, err
	}
	if source.Held != "" && source.Held != r.Held {
		return written, changedSince(item.ID)
	}
	source.Base = r.Rev
	return c.memory.Edit(c.ctx, source, withLineEndsOf(base, r.Text))
}

// fileAt returns a lesson's file as it was at a rev.
func (c *call) fileAt(rev string) ([]byte, error) {
	hash, err := c.memory.Store.ResolveBlob(c.ctx, rev)
	if err != nil {
		return nil, badRequest("rev: %w", err)
	}
	return c.memory.Store.Blob(hash)
}

// withLineEndsOf gives text the line ends that most of base has. A browser's text box has only line feeds, so
// an edit would otherwise change every line.
func withLineEndsOf(base []byte, text string) []byte {
	old := string(base)
	if crlf := strings.Count(old, "\r\n"); 2*crlf > strings.Count(old, "\n") {
		text = strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\n", "\r\n")
	}
	return []byte(text)
}
