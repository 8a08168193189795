package web

import (
	"slices"
	"strings"
	"time"

	"gitmem/internal/memory"
)

type removedReply struct {
	memory.Item
	Body      string    `json:"body"`
	Document  []node    `json:"document"`
	RemovedAt time.Time `json:"removed_at"`
	RemovedBy string    `json:"removed_by"`
}

// showRemoved gives the last version of a lesson that has been removed.
func showRemoved(c *call) (removedReply, error) {
	id := c.query.Get("id")
	if id == "" {
		return removedReply{}, badRequest("id is required")
	}
	found, err := c.memory.Removed(c.ctx, id)
	if err != nil {
		return removedReply{}, err
	}
	r := found[0]
	document := parseMarkdown(r.Body, c.linksFrom(r.Item))
	return removedReply{r.Item, r.Body, document, r.RemovedIn.Time, r.RemovedIn.Author}, nil
}

// removedRows lists the removed lessons that hold every word of a text, the last removed first.
func (c *call) removedRows(text string) ([]row, error) {
	removed, err := c.memory.Removed(c.ctx, "")
	wanted := strings.Fields(strings.ToLower(text))
	var rows []row
	for _, r := range removed {
		all := strings.ToLower(r.ID + "\n" + r.Description + "\n" + r.Body)
		if !slices.ContainsFunc(wanted, func(word string) bool { return !strings.Contains(all, word) }) {
			rows = append(rows, row{Item: r.Item, Key: r.ID})
		}
	}
	return rows, err
}
