package templates

import (
	"context"
	"net/url"
	"slices"
	"unicode/utf16"

	"tct/internal/diag"
	"tct/internal/document"
	"tct/internal/parser"
	"tct/internal/registry"
	"tct/internal/sandbox"
	"tct/internal/schema"
)

// A page shows no more cards than this, and prefers those that are not ready.
const mostCards = 100

// ReplyView is a reply with its verdicts.
type ReplyView struct {
	Text   string
	Report *sandbox.Report
}

func (v ReplyView) ready() (n int) {
	for _, call := range v.Report.Calls {
		if call.Status == sandbox.Ready {
			n++
		}
	}
	return n
}

// shown returns the indexes of the calls that get a card.
func (v ReplyView) shown() (indexes []int) {
	room := max(0, mostCards-(len(v.Report.Calls)-v.ready()))
	for i, call := range v.Report.Calls {
		if call.Status == sandbox.Ready {
			if room--; room < 0 {
				continue
			}
		}
		if indexes = append(indexes, i); len(indexes) == mostCards {
			break
		}
	}
	return indexes
}

// editorOffsets turns byte offsets into the UTF-16 units that a browser counts, moving from the last one asked for.
type editorOffsets struct {
	text        string
	byte, units int
}

func (o *editorOffsets) of(offset int) int {
	offset = min(offset, len(o.text))
	direction := 1
	if offset < o.byte {
		direction = -1
	}
	for _, r := range o.text[min(offset, o.byte):max(offset, o.byte)] {
		o.units += direction * utf16.RuneLen(r)
	}
	o.byte = offset
	return o.units
}

// A step is one of the three checks that a call passes before its arguments count.
type step struct {
	label string
	// tone is ok, bad, or idle for a check that was not reached.
	tone, icon string
}

func steps(ctx context.Context, call sandbox.Verdict) []step {
	failed := 3
	switch call.Status {
	case string(parser.Malformed), string(parser.Ignored):
		failed = 0
	case registry.CodeUnknownTool:
		failed = 1
	case registry.CodeUnknownMethod, registry.CodeNotCallable, registry.CodeUnavailable, registry.CodeDenied:
		failed = 2
	}
	list := []step{{label: t(ctx, "Format", "格式")}, {label: t(ctx, "Tool found", "工具存在")}, {label: t(ctx, "Method callable", "方法可调用")}}
	for i := range list {
		switch {
		case i < failed:
			list[i].tone, list[i].icon = "ok", "check"
		case i == failed && call.Status != string(parser.Ignored):
			list[i].tone, list[i].icon = "bad", "close"
		default:
			list[i].tone, list[i].icon = "idle", "dash"
		}
	}
	return list
}

// An argumentRow is one argument of a parsed call, or a required one that it lacks.
type argumentRow struct {
	name, expected string
	raw, converted *document.Value
	faulty         bool
}

func argumentRows(call sandbox.Verdict) (rows []argumentRow) {
	const mostRows = 200
	var fields []schema.Field
	var aliases map[string]string
	if call.Resolved != nil {
		fields, aliases = call.Resolved.Input.Fields(), call.Resolved.Aliases
	}
	converted := call.Arguments.Index()
	row := func(key, name string, raw *document.Value) argumentRow {
		r := argumentRow{name: key, raw: raw, converted: converted[name]}
		if i := slices.IndexFunc(fields, func(f schema.Field) bool { return f.Name == name }); i >= 0 {
			r.expected = fields[i].Type
		}
		r.faulty = slices.ContainsFunc(call.Problems, func(p schema.Problem) bool { return sandbox.TopKey(p.Path) == name })
		return r
	}
	members := call.Input.Fields()
	for _, member := range members[:min(len(members), mostRows)] {
		name := member.Key
		if declared := aliases[name]; declared != "" && converted[name] == nil {
			name = declared
		}
		rows = append(rows, row(member.Key, name, member.Value))
	}
	for _, field := range fields {
		if field.Required && converted[field.Name] == nil && call.Input.Get(field.Name) == nil {
			rows = append(rows, row(field.Name, field.Name, nil))
		}
	}
	return rows
}

// handOver is the draft that opens a parsed call in the sandbox.
func handOver(call sandbox.Verdict) string {
	return url.Values{"method": {call.Name}, "mode": {"json"}, "show": {"form"}, "json": {call.Arguments.String()}}.Encode()
}

func hint(ctx context.Context, d diag.Diagnostic) string { return say(ctx, d.Message.Then(d.Fix)) }

func dialectName(ctx context.Context, dialect string) string {
	if dialect == "default" {
		return t(ctx, "Default", "默认")
	}
	return formatName(dialect)
}

// differs reports whether no call of the default reading has this argument.
func differs(first sandbox.Reading, member document.Member) bool {
	return !slices.ContainsFunc(first.Calls, func(call sandbox.Written) bool { return call.Raw.Get(member.Key).Equal(member.Value) })
}
