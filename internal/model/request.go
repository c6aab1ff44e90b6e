package model

import (
	"cmp"
	"slices"
	"strings"

	"tct/internal/diag"
	"tct/internal/document"
	"tct/internal/parser"
)

// A request is an agent's request that has been read.
type request struct {
	api  API
	size int
	body *document.Value
	// messages are the messages, or the input items of Responses.
	messages   []*document.Value
	transcript parser.Reply
	turn       int
	// storedCalls are the ids of calls that the request refers to without holding them.
	storedCalls []string
	// unverifiable means that the request refers to turns that only a live provider knows.
	unverifiable bool
}

// readRequest also returns the first mistake for which the provider would refuse the request.
func (e *Endpoint) readRequest(api API, text string) (q request, mistake diag.Text) {
	body, err := document.ParseJSON(text)
	if err != nil {
		return q, diag.T("The request's body is not JSON: %v", "请求体不是 JSON：%v", err)
	}
	q = request{api: api, size: len(text), body: body}
	history := body.Get(api.historyKey())
	if mistake = q.takeMessages(history); !mistake.IsZero() {
		return q, mistake
	}
	if slices.ContainsFunc(q.messages, mayHoldCallOrResult) {
		// The tools are often most of a request, and pairing does not need them read again.
		q.transcript = parser.Read(`{"messages":`+text[history.Span.Start:history.Span.End]+"}", parser.Options{Format: string(api)})
		q.turn = q.transcript.Turns
	}
	if api == Responses {
		if mistake = e.followStored(&q); !mistake.IsZero() {
			return q, mistake
		}
	}
	return q, q.checkPairing(e.Upstream != nil)
}

func (api API) historyKey() string {
	if api == Responses {
		return "input"
	}
	return "messages"
}

func (q *request) takeMessages(history *document.Value) diag.Text {
	q.messages = history.List()
	switch {
	case q.api == Responses && history.Type() == document.String:
		q.messages = []*document.Value{document.NewObject(document.Pair("role", document.NewString("user")), document.Pair("content", history))}
	case q.api == Responses && cmp.Or(q.body.Get("previous_response_id"), q.body.Get("prompt")).Type() > document.Null:
	case len(q.messages) == 0:
		return diag.T("The request needs %q, a list of at least one message.", "请求需要 %q，即至少包含一条消息的列表。", q.api.historyKey())
	}
	for i, message := range q.messages {
		role := message.Get("role").Str()
		switch {
		case message.Kind != document.Object, role == "" && q.api != Responses:
			return diag.T(`Message %d is not an object with a "role".`, `第 %d 条消息不是带有 "role" 的对象。`, i+1)
		case role == "tool" && q.api != Chat:
			return diag.T(`Message %d has the role "tool", which only Chat Completions has.`, `第 %d 条消息的角色是 "tool"，只有 Chat Completions 才有此角色。`, i+1)
		}
	}
	return diag.Text{}
}

// mayHoldCallOrResult is false for a bare prompt, which needs no pairing.
func mayHoldCallOrResult(message *document.Value) bool {
	role := message.Get("role").Str()
	return role != "user" && role != "system" && role != "developer" || len(message.Members) != 2 || message.Get("content").Type() != document.String
}

// offeredTools returns the names in the request's tools.
func (q *request) offeredTools() []string {
	tools := q.body.Get("tools").List()
	names := make([]string, 0, len(tools))
	for _, tool := range tools {
		if q.api == Chat {
			tool = tool.Get("function")
		}
		if name := tool.Get("name").Str(); name != "" {
			names = append(names, name)
		}
	}
	return names
}

// lastResult returns the text of the last result. An agent that got a call as text answers in a user message.
func (q *request) lastResult(calledInText bool) string {
	if results := q.transcript.Results; len(results) > 0 && !calledInText {
		return ContentText(results[len(results)-1].Content)
	}
	for _, message := range slices.Backward(q.messages) {
		if message.Get("role").Str() == "user" {
			return ContentText(message.Get("content"))
		}
	}
	return ""
}

// ContentText returns a string, or the texts of a list of blocks.
func ContentText(content *document.Value) string {
	var texts []string
	for _, block := range content.List() {
		if text := block.Get("text"); text != nil {
			texts = append(texts, text.Plain())
		}
	}
	return content.Str() + strings.Join(texts, "\n")
}
