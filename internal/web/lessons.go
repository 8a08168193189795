package web

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"gitmem/internal/memory"
	"gitmem/internal/search"
)

// A row is a lesson in a list.
type row struct {
	memory.Item
	Key   string `json:"key"`   // what other routes take as its id
	Holds bool   `json:"holds"` // at the chosen point on the two time axes
}

// A facet is one value of a filter, with the number of lessons it would give.
type facet struct {
	Value string `json:"value"`
	Count int    `json:"count"`
}

type lessonsReply struct {
	Total    int     `json:"total"`
	Lessons  []row   `json:"lessons"`
	Topics   []facet `json:"topics"`
	Types    []facet `json:"types"`
	Statuses []facet `json:"statuses"`
}

// The values of the status filter that are not the status of any lesson.
const (
	statusCurrent = "current"
	statusAll     = "all"
)

func listLessons(c *call) (lessonsReply, error) {
	text := strings.TrimSpace(c.query.Get("q"))
	rows, err := c.matching(text)
	if err != nil {
		return lessonsReply{}, err
	}
	topic, kind := strings.ToLower(c.query.Get("topic")), strings.ToLower(c.query.Get("type"))
	status := cmp.Or(strings.ToLower(c.query.Get("status")), statusCurrent)
	if status == memory.StatusRemoved {
		removed, err := c.removedRows(text)
		if err != nil {
			return lessonsReply{}, err
		}
		rows = append(rows, removed...)
	}
	topics, types, statuses := map[string]int{}, map[string]int{}, map[string]int{}
	rows = slices.DeleteFunc(rows, func(r row) bool {
		itsTopic, itsType := strings.ToLower(r.Topic), strings.ToLower(r.Type)
		topicFits, typeFits := topic == "" || topic == itsTopic, kind == "" || kind == itsType
		itsStatuses := r.statuses()
		statusFits := slices.Contains(itsStatuses, status)
		// Each filter is counted under the other two, so a count is what a click gives.
		if typeFits && statusFits {
			topics[itsTopic]++
		}
		if topicFits && statusFits {
			types[itsType]++
		}
		if topicFits && typeFits {
			for _, s := range itsStatuses {
				statuses[s]++
			}
		}
		return !topicFits || !typeFits || !statusFits
	})
	switch order := c.query.Get("order"); order {
	case "":
	case "valid":
		slices.SortStableFunc(rows, func(a, b row) int {
			return cmp.Or(b.lastEvent().Compare(a.lastEvent()), strings.Compare(a.Status, b.Status))
		})
	default:
		return lessonsReply{}, badRequest("order: %q is not \"valid\"", order)
	}
	return lessonsReply{len(rows), pageOf(c, rows), facets(topics), facets(types), facets(statuses)}, nil
}

// statuses lists the values of the status filter that keep the lesson.
func (r row) statuses() []string {
	if r.Status == memory.StatusRemoved {
		return []string{r.Status}
	}
	values := []string{statusAll}
	if r.Holds {
		values = append(values, statusCurrent)
	}
	if r.Status != statusAll && r.Status != statusCurrent {
		values = append(values, r.Status)
	}
	return values
}

// lastEvent is when the lesson began to hold, or if it does not say, when it ceased to.
func (r row) lastEvent() time.Time { return time.Time(cmp.Or(r.ValidAt, r.InvalidAt)) }

// matching returns the lessons of any status that match a text, best first, or
// without a text all of them by id.
func (c *call) matching(text string) ([]row, error) {
	items, err := c.memory.List(c.ctx, c.everything())
	if err != nil {
		return nil, err
	}
	if text != "" {
		ranked, err := search.Lessons(c.ctx, c.memory.Library, memory.Query{Filter: c.everything(), Text: text})
		if err != nil {
			return nil, err
		}
		// Search knows whole words, but people see results while they type one.
		found, part := keysOf(ranked), strings.ToLower(text)
		items = append(ranked, slices.DeleteFunc(items, func(it memory.Item) bool {
			return found[it.Key()] || !strings.Contains(strings.ToLower(it.ID+"\n"+it.Description), part)
		})...)
	}
	valid, err := c.memory.List(c.ctx, memory.Filter{View: c.view})
	holding := keysOf(valid)
	rows := make([]row, len(items))
	for i, it := range items {
		rows[i] = row{it, it.Key(), holding[it.Key()]}
	}
	return rows, err
}

// everything returns the filter for all lessons that had been recorded in the call's view, whether they hold
// or not.
func (c *call) everything() memory.Filter {
	return memory.Filter{View: memory.View{AsOf: c.view.AsOf}, All: true}
}

// holdingAmong returns the keys of those of a few lessons that hold in the call's view.
func (c *call) holdingAmong(versions ...string) (map[string]bool, error) {
	items, err := c.memory.Versions(c.ctx, memory.Filter{View: c.view}, versions, len(versions))
	return keysOf(items), err
}

func keysOf(items []memory.Item) map[string]bool {
	keys := make(map[string]bool, len(items))
	for _, it := range items {
		keys[it.Key()] = true
	}
	return keys
}

// facets lists the commonest values first, leaving out the empty one.
func facets(counts map[string]int) []facet {
	list := []facet{}
	for value, count := range counts {
		if value != "" {
			list = append(list, facet{value, count})
		}
	}
	slices.SortFunc(list, func(a, b facet) int { return cmp.Or(b.Count-a.Count, strings.Compare(a.Value, b.Value)) })
	return list
}
