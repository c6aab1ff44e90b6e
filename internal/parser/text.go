package parser

import (
	"slices"
	"strings"
)

// textFormats are the formats that a model writes as plain text.
var textFormats = []string{"vcp", "hermes", "qwen3-coder", "glm", "deepseek", "mistral", "harmony", "kimi", "llama"}

// An opener is a token that may start calls of a format.
type opener struct {
	format, token string
	// read starts after the token. It reports false if the token starts nothing of this format.
	read func(*cursor) bool
}

// openers are tried in order. One without a format applies to every format.
var openers = slices.Concat(qwenOpeners, glmOpeners, hermesOpeners, deepseekOpeners, mistralOpeners,
	harmonyOpeners, kimiOpeners, llamaOpeners, []opener{
		notFromModel("<tool_response>", "</tool_response>"),
		notFromModel("<tool_result>", "</tool_result>"),
		notFromModel("<｜tool▁output▁begin｜>", "<｜tool▁output▁end｜>"),
		notFromModel("[TOOL_RESULTS]", "[/TOOL_RESULTS]"),
		notFromModel("<|start_header_id|>ipython<|end_header_id|>", "<|eot_id|>"),
		notFromModel("<|im_start|>system", "<|im_end|>"),
		notFromModel("<|im_system|>", "<|im_end|>"),
	})

// notFromModel passes over a tool's result or a prompt in a raw transcript: what it quotes is no call.
func notFromModel(token, closer string) opener {
	return opener{token: token, read: func(s *cursor) bool {
		if s.inSentence() {
			return false
		}
		s.at = s.find(closer)
		return true
	}}
}

// readText reads the calls of one of textFormats, or of all of them if format is "", in text order.
// A call that has no id is left without one, for numberCalls.
func readText(text, format string) []Call {
	calls, ok := walkText(text, format, false)
	if !ok {
		calls, _ = walkText(text, format, true)
	}
	return calls
}

func walkText(text, format string, startsInReasoning bool) ([]Call, bool) {
	vcp := newVCPReader(text)
	var reader textFormat = vcp
	if format != "vcp" {
		reader = &mixedReader{text: text, only: format, vcp: vcp, openers: openers, sightings: map[string]sighting{}, opener: sighting{from: len(text) + 1}}
	}
	ok := walkProse(text, reader, startsInReasoning)
	return vcp.calls, ok
}

// A sighting is the first offset of something at or after from.
type sighting struct{ from, at int }

func (s sighting) covers(offset int) bool { return s.from <= offset && offset <= s.at }

// A mixedReader is the textFormat that knows every opener.
type mixedReader struct {
	text, only string
	openers    []opener
	// vcp also holds the calls of the other formats, which keeps all in text order.
	vcp       *vcpReader
	opener    sighting
	sightings map[string]sighting
	// lastEnd is where the last call ended.
	lastEnd int
	// unbalanced means that counting the tags inside a value once led nowhere, and is not worth its cost again.
	unbalanced bool
}

func (r *mixedReader) next(from int) int {
	limit := len(r.text)
	if r.only == "" {
		limit = r.vcp.next(from)
	}
	if !r.opener.covers(from) {
		at := from
		for at < limit && (!startsOpener[r.text[at]] || !r.mayOpen(at)) {
			at++
		}
		r.opener = sighting{from, at}
	}
	return min(r.opener.at, limit)
}

var startsOpener = [256]bool{'<': true, '[': true, '{': true, '=': true}

func (r *mixedReader) mayOpen(at int) bool {
	if length, _ := reasoningTag(r.text[at:]); length > 0 {
		return false
	}
	return slices.ContainsFunc(r.openers, func(o opener) bool { return r.opensAt(o, at) })
}

// opensAt also accepts a token that the end of the text cuts short, once enough of it is there to tell.
func (r *mixedReader) opensAt(o opener, at int) bool {
	const telling = len("<tool_")
	rest := r.text[at:]
	return o.token[0] == rest[0] && (r.only == "" || o.format == "" || o.format == r.only) &&
		(strings.HasPrefix(rest, o.token) || len(rest) >= telling && o.format != "" && strings.HasPrefix(o.token, rest))
}

func (r *mixedReader) read(at, limit int, where setting) int {
	if r.only == "" && r.vcp.next(at) == at {
		return r.vcp.read(at, limit, where)
	}
	s := &cursor{reader: r, text: r.text[:limit], where: where}
	for _, o := range r.openers {
		if !r.opensAt(o, at) {
			continue
		}
		s.format, s.token, s.at = o.format, o.token, min(at+len(o.token), limit)
		s.begin(at)
		if o.read(s) {
			return s.at
		}
	}
	return at + 1
}

// remember runs a search only if the last one under this key does not already answer it.
func (r *mixedReader) remember(key string, from int, search func() int) int {
	last, ok := r.sightings[key]
	if !ok || !last.covers(from) {
		last = sighting{from, search()}
		r.sightings[key] = last
	}
	return last.at
}

// indexFrom returns the first offset of token in text at or after from, or the length of the text.
func indexFrom(text, token string, from int) int {
	if i := strings.Index(text[from:], token); i >= 0 {
		return from + i
	}
	return len(text)
}
