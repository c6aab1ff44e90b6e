package mcp

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"

	"tct/internal/diag"
	"tct/internal/registry"
	"tct/internal/source/outcome"
)

var (
	// errStale means that a session had ended before the server took a request.
	errStale     = diag.T("The MCP session had ended, so the request did not run.", "MCP 会话已结束，请求未执行。")
	errLost      = diag.T("The connection to the MCP server was lost.", "与 MCP 服务器的连接已断开。")
	errOversized = diag.T("The MCP server's answer is too large (limits.result).", "MCP 服务器的应答过大（limits.result）。")

	sessionWord = regexp.MustCompile(`(?i)session|not initialized`)
)

// A notRunError is a failure that came before the server had the request.
type notRunError struct{ error }

func (e *notRunError) Unwrap() error { return e.error }

// A statusError is an HTTP response that holds no answer.
type statusError struct {
	status     int
	body       string
	retryAfter time.Duration
}

// refusal reads and closes a response that is no answer.
func refusal(response *http.Response) *statusError {
	defer response.Body.Close()
	// A body that never ends must not hold back the status.
	defer time.AfterFunc(farewell, func() { _ = response.Body.Close() }).Stop()
	body, _ := io.ReadAll(io.LimitReader(response.Body, maxErrorBody))
	return &statusError{
		status:     response.StatusCode,
		body:       outcome.Excerpt(outcome.Text(body)),
		retryAfter: outcome.RetryAfter(response.Header.Get("Retry-After")),
	}
}

func (e *statusError) Error() string { return e.text().EN }

func (e *statusError) text() diag.Text {
	text := diag.T("The MCP server answered HTTP %d %s.", "MCP 服务器返回 HTTP %d %s。", e.status, http.StatusText(e.status))
	if e.status < 300 {
		text = text.Then(diag.T("That was no MCP message.", "该响应不是 MCP 消息。"))
	}
	return text.Then(diag.Plain(e.body))
}

// explain words an error without the SDK's wrapping, and without the URL, which may hold credentials.
func explain(err error) diag.Text {
	if refused, ok := errors.AsType[*statusError](err); ok {
		return refused.text()
	}
	if text, ok := errors.AsType[diag.Text](err); ok {
		return text
	}
	if request, ok := errors.AsType[*url.Error](err); ok {
		err = request.Err
	}
	return diag.T("The exchange with the MCP server failed: %s.", "与 MCP 服务器通信失败：%s。",
		strings.TrimPrefix(err.Error(), errRejected.Error()+": "))
}

// failure says why a call got no answer.
func failure(ctx context.Context, err error, call registry.Call) *registry.Failure {
	switch {
	case ctx.Err() != nil:
		return outcome.Stopped(ctx).Failure
	case errors.Is(err, errOversized):
		return registry.TooLarge(call.MaxOutput).Failure
	}
	_, notRun := errors.AsType[*notRunError](err)
	f := &registry.Failure{Code: registry.CodeUnavailable, Message: explain(err), Retryable: notRun || errors.Is(err, errStale)}
	if refused, ok := errors.AsType[*statusError](err); ok {
		switch refused.status {
		case http.StatusTooManyRequests, http.StatusServiceUnavailable:
			f.Retryable, f.RetryAfter = true, refused.retryAfter
		case http.StatusBadRequest, http.StatusInternalServerError:
			f.Code = registry.CodeToolError
		}
	}
	return f
}
