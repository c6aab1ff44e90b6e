package templates

import (
	"bytes"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// boundedMarkup adds tables, and leaves as text the shapes whose cost is the square of their size.
type boundedMarkup struct{}

func (boundedMarkup) Extend(m goldmark.Markdown) {
	m.Parser().AddOptions(
		parser.WithInlineParsers(util.Prioritized(surplusMarks{}, 1)),
		parser.WithParagraphTransformers(util.Prioritized(denseTables{extension.NewTableParagraphTransformer()}, 200)),
		parser.WithASTTransformers(util.Prioritized(extension.NewTableASTTransformer(), 0)))
	m.Renderer().AddOptions(renderer.WithNodeRenderers(util.Prioritized(
		extension.NewTableHTMLRenderer(extension.WithTableCellAlignMethod(extension.TableCellAlignAttribute)), 500)))
}

// mostMarks is how many emphasis and link marks of one paragraph or cell are matched with each other.
const mostMarks = 1000

var marksKey = parser.NewContextKey()

type markCount struct {
	block ast.Node
	marks int
}

// surplusMarks takes the marks past mostMarks as text, before any other parser sees them.
type surplusMarks struct{}

func (surplusMarks) Trigger() []byte { return []byte("*_~[]!<") }

func (surplusMarks) Parse(block ast.Node, reader text.Reader, pc parser.Context) ast.Node {
	count, _ := pc.Get(marksKey).(*markCount)
	if count == nil || count.block != block {
		count = &markCount{block: block}
		pc.Set(marksKey, count)
	}
	if count.marks++; count.marks <= mostMarks {
		return nil
	}
	_, rest := reader.PeekLine()
	reader.Advance(1)
	return ast.NewTextSegment(rest.WithStop(rest.Start + 1))
}

// denseTables passes over a table with more cells than bytes, since each short row is padded to the header's width.
type denseTables struct{ parser.ParagraphTransformer }

func (d denseTables) Transform(paragraph *ast.Paragraph, reader text.Reader, pc parser.Context) {
	lines := paragraph.Lines()
	columns, length := 0, 0
	for _, line := range lines.Sliced(0, lines.Len()) {
		columns, length = max(columns, bytes.Count(line.Value(reader.Source()), []byte("|"))), length+line.Len()
	}
	if columns*lines.Len() <= length {
		d.ParagraphTransformer.Transform(paragraph, reader, pc)
	}
}
