package ask

import (
	"context"
	"errors"
	"time"

	"gitmem/internal/chats"
	"gitmem/internal/graph"
	"gitmem/internal/lesson"
	"gitmem/internal/memory"
)

// Graph returns the graph of the store's own lessons, closed ones included, as
// of a date or revision; "" means now.
func Graph(ctx context.Context, m *memory.Memory, asOf string) (*graph.Graph, error) {
	return graphOf(ctx, m, asOf, func(*memory.Detail) bool { return true })
}

// SharedGraph is Graph without what is private, for passing on. It also returns
// how many lessons it left out.
func SharedGraph(ctx context.Context, m *memory.Memory, asOf string) (g *graph.Graph, private int, err error) {
	return GraphWithout(ctx, m, asOf, func(item memory.Item) bool { return item.Private })
}

// GraphWithout is Graph without the lessons that hidden picks, as they were then
// or as they are today. It also returns how many those are.
func GraphWithout(
	ctx context.Context, m *memory.Memory, asOf string, hidden func(memory.Item) bool,
) (g *graph.Graph, omitted int, err error) {
	today, err := m.List(ctx, memory.Filter{All: true})
	if err != nil {
		return nil, 0, err
	}
	hiddenToday := map[string]bool{}
	for _, item := range today {
		hiddenToday[item.Key()] = hidden(item)
	}
	g, err = graphOf(ctx, m, asOf, func(d *memory.Detail) bool {
		if hidden(d.Item) || hiddenToday[d.Key()] {
			omitted++
			return false
		}
		return true
	})
	return g, omitted, err
}

func graphOf(ctx context.Context, m *memory.Memory, asOf string, keep func(*memory.Detail) bool) (*graph.Graph, error) {
	details, err := m.Lessons(ctx, memory.Filter{View: memory.View{AsOf: asOf}, All: true, Own: true})
	if err != nil {
		return nil, err
	}
	var lessons []*lesson.Lesson
	for _, d := range details {
		if keep(d) {
			lessons = append(lessons, d.Lesson)
		}
	}
	return graph.New(lessons), nil
}

// Gaps returns the weak places of the graph; see [graph.Graph.Gaps].
func Gaps(ctx context.Context, m *memory.Memory, asOf string, days int) ([]graph.Gap, error) {
	g, err := graphOf(ctx, m, asOf, func(d *memory.Detail) bool {
		// The memory reports a replaced lesson as superseded whatever its file
		// says, which is the very gap to find.
		if d.Status == lesson.Superseded {
			if written, err := lesson.Parse(d.ID, d.Raw); err == nil {
				d.Lesson.Status = written.Status
			}
		}
		return true
	})
	if err != nil {
		return nil, err
	}
	now, err := m.Moment(ctx, asOf)
	if err != nil {
		return nil, err
	}
	spans, err := m.Spans(ctx, now)
	changed := map[string]time.Time{}
	for id, span := range spans {
		changed[id] = span.Last
	}
	return g.Gaps(changed, now, days), err
}

// Roots returns the folders that make up a memory's project, for a
// [chats.Query]. The personal store has none, which means all projects.
func Roots(m *memory.Memory) []string {
	if m.Project == nil {
		return nil
	}
	return memory.FoldersOf(m.Project)
}

// searchChats searches the user's past conversations.
func searchChats(ctx context.Context, q chats.Query) ([]chats.Message, error) {
	db, err := chats.OpenToRead(ctx)
	if err != nil {
		return nil, err
	}
	found, err := db.Search(q)
	return found, errors.Join(err, db.Close())
}

// A CaseQuery asks what is known about an entity.
type CaseQuery struct {
	Entity      string
	AsOf        string
	AllProjects bool // for conversations
	Limit       int  // of conversations
}

// Cases returns the lessons that link to or name an entity, then the
// conversations that name it, one result for each. Never nil.
func Cases(ctx context.Context, m *memory.Memory, q CaseQuery) ([]Result, error) {
	g, err := Graph(ctx, m, q.AsOf)
	if err != nil {
		return nil, err
	}
	results := []Result{}
	for _, step := range g.Cases(q.Entity) {
		results = append(results, fromStep(FromLessons, step))
	}
	query := chats.Query{Text: graph.Spelling(q.Entity), Limit: q.Limit, Phrase: true, PerSession: true}
	if !q.AllProjects {
		query.Roots = Roots(m)
	}
	if q.AsOf != "" {
		query.Until, err = m.Moment(ctx, q.AsOf)
		if err != nil {
			return nil, err
		}
	}
	messages, err := searchChats(ctx, query)
	if err != nil {
		m.Warn(err) // the lessons still stand
	}
	return append(results, fromMessages(messages)...), nil
}
