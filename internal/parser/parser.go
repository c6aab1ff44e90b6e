// Package parser turns a model's reply into calls and diagnostics, and a call into text.
// It is pure, knows no tools, and keeps byte offsets into the untouched input.
package parser

import (
	"slices"
	"strings"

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
	// ID is as written. Else it is req_N for the Nth VCP block, with _INDEX added in a batch, or call_N.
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

// DialectNamed returns the dialect that a user names. The default one is named "default", or not at all.
func DialectNamed(name string) Dialect {
	if name == "default" {
		return Default
	}
	return Dialect(name)
}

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
	// Format is the one of [Formats] that was recognised, or "" for prose with no call.
	Format string
	// Answer is the last assistant message's text, or a plain reply itself.
	Answer string
	// Results are what tools returned in a transcript, in text order.
	Results []Result
	// Turns counts the assistant's turns.
	Turns int
	// Usage is zero unless the reply reports tokens.
	Usage Usage
}

// A Result is what a transcript says that a tool returned.
type Result struct {
	// CallID is the id that the result cites, if any.
	CallID string
	// Call is an index into [Reply.Calls], or -1 where no call matches.
	Call int
	// Message is the number, from 1, of the message that holds the result.
	Message int
	// Content is as written, and nil where there is none.
	Content *document.Value
	// IsError is nil where the format cannot say.
	IsError *bool
	Span    diag.Span
}

// Usage counts tokens.
type Usage struct{ Input, Output int }

// Outgoing is a call to be written.
type Outgoing struct {
	// ID and Method may be empty, and are then left out.
	ID, Tool, Method string
	Arguments        *document.Value
}

// Formats names every format that [Read] knows.
var Formats = slices.Concat(wireFormatNames(), textFormats)

// Check refuses a format or dialect that does not exist, and a dialect with a format other than VCP.
func (o Options) Check() error {
	switch {
	case o.Format != "" && !slices.Contains(Formats, o.Format):
		return diag.T("unknown format %q: the formats are %s", "未知格式 %q：可用的格式有 %s", excerpt(o.Format), strings.Join(Formats, ", "))
	case o.Dialect != Default && o.Dialect != AIO && o.Dialect != Toolbox:
		return diag.T("unknown dialect %q: the dialects are %s and %s", "未知方言 %q：可用的方言有 %s 和 %s", excerpt(string(o.Dialect)), AIO, Toolbox)
	case o.Dialect != Default && o.Format != "" && o.Format != "vcp":
		return diag.T("a dialect reads VCP alone, so it cannot go with the format %q", "方言只读取 VCP，不能与格式 %q 同时使用", o.Format)
	}
	return nil
}

// Read finds the calls in a reply. It accepts any text, in linear time and memory.
// The options must have passed [Options.Check].
func Read(text string, o Options) Reply {
	reply := readAny(text, o)
	if reply.overflows() {
		return tooManyCalls()
	}
	numberCalls(reply.Calls)
	return reply
}

func readAny(text string, o Options) Reply {
	if o.Dialect != Default {
		return Reply{Calls: readDialect(text, o.Dialect), Format: "vcp", Answer: text, Turns: 1}
	}
	if forced := wireFormatNamed(o.Format); forced != nil || o.Format == "" {
		if reply, ok := readWire(text, forced); ok {
			return reply
		} else if forced != nil {
			return Reply{Diagnostics: []diag.Diagnostic{notInFormat(o.Format, text)}}
		}
	}
	reply := Reply{Answer: text, Turns: 1}
	reply.Calls, reply.Diagnostics = readTextCompared(text, o.Format)
	if len(reply.Calls) > 0 {
		reply.Format = reply.Calls[0].Format
	}
	return reply
}

// readTextCompared is readText, with what the VCP runtimes would do differently.
func readTextCompared(text, format string) ([]Call, []diag.Diagnostic) {
	calls := readText(text, format)
	if len(calls) > maxCalls {
		return calls, nil
	}
	// A runtime may run a block that the default reading does not even see.
	if (format == "" || format == "vcp") && strings.Contains(text, startMarker) || slices.ContainsFunc(calls, func(c Call) bool { return c.Format == "vcp" }) {
		return compareDialects(text, calls)
	}
	return calls, nil
}
