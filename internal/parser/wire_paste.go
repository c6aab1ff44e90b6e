package parser

import (
	"errors"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"tct/internal/diag"
	"tct/internal/document"
)

// A paste is the JSON values in a body, a list, NDJSON or a captured event stream.
type paste struct {
	// source is what the values' spans point into. Up to the break its offsets are the input's.
	source string
	// values are in order, with the items of a list in place of the list.
	values []*document.Value
	// broken is where the JSON stops being readable, if it does. Nothing after that is read.
	broken *diag.Diagnostic
	// wholeUntil is the offset after which no whole value ends.
	wholeUntil int
	// sawDone is set by the event that ends an OpenAI stream.
	sawDone bool
}

// isCut reports whether the paste breaks inside a span.
func (p *paste) isCut(s diag.Span) bool { return s.End > p.wholeUntil }

func readPaste(text string) *paste {
	p := &paste{source: text, wholeUntil: len(text)}
	body := pasteBody(text)
	rest := text[body.Start:body.End]
	bodies := []diag.Span{body}
	if slices.ContainsFunc([]string{"data:", "event:", "id:", "retry:", ":"}, func(field string) bool { return strings.HasPrefix(rest, field) }) {
		bodies = p.splitEvents(body)
	} else if !strings.HasPrefix(rest, "{") && !strings.HasPrefix(rest, "[") {
		return p
	}
	for i, each := range bodies {
		if p.scanValues(each, i == len(bodies)-1); p.broken != nil {
			break
		}
	}
	return p
}

func isPadding(r rune) bool { return unicode.IsSpace(r) || r == '\uFEFF' }

// pasteBody leaves out a code fence around the whole text, and HTTP headers.
func pasteBody(text string) diag.Span {
	body := trimSpan(text, span(0, len(text)), isPadding)
	if line, inside, ok := strings.Cut(text[body.Start:body.End], "\n"); ok && strings.HasPrefix(line, "```") {
		code, after, _ := strings.Cut(inside, "\n```")
		if strings.Trim(after, "`") == "" {
			body.Start += len(line) + 1
			body = trimSpan(text, span(body.Start, body.Start+len(code)), isPadding)
		}
	}
	for strings.HasPrefix(text[body.Start:body.End], "HTTP/") {
		for line := range strings.Lines(text[body.Start:body.End]) {
			if body.Start += len(line); strings.TrimSpace(line) == "" {
				break
			}
		}
		body = trimSpan(text, body, isPadding)
	}
	return body
}

// splitEvents returns the JSON data of each event. It blanks all else in the source,
// so that data spread over several lines reads as one value at its own offsets.
func (p *paste) splitEvents(body diag.Span) (events []diag.Span) {
	blanked := []byte(strings.Repeat(" ", body.End))
	at, inEvent := body.Start, false
	for line := range strings.Lines(p.source[body.Start:body.End]) {
		at += len(line)
		data, isData := strings.CutPrefix(line, "data:")
		switch trimmed := strings.TrimSpace(data); {
		case !isData:
			inEvent = inEvent && trimmed != ""
		case trimmed == "[DONE]":
			p.sawDone, inEvent = true, false
		case inEvent || strings.HasPrefix(trimmed, "{") || strings.HasPrefix(trimmed, "[") && !strings.HasPrefix(trimmed, "[D") && len(trimmed) > 1:
			copy(blanked[at-len(data):], data)
			if !inEvent {
				events, inEvent = append(events, span(at-len(data), at)), true
			}
			events[len(events)-1].End = at
		}
	}
	p.source = string(blanked)
	return events
}

func (p *paste) scanValues(body diag.Span, last bool) {
	for body = trimSpan(p.source, body, isSeparator); body.Start < body.End && p.broken == nil; {
		v, err := document.ScanJSON(p.source[:body.End], body.Start)
		if syntax, ok := errors.AsType[*document.SyntaxError](err); ok {
			fault := brokenPaste(p.source[:body.End], syntax, last)
			p.broken, v = &fault, p.salvage(span(body.Start, syntax.Offset))
		} else {
			body = trimSpan(p.source, span(v.Span.End, body.End), isSeparator)
		}
		if v.Type() == document.Object {
			p.values = append(p.values, v)
		}
		p.values = append(p.values, v.List()...)
	}
}

// salvage reads the sound start of a broken value by closing what is open at its end.
// Whatever it closes ends after wholeUntil, so no call that it touches can pass as whole.
func (p *paste) salvage(sound diag.Span) *document.Value {
	decoder := jsontext.NewDecoder(strings.NewReader(p.source[sound.Start:sound.End]))
	for {
		if _, err := decoder.ReadToken(); err != nil {
			break
		}
	}
	end := sound.Start + int(decoder.InputOffset())
	var closers []byte
	kind, length := decoder.StackIndex(decoder.StackDepth())
	if kind == '{' && length%2 == 1 {
		closers = []byte(":null")
		if rest := strings.TrimLeft(p.source[end:sound.End], ": \t\r\n"); strings.HasPrefix(rest, `"`) {
			end, closers = sound.End-len(rest)+soundStringLength(rest), []byte(`"`)
		}
	}
	for depth := decoder.StackDepth(); depth > 0; depth-- {
		if kind, _ := decoder.StackIndex(depth); kind == '{' {
			closers = append(closers, '}')
		} else {
			closers = append(closers, ']')
		}
	}
	p.source, p.wholeUntil = p.source[:end]+string(closers), end
	v, _ := document.ScanJSON(p.source, sound.Start) // nil where nothing was sound
	return v
}

// soundStringLength measures an unclosed string without the half of an escape or character that may end it.
func soundStringLength(open string) int {
	const longestEscape = len(`\ud83d\ude00`)
	for end := len(open); end > max(len(open)-longestEscape-utf8.UTFMax, 1); end-- {
		if jsontext.Value(open[:end] + `"`).IsValid() {
			return end
		}
	}
	return 1
}

func brokenPaste(text string, syntax *document.SyntaxError, last bool) diag.Diagnostic {
	at := characterAt(text, syntax.Offset)
	if syntax.Truncated && last {
		return failure("truncated", at,
			diag.T("The text is cut off here, inside its JSON. Only the calls that are whole before this count.", "文本在这里中断，JSON 尚未结束。只有此前完整的调用有效。"),
			diag.T("Paste the whole reply.", "请粘贴完整的回复。"))
	}
	return failure("invalid-json", at,
		diag.T("Reading stops here: %v. Only the calls that are whole before this count.", "读取到此为止：%v。只有此前完整的调用有效。", syntax.Message),
		diag.T("Correct the JSON here, or paste the reply exactly as it was received.", "请在此处改正 JSON，或按收到时的原样粘贴回复。"))
}
