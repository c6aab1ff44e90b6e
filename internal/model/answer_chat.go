package model

func (a *answer) chatHead(out *output, object encoded) {
	out.put(`{"id":"chatcmpl-tct$","object":"$","created":$,"model":$,"choices":[`, a.serial, object, a.created, a.model)
}

func (a *answer) chatUsage(out *output) {
	input, output := a.tokens()
	out.put(`],"usage":{"prompt_tokens":$,"completion_tokens":$,"total_tokens":$}}`, input, output, input+output)
}

func (a *answer) writeChat(out *output) {
	a.chatHead(out, "chat.completion")
	out.put(`{"index":0,"message":{"role":"assistant","refusal":null,"content":`)
	if a.hasText {
		out.put("$", a.text)
	} else {
		out.put("null")
	}
	if len(a.calls) > 0 {
		out.put(`,"tool_calls":[`)
		for _, call := range a.calls {
			out.comma()
			out.put(`{"id":$,"type":"function","function":{"name":$,"arguments":$}}`, call.id, call.name, call.arguments)
		}
		out.put("]")
	}
	out.put(`},"logprobs":null,"finish_reason":$}`, a.finishReason("tool_calls", "stop"))
	a.chatUsage(out)
}

func (a *answer) streamChat(out *output) {
	out.put("data: ")
	a.chatHead(out, "chat.completion.chunk")
	head := encoded(out.String())
	out.Reset()
	withUsage, tail := a.body.Get("stream_options", "include_usage").Is(true), encoded("]}\n\n")
	if withUsage {
		tail = "],\"usage\":null}\n\n"
	}
	delta := func(template string, values ...any) {
		out.put(`${"index":0,"delta":`, head)
		out.put(template, values...)
		out.put(`,"logprobs":null,"finish_reason":null}$`, tail)
	}
	if a.hasText {
		delta(`{"role":"assistant","content":"","refusal":null}`)
	} else {
		delta(`{"role":"assistant","content":null,"refusal":null}`)
	}
	out.fragments(a.text, func(piece string) { delta(`{"content":$}`, piece) })
	for i, call := range a.calls {
		delta(`{"tool_calls":[{"index":$,"id":$,"type":"function","function":{"name":$,"arguments":""}}]}`, i, call.id, call.name)
		out.fragments(call.arguments, func(piece string) { delta(`{"tool_calls":[{"index":$,"function":{"arguments":$}}]}`, i, piece) })
	}
	out.put(`${"index":0,"delta":{},"logprobs":null,"finish_reason":$}$`, head, a.finishReason("tool_calls", "stop"), tail)
	if withUsage {
		out.put("$", head)
		a.chatUsage(out)
		out.put("\n\n")
	}
	out.put("data: [DONE]\n\n")
}
