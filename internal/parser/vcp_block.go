package parser

import (
	"strings"

	"tct/internal/diag"
)

// A field is a key and the text between its fences.
type field struct {
	key                string
	keySpan, valueSpan diag.Span
}

// A block is the text from a start marker to whatever ends it, being read into fields.
type block struct {
	*vcpTokens
	findings
	start  marker
	limit  int
	where  setting
	fields []field

	// at is how far the reading has come. In the end it is where prose resumes.
	at   int
	done bool
	// closed means that an end marker was reached, and cutInValue that the block stopped inside a value.
	closed, cutInValue bool
}

// A label is a key and its colon, before an opening fence.
type label struct{ key, colon diag.Span }

func (b *block) read() {
	if !b.start.exact && b.start.End < len(b.text) {
		b.add(wrongStart(b.slice(b.start.Span), b.start))
	}
	for from := b.at; !b.done; from = max(from, b.at) {
		f, m := b.nextFence(from), b.nextMarker(b.at)
		if m.Start <= f.Start || f.Start >= b.limit {
			b.meetMarker(m)
			continue
		}
		if l, ok := b.labelBefore(f, from); ok {
			if b.passGap(l.key.Start) {
				b.readField(l, f)
			}
			continue
		}
		from = f.End
	}
}

// labelBefore looks back from an opening fence, no further than from.
func (b *block) labelBefore(f fence, from int) (l label, ok bool) {
	if !f.opens {
		return l, false
	}
	labelled := trimSpaceRight(b.text[from:f.Start])
	rest, ok := cutColonSuffix(labelled)
	if !ok {
		return l, false
	}
	l.colon = span(from+len(rest), from+len(labelled))
	rest = trimSpaceRight(rest)
	l.key = span(from+keyStart(rest), from+len(rest))
	return l, l.key.Start < l.key.End
}

func cutColonSuffix(s string) (string, bool) {
	if rest, ok := strings.CutSuffix(s, ":"); ok {
		return rest, true
	}
	return strings.CutSuffix(s, "：")
}

// stopsAt reports whether a marker outside an escaped value is the last of the block.
func (b *block) stopsAt(m marker) bool {
	switch {
	case m.Start >= b.limit || !b.start.exact:
		return true
	case m.ends:
		return m.exact && m.escape == b.start.escape
	}
	return m.exact && !m.escape
}

// meetMarker handles a marker, or the limit, that comes before any further field.
func (b *block) meetMarker(m marker) {
	switch {
	case m.Start >= b.limit || !m.ends && b.stopsAt(m):
		b.abandon(m)
	case !b.passGap(m.Start):
	case b.stopsAt(m):
		b.close(m)
	case m.ends && b.slice(b.nextMarker(m.End).Span) != b.start.closer():
		b.close(m)
		if m.End == len(b.text) && strings.HasPrefix(b.start.closer(), b.slice(m.Span)) {
			b.addAlways(truncatedBlock(b.start))
		} else {
			b.addAlways(wrongEnd(b.slice(m.Span), b.start, m.Span))
		}
	default:
		b.add(strayText(b.slice(m.Span), m.Span))
		b.at = m.End
	}
}

func (b *block) close(m marker) { b.at, b.done, b.closed = m.End, true, true }

// abandon ends a block that has no end marker. What follows its last field is prose again.
func (b *block) abandon(next marker) {
	b.done = true
	if next.Start < len(b.text) {
		b.addAlways(missingEnd(b.start))
	} else {
		b.addAlways(truncatedBlock(b.start))
	}
}

// leavesReasoning ends a draft if the reasoning around it closes in s, which is in no whole value.
func (b *block) leavesReasoning(s diag.Span) bool {
	if b.where != inReasoning {
		return false
	}
	i := indexReasoningEnd(b.slice(s))
	if i >= 0 {
		b.at, b.done = s.Start+i, true
	}
	return i >= 0
}

// passGap moves over the text between fields, up to end, and reports whether the block goes on.
func (b *block) passGap(end int) bool {
	gap := span(b.at, end)
	if text := b.slice(gap); text != ",\n" && text != "\n" && strings.TrimLeftFunc(text, isSeparator) != "" {
		if b.leavesReasoning(gap) {
			return false
		}
		b.explainGap(gap)
	}
	b.at = end
	return true
}

func (b *block) readField(l label, open fence) {
	if b.slice(l.colon) != ":" {
		b.add(fullWidthColon(b.slice(l.key), l.colon))
	}
	f := field{key: b.slice(l.key), keySpan: l.key}
	if open.pair == plainFences {
		f.valueSpan = span(open.End, b.plainValue(f.key, open))
	} else {
		f.valueSpan = span(open.End, b.escapedValue(f.key, open))
	}
	b.fields = append(b.fields, f)
}

// escapedValue reads an ESCAPE or exp value and returns its end.
func (b *block) escapedValue(key string, open fence) int {
	rest := b.text[open.End:b.limit]
	length := indexAnchored(rest, open.pair.close, fenceAnchor)
	if length < 0 {
		b.addAlways(truncatedValue(key, open))
		b.at, b.done, b.cutInValue = b.limit, true, true
		return b.limit
	}
	b.at = open.End + length + len(open.pair.close)
	if indexAnchored(rest[:length], open.pair.open, fenceAnchor) >= 0 {
		b.add(nestedFence(key, open.pair.open, open))
	}
	return open.End + length
}

// plainValue reads a plain value and returns its end. Where the value was left open,
// it ends before the next field or the block's last marker.
func (b *block) plainValue(key string, open fence) int {
	var inner fence // an opening fence inside the value: a plain one, if there is any
	nextField := -1 // where the first thing inside the value that looks like a field starts
	for from := open.End; ; {
		f, m := b.nextFence(from), b.nextMarker(from)
		if m.Start <= f.Start || f.Start >= b.limit {
			if !b.stopsAt(m) {
				from = m.End
				continue
			}
			if nextField >= 0 {
				return b.endBeforeField(key, open, nextField)
			}
			return b.endBeforeMarker(key, open, m)
		}
		if f.pair == plainFences && !f.opens {
			if inner.pair == plainFences {
				b.add(fenceInValue(key, inner.Span))
			} else if inner.opens {
				b.add(nestedFence(key, inner.pair.open, open))
			}
			b.at = f.End
			return f.Start
		}
		if l, ok := b.labelBefore(f, from); ok {
			if nextField < 0 {
				nextField = l.key.Start
			}
			if f.pair == plainFences {
				return b.endBeforeField(key, open, nextField)
			}
		}
		if f.opens && inner.pair != plainFences {
			inner = f
		}
		from = f.End
	}
}

func (b *block) endBeforeField(key string, open fence, next int) int {
	b.add(unclosedValue(key, open))
	b.at = next
	return b.openValueEnd(open)
}

func (b *block) endBeforeMarker(key string, open fence, m marker) int {
	b.at, b.cutInValue = min(m.Start, b.limit), true
	if b.at == len(b.text) {
		b.addAlways(truncatedValue(key, open))
		b.done = true
	} else {
		b.add(unclosedValue(key, open))
	}
	return b.openValueEnd(open)
}

// openValueEnd returns the likely end of a value that ran on to where the reading now stands.
func (b *block) openValueEnd(open fence) int {
	b.leavesReasoning(span(open.End, b.at))
	return open.End + len(strings.TrimRightFunc(b.text[open.End:b.at], isSeparator))
}
