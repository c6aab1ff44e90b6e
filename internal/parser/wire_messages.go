package parser

import (
	"tct/internal/diag"
	"tct/internal/document"
)

func asNote(d diag.Diagnostic) diag.Diagnostic {
	d.Severity = diag.Note
	return d
}

func severalChoices(at diag.Span) diag.Diagnostic {
	return warning("several-choices", at,
		diag.T("The response has several choices. The calls of all are listed, but an agent runs those of one.", "此响应包含多个候选。这里列出了全部调用，但智能体只会执行其中一个候选的调用。"),
		diag.T("Ask for one choice, or paste one alone.", "请只请求一个候选，或只粘贴其中一个。"))
}

func serverTool(kind *document.Value) diag.Diagnostic {
	return asNote(warning("server-tool", kind.Span,
		diag.T("This %s is for a tool built into the provider, so it is not listed as a call.", "此 %s 针对的是服务商的内置工具，因此不列为调用。", excerpt(kind.Text)), diag.Text{}))
}

func namespaced(namespace *document.Value) diag.Diagnostic {
	return asNote(warning("namespace", namespace.Span,
		diag.T("The call is in the namespace %q. The tool is looked up by its name alone.", "此调用位于命名空间 %q 中。查找工具时只使用其名称。", excerpt(namespace.Text)), diag.Text{}))
}

func objectArguments(at diag.Span) diag.Diagnostic {
	return warning("object-arguments", at,
		diag.T("The arguments are an object, where this format has JSON in a string. Not every client accepts that.", "参数是对象，而此格式要求的是包含 JSON 的字符串。并非所有客户端都能接受。"),
		diag.T("Encode the object as a string.", "请把该对象编码成字符串。"))
}

func leakedCall(format string, at diag.Span) diag.Diagnostic {
	return warning("leaked-call", at,
		diag.T("This %s call came back as the message's text, so a client that reads the call fields will not run it.", "此 %s 调用是作为消息文本返回的，只读取调用字段的客户端不会执行它。", format),
		diag.T("Turn on the server's tool-call parser for this model.", "请在服务端为此模型启用工具调用解析器。"))
}

func unfinishedStream(at diag.Span) diag.Diagnostic {
	return warning("unfinished-stream", at,
		diag.T("The stream stops after this event without saying that it is finished, so more may have followed.", "流在此事件后停止，却没有结束标记，后面可能还有内容。"),
		diag.T("Capture the stream to its end, or check for a dropped connection.", "请捕获完整的流，或检查连接是否中断。"))
}

func stoppedEarly(reason *document.Value) diag.Diagnostic {
	return warning("stopped-early", reason.Span,
		diag.T("The model was stopped before it finished (%s), so calls may be missing.", "模型在完成之前被中止（%s），可能缺少调用。", reason.Text),
		diag.T("Raise the output limit if it ran out of tokens; otherwise change the request.", "如果是 token 用尽，请提高输出上限；否则请修改请求。"))
}

func missingCall(reason *document.Value) diag.Diagnostic {
	return warning("missing-call", reason.Span,
		diag.T("The finish reason is %s, but the message holds no call.", "结束原因是 %s，但消息中没有调用。", reason.Text),
		diag.T("Check whether the server's tool-call parser dropped it.", "请检查服务端的工具调用解析器是否丢弃了它。"))
}

func strayChunk(at diag.Span) diag.Diagnostic {
	return failure("truncated", at,
		diag.T("These arguments continue a call whose start is not in the text.", "这些参数属于某个调用，但文本中没有该调用的开头。"),
		diag.T("Capture the stream from its first event.", "请从第一个事件开始捕获流。"))
}

func callOutsideTurn(p *wirePart) diag.Diagnostic {
	return failure("misplaced-call", p.span,
		diag.T("Message %d holds a call but is not the assistant's.", "第 %d 条消息包含调用，但它不是助手的消息。", p.number),
		diag.T("Move the call into an assistant message.", "请把调用移到助手消息中。"))
}

