// Package graph answers what is connected to what. Its nodes are lessons and
// the entities they name; its edges are links, mentions and supersession.
//
// Call New with the lessons, then any query. The package is pure and stores
// nothing, so a graph of the past is just New on the lessons of the past.
// Building takes time linear in the lessons' text, and a query at most visits
// the graph once and sorts its answer. Lists are never nil.
package graph

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"gitmem/internal/lesson"
	"gitmem/internal/textutil"
)

// KindLesson is the kind of a lesson's node. An entity's kind is the prefix of
// its id: person, company, tool, proj, case, issue or file.
const KindLesson = "lesson"

// The kinds of edge.
const (
	Links      = "links"      // a wikilink or Markdown link
	Supersedes = "supersedes" // from the new lesson to the old
	Mentions   = "mentions"   // from a lesson to an entity
	Anchors    = "anchors"    // from a lesson to a file
)

// ErrNotFound is wrapped when a reference names no node.
var ErrNotFound = errors.New("no such lesson or entity")

// A Node is a lesson or an entity. Only lessons have the optional fields.
type Node struct {
	ID          string    `json:"id"`
	Kind        string    `json:"kind"`
	Degree      int       `json:"degree"` // distinct neighbours
	Description string    `json:"description,omitempty"`
	Status      string    `json:"status,omitempty"`
	Private     bool      `json:"private,omitempty"`
	ValidAt     time.Time `json:"valid_at,omitzero"`
	InvalidAt   time.Time `json:"invalid_at,omitzero"`
}

// An Edge joins two nodes, by id.
type Edge struct {
	From string `json:"from"`
	To   string `json:"to"`
	Kind string `json:"kind"`
}

// A Dangling link is a reference that names no one lesson.
type Dangling struct {
	ID         string   `json:"id"` // the lesson that holds it
	Target     string   `json:"target"`
	Kind       string   `json:"kind"`
	Candidates []string `json:"candidates,omitempty"` // if it is ambiguous
}

// An arc is an edge as seen from one of its ends.
type arc struct {
	to       int
	kind     string
	outgoing bool
}

// A Graph is safe for concurrent queries.
type Graph struct {
	lessons  []*lesson.Lesson // by id; lesson i is node i
	nodes    []Node
	arcs     [][]arc
	kinds    map[[2]int][]string // of the edges from one node to another
	byID     map[string]int      // lessons and conversations
	entities map[string]int      // by entityKey
	resolver *lesson.Resolver
	dangling []Dangling
}

// New builds the graph. Of lessons with the same id, the first counts.
func New(lessons []*lesson.Lesson) *Graph {
	g := &Graph{
		lessons: textutil.UniqueBy(slices.Clone(lessons), func(l *lesson.Lesson) string { return l.ID }),
		kinds:   map[[2]int][]string{}, byID: map[string]int{}, entities: map[string]int{},
		resolver: lesson.NewResolver(), dangling: []Dangling{},
	}
	slices.SortFunc(g.lessons, func(a, b *lesson.Lesson) int { return cmp.Compare(a.ID, b.ID) })
	for _, l := range g.lessons {
		g.resolver.Add(l.ID, l.Name)
		g.byID[l.ID] = g.addNode(Node{ID: l.ID, Kind: KindLesson, Description: l.Description, Status: l.Status,
			Private: l.Private, ValidAt: l.ValidAt, InvalidAt: l.InvalidAt})
	}
	for i, l := range g.lessons {
		g.connect(i, l)
	}
	g.dangling = textutil.UniqueBy(g.dangling, func(d Dangling) [2]string { return [2]string{d.ID, d.Target} })
	return g
}

func (g *Graph) addNode(n Node) int {
	g.nodes, g.arcs = append(g.nodes, n), append(g.arcs, nil)
	return len(g.nodes) - 1
}

