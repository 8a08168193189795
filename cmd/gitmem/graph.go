package main

import (
	"fmt"
	"strings"

	"gitmem/internal/graph"
	"gitmem/internal/lesson"
	"gitmem/internal/memory"
	"gitmem/internal/recall/ask"
)

type graphCmd struct {
	Stats     graphStatsCmd     `cmd:"" help:"Count nodes, edges and faults."`
	Neighbors graphNeighborsCmd `cmd:"" aliases:"neighbours" help:"List what is connected to a lesson or entity."`
	Path      graphPathCmd      `cmd:"" help:"Show a shortest way from one node to another."`
	Timeline  graphTimelineCmd  `cmd:"" help:"Show a whole chain of supersession, oldest first."`
	Hubs      graphHubsCmd      `cmd:"" help:"List the best connected nodes."`
	Search    graphSearchCmd    `cmd:"" help:"Find nodes by id, name or description."`
	Orphans   graphOrphansCmd   `cmd:"" help:"List lessons with no connection."`
	Dangling  graphDanglingCmd  `cmd:"" help:"List links that name no one lesson."`
	Gaps      graphGapsCmd      `cmd:"" help:"List the weak places of the graph."`
	Cases     graphCasesCmd     `cmd:"" help:"List the lessons and conversations that name an entity."`
	Export    graphExportCmd    `cmd:"" help:"Print the graph as DOT or Mermaid."`
}

type graphFlags struct {
	AsOf string `placeholder:"WHEN" help:"Use what had been recorded by this date or revision."`
	jsonFlag
}

func (f graphFlags) graph(e *env) (*graph.Graph, error) {
	m, err := e.openToRead()
	if err != nil {
		return nil, err
	}
	return ask.Graph(e.ctx, m, f.AsOf)
}

// graphAround returns the graph together with the conversations that name these entities.
func (f graphFlags) graphAround(e *env, refs ...string) (*graph.Graph, error) {
	m, err := e.openToRead()
	if err != nil {
		return nil, err
	}
	return ask.GraphWithChats(e.ctx, m, f.AsOf, refs...)
}

func (e *env) printNode(n graph.Node, remarks ...string) {
	e.printLine(n.ID, n.Description, append([]string{when(n.Status != lesson.Active, n.Status)}, remarks...)...)
}

func (e *env) printStep(s graph.Step) { e.printNode(s.Node, s.How()) }

func (e *env) printDegree(n graph.Node) { e.printNode(n, count(n.Degree, "neighbour")) }

type graphStatsCmd struct{ graphFlags }

func (c *graphStatsCmd) Run(e *env) error {
	g, err := c.graph(e)
	if err != nil {
		return err
	}
	s := g.Stats()
	return e.print(c.jsonFlag, s, func() {
		e.printf("%s%s\n%s%s\n%s, %s, %s\n",
			count(s.Nodes, "node"), breakdown(s.NodeKinds), count(s.Edges, "edge"), breakdown(s.EdgeKinds),
			count(s.Components, "component"), count(s.Orphans, "orphan"), count(s.Dangling, "dangling link"))
	})
}

type graphNeighborsCmd struct {
	Node  string  `arg:"" complete:"lesson" help:"A lesson, or an entity such as person:Ann or #42."`
	Depth natural `default:"1" help:"How many edges away."`
	graphFlags
}

func (c *graphNeighborsCmd) Run(e *env) error {
	g, err := c.graphAround(e, c.Node)
	if err != nil {
		return err
	}
	steps, err := g.Neighbors(c.Node, int(c.Depth))
	if err != nil {
		return err
	}
	return printList(e, c.jsonFlag, steps, "Nothing is connected to "+c.Node+".", e.printStep)
}

type graphPathCmd struct {
	From string `arg:"" complete:"lesson" help:"A lesson or entity."`
	To   string `arg:"" complete:"lesson" help:"Another."`
	graphFlags
}

func (c *graphPathCmd) Run(e *env) error {
	g, err := c.graphAround(e, c.From, c.To)
	if err != nil {
		return err
	}
	steps, err := g.Path(c.From, c.To)
	if err != nil {
		return err
	}
	return printList(e, c.jsonFlag, steps, "No path joins "+c.From+" and "+c.To+".", e.printStep)
}

type graphTimelineCmd struct {
	Node string `arg:"" complete:"lesson" help:"Any lesson of the chain, or an entity."`
	graphFlags
}

