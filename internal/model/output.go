package model

import (
	"bytes"
	"cmp"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

const (
	eventStream = "text/event-stream"
	// maxPooled keeps one large body from holding its memory for good.
	maxPooled = 1 << 20
)

// An output is a body that is being written.
type output struct {
	bytes.Buffer
	streams bool
	// events counts the events of a stream.
	events int
	// midCall is the offset after the first fragment of the stream's last call or text.
	midCall int
}

// encoded is JSON that [output.put] writes as it is.
type encoded string

var outputs = sync.Pool{New: func() any { return new(output) }}

func newOutput() *output { return outputs.Get().(*output) }

func (o *output) release() {
	if o.Cap() <= maxPooled {
		o.Reset()
		o.streams, o.events, o.midCall = false, 0, 0
		outputs.Put(o)
	}
}

// put writes a template in which each $ stands for the next value: a string, an int or encoded JSON.
func (o *output) put(template string, values ...any) {
	for _, value := range values {
		before, after, _ := strings.Cut(template, "$")
		o.WriteString(before)
		switch value := value.(type) {
		case string:
			quoted, _ := jsontext.AppendQuote(o.AvailableBuffer(), value) // invalid UTF-8 is replaced
			o.Write(quoted)
		case int:
			o.Write(strconv.AppendInt(o.AvailableBuffer(), int64(value), 10))
		case encoded:
			o.WriteString(string(value))
		}
		template = after
	}
	o.WriteString(template)
}

// comma goes before each item of a list, and writes nothing before the first.
func (o *output) comma() {
	if o.Bytes()[o.Len()-1] != '[' {
		o.WriteByte(',')
	}
}

// event starts a named event, up to and including the type in its data.
func (o *output) event(name string) {
	o.events++
	o.put("event: $\ndata: {\"type\":\"$\"", encoded(name), encoded(name))
}

// fragments has write send a text in pieces: three for a short text, and at most about 256 for a long one.
func (o *output) fragments(text string, write func(piece string)) {
	size := max(min((len(text)+2)/3, 32), len(text)/256)
	for rest := text; rest != ""; {
		end := runeEnd(rest, size)
		if write(rest[:end]); len(rest) == len(text) {
			o.midCall = o.Len()
		}
		rest = rest[end:]
	}
}

// runeEnd returns the first offset from at that splits no character.
func runeEnd(text string, at int) int {
	for at < len(text) && !utf8.RuneStart(text[at]) {
		at++
	}
	return min(at, len(text))
}

var jsonType, streamType = []string{"application/json"}, []string{eventStream}

func (o *output) describe(header http.Header) {
	header["Content-Type"], header["Content-Length"] = jsonType, []string{strconv.Itoa(o.Len())}
	if o.streams {
		header["Content-Type"] = streamType
	}
}

var anthropicErrors = map[int]string{
	http.StatusUnauthorized: "authentication_error", http.StatusForbidden: "permission_error", http.StatusNotFound: "not_found_error",
	http.StatusRequestEntityTooLarge: "request_too_large", http.StatusTooManyRequests: "rate_limit_error", 529: "overloaded_error",
}

// errorBody words an error in the provider's own shape.
func errorBody(api API, status int, message string) *output {
	out := newOutput()
	kind, code := "invalid_request_error", encoded("null")
	switch {
	case api == Anthropic:
		if status >= http.StatusInternalServerError {
			kind = "api_error"
		}
		out.put(`{"type":"error","error":{"type":$,"message":$}}`, cmp.Or(anthropicErrors[status], kind), message)
		return out
	case status >= http.StatusInternalServerError:
		kind = "server_error"
	case status == http.StatusTooManyRequests:
		kind, code = "requests", `"rate_limit_exceeded"`
	case status == http.StatusUnauthorized:
		code = `"invalid_api_key"`
	}
	out.put(`{"error":{"message":$,"type":$,"param":null,"code":$}}`, message, kind, code)
	return out
}
