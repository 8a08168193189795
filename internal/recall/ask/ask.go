// Package ask joins the memory's layers for the command line, the MCP server
// and the web page.
//
// Ask routes a question to lessons, graph, conversations or journal. Brief sums
// up lessons for a worker's prompt. Graph, Gaps and Cases reach one
// layer directly.
package ask

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"gitmem/internal/chats"
	"gitmem/internal/graph"
	"gitmem/internal/index/words"
	"gitmem/internal/lesson"
	"gitmem/internal/memory"
	"gitmem/internal/search"
	"gitmem/internal/session"
	"gitmem/templates"
)

// A Source is a layer of the memory.
type Source string

// The sources, in the order they are tried when the wording gives no answer.
const (
	FromLessons       Source = "lesson"
	FromGraph         Source = "graph"
	FromConversations Source = "conversation"
	FromJournal       Source = "journal"
)

// DefaultLimit is the usual number of results from each source.
const DefaultLimit = 5

// A Result is one finding, labelled with its source. Its ID is what that
// source's own commands take: a lesson, a node, a message or a session.
type Result struct {
	ID      string    `json:"id"`
	Source  Source    `json:"source"`
	Text    string    `json:"text"`
	Note    string    `json:"note,omitempty"` // how it bears on the question
	Status  string    `json:"status,omitempty"`
	Session string    `json:"session,omitempty"`
	Time    time.Time `json:"time,omitzero"`
}

// A Question is plain English or Russian.
type Question struct {
	Text  string
	Only  Source // if set, the wording does not choose
	Limit int    // for each source; zero for DefaultLimit
}

// An Answer is what was found, and where it was looked for.
type Answer struct {
	Results  []Result `json:"results"` // never nil
	Searched []Source `json:"searched"`
}

// Ask looks where the wording points and in the lessons, and if that gives
// nothing, everywhere else. A source that fails is reported to the memory's
// Warn, and is not among those searched.
func Ask(ctx context.Context, m *memory.Memory, q Question) (Answer, error) {
	a := asker{m, q.Text, routeOf(q.Text), cmp.Or(max(0, q.Limit), DefaultLimit)}
	answer := Answer{[]Result{}, []Source{}}
	likely, rest := append(slices.Clone(a.sources), FromLessons), []Source{FromGraph, FromConversations, FromJournal}
	if q.Only != "" {
		likely, rest = []Source{q.Only}, nil
	}
	for i, source := range slices.Concat(likely, rest) {
		if i == len(likely) && len(answer.Results) > 0 {
			break
		}
		if i >= len(likely) && slices.Contains(likely, source) {
			continue
		}
		results, err := a.from(ctx, source)
		switch {
		case err == nil:
			answer.Results, answer.Searched = append(answer.Results, results...), append(answer.Searched, source)
		case source == FromLessons || source == q.Only:
			return answer, err
		default:
			m.Warn(err)
		}
	}
	return answer, nil
}

type asker struct {
	memory   *memory.Memory
	question string
	route
	limit int
}

func (a asker) from(ctx context.Context, source Source) ([]Result, error) {
	switch source {
	case FromLessons:
		return a.lessons(ctx)
	case FromGraph:
		return a.graph(ctx)
	case FromConversations:
		query := chats.Query{Text: a.subject, Roots: Roots(a.memory), Limit: a.limit, Loose: true}
		messages, err := searchChats(ctx, query)
		return fromMessages(messages), err
	case FromJournal:
		return a.journal(), nil
	}
	return nil, fmt.Errorf("no source is called %q", source)
}

func (a asker) lessons(ctx context.Context) (results []Result, err error) {
	if a.subject == "" {
		return nil, nil
	}
	items, err := relevant(ctx, a.memory, memory.Query{Text: a.subject, Limit: a.limit})
	for _, item := range items {
		result := Result{ID: item.Key(), Source: FromLessons, Text: item.Description, Status: unlessActive(item.Status)}
		result.Note = strings.Join(item.Doubts(), "; ")
		results = append(results, result)
	}
	return results, err
}

// unlessActive returns a status that is worth showing, or "".
func unlessActive(status string) string {
	if status == lesson.Active {
		return ""
	}
	return status
}

func (a asker) graph(ctx context.Context) (results []Result, err error) {
	g, err := Graph(ctx, a.memory, "")
	if err != nil {
		return nil, err
	}
	nodes, err := a.nodes(ctx, g)
	if err != nil || len(nodes) == 0 {
		return nil, err
	}
	if a.history {
		versions, err := g.Timeline(nodes[0].ID)
		for _, v := range versions {
			result := Result{
				ID: v.ID, Source: FromGraph, Text: v.Description, Status: unlessActive(v.Status), Time: v.ValidAt,
			}
			if len(v.SupersededBy) > 0 {
				result.Note = "superseded by " + strings.Join(v.SupersededBy, ", ")
			}
			results = append(results, result)
		}
		return results, err
	}
	var steps []graph.Step
	if len(nodes) > 1 {
		steps, err = g.Path(nodes[0].ID, nodes[1].ID)
	} else {
		steps, err = g.Neighbors(nodes[0].ID, 1)
		steps = steps[:min(len(steps), a.limit)]
	}
	for _, step := range steps {
		results = append(results, fromStep(FromGraph, step))
	}
	return results, err
}

// nodes returns the nodes that the question names. If it asks about the graph
// and names none, the lesson that best fits its words stands in.
func (a asker) nodes(ctx context.Context, g *graph.Graph) ([]graph.Node, error) {
	if named := g.NamedIn(a.question); len(named) > 0 || a.subject == "" || !slices.Contains(a.sources, FromGraph) {
		return named, nil
	}
	query := memory.Query{Filter: memory.Filter{All: a.history}, Text: a.subject, Limit: a.limit}
	items, err := search.Lessons(ctx, a.memory.Library, query)
	for _, item := range items {
		if node, err := g.Find(item.ID); err == nil {
			return []graph.Node{node}, nil
		}
	}
	return nil, err
}

// journal returns the sessions that have most of the subject's words. A question
// about the journal that fits none gets the latest.
func (a asker) journal() (results []Result) {
	messages := templates.MessagesFor(&a.memory.Rules().Settings)
	dir, terms := a.memory.Local(), words.SetOf(a.subject)
	const all, few = 1000, 8
	other := func(j session.Journal) bool { return j.ID != a.memory.Session() }
	journals := session.Journals(dir, a.limit, func(j session.Journal) bool {
		recap := j.Recap(all, func(_ string, text ...any) string { return fmt.Sprint(text[1:]...) })
		return other(j) && terms.Overlap(words.SetOf(recap)).OfFirst() > 0.5
	})
	note := ""
	if len(journals) == 0 && (slices.Contains(a.sources, FromJournal) || a.subject == "" && len(a.sources) > 0) {
		journals, note = session.Journals(dir, 1, other), "the latest session"
	}
	for _, j := range journals {
		results = append(results, Result{
			ID: j.ID, Source: FromJournal, Text: j.Recap(few, messages.Text), Note: note,
			Session: j.ID, Time: j.Updated,
		})
	}
	return results
}

func fromStep(source Source, s graph.Step) Result {
	return Result{ID: s.ID, Source: source, Text: s.Description, Status: unlessActive(s.Status), Note: s.How()}
}

func fromMessages(messages []chats.Message) (results []Result) {
	for _, m := range messages {
		results = append(results, Result{
			ID: m.ID, Source: FromConversations, Text: m.Snippet, Note: m.Role, Session: m.Session, Time: m.Time,
		})
	}
	return results
}
