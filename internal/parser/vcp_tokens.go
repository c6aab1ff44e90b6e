package parser

import (
	"strings"
	"unicode"

	"tct/internal/diag"
)

const (
	startMarker       = "<<<[TOOL_REQUEST]>>>"
	endMarker         = "<<<[END_TOOL_REQUEST]>>>"
	escapeStartMarker = "<<<[TOOL_REQUEST_ESCAPE]>>>"
	escapeEndMarker   = "<<<[END_TOOL_REQUEST_ESCAPE]>>>"

	plainOpen  = "「始」"
	plainClose = "「末」"

	toolKey    = "tool_name"
	commandKey = "command"
	idKey      = "request_id"
)

// A fencePair opens and closes a value.
type fencePair struct{ open, close string }

var (
	plainFences  = &fencePair{plainOpen, plainClose}
	escapeFences = &fencePair{"「始ESCAPE」", "「末ESCAPE」"}
	expFences    = &fencePair{"「始exp」", "「末exp」"}
)

// The last byte of 」 ends every fence, and that of 始 or 末 tells which it is. All are rare in CJK text.
const (
	fenceLastByte = 0x8D
	fenceAnchor   = len("「末") - 1
)

// A fence is one half of a pair, at its place.
type fence struct {
	diag.Span
	pair  *fencePair
	opens bool
}

// A marker starts or ends a block, or is a near miss of one that does.
type marker struct {
	diag.Span
	ends, escape, exact bool
}

// spelling returns the marker as it should be written.
func (m marker) spelling() string {
	switch {
	case m.ends && m.escape:
		return escapeEndMarker
	case m.ends:
		return endMarker
	case m.escape:
		return escapeStartMarker
	}
	return startMarker
}

// closer returns the end marker that goes with a start marker.
func (m marker) closer() string { return marker{ends: true, escape: m.escape}.spelling() }

// vcpTokens finds markers and fences. It keeps the last of each, which may lie far ahead.
// A token that starts at the end of the text means that there is none.
type vcpTokens struct {
	text                  string
	angles, brackets      byteFinder
	marker                marker
	fence                 fence
	markerFrom, fenceFrom int
}

func newVCPTokens(text string) vcpTokens {
	never := len(text) + 1
	return vcpTokens{text: text, angles: findByte(text, '<'), brackets: findByte(text, '['), markerFrom: never, fenceFrom: never}
}

func (t *vcpTokens) slice(s diag.Span) string { return t.text[s.Start:s.End] }

func (t *vcpTokens) nextMarker(from int) marker {
	if from < t.markerFrom || from > t.marker.Start {
		t.markerFrom, t.marker = from, t.searchMarker(from)
	}
	return t.marker
}

func (t *vcpTokens) searchMarker(from int) marker {
	for at := from; ; at++ {
		if at = min(t.angles.next(at), t.brackets.next(at)); at == len(t.text) {
			return marker{Span: span(at, at)}
		}
		if m, ok := markerAt(t.text, at); ok {
			return m
		}
	}
}

func (t *vcpTokens) nextFence(from int) fence {
	if from < t.fenceFrom || from > t.fence.Start {
		t.fenceFrom, t.fence = from, searchFence(t.text, from)
	}
	return t.fence
}

func searchFence(text string, from int) fence {
	for end := from; ; {
		i := strings.IndexByte(text[end:], fenceLastByte)
		if i < 0 {
			return fence{Span: span(len(text), len(text))}
		}
		end += i + 1
		s := text[from:end]
		if opens := strings.HasSuffix(s, plainOpen); opens || strings.HasSuffix(s, plainClose) { // constants compare without a call
			return fence{span(end-len(plainOpen), end), plainFences, opens}
		}
		for _, pair := range [...]*fencePair{escapeFences, expFences} {
			if opens := strings.HasSuffix(s, pair.open); opens || strings.HasSuffix(s, pair.close) {
				return fence{span(end-len(pair.open), end), pair, opens}
			}
		}
	}
}

