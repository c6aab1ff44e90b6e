package web

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"tct/internal/diag"
	"tct/internal/registry"
	"tct/internal/source/outcome"
)

const (
	maxRedirects = 10
	// A failure's body is read only this far and this long, so that its status shows at once.
	maxFailureBody = 64 << 10
	failureWait    = 300 * time.Millisecond
)

var retryableStatuses = []int{http.StatusTooManyRequests, http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout}

// client is shared, so that connections outlive a reload.
var client = &http.Client{
	Transport: &http.Transport{
		Proxy: http.ProxyFromEnvironment, ForceAttemptHTTP2: true, MaxIdleConnsPerHost: 64, IdleConnTimeout: 30 * time.Second,
	},
	CheckRedirect: checkRedirect,
}

// checkRedirect stops at a redirect that would drop the arguments, and keeps the tool's headers within its own origin.
func checkRedirect(next *http.Request, via []*http.Request) error {
	if len(via) >= maxRedirects || next.Method != via[len(via)-1].Method && next.Response.StatusCode != http.StatusSeeOther {
		return http.ErrUseLastResponse
	}
	foreign := func(r *http.Request) bool { return r.URL.Scheme != via[0].URL.Scheme || r.URL.Host != via[0].URL.Host }
	if foreign(next) || slices.ContainsFunc(via, foreign) {
		next.Header = plainHeader()
	}
	return nil
}

// Call posts the arguments once.
func (e *Endpoint) Call(ctx context.Context, call registry.Call) registry.Output {
	body := call.Arguments.JSON()
	call.Progress(0, "POST "+e.shown)
	out := e.exchange(ctx, body, call.MaxOutput)
	if out.Failure != nil && ctx.Err() != nil {
		out = outcome.Stopped(ctx)
	}
	out.Messages = slices.Insert(out.Messages, 0, registry.Message{Sent: true, Text: "POST " + e.shown + "\n\n" + string(body)})
	return out
}

func (e *Endpoint) exchange(ctx context.Context, body []byte, limit int) registry.Output {
	ctx, abandon := context.WithCancel(ctx)
	defer abandon()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, e.url, bytes.NewReader(body))
	if err != nil {
		return e.broken(err)
	}
	request.Header, request.Host = e.header.Clone(), e.header.Get("Host")
	response, err := client.Do(request)
	if err != nil {
		return e.broken(err)
	}
	defer response.Body.Close()
	if response.StatusCode >= http.StatusMultipleChoices {
		defer time.AfterFunc(failureWait, abandon).Stop()
		answer, _ := io.ReadAll(io.LimitReader(response.Body, maxFailureBody)) // whatever came is shown
		return withMessage(e.refused(response, answer), response, answer)
	}
	if response.ContentLength > int64(limit) {
		return registry.TooLarge(limit)
	}
	answer, err := io.ReadAll(io.LimitReader(response.Body, int64(limit)+1))
	switch {
	case err != nil:
		return e.broken(err)
	case len(answer) > limit:
		return registry.TooLarge(limit)
	}
	return withMessage(outcome.Read(answer), response, answer)
}

func withMessage(out registry.Output, response *http.Response, answer []byte) registry.Output {
	out.Messages = []registry.Message{{Text: response.Proto + " " + response.Status + "\n\n" + outcome.Text(answer)}}
	return out
}

// refused words a status of 300 or more. The body may add a code and leave to retry.
func (e *Endpoint) refused(response *http.Response, answer []byte) registry.Output {
	out := outcome.Read(answer)
	out.Failure = cmp.Or(out.Failure, &registry.Failure{Code: registry.CodeToolError})
	f := out.Failure
	f.Message = diag.T("%s answered %s.", "%s 返回了 %s。", e.shown, response.Status)
	if location := response.Header.Get("Location"); location != "" {
		f.Message = f.Message.Then(diag.T(`It redirects to %s; put the final address under "url".`, `它重定向到 %s；请把最终地址写在 "url" 中。`, location))
	}
	f.Message = f.Message.Then(diag.Plain(outcome.Excerpt(strings.TrimSpace(outcome.Text(answer)))))
	f.Retryable = f.Retryable || slices.Contains(retryableStatuses, response.StatusCode)
	f.RetryAfter = cmp.Or(outcome.RetryAfter(response.Header.Get("Retry-After")), f.RetryAfter)
	return out
}

// broken words a request with no whole answer. Only one that never connected is safe to send again.
func (e *Endpoint) broken(err error) registry.Output {
	if wrapper, ok := errors.AsType[*url.Error](err); ok {
		err = wrapper.Err // the wrapper quotes the URL with its variables filled in
	}
	if op, ok := errors.AsType[*net.OpError](err); !ok || op.Op != "dial" && op.Op != "proxyconnect" {
		return registry.Fail(registry.CodeToolError, diag.T("The request to %s failed: %v", "对 %s 的请求失败：%v", e.shown, err))
	}
	out := registry.Fail(registry.CodeUnavailable, diag.T("%s could not be reached: %v", "无法连接 %s：%v", e.shown, err))
	lookup, isLookup := errors.AsType[*net.DNSError](err)
	out.Failure.Retryable = !isLookup || !lookup.IsNotFound
	return out
}
