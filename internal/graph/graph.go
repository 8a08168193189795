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

// A Graph is read-only once built, and so safe for concurrent use.
type Graph struct {
	lessons  []*lesson.Lesson // by id; lesson i is node i
	nodes    []Node
	arcs     [][]arc
	byID     map[string]int // lessons and conversations
	entities map[string]int // by entityKey
	resolver *lesson.Resolver
	dangling []Dangling
}

// New builds the graph. Of lessons with the same id, the first counts.
func New(lessons []*lesson.Lesson) *Graph { return assemble(lessons, nil) }

// With returns a graph of the same lessons and these conversations.
func (g *Graph) With(talks []Talk) *Graph {
	if len(talks) == 0 {
		return g
	}
	return assemble(g.lessons, talks)
}

func assemble(lessons []*lesson.Lesson, talks []Talk) *Graph {
	lessons = slices.Clone(lessons)
	slices.SortStableFunc(lessons, func(a, b *lesson.Lesson) int { return cmp.Compare(a.ID, b.ID) })
	g := &Graph{
		lessons:  slices.CompactFunc(lessons, func(a, b *lesson.Lesson) bool { return a.ID == b.ID }),
		byID:     map[string]int{},
		entities: map[string]int{},
		resolver: lesson.NewResolver(),
		dangling: []Dangling{},
	}
	for _, l := range g.lessons {
		g.resolver.Add(l.ID, l.Name)
		g.byID[l.ID] = g.addNode(Node{ID: l.ID, Kind: KindLesson, Description: l.Description, Status: l.Status,
			Private: l.Private, ValidAt: l.ValidAt, InvalidAt: l.InvalidAt})
	}
	b := builder{g, map[edgeKey]bool{}, map[[2]string]bool{}, map[string][]string{}}
	for i := range g.lessons {
		b.connect(i)
	}
	b.connectTalks(talks)
	counted := make([]int, len(g.nodes)) // the node that last counted each, plus one
	for i, arcs := range g.arcs {
		for _, a := range arcs {
			if counted[a.to] != i+1 {
				counted[a.to] = i + 1
				g.nodes[i].Degree++
			}
		}
	}
	return g
}

func (g *Graph) addNode(n Node) int {
	g.nodes, g.arcs = append(g.nodes, n), append(g.arcs, nil)
	return len(g.nodes) - 1
}

type edgeKey struct {
	from, to int
	kind     string
}

type builder struct {
	*Graph
	edges    map[edgeKey]bool
	reported map[[2]string]bool
	resolved map[string][]string
}

func (b *builder) connect(i int) {
	l := b.lessons[i]
	for _, ref := range l.Supersedes {
		if old, ok := b.follow(l, ref, Supersedes); ok {
			b.addEdge(i, old, Supersedes)
		}
	}
	for _, ref := range l.SupersededBy {
		if successor, ok := b.follow(l, ref, Supersedes); ok {
			b.addEdge(successor, i, Supersedes)
		}
	}
	for _, link := range slices.Concat(lesson.Links(l.Description), lesson.Links(l.Body)) {
		if kind, name, ok := parseEntity(link.Target); ok {
			b.addEdge(i, b.entity(kind, name), Mentions)
		} else if to, ok := b.follow(l, link.Target, Links); ok {
			b.addEdge(i, to, Links)
		}
	}
	for _, number := range slices.Concat(issueNumbers(l.Description), issueNumbers(l.Body)) {
		b.addEdge(i, b.entity(kindIssue, number), Mentions)
	}
	for _, anchor := range l.Anchors {
		b.addEdge(i, b.entity(kindFile, path.Clean(anchor.File)), Anchors)
	}
}

func (b *builder) addEdge(from, to int, kind string) {
	if key := (edgeKey{from, to, kind}); from != to && !b.edges[key] {
		b.edges[key] = true
		b.arcs[from] = append(b.arcs[from], arc{to, kind, true})
		b.arcs[to] = append(b.arcs[to], arc{from, kind, false})
	}
}

func (b *builder) entity(kind, name string) int {
	key := entityKey(kind, name)
	i, ok := b.entities[key]
	if !ok {
		i = b.addNode(Node{ID: kind + ":" + name, Kind: kind})
		b.entities[key] = i
	}
	return i
}

// maxCandidates bounds what is kept of an ambiguous reference.
const maxCandidates = 5

// follow resolves a reference in l, preferring l's own folder, and notes one
// that dangles. Index files and files outside the store are no fault.
func (b *builder) follow(l *lesson.Lesson, ref, kind string) (int, bool) {
	file := strings.TrimSuffix(ref, ".md")
	beside := path.Join(path.Dir(l.ID), file)
	if i, ok := b.byID[beside]; ok && beside != l.ID {
		return i, true
	}
	ids, known := b.resolved[ref]
	if !known {
		ids = b.resolver.Resolve(ref)
		if len(ids) == 0 && strings.Contains(file, "/") {
			ids = b.resolver.Resolve(path.Base(file)) // moved since, or imported from elsewhere
		}
		ids = first(ids, maxCandidates)
		b.resolved[ref] = ids
	}
	if len(ids) > 1 { // a lesson that names its own stem means its namesake
		ids = slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return id == l.ID })
	}
	if len(ids) == 1 {
		return b.byID[ids[0]], true
	}
	key := [2]string{l.ID, ref}
	if !b.reported[key] && !lesson.IsIndexFile(file+".md") && !strings.HasPrefix(beside, "../") {
		b.reported[key] = true
		b.dangling = append(b.dangling, Dangling{l.ID, ref, kind, ids})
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
	if _, _, typed := parseEntity(unbracket(ref)); !typed {
		if ids := g.resolver.Resolve(ref); len(ids) > 0 {
			matches = nil
			for _, id := range ids {
				matches = append(matches, g.byID[id])
			}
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
