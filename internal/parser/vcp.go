package parser

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"tct/internal/diag"
	"tct/internal/document"
)

// A vcpReader is the textFormat of the default VCP reading.
type vcpReader struct {
	tokens vcpTokens
	calls  []Call
	blocks int
	// spare is the last block's list of fields, for the next to use again.
	spare []field
	// cutAt is where the last block stopped if it may have been cut short of its end marker, and otherwise 0.
	cutAt int
}

func newVCPReader(text string) *vcpReader {
	return &vcpReader{tokens: newVCPTokens(text), spare: make([]field, 0, 8)}
}

func (r *vcpReader) next(from int) int { return r.tokens.nextMarker(from).Start }

func (r *vcpReader) read(at, limit int, where setting) int {
	m := r.tokens.nextMarker(at)
	b := block{vcpTokens: &r.tokens, start: m, at: m.End, limit: limit, where: where, fields: r.spare[:0]}
	if m.ends {
		endsLastBlock := r.cutAt > 0 && !strings.Contains(b.text[r.cutAt:at], toolKey)
		if where == inAnswer && !endsLastBlock {
			b.add(missingStart(m))
			r.addCalls(&b)
		}
		r.cutAt = 0
		return m.End
	}
	b.read()
	r.spare, r.cutAt = b.fields, 0
	if b.isMention() {
		return b.at
	}
	if b.cutInValue || where == inCodeFence && !b.closed {
		r.cutAt = b.at
	}
	b.checkKeys()
	r.addCalls(&b)
	return b.at
}

// isMention reports whether markers outside the answer are only spoken of, with no call between them.
func (b *block) isMention() bool {
	if b.where == inAnswer || len(b.fields) > 0 {
		return false
	}
	return !b.closed || b.where == inReasoning && !b.misreadName()
}

// checkKeys reports what is wrong with the block's keys taken together, and drops repeated ones.
func (b *block) checkKeys() {
	b.dropRepeats()
	if name, ok := findField(b.fields, toolKey); ok && b.closed && strings.TrimSpace(b.slice(name.valueSpan)) == "" {
		b.addAlways(emptyName(name))
	} else if !ok && b.closed && !b.misreadName() {
		b.addAlways(missingName(b.start, b.fields))
	}
	if i := slices.IndexFunc(b.fields, field.startsCall); i >= 0 {
		if command, ok := findField(b.fields, commandKey); ok {
			b.add(commandInBatch(command, b.fields[i].key))
		}
	}
}

// misreadName reports whether an error already points at a tool_name that is no proper field.
func (b *block) misreadName() bool {
	return slices.ContainsFunc(b.list, func(d diag.Diagnostic) bool {
		key, _, _ := cutLabel(b.slice(d.Span))
		return d.Severity == diag.Error && key == toolKey
	})
}

func (b *block) dropRepeats() {
	const fewFields = 16 // a search of so few is quicker than a map
	var seen map[string]bool
	if len(b.fields) > fewFields {
		seen = make(map[string]bool, len(b.fields))
	}
	kept := b.fields[:0]
	for _, f := range b.fields {
		var repeated bool
		if seen == nil {
			_, repeated = findField(kept, f.key)
		} else {
			repeated, seen[f.key] = seen[f.key], true
		}
		if !repeated {
			kept = append(kept, f)
		} else if b.errors < maxFindings {
			b.add(duplicateKey(f))
		}
	}
	b.fields = kept
}

func findField(fields []field, key string) (field, bool) {
	for i := range fields {
		if fields[i].key == key {
			return fields[i], true
		}
	}
	return field{}, false
}

// addCalls makes one call of a block, or several of a well-formed batch.
func (r *vcpReader) addCalls(b *block) {
	r.blocks++
	call := Call{
		Format: "vcp", ID: "req_" + strconv.Itoa(r.blocks), Reading: WellFormed,
		Span: span(b.start.Start, b.at), ToolSpan: b.start.Span, MethodSpan: b.start.Span,
	}
	b.fill(&call, b.fields)
	if b.where == inAnswer && b.errors == 0 && slices.ContainsFunc(b.fields, field.startsCall) {
		if batch := b.splitBatch(call); batch != nil {
			batch[0].Diagnostics = b.inTextOrder()
			for _, each := range batch {
				r.add(each)
			}
			return
		}
	}
	call.Diagnostics = b.inTextOrder()
	if b.where != inAnswer {
		call.Reading, call.Diagnostics = Ignored, []diag.Diagnostic{whyIgnored(b.where, b.closed, b.start.Span)}
	} else if b.errors > 0 {
		call.Reading = Malformed
	}
	r.add(call)
}

func (r *vcpReader) add(call Call) {
	if len(r.calls) > maxCalls {
		return
	}
	if len(r.calls) == cap(r.calls) { // append alone grows a long list in steps too small for entries this large
		r.calls = slices.Grow(r.calls, max(len(r.calls), 2))
	}
	r.calls = append(r.calls, call)
}

// fill gives a call the names and arguments that fields hold.
func (b *block) fill(call *Call, fields []field) {
	arguments := 0
	for _, f := range fields {
		if !isReserved(f.key) {
			arguments++
		}
	}
	values := make([]document.Value, arguments+1) // one allocation, with the object itself last
	members := make([]document.Member, 0, arguments)
	for _, f := range fields {
		switch f.key {
		case toolKey:
			call.Tool, call.ToolSpan = b.name(f)
		case commandKey:
			call.Method, call.MethodSpan = b.name(f)
		case idKey:
			call.ID = cmp.Or(b.value(f.valueSpan), call.ID)
		default:
			value := &values[len(members)]
			value.Kind, value.Text, value.Span = document.String, b.value(f.valueSpan), f.valueSpan
			members = append(members, document.Member{Key: f.key, Value: value, KeySpan: f.keySpan})
		}
	}
	call.Raw = &values[arguments]
	call.Raw.Kind, call.Raw.Members, call.Raw.Span = document.Object, members, call.Span
}

func isReserved(key string) bool { return key == toolKey || key == commandKey || key == idKey }

func (b *block) name(f field) (string, diag.Span) {
	trimmed := trimSpan(b.text, f.valueSpan, unicode.IsSpace)
	return b.value(trimmed), trimmed
}

func (b *block) value(s diag.Span) string {
	value := b.slice(s)
	if strings.IndexByte(value, '\r') < 0 {
		return value
	}
	return strings.ReplaceAll(value, "\r\n", "\n")
}
