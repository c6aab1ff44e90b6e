package parser

import (
	"cmp"
	"slices"
	"sort"
	"strconv"
	"strings"
	"unicode"

	"tct/internal/diag"
	"tct/internal/document"
)

// A dialectField is a key and its value, as a runtime has decoded them.
type dialectField struct {
	field
	value string
}

// A dialectCall is one request. It becomes a [Call] only when it is to be shown.
type dialectCall struct {
	id           string
	tool, method dialectField
	arguments    []dialectField
}

// A dialectBlock is what a runtime takes for one block. With a fault, none of its calls runs.
type dialectBlock struct {
	diag.Span
	start diag.Span
	calls []dialectCall
	fault *diag.Diagnostic
}

// A dialectScan is one runtime's pass over a text.
type dialectScan struct {
	dialect Dialect
	text    string
	blocks  []dialectBlock
	// hidden is the text in which the runtime looks for no marker, in order.
	hidden []diag.Span
	// unclosed is the start marker at which the runtime gives up, or an empty span.
	unclosed diag.Span
}

// Name returns the runtime that a dialect predicts, and "" for the default.
func (d Dialect) Name() string {
	switch d {
	case AIO:
		return "AIO Hub"
	case Toolbox:
		return "VCPToolBox"
	default:
		return ""
	}
}

func scanDialect(text string, dialect Dialect) *dialectScan {
	s := &dialectScan{dialect: dialect, text: text}
	if dialect == AIO {
		s.aioScan()
	} else {
		s.toolboxScan()
	}
	return s
}

// readDialect returns what a runtime would execute, and an entry that says why for each block that it would not.
func readDialect(text string, dialect Dialect) []Call {
	s := scanDialect(text, dialect)
	var calls []Call
	firstCall := make([]int, len(s.blocks))
	for i, b := range s.blocks {
		if len(calls) > maxCalls {
			return calls
		}
		firstCall[i] = len(calls)
		calls = append(calls, b.entries()...)
	}
	toldUnclosed, lastHost := s.unclosed.End == 0, -1
	for _, block := range dialectBlocksOf(readText(text, "vcp")) {
		call := block[0]
		if i, ok := s.blockOver(call.Span); ok {
			if host := &calls[firstCall[i]]; i == lastHost && len(host.Diagnostics) < maxFindings {
				host.Diagnostics = append(host.Diagnostics, s.mergedBlock(span(call.Span.Start, min(call.Span.End, host.Span.End))))
			}
			lastHost = i
			continue
		}
		why := s.whyUnseen(call.Span)
		toldUnclosed = toldUnclosed || why.Span == s.unclosed
		call.Reading, call.Diagnostics = Ignored, []diag.Diagnostic{why}
		if why.Severity == diag.Error {
			call.Reading = Malformed
		}
		calls = append(calls, call)
	}
	if !toldUnclosed {
		why := s.neverEnds()
		calls = append(calls, dialectBlock{Span: s.unclosed, start: s.unclosed, calls: []dialectCall{{id: s.nextID()}}, fault: &why}.entries()...)
	}
	slices.SortStableFunc(calls, func(a, b Call) int { return cmp.Compare(a.Span.Start, b.Span.Start) })
	return calls
}

// dialectBlocksOf returns the VCP calls among calls, block by block. The slices share their memory with calls.
func dialectBlocksOf(calls []Call) [][]Call {
	var blocks [][]Call
	for from, to := 0, 0; from < len(calls); from = to {
		for to < len(calls) && calls[to].Span == calls[from].Span {
			to++
		}
		if calls[from].Format == "vcp" {
			blocks = append(blocks, calls[from:to])
		}
	}
	return blocks
}

func (s *dialectScan) nextID() string { return "req_" + strconv.Itoa(len(s.blocks)+1) }

// blockOver returns the runtime's first block that overlaps a span.
func (s *dialectScan) blockOver(at diag.Span) (int, bool) {
	i := sort.Search(len(s.blocks), func(i int) bool { return s.blocks[i].End > at.Start })
	return i, i < len(s.blocks) && s.blocks[i].Start < at.End
}

