package builtin

import (
	"context"
	"errors"

	"github.com/go-json-experiment/json/jsontext"

	"tct/internal/diag"
	"tct/internal/document"
	"tct/internal/registry"
)

type formatArgs struct {
	Text        string `json:"text" jsonschema:"required" jsonschema_description:"The JSON text to format."`
	ExpandDepth int    `json:"expandDepth" jsonschema:"default=3,minimum=0" jsonschema_description:"How many levels to spread over lines. Deeper objects and arrays stay on one line."`
	IndentSize  int    `json:"indentSize" jsonschema:"default=2,minimum=0,maximum=16" jsonschema_description:"Spaces for each level."`
}

func jsonFormatter() *source {
	return &source{
		id: "json-formatter", title: "JSON Formatter", icon: "braces", keywords: []string{"JSON 格式化"},
		description: "Checks JSON text and lays it out for reading.",
		methods: []method{define("formatJson",
			"Indent JSON text, keeping the order of keys and every digit of numbers.", formatJSON)},
	}
}

func formatJSON(_ context.Context, call registry.Call, args formatArgs) (any, error) {
	value, err := document.ParseJSON(args.Text)
	if syntax, ok := errors.AsType[*document.SyntaxError](err); ok {
		at := diag.NewLocator(args.Text).Position(syntax.Offset)
		return nil, diag.T(`"text", line %d, column %d: %v.`, `"text" 第 %d 行第 %d 列：%v。`, at.Line, at.Column, syntax.Message)
	}
	printer := jsonPrinter{formatArgs: args, limit: call.MaxOutput}
	if err := printer.value(value, 0); err != nil {
		return nil, err
	}
	return string(printer.out), nil
}

type jsonPrinter struct {
	formatArgs
	limit int
	out   []byte
}

func (p *jsonPrinter) value(v *document.Value, depth int) error {
	// Indentation can make the output far larger than the input.
	if len(p.out) > p.limit {
		return errTooLarge
	}
	count := len(v.Items) + len(v.Members)
	if count == 0 || depth >= p.ExpandDepth {
		return p.oneLine(v.Span)
	}
	p.out = append(p.out, p.Text[v.Span.Start])
	for i := range count {
		if i > 0 {
			p.out = append(p.out, ',')
		}
		p.newLine(depth + 1)
		if err := p.value(p.startItem(v, i), depth+1); err != nil {
			return err
		}
	}
	p.newLine(depth)
	p.out = append(p.out, p.Text[v.Span.End-1])
	return nil
}

// startItem returns a container's i-th value, having written its key if it has one.
func (p *jsonPrinter) startItem(v *document.Value, i int) *document.Value {
	if v.Kind == document.Array {
		return v.Items[i]
	}
	key := v.Members[i].KeySpan
	p.out = append(append(p.out, p.Text[key.Start:key.End]...), ": "...)
	return v.Members[i].Value
}

// oneLine writes a value with its tokens as they were typed, escapes included.
func (p *jsonPrinter) oneLine(span diag.Span) (err error) {
	p.out, err = jsontext.AppendFormat(p.out, []byte(p.Text[span.Start:span.End]), jsontext.PreserveRawStrings(true))
	return err
}

func (p *jsonPrinter) newLine(depth int) {
	p.out = append(p.out, '\n')
	for range depth * p.IndentSize {
		p.out = append(p.out, ' ')
	}
}
