package model

import (
	"cmp"
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"

	"tct/internal/diag"
	"tct/internal/document"
	"tct/internal/source/outcome"
)

const (
	defaultLiveTimeout = 2 * time.Minute
	mostRetries        = 4
	firstBackoff       = 250 * time.Millisecond
	// A provider that asks for a longer wait is out of quota, and a test run should say so at once.
	longestRetryAfter = time.Minute
	mostReplyBytes    = 16 << 20
)

var livePaths = map[API]string{Chat: "/chat/completions", Responses: "/responses", Anthropic: "/messages"}

// Compatible servers put a version anywhere in the path, as in /v1beta/openai and /api/paas/v4.
var versionInPath = regexp.MustCompile(`/v\d+\w*(/|$)`)

// address returns where an API is served.
func (l *Live) address(api API) (*url.URL, error) {
	base, err := expand(l.BaseURL)
	if err != nil {
		return nil, err
	}
	address := webAddress(base)
	if address == nil {
		return nil, errNotWebAddress
	}
	path := strings.TrimRight(address.Path, "/")
	for _, ending := range livePaths {
		path = strings.TrimSuffix(path, ending)
	}
	if api == Anthropic || !versionInPath.MatchString(path) {
		path = strings.TrimSuffix(path, "/v1") + "/v1"
	}
	address.Path = path + livePaths[api]
	return address, nil
}

// authorize adds the key and the configured headers.
func (l *Live) authorize(header http.Header) error {
	key, err := expand(l.APIKey)
	if err != nil {
		return err
	}
	header.Set("Content-Type", "application/json")
	header.Set("User-Agent", "tct")
	keyHeader, scheme := "Authorization", "Bearer "
	if l.Format() == anthropicFormat {
		keyHeader, scheme = "X-Api-Key", ""
		header.Set("Anthropic-Version", cmp.Or(header.Get("Anthropic-Version"), "2023-06-01"))
	}
	if key != "" {
		header.Set(keyHeader, scheme+key)
	}
	for name, written := range l.Headers {
		value, err := expand(written)
		if err != nil {
			return err
		}
		header.Set(name, value)
	}
	return nil
}

// post sends a request for the configured model, and again after a 429 or a 5xx.
// It returns the last response, whatever its status.
func (l *Live) post(ctx context.Context, api API, header http.Header, request *document.Value) (*http.Response, error) {
	address, err := l.address(api)
	if err != nil {
		return nil, err
	}
	if err := l.authorize(header); err != nil {
		return nil, err
	}
	name, err := expand(l.Model)
	if err != nil {
		return nil, err
	}
	if name != "" {
		request = request.With("model", document.NewString(name))
	}
	// No redirect is followed: net/http would pass x-api-key on to any host.
	client := &http.Client{Timeout: l.timeLimit(), CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	body := request.String()
	for retries := 0; ; retries++ {
		attempt, err := http.NewRequestWithContext(ctx, http.MethodPost, address.String(), strings.NewReader(body))
		if err != nil {
			return nil, l.unreachable(ctx, err)
		}
		attempt.Header = header
		response, err := client.Do(attempt)
		if err != nil {
			return nil, l.unreachable(ctx, err)
		}
		wait, again := backoff(response, retries)
		if !again {
			return response, nil
		}
		_ = response.Body.Close()
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
}

func (l *Live) timeLimit() time.Duration { return cmp.Or(l.Timeout, defaultLiveTimeout) }

func backoff(response *http.Response, retries int) (wait time.Duration, again bool) {
	asked := outcome.RetryAfter(response.Header.Get("Retry-After"))
	passing := response.StatusCode == http.StatusTooManyRequests || response.StatusCode >= http.StatusInternalServerError
	wait = firstBackoff << retries
	return max(asked, wait+rand.N(wait/4)), passing && retries < mostRetries && asked <= longestRetryAfter
}

// unreachable words a failure to get a response, or the whole of one.
func (l *Live) unreachable(ctx context.Context, err error) error {
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case errors.Is(err, context.DeadlineExceeded):
		return diag.T(`the live model did not answer within %s; its "timeout" allows more`, `真实模型未在 %s 内响应；可调大它的 "timeout"`, l.timeLimit())
	}
	if withAddress, ok := errors.AsType[*url.Error](err); ok {
		err = withAddress.Err
	}
	return diag.T("the live model at %s gave no answer: %s", "位于 %s 的真实模型没有响应：%s", l.mask(l.BaseURL), l.mask(err.Error()))
}

func (l *Live) readReply(ctx context.Context, response *http.Response) (string, error) {
	body, err := io.ReadAll(io.LimitReader(response.Body, mostReplyBytes+1))
	if err != nil {
		return "", l.unreachable(ctx, err)
	}
	if len(body) > mostReplyBytes {
		return "", diag.T("the live model's reply is larger than %d MiB", "真实模型的回复超过了 %d MiB", mostReplyBytes>>20)
	}
	return outcome.Text(body), nil
}

// refusal words a response that holds no turn.
func (l *Live) refusal(response *http.Response, body string) diag.Text {
	if target := response.Header.Get("Location"); target != "" {
		return diag.T(`the live model answered %s, to %s. Redirects are not followed, so that the key stays with "baseUrl"`,
			`真实模型返回了 %s，指向 %s。为使密钥只发往 "baseUrl"，不会跟随重定向`, response.Status, l.mask(target))
	}
	status := response.Status
	if wait := response.Header.Get("Retry-After"); wait != "" {
		status += " (Retry-After: " + wait + ")"
	}
	return diag.T("the live model answered %s: %s", "真实模型返回了 %s：%s", status, outcome.Excerpt(l.mask(body)))
}
