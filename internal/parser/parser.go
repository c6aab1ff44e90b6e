// Package parser turns a model's reply into calls and diagnostics, and a call into text.
// It is pure, knows no tools, and keeps byte offsets into the untouched input.
package parser

import (
	"tct/internal/diag"
	"tct/internal/document"
)

// Reading says whether a call, as it is written, may run.
type Reading string

const (
	// WellFormed is a call that was read whole. It may still carry warnings.
	WellFormed Reading = "well-formed"
	// Malformed is a call that cannot be read without a guess.
	Malformed Reading = "malformed"
	// Ignored is a call that stands in a code fence or in reasoning.
	Ignored Reading = "ignored"
)

// A Call is one request for a tool, as it is written.
type Call struct {
	// ID is the request_id, else req_N for the Nth block, with _INDEX added in a batch.
	Format, ID, Tool, Method string
	// Raw is an object and never nil. For a broken block it holds what could be read.
	Raw     *document.Value
	Reading Reading
	// Span is the whole block. ToolSpan and MethodSpan are the names, or the start marker where a name is not given.
	Span, ToolSpan, MethodSpan diag.Span
	// Diagnostics have a Span; their Position is left to the caller.
	Diagnostics []diag.Diagnostic
	// Message is the number, from 1, of the transcript's message that holds the call, or 0.
	Message int
	// Comparison is set on the first call of a VCP block that a runtime would read differently.
	Comparison []Rendition
}

// A Dialect is one runtime's way of reading VCP.
type Dialect string

// The default reading loses nothing. The others predict AIO Hub and VCPToolBox.
const (
	Default Dialect = ""
	AIO     Dialect = "aio"
	Toolbox Dialect = "toolbox"
)

// A Rendition is the calls that one dialect would execute for a block.
type Rendition struct {
	Dialect Dialect
	Calls   []Call
}

// Options say how to read a reply. The zero value recognises the format by itself.
type Options struct {
	// Format is one of [Formats], to read as that alone.
	Format string
	// Dialect, unless it is the default, reads VCP alone and as that runtime does.
	Dialect Dialect
}

// A Reply is all that was found in a text.
type Reply struct {
	// Calls are in text order. Every broken or ignored block is one of them.
	Calls []Call
	// Diagnostics are those that belong to no call.
	Diagnostics []diag.Diagnostic
}

// Outgoing is a call to be written.
type Outgoing struct {
	// ID and Method may be empty, and are then left out.
	ID, Tool, Method string
	Arguments        *document.Value
}

// Parse reads the calls in a reply. It accepts any text, in linear time and memory.
func Parse(text string) Reply {
	reader := newVCPReader(text)
	if !walkProse(text, reader, false) {
		reader = newVCPReader(text)
		walkProse(text, reader, true)
	}
	return Reply{Calls: reader.calls}
}
