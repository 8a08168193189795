package web

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"gitmem/internal/graph"
	"gitmem/internal/lesson"
	"gitmem/internal/memory"
	"gitmem/store"
)

// A graphCache keeps the last graph, which costs a read of every lesson.
type graphCache struct {
	mu   sync.Mutex
	head store.Revision
	asOf string
	last *lessonGraph
}

// A lessonGraph is a graph with the lessons that it was made from, by id.
type lessonGraph struct {
	*graph.Graph
	items map[string]*memory.Item
}

func (cache *graphCache) get(c *call) (*lessonGraph, error) {
	cache.mu.Lock()
	defer cache.mu.Unlock()
	head, err := c.memory.Store.Head()
	err = cmp.Or(err, c.ctx.Err())
	if err != nil { // the page may have moved on while this waited
		return nil, err
	}
	if cache.last == nil || cache.head != head || cache.asOf != c.view.AsOf {
		cache.head, cache.asOf, cache.last = head, c.view.AsOf, nil // two would take twice the memory
		cache.last, err = c.readGraph()
	}
	return cache.last, err
}

func (c *call) readGraph() (*lessonGraph, error) {
	details, err := c.memory.Lessons(c.ctx, c.everything())
	if err != nil {
		return nil, err
	}
	var lessons []*lesson.Lesson
	items := make(map[string]*memory.Item, len(details))
	for _, d := range details {
		if c.memory.Owns(d.Item) {
			lessons, items[d.ID] = append(lessons, d.Lesson), new(d.Item)
		}
	}
	return &lessonGraph{graph.New(lessons), items}, nil
}

type vertex struct {
	graph.Node
	Title string `json:"title"` // a few words, for its label
	Topic string `json:"topic,omitempty"`
	Holds bool   `json:"holds"`
}

type graphReply struct {
	Focus    string           `json:"focus,omitempty"` // the node that id names
	Total    int              `json:"total"`           // nodes, or candidates, before the limit
	Unlinked int              `json:"unlinked"`        // lessons left out for having no edge
	Nodes    []vertex         `json:"nodes"`
	Edges    []graph.Edge     `json:"edges"`
	Dangling []graph.Dangling `json:"dangling"` // the focus's references to nothing
	// Candidates are given, and no picture, if id names no one node but is found in these.
	Candidates []vertex `json:"candidates,omitempty"`
}

// picture returns what lies around one node, or else all that has an edge.
func (s *Server) picture(c *call) (out graphReply, err error) {
	depth, err := c.number("depth", 1)
	if err != nil {
		return out, err
	}
	g, err := s.graphs.get(c)
	if err != nil {
		return out, err
	}
	if ref := c.query.Get("id"); ref != "" {
		focus, err := g.Find(ref)
		if err != nil {
			return c.candidates(g, ref, err)
		}
		out.Focus = focus.ID
	}
	whole, err := g.Picture(out.Focus, depth)
	if err != nil {
		return out, err
	}
	nodes := breadthFirst(whole, out.Focus)
	out.Total, out.Unlinked = len(nodes), len(whole.Nodes)-len(nodes)
	out.Dangling = slices.DeleteFunc(append([]graph.Dangling{}, g.Dangling()...), func(d graph.Dangling) bool {
		return d.ID != out.Focus
	})
	out.Nodes, err = c.vertices(g, pageOf(c, nodes))
	if err != nil {
		return out, err
	}
	shown := map[string]bool{}
	for _, v := range out.Nodes {
		shown[v.ID] = true
	}
	out.Edges = slices.DeleteFunc(whole.Edges, func(e graph.Edge) bool { return !shown[e.From] || !shown[e.To] })
	return out, nil
}

// candidates lists the nodes that a reference may mean, when it names none or several.
func (c *call) candidates(g *lessonGraph, ref string, why error) (graphReply, error) {
	found := g.Search(ref, 0)
	if len(found) == 0 {
		return graphReply{}, why
	}
	candidates, err := c.vertices(g, pageOf(c, found))
	return graphReply{
		Total: len(found), Candidates: candidates,
		Nodes: []vertex{}, Edges: []graph.Edge{}, Dangling: []graph.Dangling{},
	}, err
}

// breadthFirst orders the linked nodes from the focus, or else from the best
// connected one, so that any first few of them hang together.
func breadthFirst(p graph.Picture, focus string) []graph.Node {
	linked := slices.DeleteFunc(slices.Clone(p.Nodes), func(n graph.Node) bool {
		return n.Degree == 0 && n.ID != focus
	})
	byID, beside := make(map[string]graph.Node, len(linked)), map[string][]string{}
	for _, n := range linked {
		byID[n.ID] = n
	}
	for _, e := range p.Edges {
		beside[e.From], beside[e.To] = append(beside[e.From], e.To), append(beside[e.To], e.From)
	}
	var ordered []graph.Node
	take := func(id string) {
		if n, left := byID[id]; left {
			ordered = append(ordered, n)
			delete(byID, id)
		}
	}
	take(focus)
	next := 0
	slices.SortStableFunc(linked, func(a, b graph.Node) int { return b.Degree - a.Degree })
	for _, hub := range linked {
		if next == len(ordered) {
			take(hub.ID)
		}
		for ; next < len(ordered); next++ {
			for _, id := range beside[ordered[next].ID] {
				take(id)
			}
		}
	}
	return ordered
}

func (c *call) vertices(g *lessonGraph, nodes []graph.Node) ([]vertex, error) {
	var versions []string
	for _, n := range nodes {
		if n.Kind == graph.KindLesson {
			versions = append(versions, g.items[n.ID].Version())
		}
	}
	holding, err := c.holdingAmong(versions...)
	vertices := make([]vertex, len(nodes))
	for i, n := range nodes {
		if it := g.items[n.ID]; n.Kind == graph.KindLesson {
			vertices[i] = vertex{
				Node: n, Title: lessonTitle(*it), Topic: strings.ToLower(it.Topic), Holds: holding[it.Key()],
			}
		} else {
			vertices[i] = vertex{Node: n, Title: entityTitle(n), Holds: true}
		}
	}
	return vertices, err
}