func (c *graphTimelineCmd) Run(e *env) error {
	g, err := c.graph(e)
	if err != nil {
		return err
	}
	versions, err := g.Timeline(c.Node)
	if err != nil {
		return err
	}
	return printList(e, c.jsonFlag, versions, "No lessons.", func(v graph.Version) {
		e.printNode(v.Node, when(!v.ValidAt.IsZero(), "from "+memory.Date(v.ValidAt).String()),
			when(!v.InvalidAt.IsZero(), "until "+memory.Date(v.InvalidAt).String()),
			when(len(v.SupersededBy) > 0, "replaced by "+strings.Join(v.SupersededBy, " and ")))
	})
}

type graphHubsCmd struct {
	Limit natural `default:"15" help:"At most this many; 0 for all."`
	graphFlags
}

func (c *graphHubsCmd) Run(e *env) error {
	g, err := c.graph(e)
	if err != nil {
		return err
	}
	return printList(e, c.jsonFlag, g.Hubs(int(c.Limit)), "Nothing is connected yet. Link lessons with [[id]].",
		e.printDegree)
}

type graphSearchCmd struct {
	Text  []string `arg:"" help:"Plain words, or part of a name."`
	Limit natural  `default:"40" help:"At most this many; 0 for all."`
	graphFlags
}

func (c *graphSearchCmd) Run(e *env) error {
	g, err := c.graphAround(e, strings.Join(c.Text, " "))
	if err != nil {
		return err
	}
	return printList(e, c.jsonFlag, g.Search(strings.Join(c.Text, " "), int(c.Limit)), "No node matches.",
		e.printDegree)
}

type graphOrphansCmd struct{ graphFlags }

func (c *graphOrphansCmd) Run(e *env) error {
	g, err := c.graph(e)
	if err != nil {
		return err
	}
	return printList(e, c.jsonFlag, g.Orphans(), "No orphans.", func(n graph.Node) { e.printNode(n) })
}

type graphDanglingCmd struct{ graphFlags }

func (c *graphDanglingCmd) Run(e *env) error {
	g, err := c.graph(e)
	if err != nil {
		return err
	}
	return printList(e, c.jsonFlag, g.Dangling(), "No dangling links.", func(d graph.Dangling) {
		e.printLine(d.ID, d.Reason())
	})
}

type graphGapsCmd struct {
	Days natural `default:"45" help:"When an untouched hub counts as stale; 0 for never."`
	graphFlags
}

func (c *graphGapsCmd) Run(e *env) error {
	m, err := e.openToRead()
	if err != nil {
		return err
	}
	gaps, err := ask.Gaps(e.ctx, m, c.AsOf, int(c.Days))
	if err != nil {
		return err
	}
	return printList(e, c.jsonFlag, gaps, "No gaps.", func(g graph.Gap) { e.printLine(g.ID, g.Reason, g.Kind) })
}

type graphCasesCmd struct {
	Entity      []string `arg:"" help:"Such as person:Ann, Ann or #42."`
	AllProjects bool     `help:"List the conversations of every project."`
	Limit       natural  `default:"10" help:"At most this many conversations; 0 for all."`
	graphFlags
}

func (c *graphCasesCmd) Run(e *env) error {
	m, err := e.openToRead()
	if err != nil {
		return err
	}
	q := ask.CaseQuery{
		Entity: strings.Join(c.Entity, " "), AsOf: c.AsOf, AllProjects: c.AllProjects, Limit: c.Limit.orAll(),
	}
	results, err := ask.Cases(e.ctx, m, q)
	if err != nil {
		return err
	}
	return printList(e, c.jsonFlag, results, "No lesson or conversation names "+q.Entity+".", e.printAnswer)
}

type graphExportCmd struct {
	Node    string  `arg:"" optional:"" complete:"lesson" help:"Only what is around this lesson or entity."`
	Format  string  `enum:"dot,mermaid" default:"dot" help:"dot or mermaid."`
	Depth   natural `default:"2" help:"How many edges away from the node."`
	Private bool    `help:"Include private lessons."`
	graphFlags
}

func (c *graphExportCmd) Run(e *env) error {
	m, err := e.openToRead()
	if err != nil {
		return err
	}
	var g *graph.Graph
	var private int
	if c.Private {
		g, err = ask.Graph(e.ctx, m, c.AsOf)
	} else {
		g, private, err = ask.SharedGraph(e.ctx, m, c.AsOf)
	}
	if err != nil {
		return err
	}
	if private > 0 {
		e.warn(fmt.Errorf("left out %s; --private includes them", count(private, "private lesson")))
	}
	picture, err := g.Picture(c.Node, int(c.Depth))
	if err != nil {
		return err
	}
	return e.print(c.jsonFlag, picture, func() {
		if c.Format == "mermaid" {
			e.stdout.Block(picture.Mermaid())
		} else {
			e.stdout.Block(picture.DOT())
		}
	})
}
