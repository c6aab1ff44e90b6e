package parser

import (
	"sort"
	"strings"

	"tct/internal/diag"
)

// A toolboxText is a reply with its reasoning cut out, which VCPToolBox does before it looks for blocks.
type toolboxText struct {
	text string
	cuts []toolboxCut
}

// A toolboxCut is an offset in the remaining text, and all the bytes removed up to there.
type toolboxCut struct{ at, removed int }

// toolboxReasoning returns the spans that VCPToolBox cuts out. A closing tag with no opening one goes alone.
func toolboxReasoning(text string) (spans []diag.Span) {
	depth, start := 0, 0
	angles := findByte(text, '<')
	for at := angles.next(0); at < len(text); at = angles.next(at) {
		rest, closing := strings.CutPrefix(strings.TrimLeftFunc(text[at+1:], isDialectSpace), "/")
		rest, ok := cutFold(strings.TrimLeftFunc(rest, isDialectSpace), "think")
		rest, _ = cutFold(rest, "ing")
		if !ok || rest != "" && rest[0] != '-' && isKeyByte[rest[0]] {
			at++
			continue
		}
		end := strings.IndexByte(rest, '>')
		if end < 0 {
			break
		}
		if depth == 0 {
			start = at
		}
		at = len(text) - len(rest) + end + 1
		if !closing {
			depth++
		} else if depth = max(depth-1, 0); depth == 0 {
			spans = append(spans, span(start, at))
		}
	}
	if depth > 0 {
		spans = append(spans, span(start, len(text)))
	}
	return spans
}

func newToolboxText(text string, reasoning []diag.Span) toolboxText {
	if len(reasoning) == 0 {
		return toolboxText{text: text}
	}
	var kept strings.Builder
	cuts, from := make([]toolboxCut, len(reasoning)), 0
	for i, cut := range reasoning {
		kept.WriteString(text[from:cut.Start])
		cuts[i], from = toolboxCut{kept.Len(), cut.End - kept.Len()}, cut.End
	}
	kept.WriteString(text[from:])
	return toolboxText{kept.String(), cuts}
}

// origin returns the offset in the reply of the byte at an offset of the remaining text.
func (t toolboxText) origin(at int) int {
	if i := sort.Search(len(t.cuts), func(i int) bool { return t.cuts[i].at > at }); i > 0 {
		return at + t.cuts[i-1].removed
	}
	return at
}

func (t toolboxText) place(start, end int) diag.Span {
	if start == end {
		return span(t.origin(start), t.origin(start))
	}
	return span(t.origin(start), t.origin(end-1)+1)
}

// toolboxScan finds blocks as VCPToolBox does: at every plain start marker outside reasoning.
func (s *dialectScan) toolboxScan() {
	s.hidden = toolboxReasoning(s.text)
	t := newToolboxText(s.text, s.hidden)
	for at := 0; ; {
		i := strings.Index(t.text[at:], startMarker)
		if i < 0 {
			return
		}
		start, body := at+i, at+i+len(startMarker)
		end := toolboxBlockEnd(t.text, body)
		if end < 0 {
			s.unclosed = t.place(start, body)
			return
		}
		at = end + len(endMarker)
		b := dialectBlock{Span: t.place(start, at), start: t.place(start, body), calls: []dialectCall{t.call(body, end)}}
		b.calls[0].id = s.nextID()
		if b.calls[0].tool.value == "" {
			b.fault = new(s.noToolName(b.start))
		}
		s.blocks = append(s.blocks, b)
	}
}

// toolboxBlockEnd returns the offset of the first end marker outside ESCAPE fences, or -1.
// Here an opening fence counts even with no key before it.
func toolboxBlockEnd(text string, at int) int {
	for end := -1; ; {
		if end < at {
			i := strings.Index(text[at:], endMarker)
			if i < 0 {
				return -1
			}
			end = at + i
		}
		open, ok := toolboxFence(text[:end], at, "始", false)
		if !ok {
			return end
		}
		closing, ok := toolboxFence(text, open.End, "末", false)
		if !ok {
			return -1
		}
		at = closing.End
	}
}