func (s *dialectScan) hides(at int) bool {
	i := sort.Search(len(s.hidden), func(i int) bool { return s.hidden[i].End > at })
	return i < len(s.hidden) && s.hidden[i].Start <= at
}

// entries returns the block's calls, or one malformed entry if it fails.
func (b dialectBlock) entries() []Call {
	if b.fault != nil {
		call := b.entry(b.calls[0])
		call.Reading, call.Diagnostics = Malformed, []diag.Diagnostic{*b.fault}
		return []Call{call}
	}
	calls := make([]Call, len(b.calls))
	for i, c := range b.calls {
		calls[i] = b.entry(c)
	}
	return calls
}

func (b dialectBlock) entry(c dialectCall) Call {
	members := make([]document.Member, len(c.arguments))
	for i, f := range c.arguments {
		members[i] = document.Member{Key: f.key, KeySpan: f.keySpan, Value: &document.Value{Kind: document.String, Text: f.value, Span: f.valueSpan}}
	}
	return Call{
		Format: "vcp", ID: c.id, Tool: c.tool.value, Method: c.method.value, Reading: WellFormed,
		Raw:  &document.Value{Kind: document.Object, Members: members, Span: b.Span},
		Span: b.Span, ToolSpan: cmp.Or(c.tool.valueSpan, b.start), MethodSpan: cmp.Or(c.method.valueSpan, b.start),
	}
}

// dialectFields holds fields as a JavaScript object does: a key that is set again keeps its place.
type dialectFields struct {
	list []dialectField
	// places is kept only once the list is too long to search.
	places map[string]int
}

func (o *dialectFields) find(key string) (int, bool) {
	if o.places != nil {
		i, ok := o.places[key]
		return i, ok
	}
	for i := range o.list {
		if o.list[i].key == key {
			return i, true
		}
	}
	return 0, false
}

func (o *dialectFields) get(key string) dialectField {
	if i, ok := o.find(key); ok {
		return o.list[i]
	}
	return dialectField{}
}

func (o *dialectFields) set(f dialectField) {
	const fewFields = 16
	if f.key == "__proto__" { // JavaScript ignores a string assigned to it
		return
	}
	if i, ok := o.find(f.key); ok {
		o.list[i] = f
		return
	}
	if o.list == nil {
		o.list = make([]dialectField, 0, 4)
	}
	o.list = append(o.list, f)
	if o.places == nil && len(o.list) > fewFields {
		o.places = map[string]int{}
	}
	for i := len(o.places); o.places != nil && i < len(o.list); i++ {
		o.places[o.list[i].key] = i
	}
}

// isDialectSpace is JavaScript's white space, which has the byte order mark and lacks U+0085.
func isDialectSpace(r rune) bool { return r == '\uFEFF' || r != '\u0085' && unicode.IsSpace(r) }

func dialectTrim(s string) string { return strings.TrimFunc(s, isDialectSpace) }

func (f dialectField) trimmed() dialectField {
	f.value = dialectTrim(f.value)
	return f
}

// dialectKey returns the key of the label that ends text[from:fence], by a runtime's rule, or an empty span.
func dialectKey(dialect Dialect, text string, from, fence int) diag.Span {
	label, ok := strings.CutSuffix(strings.TrimRightFunc(text[from:fence], isDialectSpace), ":")
	if !ok {
		return diag.Span{}
	}
	if dialect == Toolbox {
		label = strings.TrimRightFunc(label, isDialectSpace)
	}
	start := len(label)
	for start > 0 && isKeyByte[label[start-1]] && (dialect == AIO || label[start-1] != '-') {
		start--
	}
	return span(from+start, from+len(label))
}

// dialectIndex returns the offset of a fence in text[from:to], or -1.
func dialectIndex(text string, from, to int, fence string) int {
	if i := indexAnchored(text[from:to], fence, fenceAnchor); i >= 0 {
		return from + i
	}
	return -1
}