// callLabel names a call or result by its id, else by its tool.
func callLabel(p *wirePart) string {
	if p.id != "" {
		return excerpt(p.id)
	}
	return excerpt(p.name.Str())
}

func unansweredCall(call *wirePart, where diag.Text) diag.Diagnostic {
	return failure("unanswered-call", call.span,
		diag.T("The call %q in message %d has no result.", "第 %[2]d 条消息中的调用 %[1]q 没有结果。", callLabel(call), call.number),
		diag.T("Give it a result %s, or remove the call.", "请%s给出它的结果，或删除此调用。", where))
}

func textBeforeResult(result *wirePart) diag.Diagnostic {
	return failure("unanswered-call", result.span,
		diag.T("In message %d, other content comes before the result for %q, so the call counts as unanswered.", "第 %d 条消息中，%q 的结果之前还有其他内容，因此该调用被视为没有结果。", result.number, callLabel(result)),
		diag.T("Put all tool_result blocks first in the message.", "请把所有 tool_result 块放在消息的最前面。"))
}

func orphanResult(result *wirePart, where diag.Text) diag.Diagnostic {
	message := diag.T("The result for %q in message %d answers no call that awaits one.", "第 %[2]d 条消息中 %[1]q 的结果没有对应的待答调用。", callLabel(result), result.number)
	if callLabel(result) == "" {
		message = diag.T("The result in message %d names no call that awaits one.", "第 %d 条消息中的结果没有指明任何待答调用。", result.number)
	}
	return failure("orphan-result", result.span, message,
		diag.T("Remove it, or restore its call: a result belongs %s.", "请删除它，或恢复对应的调用：结果应当%s给出。", where))
}

func repeatedID(call, first *wirePart) diag.Diagnostic {
	return failure("duplicate-id", call.span,
		diag.T("The id %q in message %d already belongs to a call in message %d.", "第 %[2]d 条消息中的 id %[1]q 已被第 %[3]d 条消息中的调用使用。", callLabel(call), call.number, first.number),
		diag.T("Give every call an id of its own.", "请为每个调用使用不同的 id。"))
}

func secondResult(result *wirePart) diag.Diagnostic {
	return failure("duplicate-id", result.span,
		diag.T("Message %d gives a second result for %q.", "第 %d 条消息再次给出了 %q 的结果。", result.number, callLabel(result)),
		diag.T("Keep one result for each call.", "每个调用只保留一个结果。"))
}

func missingID(call *wirePart) diag.Diagnostic {
	return failure("missing-id", call.span,
		diag.T("The call %q in message %d has no id, so no result can cite it.", "第 %[2]d 条消息中的调用 %[1]q 没有 id，结果无法引用它。", callLabel(call), call.number),
		diag.T("Give the call an id, and its result the same one.", "请为调用指定 id，并在结果中使用同一个 id。"))
}

func invalidID(call *wirePart, provider, pattern string) diag.Diagnostic {
	return failure("invalid-id", call.span,
		diag.T("%s refuses the id %q in message %d: it must match %s.", "%[1]s 会拒绝第 %[3]d 条消息中的 id %[2]q：它必须匹配 %[4]s。", provider, callLabel(call), call.number, pattern),
		diag.T("Rewrite the id in both the call and its result.", "请同时改写调用和结果中的 id。"))
}

func missingSignature(call *wirePart) diag.Diagnostic {
	return warning("missing-signature", call.span,
		diag.T("The call %q in message %d has no thoughtSignature, which Gemini 3 requires in the current turn.", "第 %[2]d 条消息中的调用 %[1]q 没有 thoughtSignature，而 Gemini 3 要求当前轮次必须带上它。", callLabel(call), call.number),
		diag.T("Send the model's parts back exactly as they came.", "请把模型返回的 parts 原样传回。"))
}
