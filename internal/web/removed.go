package web

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"gitmem/internal/memory"
	"gitmem/internal/upkeep"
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

// restore brings back a lesson that is closed, or the last version of a removed one.
func restore(c *call) (written memory.Written, err error) {
	var r struct {
		ID  string `json:"id"`
		Rev string `json:"rev"`
	}
	if err := c.decode(&r); err != nil {
		return written, err
	}
	_, err = c.findOwn(r.ID, r.Rev)
	d, lookUpErr := upkeep.ToRestore(c.ctx, c.memory, r.ID)
	switch {
	case lookUpErr != nil || r.Rev == "":
		return written, cmp.Or(err, lookUpErr)
	case d.Rev != r.Rev:
		return written, changedSince(d.ID)
	case d.Status != memory.StatusRemoved && !upkeep.Restorable(d.Item):
		return written, badRequest("%s is not a closed lesson, so there is nothing to restore", d.ID)
	}
	restored, err := upkeep.Restore(c.ctx, c.memory, r.ID)
	if err != nil {
		return written, err
	}
	return restored[0], nil
}
