package graph

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"gitmem/internal/lesson"
	"gitmem/internal/textutil"
)

// A Picture is a part of the graph to draw.
type Picture struct {
	Nodes []Node `json:"nodes"`
	Edges []Edge `json:"edges"`
}

// Picture returns what lies within depth edges of ref, or the whole graph if
// ref is empty.
func (g *Graph) Picture(ref string, depth int) (Picture, error) {
	p := Picture{[]Node{}, []Edge{}}
	shown := slices.Repeat([]bool{ref == ""}, len(g.nodes))
	if ref != "" {
		visits, err := g.around(ref, depth)
		if err != nil {
			return p, err
		}
		for _, v := range visits {
			shown[v.node] = true
		}
	}
	for i, n := range g.nodes {
		if !shown[i] {
			continue
		}
		p.Nodes = append(p.Nodes, n)
		for _, a := range g.arcs[i] {
			if a.outgoing && shown[a.to] {
				p.Edges = append(p.Edges, Edge{n.ID, g.nodes[a.to].ID, a.kind})
			}
		}
	}
	return p, nil
}

// DOT writes the picture for Graphviz.
func (p Picture) DOT() string {
	var out strings.Builder
	out.WriteString("digraph gitmem {\n  rankdir=LR;\n  node [shape=box];\n")
	// Graphviz reads both \N and &amp; inside a quoted label.
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;")
	quote := func(text string) string { return `"` + escape.Replace(textutil.OneLine(text)) + `"` }
	for _, n := range p.Nodes {
		switch {
		case n.Kind != KindLesson:
			fmt.Fprintf(&out, "  %s [shape=ellipse];\n", quote(n.ID))
		case lesson.Closed(n.Status):
			fmt.Fprintf(&out, "  %s [tooltip=%s, style=dashed];\n", quote(n.ID), quote(n.Description))
		default:
			fmt.Fprintf(&out, "  %s [tooltip=%s];\n", quote(n.ID), quote(n.Description))
		}
	}
	for _, e := range p.Edges {
		fmt.Fprintf(&out, "  %s -> %s [label=%s];\n", quote(e.From), quote(e.To), quote(e.Kind))
	}
	return out.String() + "}\n"
}

// Mermaid writes the picture as a flowchart. Nodes are numbered, so that no id
// can be taken for a keyword.
func (p Picture) Mermaid() string {
	var out strings.Builder
	out.WriteString("flowchart LR\n")
	numbers := make(map[string]int, len(p.Nodes))
	for i, n := range p.Nodes {
		numbers[n.ID] = i
		if n.Kind == KindLesson {
			fmt.Fprintf(&out, "  n%d[\"%s\"]\n", i, mermaidText(n.ID))
		} else {
			fmt.Fprintf(&out, "  n%d([\"%s\"])\n", i, mermaidText(n.ID))
		}
		if lesson.Closed(n.Status) {
			fmt.Fprintf(&out, "  style n%d stroke-dasharray: 4 4\n", i)
		}
	}
	for _, e := range p.Edges {
		fmt.Fprintf(&out, "  n%d -->|%s| n%d\n", numbers[e.From], e.Kind, numbers[e.To])
	}
	return out.String()
}

// mermaidText spells as a character code whatever Mermaid might read as
// syntax, HTML, Markdown or a directive.
func mermaidText(text string) string {
	var out strings.Builder
	for _, r := range textutil.OneLine(text) {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune(" -./", r) {
			out.WriteRune(r)
		} else {
			fmt.Fprintf(&out, "#%d;", r)
		}
	}
	return out.String()
}
