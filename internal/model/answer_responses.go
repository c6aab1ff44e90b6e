package model

import (
	"strconv"
)

const (
	textPart = `{"type":"output_text","text":$,"annotations":[],"logprobs":[]}`
	textItem = `{"id":$,"type":"message","status":"completed","role":"assistant","content":[` + textPart + `]}`
	callItem = `{"id":$,"type":"function_call","status":$,"call_id":$,"name":$,"arguments":$}`
)

func (a *answer) itemID(prefix string, index int) string {
	return encodeID(prefix, a.turn, index) + "_" + strconv.Itoa(a.serial)
}

// writeResponse writes the response as it ends, or as it begins.
func (a *answer) writeResponse(out *output, completed bool) {
	out.put(`{"id":$,"object":"response","created_at":$,"model":$,"error":null,"incomplete_details":null,"parallel_tool_calls":true,"metadata":{},`,
		encodeID(responsePrefix, a.turn, a.serial), a.created, a.model)
	for _, echo := range [...][2]string{
		{"previous_response_id", "null"}, {"instructions", "null"}, {"temperature", "1"}, {"top_p", "1"}, {"tool_choice", `"auto"`}, {"tools", "[]"},
	} {
		sent := echo[1]
		if value := a.body.Get(echo[0]); value != nil {
			sent = value.String()
		}
		out.put("$:$,", echo[0], encoded(sent))
	}
	if !completed {
		out.put(`"status":"in_progress","output":[],"usage":null}`)
		return
	}
	out.put(`"status":"completed","output":[`)
	if a.hasText {
		out.put(textItem, a.itemID(textItemPrefix, 0), a.text)
	}
	for i, call := range a.calls {
		out.comma()
		out.put(callItem, a.itemID(callItemPrefix, i), "completed", call.id, call.name, call.arguments)
	}
	input, output := a.tokens()
	out.put(`],"usage":{"input_tokens":$,"input_tokens_details":{"cached_tokens":0},"output_tokens":$,"output_tokens_details":{"reasoning_tokens":0},"total_tokens":$}}`,
		input, output, input+output)
}

func (a *answer) streamResponse(out *output) {
	responseEvent := func(name string, completed bool) {
		out.event(name)
		out.put(`,"sequence_number":$,"response":`, out.events-1)
		a.writeResponse(out, completed)
		out.put("}\n\n")
	}
	index := 0
	event := func(name, template string, values ...any) {
		out.event(name)
		out.put(`,"sequence_number":$,"output_index":$,`, out.events-1, index)
		out.put(template, values...)
		out.put("}\n\n")
	}
	responseEvent("response.created", false)
	responseEvent("response.in_progress", false)
	if a.hasText {
		const inPart = `"item_id":$,"content_index":0,`
		id := a.itemID(textItemPrefix, 0)
		event("response.output_item.added", `"item":{"id":$,"type":"message","status":"in_progress","role":"assistant","content":[]}`, id)
		event("response.content_part.added", inPart+`"part":`+textPart, id, "")
		out.fragments(a.text, func(piece string) { event("response.output_text.delta", inPart+`"delta":$,"logprobs":[]`, id, piece) })
		event("response.output_text.done", inPart+`"text":$,"logprobs":[]`, id, a.text)
		event("response.content_part.done", inPart+`"part":`+textPart, id, a.text)
		event("response.output_item.done", `"item":`+textItem, id, a.text)
		index++
	}
	for i, call := range a.calls {
		id := a.itemID(callItemPrefix, i)
		event("response.output_item.added", `"item":`+callItem, id, "in_progress", call.id, call.name, "")
		out.fragments(call.arguments, func(piece string) {
			event("response.function_call_arguments.delta", `"item_id":$,"delta":$`, id, piece)
		})
		event("response.function_call_arguments.done", `"item_id":$,"name":$,"arguments":$`, id, call.name, call.arguments)
		event("response.output_item.done", `"item":`+callItem, id, "completed", call.id, call.name, call.arguments)
		index++
	}
	responseEvent("response.completed", true)
}
