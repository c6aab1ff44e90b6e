package model

import (
	"slices"

	"tct/internal/diag"
	"tct/internal/document"
	"tct/internal/parser"
)

// pairingCodes are the parser's diagnostics for a transcript that a provider refuses.
var pairingCodes = []string{"unanswered-call", "orphan-result", "duplicate-id", "missing-id", "invalid-id", "misplaced-call", "wrong-format"}

// maxMistakes bounds a refusal's message. A wrong id makes two: a call with no result, and a result with no call.
const maxMistakes = 4

// checkPairing returns the mistakes in the request's calls and results.
// A live model may itself use an id again in a later turn, which is then no mistake of the agent's.
func (q *request) checkPairing(live bool) (mistakes diag.Text) {
	var found []diag.Text
	elsewhere := q.unverifiable || len(q.storedCalls) > 0 || q.body.Get("previous_response_id").Str() != ""
	for _, d := range q.transcript.Diagnostics {
		refused := d.Severity == diag.Error || d.Code == "duplicate-id" && !live
		if refused && slices.Contains(pairingCodes, d.Code) && (d.Code != "orphan-result" || !elsewhere) {
			found = append(found, d.Message.Then(d.Fix))
		}
	}
	if len(found) == 0 {
		found = slices.Concat(q.checkCalls(), q.checkResults())
	}
	if elsewhere && !q.unverifiable {
		found = append(found, q.checkStored()...)
	}
	for _, mistake := range found[:min(len(found), maxMistakes)] {
		mistakes = mistakes.Then(mistake)
	}
	return mistakes
}

// checkCalls adds what the parser lets pass in a pasted transcript: a last turn with no results, and arguments as an object.
func (q *request) checkCalls() (found []diag.Text) {
	answered := make([]bool, len(q.transcript.Calls))
	for _, result := range q.transcript.Results {
		if result.Call >= 0 {
			answered[result.Call] = true
		}
	}
	for i, call := range q.transcript.Calls {
		switch {
		case call.Format != string(q.api):
		case !answered[i]:
			found = append(found, diag.T("The call %q in message %d has no result. Send one for every call before asking for the next turn.",
				"第 %[2]d 条消息中的调用 %[1]q 没有结果。请先为每个调用给出结果，再请求下一轮。", clipID(call.ID), call.Message))
		case slices.ContainsFunc(call.Diagnostics, func(d diag.Diagnostic) bool { return d.Code == "object-arguments" }):
			found = append(found, diag.T("The arguments of the call %q in message %d are an object. Send them back as the string that they came in.",
				"第 %[2]d 条消息中调用 %[1]q 的参数是对象。请按收到时的字符串原样传回。", clipID(call.ID), call.Message))
		}
	}
	return found
}

func (q *request) checkResults() (found []diag.Text) {
	for _, result := range q.transcript.Results {
		switch kind := result.Content.Type(); {
		case result.CallID == "":
			found = append(found, diag.T("The result in message %d does not give the id of its call.", "第 %d 条消息中的结果没有给出对应调用的 id。", result.Message))
		case !isContent(result.Content) && (kind != document.Unset || q.api != Anthropic):
			found = append(found, diag.T("The result for %q in message %d must be a string or a list of content blocks. Encode other values as JSON text.",
				"第 %[2]d 条消息中 %[1]q 的结果必须是字符串或内容块列表。其他值请编码为 JSON 文本。", clipID(result.CallID), result.Message))
		}
	}
	return found
}

func isContent(v *document.Value) bool {
	untyped := func(block *document.Value) bool { return block.Get("type").Str() == "" }
	return v.Type() == document.String || v.Type() == document.Array && !slices.ContainsFunc(v.Items, untyped)
}

// checkStored pairs the results that have no call in the request with the calls that it refers to.
func (q *request) checkStored() (found []diag.Text) {
	waiting := make(map[string]bool, len(q.storedCalls))
	for _, id := range q.storedCalls {
		waiting[id] = true
	}
	if i := slices.IndexFunc(q.transcript.Calls, func(call parser.Call) bool { return waiting[call.ID] }); i >= 0 {
		return []diag.Text{diag.T("The id %q already belongs to a call of the previous response. Send only the new items.",
			"id %q 已被上一个响应中的调用使用。请只发送新增的条目。", clipID(q.transcript.Calls[i].ID))}
	}
	for _, result := range q.transcript.Results {
		switch awaited, known := waiting[result.CallID]; {
		case result.Call >= 0:
		case awaited:
			waiting[result.CallID] = false
		case known:
			found = append(found, diag.T("The call %q of the previous response has a second result in message %d.",
				"上一个响应中的调用 %q 在第 %d 条消息中有第二个结果。", clipID(result.CallID), result.Message))
		default:
			found = append(found, diag.T("The result for %q in message %d answers no call of the previous response.",
				"第 %[2]d 条消息中 %[1]q 的结果不对应上一个响应中的任何调用。", clipID(result.CallID), result.Message))
		}
	}
	for _, id := range q.storedCalls {
		if waiting[id] {
			found = append(found, diag.T("The call %q of the previous response has no result. Send a function_call_output with that call_id.",
				"上一个响应中的调用 %q 没有结果。请发送带有该 call_id 的 function_call_output。", clipID(id)))
		}
	}
	return found
}

func clipID(id string) string { return diag.Clip(id, 100) }
