package web

import (
	"errors"
	"strings"

	"gitmem/internal/memory"
	"gitmem/internal/upkeep"
)

// A revision is a lesson's whole file, as it was typed over the version Rev.
type revision struct {
	ID   string `json:"id"`
	Rev  string `json:"rev"`
	Text string `json:"text"`
	Held string `json:"held"` // the rev of the held text, if that is what was typed over
}

func edit(c *call) (written memory.Written, err error) {
	var r revision
	if err := c.decode(&r); err != nil {
		return written, err
	}
	item, err := c.own(r.ID, r.Rev)
	if err != nil {
		return written, err
	}
	if strings.TrimSpace(r.Text) == "" {
		return written, badRequest("the text is empty")
	}
	base, err := c.version(r.Rev)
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

// version returns a file as it was at a rev.
func (c *call) version(rev string) ([]byte, error) {
	hash, err := c.memory.Store.ResolveBlob(c.ctx, rev)
	if err != nil {
		return nil, badRequest("rev: %w", err)
	}
	return c.memory.Store.Blob(hash)
}

// withLineEndsOf keeps an edit from changing every line: a browser's text box
// has only line feeds.
func withLineEndsOf(base []byte, text string) []byte {
	old := string(base)
	if crlf := strings.Count(old, "\r\n"); 2*crlf > strings.Count(old, "\n") {
		text = strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\n", "\r\n")
	}
	return []byte(text)
}

// restore brings back a lesson that is closed, or the last version of a removed one.
func restore(c *call) (written memory.Written, err error) {
	var r struct {
		ID  string `json:"id"`
		Rev string `json:"rev"`
	}
	if err := c.decode(&r); err != nil {
		return written, err
	}
	item, err := c.own(r.ID, r.Rev)
	switch {
	// A removed lesson's id may be the stem of another's.
	case errors.Is(err, memory.ErrNotFound), err == nil && item.ID != r.ID && item.Rev != r.Rev:
		return c.memory.RestoreRemoved(c.ctx, r.ID, r.Rev)
	case err != nil:
		return written, err
	case item.Rev != r.Rev:
		return written, changedSince(item.ID)
	case !restorable(item):
		return written, badRequest("%s is not a closed lesson, so there is nothing to restore", item.ID)
	}
	reinstated, err := upkeep.Reinstate(c.ctx, c.memory, item)
	if err != nil {
		return written, err
	}
	return reinstated[0], nil
}
