package sandbox

import (
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"tct/internal/diag"
	"tct/internal/document"
	"tct/internal/registry"
	"tct/internal/schema"
)

// Status is what became of a call.
type Status string

// A call that a rule refused is denied; any other failure is an error.
const (
	Success Status = "success"
	Error   Status = "error"
	Denied  Status = "denied"
)

// Code is a failure's code. The empty code is null in JSON.
type Code string

// MarshalJSONTo writes the code, or null for none.
func (c Code) MarshalJSONTo(enc *jsontext.Encoder) error {
	return diag.Plain(string(c)).MarshalJSONTo(enc)
}

// A Result is the whole account of one call.
type Result struct {
	Success    bool              `json:"success"`
	Status     Status            `json:"status"`
	Name       string            `json:"name"`
	Arguments  *document.Value   `json:"arguments"`
	Coercions  []schema.Coercion `json:"coercions"`
	Data       jsontext.Value    `json:"data"`
	Error      diag.Text         `json:"error"`
	Code       Code              `json:"code"`
	Retryable  bool              `json:"retryable"`
	Problems   []schema.Problem  `json:"problems"`
	Warnings   []schema.Problem  `json:"warnings"`
	DurationMs float64           `json:"durationMs"`
	Timestamp  time.Time         `json:"timestamp"`
	TaskID     string            `json:"taskId,omitempty"`
	// Mocked means that a suite's mock answered.
	Mocked bool `json:"mocked,omitzero"`
	// ID finds the call in the history.
	ID string `json:"id,omitempty"`
	// StartupMs is the part of the duration that went into starting a process.
	StartupMs float64 `json:"startupMs,omitzero"`
	// Logs are the last lines that the tool printed.
	Logs []string `json:"logs,omitempty"`
	// RetryAfterMs is how long the tool or a rate limit asks the caller to wait.
	RetryAfterMs float64 `json:"retryAfterMs,omitzero"`
	// Attempts are listed where the policy allows retries.
	Attempts []Attempt          `json:"attempts,omitempty"`
	Media    []registry.Media   `json:"media,omitempty"`
	Messages []registry.Message `json:"messages,omitempty"`
}

// An Attempt is one try of a call.
type Attempt struct {
	Status     Status    `json:"status"`
	Code       Code      `json:"code"`
	Error      diag.Text `json:"error"`
	DurationMs float64   `json:"durationMs"`
	// WaitMs is the pause that followed it.
	WaitMs float64 `json:"waitMs,omitzero"`
}

// DecodeResult reads a result as the history or a task stores it.
func DecodeResult(stored jsontext.Value) (*Result, error) {
	var result Result
	return &result, json.Unmarshal(stored, &result, document.Lenient)
}

// DecodeForShow is [DecodeResult] for a page, which needs only the text of the arguments. The result has none.
func DecodeForShow(stored jsontext.Value) (result *Result, arguments jsontext.Value, err error) {
	var shown struct {
		Result
		Arguments jsontext.Value `json:"arguments"`
	}
	err = json.Unmarshal(stored, &shown, document.Lenient)
	return &shown.Result, shown.Arguments, err
}

func (r *Result) settle(failure *registry.Failure) {
	r.Success, r.Status = true, Success
	r.Code, r.Error, r.Retryable, r.RetryAfterMs = "", diag.Text{}, false, 0
	if failure == nil {
		return
	}
	r.Success, r.Status = false, Error
	r.Code, r.Error, r.Retryable = Code(failure.Code), failure.Message, failure.Retryable
	r.RetryAfterMs = Milliseconds(failure.RetryAfter)
	if failure.Code == registry.CodeDenied {
		r.Status = Denied
	}
}

// DataText returns the data for reading: a string as it is, and anything else as indented JSON.
func (r *Result) DataText() string {
	if r.Data.Kind() == '"' {
		text, _ := jsontext.AppendUnquote(nil, r.Data) // a lone surrogate comes out as U+FFFD
		return string(text)
	}
	return document.Indent(r.Data)
}

// HasData reports whether the tool returned anything but null.
func (r *Result) HasData() bool { return len(r.Data) > 0 && r.Data.Kind() != 'n' }

// Milliseconds returns a duration as results give it.
func Milliseconds(d time.Duration) float64 { return float64(d.Microseconds()) / 1000 }
