package model

import (
	"slices"
	"strconv"
	"strings"

	"tct/internal/diag"
	"tct/internal/document"
)

// The ids of a scripted response and of its items are PREFIX, the turn, "_", a number, and for an item the response's serial.
// They say all that a later request needs, so the endpoint stores no responses.
const (
	responsePrefix = "resp_tct_"
	callItemPrefix = "fc_tct_"
	textItemPrefix = "msg_tct_"
)

// A storedTurn is a response that a request may continue.
type storedTurn struct {
	turn  int
	calls []string
}

func encodeID(prefix string, turn, number int) string {
	return prefix + strconv.Itoa(turn) + "_" + strconv.Itoa(number)
}

func (e *Endpoint) decodeID(prefix, id string) (turn, number int, ok bool) {
	rest, ok := strings.CutPrefix(id, prefix)
	fields := strings.SplitN(rest, "_", 3)
	if !ok || len(fields) < 2 {
		return 0, 0, false
	}
	turn, badTurn := strconv.Atoi(fields[0])
	number, badNumber := strconv.Atoi(fields[1])
	return turn, number, badTurn == nil && badNumber == nil && min(turn, number) >= 0 && turn < len(e.Turns)
}

func (e *Endpoint) storedResponse(id string) (storedTurn, bool) {
	if relayed, ok := e.relayed.Load(id); ok {
		return relayed.(storedTurn), true
	}
	turn, _, ok := e.decodeID(responsePrefix, id)
	if !ok {
		return storedTurn{}, false
	}
	stored := storedTurn{turn: turn}
	for _, call := range e.Turns[turn].Calls {
		stored.calls = append(stored.calls, call.ID)
	}
	return stored, true
}

// followStored corrects the turn of a Responses request, and finds the calls that it refers to.
func (e *Endpoint) followStored(q *request) diag.Text {
	q.turn -= e.splitTurns(q)
	var unknown diag.Text
	if id := q.body.Get("previous_response_id").Str(); id != "" {
		if stored, ok := e.storedResponse(id); ok {
			q.turn, q.storedCalls = q.turn+stored.turn+1, stored.calls
		} else {
			unknown = diag.T("The previous_response_id %q is no response of this model.", "previous_response_id %q 不是此模型给出的响应。", clipID(id))
		}
	}
	if q.body.Get("conversation").Type() > document.Null {
		unknown = diag.T(`A scripted model keeps no "conversation". Send the whole input, or previous_response_id.`,
			`脚本模型不保存 "conversation"。请发送完整的 input，或使用 previous_response_id。`)
	}
	for _, item := range q.messages {
		id := item.Get("id").Str()
		if item.Get("type").Str() != "item_reference" || strings.HasPrefix(id, textItemPrefix) {
			continue
		}
		if turn, index, ok := e.decodeID(callItemPrefix, id); ok && index < len(e.Turns[turn].Calls) {
			q.storedCalls = append(q.storedCalls, e.Turns[turn].Calls[index].ID)
		} else {
			unknown = diag.T("The item_reference %q is no item of this model.", "item_reference %q 不是此模型给出的条目。", clipID(id))
		}
	}
	if e.Upstream != nil {
		q.unverifiable = !unknown.IsZero()
		return diag.Text{}
	}
	return unknown
}

// splitTurns counts the turns that only seem to be new, because an agent put each output right after its call.
func (e *Endpoint) splitTurns(q *request) (count int) {
	isOutput := func(item *document.Value) bool { return item.Get("type").Str() == "function_call_output" }
	for i := 1; i < len(q.transcript.Calls); i++ {
		before, call := &q.transcript.Calls[i-1], &q.transcript.Calls[i]
		turnBefore, knownBefore := e.turnOfCall[before.ID]
		turn, known := e.turnOfCall[call.ID]
		if known && knownBefore && turn == turnBefore && before.Message < call.Message && call.Message <= len(q.messages) &&
			slices.ContainsFunc(q.messages[before.Message:call.Message], isOutput) {
			count++
		}
	}
	return count
}
