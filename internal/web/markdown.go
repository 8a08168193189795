package web

import (
	"net/url"
	"strconv"
	"strings"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/extension"
	gfm "github.com/yuin/goldmark/v2/extension/ast"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/text"
	"github.com/yuin/goldmark/v2/util"

	"gitmem/internal/graph"
	"gitmem/internal/lesson"
)

// A node is a piece of a lesson's body: text if it has no tag, else an element.
// Besides HTML's tags for prose and tables there are
//
//	a        a link to the web or mail address in Target
//	lesson   a link to the lesson whose key is Target
//	entity   a link to a person, tool or the like in the graph
//	missing  a link to a lesson that there is not
//	inert    a link that cannot be followed from here
//	image    a picture, named but never loaded
//	task     a check box
//
// Raw HTML becomes text.
type node struct {
	Tag      string `json:"tag,omitempty"`
	Text     string `json:"text,omitempty"`
	Target   string `json:"target,omitempty"`
	Align    string `json:"align,omitempty"`
	Start    int    `json:"start,omitempty"`
	Checked  bool   `json:"checked,omitempty"`
	Children []node `json:"children,omitempty"`
}

const (
	// maxMarkdown bounds the parser's work; a longer body is shown as it is written.
	maxMarkdown = 128 << 10
	// maxNesting is far beyond prose, and far below what overflows a browser's stack.
	maxNesting = 40
)

// parseMarkdown reads a body. find gives the key of the lesson that a link means, or "".
func parseMarkdown(body string, find func(ref string) string) []node {
	if len(body) > maxMarkdown {
		return []node{{Tag: "pre", Text: body}}
	}
	const beforeLinks = 199
	r := reader{[]byte(body), find}
	document := parser.New(
		parser.WithExtensions(extension.NewGFMParser()),
		parser.WithInlineParsers(util.Prioritized[parser.InlineParser](wikiLinks{}, beforeLinks)),
	).Parse(r.source)
	return r.children(document, 0)
}

type reader struct {
	source []byte
	find   func(ref string) string
}

func (r reader) children(parent ast.Node, depth int) []node {
	nodes := []node{}
	if depth > maxNesting {
		return append(nodes, node{Text: "…"})
	}
	if status, isTask := extension.TaskStatusOf(parent); isTask {
		nodes = append(nodes, node{Tag: "task", Checked: status == extension.TaskStatusCompleted})
	}
	for child := range parent.Children() {
		nodes = append(nodes, r.convert(child, depth+1)...)
	}
	return nodes
}

func (r reader) convert(from ast.Node, depth int) []node {
	n := node{Children: r.children(from, depth)}
	switch from := from.(type) {
	case *ast.Text:
		n.Text = from.Value.Value(r.source)
		if from.HardLineBreak() {
			return []node{n, {Tag: "br"}}
		} else if from.SoftLineBreak() {
			n.Text += "\n"
		}
	case *ast.RawHTML:
		n.Text = from.Value.Str(r.source)
	case *ast.HTMLBlock:
		n.Tag, n.Text = "pre", from.Value.Str(r.source)
	case *ast.CodeBlock:
		n.Tag, n.Text = "pre", from.Value.Str(r.source)
	case *ast.CodeSpan:
		n.Tag, n.Text = "code", from.Value.Value(r.source)
	case *ast.Paragraph:
		if list, listed := from.Parent().Parent().(*ast.List); listed && list.IsTight {
			return n.Children
		}
		n.Tag = "p"
	case *ast.Heading: // the page has the first two levels
		n.Tag = "h" + strconv.Itoa(min(from.Level+2, 6))
	case *ast.List:
		n.Tag = "ul"
		if from.IsOrdered() {
			n.Tag, n.Start = "ol", from.Start
		}
	case *ast.Image:
		n.Tag, n.Target = "image", from.Destination.Value(r.source)
	case *ast.Link:
		n.Tag, n.Target = r.link(from.Destination.Value(r.source))
	case *ast.AutoLink:
		n.Tag, n.Target = r.link(from.Destination.Value(r.source))
		n.Text = from.Label.Value(r.source)
	case *wikiLink:
		n.Tag, n.Target = r.lessonLink(from.target)
		n.Text = from.label
	case *gfm.TableHeader:
		return []node{{Tag: "thead", Children: []node{{Tag: "tr", Children: n.Children}}}}
	case *gfm.TableCell:
		n.Tag, n.Align = "td", from.Alignment.String()
		if from.Parent().Kind() == gfm.KindTableHeader {
			n.Tag = "th"
		}
	default:
		n.Tag = plainTag(from)
		if n.Tag == "" {
			return n.Children
		}
	}
	return []node{n}
}

func plainTag(n ast.Node) string {
	switch n.(type) {
	case *ast.Blockquote:
		return "blockquote"
	case *ast.ListItem:
		return "li"
	case *ast.ThematicBreak:
		return "hr"
	case *ast.Emphasis:
		return "em"
	case *ast.Strong:
		return "strong"
	case *gfm.Strikethrough:
		return "del"
	case *gfm.Table:
		return "table"
	case *gfm.TableBody:
		return "tbody"
	case *gfm.TableRow:
		return "tr"
	}
	return ""
}

func (r reader) link(destination string) (tag, target string) {
	u, err := url.Parse(destination)
	if err == nil && (u.Scheme == "mailto" || u.Host != "" && (u.Scheme == "http" || u.Scheme == "https")) {
		return "a", u.String()
	}
	if links := lesson.Links("[](<" + destination + ">)"); len(links) == 1 {
		return r.lessonLink(links[0].Target)
	}
	return "inert", destination
}

func (r reader) lessonLink(ref string) (tag, target string) {
	if graph.Spelling(ref) != ref {
		return "entity", ref
	}
	if key := r.find(ref); key != "" {
		return "lesson", key
	}
	return "missing", ref
}

// A wikiLink is [[target]] or [[target|label]].
type wikiLink struct {
	ast.BaseInline
	target, label string
}

// Kind is one that the parser neither merges nor looks into.
func (*wikiLink) Kind() ast.NodeKind { return ast.KindAutoLink }

func (link *wikiLink) Dump([]byte) *ast.NodeDump { return ast.NewNodeDump(link, nil) }

// wikiLinks is the parser of [[links]]. Package lesson says what is one, so that the page shows the links that
// the graph has.
type wikiLinks struct{}

func (wikiLinks) Trigger() []byte { return []byte{'['} }

func (wikiLinks) Parse(_ ast.Node, block text.Reader, _ parser.Context) ast.Node {
	const maxLink = 512
	line, _ := block.PeekLine()
	if len(line) < 2 || line[1] != '[' {
		return nil
	}
	inner, _, closed := strings.Cut(string(line[2:min(len(line), maxLink)]), "]]")
	if !closed || strings.Contains(inner, "[") {
		return nil
	}
	links := lesson.Links("[[" + inner + "]]")
	if len(links) != 1 || !links[0].Wiki {
		return nil
	}
	block.Advance(len("[[]]") + len(inner))
	link := &wikiLink{target: links[0].Target, label: inner[strings.LastIndex(inner, "|")+1:]}
	link.Init(link)
	return link
}
