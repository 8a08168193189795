// Package markdown is the one reader of Markdown's block structure: where the
// paragraphs, headings, list items and blocks of code are. [Blocks] returns all
// of them. [Fences] and [Prose] are for callers that only tell code from the rest,
// and cost next to nothing for a text without a fence.
//
// It reads CommonMark, but for two things. A line of dashes is always a rule and
// never makes a heading of the line above, since that is how a lesson's header
// ends. And HTML is ordinary text, so a fence right under <details> is a fence.
package markdown

import (
	"slices"
	"strings"
	"sync"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/parser"
	gmtext "github.com/yuin/goldmark/v2/text"
	"github.com/yuin/goldmark/v2/util"
)

// A Kind is a kind of block.
type Kind int

// The kinds. Lists and quotes are not blocks; see [Block.Depth].
const (
	Paragraph Kind = iota // tables and HTML too
	Heading
	Rule
	Fenced
	Indented // code that is set off by four spaces
)

// A Block is a run of whole lines of one kind.
type Block struct {
	Kind       Kind
	Start, End int // offsets in the source; End is past the last line's end
	// Text is a heading without its marks, the lines between two fences, or else
	// the whole block.
	Text  string
	Depth int  // how many list items and quotes it stands in
	Item  bool // it is the first block of a list item
	Level int  // of a heading, from 1

	Language string // what follows an opening fence
	Unclosed bool   // there is no closing fence
}

// Blocks returns the blocks of a text in order.
func Blocks(source string) []Block {
	last, _ := lastParsed.Get().(*parsed)
	if last == nil || last.source != source {
		last = &parsed{source, parse(source)}
	}
	defer lastParsed.Put(last)
	return slices.Clone(last.blocks)
}

// lastParsed holds the text that each processor parsed last. A lesson's title, sections
// and cues are read by different packages, one after the other, and parsing is most of their work.
var lastParsed sync.Pool

type parsed struct {
	source string
	blocks []Block
}

func parse(source string) []Block {
	var blocks []Block
	var walk func(parent ast.Node, depth int)
	walk = func(parent ast.Node, depth int) {
		for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
			switch node.(type) {
			case *ast.List:
				walk(node, depth)
			case *ast.ListItem, *ast.Blockquote:
				walk(node, depth+1)
			default:
				b := blockOf(node, source)
				b.Depth, b.Item = depth, parent.Kind() == ast.KindListItem && node == parent.FirstChild()
				blocks = append(blocks, b)
			}
		}
	}
	// A heading pasted from a page has a no-break space, which is as long as two plain ones.
	walk(blockParser().ParseStringSource(strings.ReplaceAll(source, "#\u00a0", "#  ")), 0)
	return blocks
}

func blockOf(node ast.Node, source string) Block {
	at := node.Pos()
	if paragraph, ok := node.(*ast.Paragraph); ok {
		at = paragraph.Source()[0].Start // Pos is -1 for a paragraph of one line
	}
	b := Block{Start: strings.LastIndexByte(source[:at], '\n') + 1, End: lineEnd(source, at)}
	extend := func(lines []gmtext.Segment) {
		if len(lines) > 0 {
			b.End = lineEnd(source, lines[len(lines)-1].Stop-1)
		}
	}
	switch node := node.(type) {
	case *ast.Heading:
		b.Kind, b.Level = Heading, node.Level
		for _, title := range node.Source() {
			b.Text = strings.TrimSpace(source[title.Start:title.Stop])
		}
		return b
	case *ast.CodeBlock:
		code := b.End
		extend(node.Value.Segments())
		if node.CodeBlockKind == ast.CodeBlockKindFenced {
			b.Kind, b.Text = Fenced, source[code:b.End]
			b.Language = strings.TrimSpace(strings.TrimLeft(strings.TrimSpace(source[at:code]), "`~"))
			_, closed := node.Attribute(closedMark)
			if b.Unclosed = !closed; closed {
				b.End = lineEnd(source, b.End)
			}
			return b
		}
		b.Kind = Indented
	case *ast.ThematicBreak:
		b.Kind = Rule
	case *ast.Paragraph:
		extend(node.Source())
	}
	b.Text = source[b.Start:b.End]
	return b
}

// lineEnd returns the offset past the line that holds the offset at.
func lineEnd(source string, at int) int {
	if i := strings.IndexByte(source[at:], '\n'); i >= 0 {
		return at + i + 1
	}
	return len(source)
}

// blockParser has no inline parsers, which take most of goldmark's time to set up and to run.
var blockParser = sync.OnceValue(func() parser.Parser {
	return parser.New(parser.WithDefaultParsers(false), parser.WithBlockParsers(
		util.Prioritized(parser.NewThematicBreakParser(), 1),
		util.Prioritized[parser.BlockParser](shallow{parser.NewListParser()}, 2),
		util.Prioritized(parser.NewListItemParser(), 3),
		util.Prioritized(parser.NewCodeBlockParser(), 4),
		util.Prioritized(parser.NewATXHeadingParser(), 5),
		util.Prioritized[parser.BlockParser](closeMarker{parser.NewFencedCodeBlockParser()}, 6),
		util.Prioritized[parser.BlockParser](shallow{parser.NewBlockquoteParser()}, 7),
		util.Prioritized(parser.NewParagraphParser(), 8),
	))
})

// shallow limits how deep lists and quotes nest, since goldmark's time grows with the square of that.
type shallow struct{ parser.BlockParser }

func (p shallow) Open(parent ast.Node, r gmtext.Reader, c parser.Context) (ast.Node, parser.State) {
	const maxDepth = 32 // a list and its item are one level each
	depth := 0
	for above := parent; above != nil; above = above.Parent() {
		depth++
	}
	if depth > maxDepth {
		return nil, parser.NoChildren
	}
	return p.BlockParser.Open(parent, r, c)
}

// closeMarker marks the blocks of code that end with a fence, which goldmark's tree does not tell.
type closeMarker struct{ parser.BlockParser }

const closedMark = "closed"

func (p closeMarker) Continue(node ast.Node, r gmtext.Reader, c parser.Context) parser.State {
	state := p.BlockParser.Continue(node, r, c)
	if state&parser.Continue == 0 {
		node.SetAttribute(closedMark, gmtext.MultiLineValue{})
	}
	return state
}