// toolboxFence finds the first ESCAPE fence with a sign, 始 or 末, in any spelling, or else a plain one if orPlain.
func toolboxFence(text string, from int, sign string, orPlain bool) (diag.Span, bool) {
	for at := from; ; {
		i := indexAnchored(text[at:], sign, len(sign)-1)
		if i < 0 {
			return diag.Span{}, false
		}
		before := text[from : at+i]
		at += i + len(sign)
		if orPlain && strings.HasSuffix(before, "「") && strings.HasPrefix(text[at:], "」") {
			return span(from+len(before)-len("「"), at+len("」")), true
		}
		after, ok := cutFold(text[at:], "ESCAPE")
		left, right := toolboxBracket(before, strings.HasSuffix, "「", "{"), toolboxBracket(after, strings.HasPrefix, "」", "}")
		if ok && left > 0 && right > 0 {
			return span(from+len(before)-left, len(text)-len(after)+right), true
		}
	}
}

// toolboxBracket returns the length of whichever bracket s has, or 0.
func toolboxBracket(s string, has func(s, bracket string) bool, corner, brace string) int {
	switch {
	case has(s, corner):
		return len(corner)
	case has(s, brace):
		return len(brace)
	}
	return 0
}

// call reads the fields in text[from:end].
func (t toolboxText) call(from, end int) (call dialectCall) {
	var arguments dialectFields
	for f, next, ok := t.field(from, end); ok; f, next, ok = t.field(next, end) {
		switch {
		case f.key == toolKey:
			call.tool = f
		case f.key == commandKey:
			call.method = f
		case !toolboxKeeps(f.key):
			arguments.set(f)
		}
	}
	if valet := arguments.get("valet"); valet.value != "" && arguments.get("maid").value == "" {
		valet.key = "maid"
		arguments.set(valet)
	}
	call.arguments = arguments.list
	return call
}

// toolboxKeeps reports whether a key is an instruction to VCPToolBox itself.
func toolboxKeeps(key string) bool {
	return key == "archery" || key == "ink" || key == "river" || key == "vref"
}

// field reads the first field in text[from:end]. A value that never closes ends the search.
func (t toolboxText) field(from, end int) (f dialectField, next int, ok bool) {
	text := t.text[:end]
	var key, open, closing diag.Span
	for ; key.Start == key.End; from = open.End {
		if open, ok = toolboxFence(text, from, "始", true); !ok {
			return f, 0, false
		}
		key = dialectKey(Toolbox, text, from, open.Start)
	}
	plain := text[open.Start:open.End] == plainOpen
	if plain {
		at := dialectIndex(text, open.End, end, plainClose)
		closing, ok = span(at, at+len(plainClose)), at >= 0
	} else {
		closing, ok = toolboxFence(text, open.End, "末", false)
	}
	if !ok {
		return f, 0, false
	}
	f = dialectField{field{text[key.Start:key.End], t.place(key.Start, key.End), t.place(open.End, closing.Start)}, text[open.End:closing.Start]}
	if !plain {
		f.value = toolboxUnescape(f.value)
	}
	return f.trimmed(), closing.End, true
}

// toolboxUnescape turns the ESCAPE markers and opening fences in an ESCAPE value into plain ones.
func toolboxUnescape(value string) string {
	value = strings.ReplaceAll(strings.ReplaceAll(value, escapeStartMarker, startMarker), escapeEndMarker, endMarker)
	var parts []string
	for open, ok := toolboxFence(value, 0, "始", false); ok; open, ok = toolboxFence(value, 0, "始", false) {
		parts, value = append(parts, value[:open.Start]), value[open.End:]
	}
	return strings.Join(append(parts, value), plainOpen)
}
