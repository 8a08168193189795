package graph

import (
	"cmp"
	"slices"
)

// A Step is a node reached from another, as in "Via Relation ID".
type Step struct {
	Node
	Distance int    `json:"distance"`
	Via      string `json:"via,omitempty"`
	Relation string `json:"relation,omitempty"`
}

// How says in words how the node was reached, or "" for the start of a walk.
func (s Step) How() string {
	if s.Via == "" {
		return ""
	}
	return s.Via + " " + s.Relation + " it"
}

// relation says what the node at the near end of an arc is to the other.
func (a arc) relation() string {
	if a.outgoing {
		if a.kind == Links {
			return "links to"
		}
		return a.kind
	}
	switch a.kind {
	case Supersedes:
		return "is superseded by"
	case Mentions:
		return "is mentioned by"
	case Anchors:
		return "is anchored by"
	}
	return "is linked from"
}

// A visit is a node that a walk has reached.
type visit struct {
	node, distance int
	from           int // index of the visit before
	by             arc
}

// walk goes breadth first from start along the arcs that take accepts, in
// either direction. It marks seen, and passes over what is marked already.
func (g *Graph) walk(start int, seen []bool, take func(a arc, distance int) bool) []visit {
	visits := []visit{{node: start}}
	seen[start] = true
	for i := 0; i < len(visits); i++ {
		v := visits[i]
		for _, a := range g.arcs[v.node] {
			if !seen[a.to] && take(a, v.distance+1) {
				seen[a.to] = true
				visits = append(visits, visit{a.to, v.distance + 1, i, a})
			}
		}
	}
	return visits
}

// unseen returns a mark for each node, none of them set.
func (g *Graph) unseen() []bool { return make([]bool, len(g.nodes)) }

func anyArc(arc, int) bool { return true }

func (g *Graph) step(visits []visit, i int) Step {
	v := visits[i]
	if i == 0 {
		return Step{Node: g.nodes[v.node]}
	}
	return Step{g.nodes[v.node], v.distance, g.nodes[visits[v.from].node].ID, v.by.relation()}
}

// around walks from ref to all that lies within depth edges.
func (g *Graph) around(ref string, depth int) ([]visit, error) {
	start, err := g.find(ref)
	if err != nil {
		return nil, err
	}
	return g.walk(start, g.unseen(), func(_ arc, distance int) bool { return distance <= depth }), nil
}

// Neighbors returns what lies within depth edges of ref, nearest first.
func (g *Graph) Neighbors(ref string, depth int) ([]Step, error) {
	visits, err := g.around(ref, depth)
	steps := []Step{}
	for i := 1; i < len(visits); i++ {
		steps = append(steps, g.step(visits, i))
	}
	slices.SortFunc(steps, func(a, b Step) int { return cmp.Or(a.Distance-b.Distance, cmp.Compare(a.ID, b.ID)) })
	return steps, err
}

// Path returns a shortest way from one node to another, both included, or an
// empty list if there is none. Edges count in either direction.
func (g *Graph) Path(from, to string) ([]Step, error) {
	visits, err := g.around(from, len(g.nodes))
	if err != nil {
		return nil, err
	}
	end, err := g.find(to)
	if err != nil {
		return nil, err
	}
	steps := []Step{}
	for i := slices.IndexFunc(visits, func(v visit) bool { return v.node == end }); i >= 0; i = visits[i].from {
		steps = append(steps, g.step(visits, i))
		if i == 0 {
			break
		}
	}
	slices.Reverse(steps)
	return steps, nil
}

// A Version is a lesson in a chain of supersession.
type Version struct {
	Node
	SupersededBy []string `json:"superseded_by,omitempty"`
}

// Timeline returns the whole chain of supersession that ref belongs to, forks
// and merges included. Each lesson comes before those that replace it, and
// otherwise by valid time. For an entity it gives the chains of all the
// lessons that mention it.
func (g *Graph) Timeline(ref string) ([]Version, error) {
	start, err := g.find(ref)
	if err != nil {
		return nil, err
	}
	var chain []int
	for _, v := range g.walk(start, g.unseen(), func(a arc, distance int) bool {
		return a.kind == Supersedes || distance == 1 && g.nodes[start].Kind != KindLesson
	}) {
		if g.nodes[v.node].Kind == KindLesson {
			chain = append(chain, v.node)
		}
	}
	byTime := func(a, b int) int { return cmp.Or(g.nodes[a].ValidAt.Compare(g.nodes[b].ValidAt), a-b) }
	slices.SortFunc(chain, byTime)

	versions, placed := []Version{}, g.unseen()
	var place func(i int)
	place = func(i int) {
		if placed[i] { // which also ends a cycle
			return
		}
		placed[i] = true
		version := Version{Node: g.nodes[i]}
		var older []int
		for _, a := range g.arcs[i] {
			if a.kind == Supersedes && a.outgoing {
				older = append(older, a.to)
			} else if a.kind == Supersedes {
				version.SupersededBy = append(version.SupersededBy, g.nodes[a.to].ID)
			}
		}
		slices.SortFunc(older, byTime)
		for _, old := range older {
			place(old)
		}
		versions = append(versions, version)
	}
	for _, i := range chain {
		place(i)
	}
	return versions, nil
}
