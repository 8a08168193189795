package web

import (
	"slices"
	"sync"

	"gitmem/internal/lesson"
	"gitmem/internal/memory"
	"gitmem/internal/memory/usage"
	"gitmem/internal/textutil"
	"gitmem/internal/upkeep"
	"gitmem/store"
)

type lessonReply struct {
	*memory.Detail
	Key             string         `json:"key"`
	Holds           bool           `json:"holds"`
	Source          string         `json:"source"`   // the whole file
	Document        []node         `json:"document"` // the body, to draw
	Fired           usage.Tally    `json:"fired"`    // on this machine
	Outcomes        usage.Outcomes `json:"outcomes"` // likewise
	Triggers        []triggerLine  `json:"triggers"`
	ConfidenceToday float64        `json:"confidence_today,omitempty"`
	Diff            string         `json:"diff,omitempty"`  // from the rev given as since
	Rules           []string       `json:"rules,omitempty"` // those that name it
	Held            *heldText      `json:"held,omitempty"`

	// Own is false for a personal lesson seen from a project. Editable is false then too, and in the past.
	// An editable lesson is Writable unless it is closed.
	Own        bool `json:"own"`
	Editable   bool `json:"editable"`
	Writable   bool `json:"writable"`
	Restorable bool `json:"restorable"`
}

// A heldText is a lesson's file with changes that could not be committed.
type heldText struct {
	Rev   string `json:"rev"`
	Text  string `json:"text"`
	Diff  string `json:"diff"` // from the committed version
	Cause string `json:"cause"`
}

func (c *call) heldText(d *memory.Detail) *heldText {
	source, err := c.memory.Source(c.ctx, d.ID)
	if err != nil || source.Held == "" {
		return nil // a file that cannot be read cannot be saved over either
	}
	held := &heldText{Rev: source.Held, Text: textutil.Readable(source.Data)}
	held.Diff = memory.Difference("committed", "held", d.Raw, source.Data)
	for _, refusal := range c.memory.Store.Pending().Held {
		if refusal.Path == store.LessonPath(d.ID) {
			held.Cause = refusal.Error()
		}
	}
	return held
}

func showLesson(c *call) (lessonReply, error) {
	m := c.memory
	if c.query.Get("id") == "" {
		return lessonReply{}, badRequest("id is required")
	}
	d, err := m.Get(c.ctx, c.query.Get("id"), c.everything().View)
	if err != nil {
		return lessonReply{}, err
	}
	holding, err := c.holdingAmong(d.Version())
	editable := c.view.AsOf == "" && m.Owns(d.Item)
	used := usage.Total(m.Local())
	out := lessonReply{
		Detail: d, Key: d.Key(), Holds: holding[d.Key()], Source: textutil.Readable(d.Raw),
		Document:        parseMarkdown(d.Body, c.linksFrom(d.Item)),
		Fired:           used.Lessons[d.Key()],
		Triggers:        triggerLines(d.Lesson, used.Triggers[d.Key()]),
		Own:             m.Owns(d.Item),
		ConfidenceToday: memory.Confidence(d.Lesson, memory.Today()),
		Writable:        editable && !lesson.Closed(d.Status),
		Editable:        editable,
		Restorable:      editable && upkeep.Restorable(d.Item),
	}
	for _, count := range used.Counts {
		if slices.Contains(count.Keys, d.Key()) {
			out.Outcomes.Add(count.Outcomes)
		}
	}
	if editable {
		out.Held, out.Rules = c.heldText(d), m.RulesNaming(c.ctx, d.Item)
	}
	if since := c.query.Get("since"); since != "" {
		earlier, _ := c.fileAt(since) // if it has been purged, all of the text is new
		out.Diff = memory.Difference("since", "now", earlier, d.Raw)
	}
	return out, err
}

type authorReply struct {
	memory.Authorship
	VettedBy string `json:"vetted_by,omitempty"`
}

// showAuthor has a route of its own, so that a lesson's text need not wait for its history.
func showAuthor(c *call) (authorReply, error) {
	if c.query.Get("id") == "" {
		return authorReply{}, badRequest("id is required")
	}
	d, err := c.memory.Get(c.ctx, c.query.Get("id"), c.everything().View)
	if err != nil || !c.memory.Owns(d.Item) {
		return authorReply{}, err
	}
	authors, err := c.memory.Authorships(c.ctx, d.ID)
	return authorReply{authors[d.ID], c.memory.VettedBy(d, authors[d.ID])}, err
}

// linksFrom returns a function that gives the key of the lesson that a link in
// from means, or "". Links stay within their own store.
func (c *call) linksFrom(from memory.Item) func(ref string) string {
	keys := map[string]string{}
	resolver := sync.OnceValue(func() *lesson.Resolver { // most lessons have no links
		resolver := lesson.NewResolver()
		items, err := c.memory.List(c.ctx, c.everything())
		if err != nil {
			c.memory.Warn(err) // the text is worth showing without its links
		}
		for _, it := range append(items, from) {
			if it.Global == from.Global {
				resolver.Add(it.ID, it.Name)
				keys[it.ID] = it.Key()
			}
		}
		return resolver
	})
	return func(ref string) string {
		if ids := resolver().Follow(from.ID, ref); len(ids) == 1 {
			return keys[ids[0]]
		}
		return ""
	}
}
