package mcp

import (
	"bufio"
	"bytes"
	"io"
)

// events is a stream of server-sent events whose messages have passed the tap.
type events struct {
	io.Closer
	tap       *tap
	resumable bool
	lines     *bufio.Reader
	// ready never holds more than one event, since the SDK drops what it reads along with a legacy endpoint.
	ready bytes.Buffer
	err   error
}

func newEvents(t *tap, body io.ReadCloser, resumable bool) *events {
	return &events{Closer: body, tap: t, resumable: resumable, lines: bufio.NewReader(body)}
}

func (e *events) Read(p []byte) (int, error) {
	for e.ready.Len() == 0 {
		if e.err != nil {
			return 0, e.err
		}
		e.next()
	}
	return e.ready.Read(p)
}

func (e *events) next() {
	var data []byte
	fields, cut := map[string]string{}, false
	for e.err == nil {
		var line []byte
		var lineCut bool
		if line, lineCut, e.err = readLine(e.lines, e.tap.limit); len(line) == 0 {
			break
		}
		name, value, _ := bytes.Cut(line, []byte(":"))
		switch value = bytes.TrimPrefix(value, []byte(" ")); string(name) {
		case "data":
			if data != nil {
				data = append(data, '\n')
			}
			if data = append(data, value...); len(data) > e.tap.limit || cut && len(data) > 2*endBytes {
				data, cut = keepEnds(data), true
			}
			cut = cut || lineCut
		case "event", "id", "retry":
			fields[string(name)] = string(value)
		}
	}
	switch fields["event"] {
	case "endpoint":
	case "", "message":
		data = e.tap.received(data, cut)
	default:
		return
	}
	if data == nil {
		// Only a streamable connection has use for the rest, to resume; a legacy one fails on an empty event.
		if delete(fields, "event"); !e.resumable {
			return
		}
	}
	for name, value := range fields {
		e.ready.WriteString(name + ": " + value + "\n")
	}
	if data != nil {
		e.ready.WriteString("data: ")
		e.ready.Write(bytes.ReplaceAll(data, []byte("\n"), []byte(" ")))
		e.ready.WriteByte('\n')
	}
	e.ready.WriteByte('\n')
}
