package model

import (
	"io"
	"net/http"
	"sync/atomic"

	"tct/internal/diag"
	"tct/internal/document"
)

// Only these of an agent's headers go on. The rest are its stand-in key, or describe the hop to the endpoint.
var forwardedHeaders = []string{"Accept", "Anthropic-Version", "Anthropic-Beta", "Openai-Beta"}

// Forward passes an agent's own request on, with the real key and the configured model, and relays the response as it arrives.
func (l *Live) Forward(w http.ResponseWriter, r *http.Request, api API, body string) {
	if (api == Anthropic) != (l.Format() == anthropicFormat) {
		refuseForward(w, http.StatusBadRequest, diag.T(`the agent asked %s, but the live model has "api: %s". Requests are not translated between providers`,
			`智能体请求了 %s，但真实模型的设置是 "api: %s"。请求不会在不同提供商之间转换`, r.URL.Path, l.Format()))
		return
	}
	request, err := document.ParseJSON(body)
	if err != nil || request.Kind != document.Object {
		refuseForward(w, http.StatusBadRequest, diag.T("the request's body is not a JSON object", "请求体不是 JSON 对象"))
		return
	}
	header := http.Header{}
	for _, name := range forwardedHeaders {
		for _, value := range r.Header.Values(name) {
			header.Add(name, value)
		}
	}
	response, err := l.post(r.Context(), api, header, request)
	if err != nil {
		refuseForward(w, http.StatusBadGateway, err)
		return
	}
	defer func() { _ = response.Body.Close() }()
	w.Header().Set("Content-Type", response.Header.Get("Content-Type"))
	if response.StatusCode == http.StatusOK {
		relayBody(w, response.Body)
		return
	}
	reply, err := l.readReply(r.Context(), response)
	switch {
	case err != nil:
		refuseForward(w, http.StatusBadGateway, err)
	case response.StatusCode < http.StatusBadRequest:
		refuseForward(w, http.StatusBadGateway, l.refusal(response, reply))
	default:
		failForward(w, response.StatusCode, l.mask(reply))
	}
}

// ForwardUpToLimit returns [Live.Forward] for one run of an agent. It refuses the requests past the turn limit, since each costs money.
func (l *Live) ForwardUpToLimit() func(w http.ResponseWriter, r *http.Request, api API, body string) {
	var asked atomic.Int64
	return func(w http.ResponseWriter, r *http.Request, api API, body string) {
		if asked.Add(1) > int64(l.TurnLimit()) {
			refuseForward(w, http.StatusBadRequest, diag.T("the agent asked for more than %d turns (maxTurns)", "智能体请求的轮数超过了 %d（maxTurns）", l.TurnLimit()))
			return
		}
		l.Forward(w, r, api, body)
	}
}

// relayBody flushes each piece, so that a stream stays one.
func relayBody(w http.ResponseWriter, body io.Reader) {
	if _, err := io.Copy(flushingWriter{w}, body); err != nil {
		panic(http.ErrAbortHandler) // or else the agent would take half a reply for a whole one
	}
}

type flushingWriter struct{ w http.ResponseWriter }

func (f flushingWriter) Write(piece []byte) (int, error) {
	written, err := f.w.Write(piece)
	_ = http.NewResponseController(f.w).Flush()
	return written, err
}

// refuseForward answers with an error that both providers' clients read.
func refuseForward(w http.ResponseWriter, status int, cause error) {
	kind := "api_error"
	if status == http.StatusBadRequest {
		kind = "invalid_request_error"
	}
	detail := document.NewObject(textMember("type", kind), textMember("message", cause.Error()))
	w.Header().Set("Content-Type", "application/json")
	failForward(w, status, document.NewObject(textMember("type", "error"), document.Pair("error", detail)).String())
}

func failForward(w http.ResponseWriter, status int, body string) {
	w.Header().Set("X-Should-Retry", "false") // the official clients would multiply the retries already made
	w.WriteHeader(status)
	_, _ = io.WriteString(w, body)
}
