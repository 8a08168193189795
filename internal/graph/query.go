package graph

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"gitmem/internal/index/words"
	"gitmem/internal/lesson"
)

// Stats counts a graph.
type Stats struct {
	Nodes      int            `json:"nodes"`
	Lessons    int            `json:"lessons"`
	Entities   int            `json:"entities"`
	Edges      int            `json:"edges"`
	NodeKinds  map[string]int `json:"node_kinds"`
	EdgeKinds  map[string]int `json:"edge_kinds"`
	Components int            `json:"components"`
	Orphans    int            `json:"orphans"`
	Dangling   int            `json:"dangling"`
}

// Stats counts the nodes, edges and faults.
func (g *Graph) Stats() Stats {
	s := Stats{Nodes: len(g.nodes), Lessons: len(g.lessons), Entities: len(g.entities), NodeKinds: map[string]int{},
		EdgeKinds: map[string]int{}, Orphans: len(g.Orphans()), Dangling: len(g.dangling)}
	seen := g.unseen()
	for i, n := range g.nodes {
		s.NodeKinds[n.Kind]++
		if !seen[i] {
			s.Components++
			g.walk(i, seen, anyArc)
		}
		for _, a := range g.arcs[i] {
			if a.outgoing {
				s.Edges++
				s.EdgeKinds[a.kind]++
			}
		}
	}
	return s
}

// filter returns the nodes that keep accepts, best connected first.
func (g *Graph) filter(keep func(i int, n Node) bool) []Node {
	kept := []Node{}
	for i, n := range g.nodes {
		if keep(i, n) {
			kept = append(kept, n)
		}
	}
	slices.SortFunc(kept, func(a, b Node) int { return cmp.Or(b.Degree-a.Degree, cmp.Compare(a.ID, b.ID)) })
	return kept
}

// first returns the start of a list, or all of it if limit is zero.
func first[T any](all []T, limit int) []T {
	if limit > 0 && limit < len(all) {
		return all[:limit]
	}
	return all
}

// Hubs returns the best connected nodes; all of them if limit is zero.
func (g *Graph) Hubs(limit int) []Node {
	return first(g.filter(func(_ int, n Node) bool { return n.Degree > 0 }), limit)
}

// Orphans returns the lessons that have no edge.
func (g *Graph) Orphans() []Node {
	return g.filter(func(_ int, n Node) bool { return n.Degree == 0 })
}

// Dangling returns the references that name no lesson, or several.
func (g *Graph) Dangling() []Dangling { return slices.Clone(g.dangling) }

// Search returns the nodes whose id, name, title or description holds the
// text, or else all of its words in any form.
func (g *Graph) Search(text string, limit int) []Node {
	terms, text := words.Terms(text), fold(strings.TrimSpace(text))
	return first(g.filter(func(i int, n Node) bool {
		label := n.ID + "\n" + n.spelling()
		if n.Kind == KindLesson {
			l := g.lessons[i]
			label = strings.Join([]string{l.ID, l.Name, l.Title, l.Description}, "\n")
		}
		if text != "" && strings.Contains(fold(label), text) {
			return true
		}
		has := words.Terms(label)
		isMissing := func(term string) bool { return !slices.Contains(has, term) }
		return len(terms) > 0 && !slices.ContainsFunc(terms, isMissing)
	}), limit)
}

// Cases returns the lessons about an entity: those linked to it, then those
// that only name it in their text. The entity need not be a node.
func (g *Graph) Cases(entity string) []Step {
	steps, listed := []Step{}, g.unseen()
	targets := g.findEntities(entity)
	if i, err := g.find(entity); err == nil && len(targets) == 0 {
		targets, listed[i] = []int{i}, true
	}
	for _, target := range targets {
		for _, a := range g.arcs[target] {
			if !a.outgoing && !listed[a.to] {
				listed[a.to] = true
				steps = append(steps, Step{g.nodes[a.to], 1, g.nodes[target].ID, a.relation()})
			}
		}
	}
	name := fold(Spelling(entity))
	if strings.HasPrefix(name, "#") {
		return steps // any other "#333" was judged not to be an issue
	}
	for i, l := range g.lessons {
		if !listed[i] && names(fold(l.Description+"\n"+l.Body), name) {
			steps = append(steps, Step{g.nodes[i], 1, Spelling(entity), "is named in"})
		}
	}
	return steps
}

// The kinds of gap.
const (
	GapUnmarked = "unmarked"  // replaced, but its status does not say so
	GapDeadEnd  = "dead-end"  // marked superseded, but by nothing
	GapStaleHub = "stale-hub" // much depends on it, and nobody has looked for long
	GapDangling = "dangling"
	GapOrphan   = "orphan"
)

// hubDegree is how many neighbours make a lesson a hub.
const hubDegree = 3

// A Gap is a weak place in the graph.
type Gap struct {
	ID     string `json:"id"`
	Kind   string `json:"kind"`
	Reason string `json:"reason"`
}

// Gaps returns the weak places, gravest kind first. A hub is stale if it was
// neither changed nor confirmed in the days before now; zero days turns that
// check off. Changed gives each lesson's last change by id, where known.
func (g *Graph) Gaps(changed map[string]time.Time, now time.Time, days int) []Gap {
	gaps, stale := []Gap{}, []Gap{}
	for i, l := range g.lessons {
		var successor *lesson.Lesson
		if at := slices.IndexFunc(g.arcs[i], func(a arc) bool { return a.kind == Supersedes && !a.outgoing }); at >= 0 {
			successor = g.lessons[g.arcs[i][at].to]
		}
		touched := slices.MaxFunc([]time.Time{changed[l.ID], l.LastConfirmed}, time.Time.Compare)
		idle, degree, open := int(now.Sub(touched).Hours()/24), g.nodes[i].Degree, !lesson.Closed(l.Status)
		switch {
		// A lesson from a branch leaves the old one's file open, for the checkouts that lack its work.
		case successor != nil && open && successor.FromBranch == "":
			reason := fmt.Sprintf("superseded by %s, but its status is %s", successor.ID, l.Status)
			gaps = append(gaps, Gap{l.ID, GapUnmarked, reason})
		case successor == nil && l.Status == lesson.Superseded:
			gaps = append(gaps, Gap{l.ID, GapDeadEnd, "marked superseded, but no lesson replaces it"})
		case days > 0 && !touched.IsZero() && idle >= days && degree >= hubDegree && open:
			stale = append(stale, Gap{l.ID, GapStaleHub, fmt.Sprintf("%d neighbours, untouched for %d days", degree, idle)})
		}
	}
	gaps = append(gaps, stale...)
	for _, d := range g.dangling {
		gaps = append(gaps, Gap{d.ID, GapDangling, d.Reason()})
	}
	for _, n := range g.Orphans() {
		if !lesson.Closed(n.Status) {
			gaps = append(gaps, Gap{n.ID, GapOrphan, "nothing links to or from it"})
		}
	}
	return gaps
}

// Reason says what is wrong with the reference.
func (d Dangling) Reason() string {
	if len(d.Candidates) > 0 {
		return fmt.Sprintf("%q could be %s", d.Target, strings.Join(d.Candidates, " or "))
	}
	return fmt.Sprintf("%q names no lesson", d.Target)
}