func markerAt(text string, at int) (marker, bool) {
	s := text[at:]
	if strings.HasPrefix(s, "<<<[") {
		for _, m := range [...]marker{{}, {ends: true}, {escape: true}, {ends: true, escape: true}} {
			spelling := m.spelling()
			m.exact = strings.HasPrefix(s, spelling)
			if cutOff := len(s) > len("<<<[") && strings.HasPrefix(spelling, s); m.exact || cutOff {
				m.Span = span(at, min(at+len(spelling), len(text)))
				return m, true
			}
		}
	}
	return nearMarkerAt(text, at)
}

// nearMarkerAt recognises a marker's words in another case or between other brackets.
func nearMarkerAt(text string, at int) (m marker, ok bool) {
	const mostBrackets = 8
	head := text[at:min(at+mostBrackets, len(text))]
	lead := head[:len(head)-len(strings.TrimLeft(head, "<[{/ "))]
	rest, ends := cutWord(text[at+len(lead):], "end")
	m.ends = ends
	if rest, ok = cutWord(rest, "tool"); !ok {
		return m, false
	}
	if rest, ok = cutWord(rest, "request"); !ok {
		return m, false
	}
	rest, m.escape = cutWord(rest, "escape")
	if rest != "" && isKeyByte[rest[0]] {
		return m, false
	}
	tail := rest[:min(mostBrackets, len(rest))]
	tail = strings.TrimRight(tail[:len(tail)-len(strings.TrimLeft(tail, "]}> "))], " ")
	m.Span = span(at, len(text)-len(rest)+len(tail))
	if strings.Contains(text[at:m.End], m.spelling()) {
		return m, false // the marker itself follows these extra brackets
	}
	m.ends = ends || strings.Contains(lead, "/")
	if strings.HasPrefix(lead, "<<") || strings.HasPrefix(lead, "<[") {
		return m, true
	}
	// [TOOL_REQUEST] and <tool_request> are common enough in prose to need a field beside them.
	const reach = 32
	if m.ends {
		before := text[max(at-reach, 0):at]
		return m, strings.HasSuffix(strings.TrimRightFunc(before, isSeparator), plainClose)
	}
	after := text[m.End:min(m.End+reach, len(text))]
	return m, strings.Contains(after, toolKey) && strings.Contains(after, "始")
}

// cutWord removes a word of a marker, and the joint before it.
func cutWord(s, word string) (string, bool) {
	rest := s
	if rest != "" && (rest[0] == '_' || rest[0] == '-' || rest[0] == ' ') {
		rest = rest[1:]
	}
	if rest, ok := cutFold(rest, word); ok {
		return rest, true
	}
	return s, false
}

// isKeyRune counts combining marks as letters, since many scripts cannot spell a word without them.
func isKeyRune(r rune) bool {
	return r == '_' || r == '-' || unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r)
}

// isKeyByte is isKeyRune for ASCII, without decoding.
var isKeyByte = func() (table [256]bool) {
	for r := range rune(unicode.MaxASCII) {
		table[r] = isKeyRune(r)
	}
	return table
}()

// keyStart returns where the key that s ends with starts.
func keyStart(s string) int {
	at := len(s)
	for at > 0 && isKeyByte[s[at-1]] {
		at--
	}
	if at > 0 && s[at-1] > unicode.MaxASCII {
		return len(strings.TrimRightFunc(s[:at], isKeyRune))
	}
	return at
}

func isComma(r rune) bool { return r == ',' || r == '，' }

func isSeparator(r rune) bool { return isComma(r) || unicode.IsSpace(r) }

// batchIndex returns the N of a key commandN, and "" for any other key.
func batchIndex(key string) string {
	if index, ok := strings.CutPrefix(key, commandKey); ok && strings.TrimLeft(index, "0123456789") == "" {
		return index
	}
	return ""
}
