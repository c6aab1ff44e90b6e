// Package outcome reads what a tool answered, in the same way for handler.js, a command and a URL.
package outcome

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"net/http"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"tct/internal/diag"
	"tct/internal/document"
	"tct/internal/registry"
)

// ErrClosed is the cause of a call that meets a source which has been closed.
var ErrClosed = diag.T("The tool has been shut down.", "工具已关闭。")

// Read turns a tool's whole answer into an output. It is JSON if it is valid, and otherwise text.
func Read(answer []byte) registry.Output {
	answer = bytes.TrimPrefix(answer, []byte("\uFEFF"))
	data := jsontext.Value(bytes.Clone(bytes.TrimSpace(answer)))
	switch {
	case len(data) == 0:
		return registry.Output{}
	case data.Compact(jsontext.AllowInvalidUTF8(false)) != nil:
		data = document.NewString(Text(answer)).JSON()
	}
	return registry.Output{Data: data, Failure: Judge(data)}
}

// Text returns what a tool wrote as valid text, less its final line breaks.
func Text(answer []byte) string {
	return strings.ToValidUTF8(string(bytes.TrimRight(answer, "\r\n")), "\uFFFD")
}

// A Report holds the keys by which a tool says that it failed.
type Report struct {
	Error      *document.Value `json:"error"`
	Success    *document.Value `json:"success"`
	Message    *document.Value `json:"message"`
	Code       *document.Value `json:"code"`
	Retryable  *document.Value `json:"retryable"`
	RetryAfter *document.Value `json:"retryAfter"`
}

// Judge returns the failure that data reports by a non-empty error or by success: false, or nil.
func Judge(data jsontext.Value) *registry.Failure {
	var report Report
	if data.Kind() != '{' || json.Unmarshal(data, &report, document.Lenient) != nil || isEmpty(report.Error) && !report.Success.Is(false) {
		return nil
	}
	return report.Failure()
}

// Failure words the report. What is missing at its top is looked for inside its error.
func (r Report) Failure() *registry.Failure {
	message := r.Message.Str()
	if !isEmpty(r.Error) && !r.Error.Is(true) {
		message = cmp.Or(r.Error.Get("message").Str(), r.Error.Plain())
	}
	failure := &registry.Failure{
		Code:       cmp.Or(scalar(r.Code), scalar(r.Error.Get("code")), registry.CodeToolError),
		Message:    cmp.Or(diag.Plain(Excerpt(message)), diag.T("The tool failed and gave no reason.", "工具失败了，但没有给出原因。")),
		RetryAfter: RetryAfter(cmp.Or(scalar(r.RetryAfter), scalar(r.Error.Get("retryAfter")))),
	}
	retryable := cmp.Or(r.Retryable, r.Error.Get("retryable"))
	failure.Retryable = retryable.Is(true) || failure.RetryAfter > 0 && !retryable.Is(false)
	return failure
}

func isEmpty(v *document.Value) bool {
	if v.Type() == document.Number {
		return document.CompareNumbers(v.Text, "0") == 0
	}
	return !v.Is(true) && v.Str() == "" && len(v.List()) == 0 && len(v.Fields()) == 0
}

func scalar(v *document.Value) string {
	if v.Type() == document.Number {
		return v.Text
	}
	return v.Str()
}

// RetryAfter reads a wait given in seconds, with a unit or as an HTTP date. Anything else is no wait.
func RetryAfter(text string) time.Duration {
	if date, err := http.ParseTime(text); err == nil {
		return max(time.Until(date), 0)
	}
	if strings.Trim(text, "0123456789.") == "" {
		text += "s"
	}
	wait, _ := time.ParseDuration(text)
	return max(wait, 0)
}

// Excerpt shortens text for a message. It cuts between words, since half a secret would not be masked.
func Excerpt(text string) string {
	const limit = 8000
	if len(text) <= limit {
		return text
	}
	if end := strings.LastIndexAny(text[:limit], " \n\"<"); end > 0 {
		return text[:end] + "…"
	}
	return diag.Clip(text, limit)
}

// Stopped is the output of a call whose context has ended.
func Stopped(ctx context.Context) registry.Output {
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return registry.Fail(registry.CodeTimeout, diag.T("The tool ran out of time and was stopped.", "工具超时，已被停止。"))
	}
	return registry.Cancelled()
}
