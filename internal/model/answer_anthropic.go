package model

import "github.com/go-json-experiment/json/jsontext"

func (a *answer) messageHead(out *output) {
	out.put(`{"id":"msg_tct_$","type":"message","role":"assistant","model":$,"content":[`, a.serial, a.model)
}

func (a *answer) writeMessage(out *output) {
	a.messageHead(out)
	if a.hasText {
		out.put(`{"type":"text","text":$}`, a.text)
	}
	for _, call := range a.calls {
		// Broken JSON cannot stand in a whole message, so it goes as a string.
		var input any = call.arguments
		if jsontext.Value(call.arguments).IsValid() {
			input = encoded(call.arguments)
		}
		out.comma()
		out.put(`{"type":"tool_use","id":$,"name":$,"input":$}`, call.id, call.name, input)
	}
	input, output := a.tokens()
	out.put(`],"stop_reason":$,"stop_sequence":null,"usage":{"input_tokens":$,"output_tokens":$}}`, a.finishReason("tool_use", "end_turn"), input, output)
}

func (a *answer) streamMessage(out *output) {
	event := func(name, template string, values ...any) {
		out.event(name)
		out.put(template, values...)
		out.put("}\n\n")
	}
	input, output := a.tokens()
	out.event("message_start")
	out.put(`,"message":`)
	a.messageHead(out)
	out.put(`],"stop_reason":null,"stop_sequence":null,"usage":{"input_tokens":$,"output_tokens":1}}}`+"\n\n", input)
	event("ping", "")
	index := 0
	finishBlock := func(text, delta string) {
		out.fragments(text, func(piece string) { event("content_block_delta", delta, index, piece) })
		event("content_block_stop", `,"index":$`, index)
		index++
	}
	if a.hasText {
		event("content_block_start", `,"index":0,"content_block":{"type":"text","text":""}`)
		finishBlock(a.text, `,"index":$,"delta":{"type":"text_delta","text":$}`)
	}
	for _, call := range a.calls {
		event("content_block_start", `,"index":$,"content_block":{"type":"tool_use","id":$,"name":$,"input":{}}`, index, call.id, call.name)
		finishBlock(call.arguments, `,"index":$,"delta":{"type":"input_json_delta","partial_json":$}`)
	}
	event("message_delta", `,"delta":{"stop_reason":$,"stop_sequence":null},"usage":{"output_tokens":$}`, a.finishReason("tool_use", "end_turn"), output)
	event("message_stop", "")
}
