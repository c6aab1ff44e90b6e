package model

import (
	"cmp"
	"slices"
	"time"

	"tct/internal/diag"
)

// An answer is a scripted turn, made ready for one request.
type answer struct {
	*request
	serial  int
	created int
	model   string
	// hasText tells an empty text from none.
	hasText bool
	text    string
	calls   []answerCall
}

type answerCall struct{ id, name, arguments string }

func (e *Endpoint) answerTo(q *request) (a answer, mistake diag.Text) {
	if q.turn >= len(e.Turns) {
		return a, diag.T("The request asks for turn %d, but the script ends after turn %d. Stop the loop at an answer without calls, or add a turn.",
			"请求的是第 %d 轮，但脚本在第 %d 轮后就结束了。请在收到不含调用的回答时结束循环，或添加一轮。", q.turn+1, len(e.Turns))
	}
	turn := &e.Turns[q.turn]
	a = answer{request: q, serial: int(e.serial.Add(1)), created: int(time.Now().Unix()), model: cmp.Or(q.body.Get("model").Str(), defaultModel)}
	a.text = turn.Words(func() string { return q.lastResult(q.turn > 0 && e.Turns[q.turn-1].Reply != nil) })
	if turn.Reply != nil {
		a.text = *turn.Reply
	}
	a.hasText = a.text != "" || len(turn.Calls) == 0
	offered := q.offeredTools()
	for _, call := range turn.Calls {
		name := call.Name
		if e.Rename != nil && !slices.Contains(offered, name) {
			name = e.Rename(name, offered)
		}
		if !slices.Contains(offered, name) {
			return a, notOffered(q.turn, call.Name, offered)
		}
		a.calls = append(a.calls, answerCall{call.ID, name, call.ArgumentText()})
	}
	return a, mistake
}

func notOffered(turn int, name string, offered []string) diag.Text {
	has := diag.T("It offers none in this API's shape.", "请求没有以此 API 的格式提供任何工具。")
	if len(offered) > 0 {
		has = diag.T("It offers %s.", "请求提供的工具有 %s。", diag.List(offered, ", ", "、")).Then(diag.DidYouMean(diag.Near(name, offered)))
	}
	return diag.T(`Turn %d of the script calls %q, which is not in the request's "tools".`, `脚本的第 %d 轮调用了 %q，但请求的 "tools" 中没有它。`, turn+1, name).Then(has)
}

// breakArguments leaves the first half of each call's arguments.
func (a *answer) breakArguments() {
	for i, call := range a.calls {
		a.calls[i].arguments = cmp.Or(call.arguments[:runeEnd(call.arguments, len(call.arguments)/2)], "{")
	}
}

// tokens estimates the usage at four bytes a token.
func (a *answer) tokens() (input, output int) {
	size := len(a.text)
	for _, call := range a.calls {
		size += len(call.name) + len(call.arguments)
	}
	return a.size/4 + 1, size/4 + 1
}

func (a *answer) write() *output {
	out := newOutput()
	switch out.streams = a.body.Get("stream").Is(true); {
	case a.api == Chat && out.streams:
		a.streamChat(out)
	case a.api == Chat:
		a.writeChat(out)
	case a.api == Responses && out.streams:
		a.streamResponse(out)
	case a.api == Responses:
		a.writeResponse(out, true)
	case out.streams:
		a.streamMessage(out)
	default:
		a.writeMessage(out)
	}
	return out
}

// finishReason chooses between an API's words for a turn with calls and for one without.
func (a *answer) finishReason(called, ended string) string {
	if len(a.calls) > 0 {
		return called
	}
	return ended
}