func (g *Graph) connect(i int, l *lesson.Lesson) {
	for _, ref := range l.Supersedes {
		if old, ok := g.follow(l, ref, Supersedes); ok {
			g.addEdge(i, old, Supersedes)
		}
	}
	for _, ref := range l.SupersededBy {
		if successor, ok := g.follow(l, ref, Supersedes); ok {
			g.addEdge(successor, i, Supersedes)
		}
	}
	for _, link := range slices.Concat(lesson.Links(l.Description), lesson.Links(l.Body)) {
		if kind, name, ok := parseEntity(link.Target); ok {
			g.addEdge(i, g.entity(kind, name), Mentions)
		} else if to, ok := g.follow(l, link.Target, Links); ok {
			g.addEdge(i, to, Links)
		}
	}
	for _, number := range slices.Concat(issueNumbers(l.Description), issueNumbers(l.Body)) {
		g.addEdge(i, g.entity(kindIssue, number), Mentions)
	}
	for _, anchor := range l.Anchors {
		g.addEdge(i, g.entity(kindFile, path.Clean(anchor.File)), Anchors)
	}
}

// addEdge adds an edge, unless it is there already or would join a node to itself.
func (g *Graph) addEdge(from, to int, kind string) {
	forth, back := [2]int{from, to}, [2]int{to, from}
	if from == to || slices.Contains(g.kinds[forth], kind) {
		return
	}
	if g.kinds[forth] == nil && g.kinds[back] == nil {
		g.nodes[from].Degree++
		g.nodes[to].Degree++
	}
	g.kinds[forth] = append(g.kinds[forth], kind)
	g.arcs[from] = append(g.arcs[from], arc{to, kind, true})
	g.arcs[to] = append(g.arcs[to], arc{from, kind, false})
}

// entity returns an entity's node, which it adds if it is new.
func (g *Graph) entity(kind, name string) int {
	key := entityKey(kind, name)
	if _, known := g.entities[key]; !known {
		g.entities[key] = g.addNode(Node{ID: kind + ":" + name, Kind: kind})
	}
	return g.entities[key]
}

// maxCandidates bounds what is kept of an ambiguous reference.
const maxCandidates = 5

// follow resolves a reference in l, and notes one that dangles. Index files
// and files outside the store are no fault.
func (g *Graph) follow(l *lesson.Lesson, ref, kind string) (int, bool) {
	ids := g.resolver.Follow(l.ID, ref)
	if len(ids) == 1 {
		return g.byID[ids[0]], true
	}
	file := strings.TrimSuffix(ref, ".md") + ".md"
	if !lesson.IsIndexFile(file) && !strings.HasPrefix(path.Join(path.Dir(l.ID), file), "../") {
		g.dangling = append(g.dangling, Dangling{l.ID, ref, kind, slices.Clone(first(ids, maxCandidates))})
	}
	return 0, false
}

// Find returns the node that ref names: a lesson's id, stem or name; an entity
// as "person:Ann" or "#42"; or an entity's bare name if only one has it.
func (g *Graph) Find(ref string) (Node, error) {
	i, err := g.find(ref)
	if err != nil {
		return Node{}, err
	}
	return g.nodes[i], nil
}

func (g *Graph) find(ref string) (int, error) {
	if i, ok := g.byID[ref]; ok {
		return i, nil
	}
	matches := g.findEntities(ref)
	if ids := g.resolver.Resolve(ref); len(ids) > 0 && !IsEntity(unbracket(ref)) {
		matches = nil
		for _, id := range ids {
			matches = append(matches, g.byID[id])
		}
	}
	switch len(matches) {
	case 0:
		return 0, fmt.Errorf("%q: %w", ref, ErrNotFound)
	case 1:
		return matches[0], nil
	}
	var ids []string
	for _, i := range first(matches, maxCandidates) {
		ids = append(ids, g.nodes[i].ID)
	}
	return 0, fmt.Errorf("%q is ambiguous: %s", ref, strings.Join(ids, ", "))
}
