package registry

import (
	"context"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"tct/internal/diag"
	"tct/internal/document"
)

// A Source supplies one tool and runs its methods. Making one starts nothing.
type Source interface {
	// Identity never changes and does not block.
	Identity() Identity
	// Load reads or asks for the tool's current definition, and returns a new Tool each time.
	// It is called again for each reload, never twice at once, and calls that are running carry on.
	// An error makes the tool unavailable, with that cause.
	Load(ctx context.Context, host Host) (*Tool, error)
	// Call runs a method, and may be called concurrently. When ctx ends it stops the work and returns.
	Call(ctx context.Context, call Call) Output
	// Close ends whatever the source started, and waits for it.
	Close() error
}

// A Gatekeeper is a [Source] with rules of its own, which a verdict or a dry run must foresee.
type Gatekeeper interface {
	// Refuse returns the failure that Call would give on those rules, or nil. It runs nothing.
	Refuse(method *Method, arguments *document.Value) *Failure
}

// Host is what the registry offers to one source, for as long as the source lives.
type Host interface {
	// Changed asks for another Load. It does not block.
	Changed()
	// Warn reports, during Load, a fault that the rest of the tool survives.
	Warn(fault error)
	// Log keeps a line in the source's recent log.
	Log(line string)
	// Secret has a value masked in all that is stored, shown or exported.
	Secret(value string)
}

// A Call is one run of a method.
type Call struct {
	Method *Method
	// Arguments is an object. It is coerced and valid, unless it was sent raw.
	Arguments *document.Value
	// TaskID is set when the call runs as a task.
	TaskID string
	// MaxOutput is the size in bytes past which a result is refused.
	MaxOutput int
	// Progress and Log are never nil. They may be called from any goroutine until the call returns.
	Progress func(percent float64, message string)
	Log      func(line string)
}

// Output is what became of a call. A failing tool is an Output, not a Go error.
type Output struct {
	// Data is valid JSON, or empty for none. A failure may have data too.
	Data    jsontext.Value
	Failure *Failure
	// Startup is the part of the call that went into starting a process.
	Startup time.Duration
	// Media is what a page shows or plays beside the data.
	Media []Media
	// Messages are those that crossed the wire, in order.
	Messages []Message
}

// A Message is one raw message to or from a tool.
type Message struct {
	Sent bool   `json:"sent"`
	Text string `json:"text"`
}

// A Failure says why a call did not succeed.
type Failure struct {
	// Code is one of the codes below, or the tool's own.
	Code string
	// Message is a sentence that a model could act on.
	Message diag.Text
	// Retryable means that sending the call again is safe and may help. RetryAfter is the wait that the tool asked for.
	Retryable  bool
	RetryAfter time.Duration
}

// The tester's own failure codes.
const (
	CodeUnknownTool      = "unknown_tool"
	CodeUnknownMethod    = "unknown_method"
	CodeNotCallable      = "not_callable"
	CodeInvalidArguments = "invalid_arguments"
	CodeNoHandler        = "no_handler"
	CodeUnavailable      = "unavailable"
	CodeDenied           = "denied"
	CodeTimeout          = "timeout"
	CodeCancelled        = "cancelled"
	CodeTooLarge         = "too_large"
	CodeToolError        = "tool_error"
)

// Fail returns the output of a call that failed.
func Fail(code string, message diag.Text) Output {
	return Output{Failure: &Failure{Code: code, Message: message}}
}

// Cancelled returns the output of a call that was cancelled.
func Cancelled() Output {
	return Fail(CodeCancelled, diag.T("The call was cancelled.", "调用已取消。"))
}

// TooLarge returns the output of a call whose result passed limit bytes.
func TooLarge(limit int) Output {
	return Fail(CodeTooLarge, diag.T("The result is larger than %d bytes (limits.result). Ask for less.",
		"结果超过了 %d 字节（limits.result）。请减少请求的内容。", limit))
}
