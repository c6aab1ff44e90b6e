package parser

import (
	"slices"

	"tct/internal/diag"
)

func wrongStart(written string, start marker) diag.Diagnostic {
	return failure("wrong-marker", start.Span,
		diag.T("%s is not a start marker, so this block would not be seen.", "%s 不是开始标记，此块不会被识别。", written),
		diag.T("Start the block with exactly %s and end it with %s.", "请严格以 %s 开始此块，并以 %s 结束。", start.spelling(), start.closer()))
}

func wrongEnd(written string, start marker, at diag.Span) diag.Diagnostic {
	return failure("wrong-marker", at,
		diag.T("%s does not end a block that starts with %s.", "%s 不能结束以 %s 开始的块。", written, start.spelling()),
		diag.T("Write exactly %s.", "请严格写成 %s。", start.closer()))
}

func missingStart(end marker) diag.Diagnostic {
	return failure("missing-start", end.Span,
		diag.T("This end marker has no start marker.", "此结束标记没有对应的开始标记。"),
		diag.T("Put %s before the first field.", "请在第一个字段之前加上 %s。", marker{escape: end.escape}.spelling()))
}

func missingEnd(start marker) diag.Diagnostic {
	return failure("missing-end", start.Span,
		diag.T("This block is still open when the next one starts.", "下一个块开始时，此块尚未结束。"),
		diag.T("Put %s after its last field.", "请在它的最后一个字段之后加上 %s。", start.closer()))
}

func truncatedBlock(start marker) diag.Diagnostic {
	return failure("truncated", start.Span,
		diag.T("The text ends before this block does.", "此块尚未结束，文本就结束了。"),
		diag.T("End the block with %s. If the reply was cut off, raise the model's output limit.", "请用 %s 结束此块。如果回复被截断，请调高模型的输出上限。", start.closer()))
}

func truncatedValue(key string, open fence) diag.Diagnostic {
	return failure("truncated", open.Span,
		diag.T("The text ends inside the value of %q.", "文本在 %q 的值中间结束了。", excerpt(key)),
		diag.T("Close the value with %s and end the block. If the reply was cut off, raise the model's output limit.", "请用%s闭合该值并结束此块。如果回复被截断，请调高模型的输出上限。", open.pair.close))
}

func unclosedValue(key string, open fence) diag.Diagnostic {
	return failure("unclosed-value", open.Span,
		diag.T("The value of %q is never closed.", "%q 的值没有闭合。", excerpt(key)),
		diag.T("Put 「末」 at its end. A value that holds a marker or a fence needs 「始ESCAPE」…「末ESCAPE」.", "请在值的末尾加上「末」。含有标记或定界符的值须用「始ESCAPE」…「末ESCAPE」。"))
}

func fenceInValue(key string, at diag.Span) diag.Diagnostic {
	return failure("unclosed-value", at,
		diag.T("The value of %q is still open at this 「始」.", "到这个「始」时，%q 的值尚未闭合。", excerpt(key)),
		diag.T("Close the value with 「末」 first, or put it in 「始ESCAPE」…「末ESCAPE」 if this 「始」 is part of it.", "请先用「末」闭合该值；如果这个「始」是值的一部分，请改用「始ESCAPE」…「末ESCAPE」。"))
}

func nestedFence(key, inner string, open fence) diag.Diagnostic {
	return warning("nested-fence", open.Span,
		diag.T("The value of %q holds %s, which is read as part of it.", "%q 的值中含有%s，它被当作值的一部分。", excerpt(key), inner),
		diag.T("If another field starts there, close this value with %s first.", "如果那里是另一个字段的开头，请先用%s闭合此值。", open.pair.close))
}

func fullWidthColon(key string, at diag.Span) diag.Diagnostic {
	return failure("full-width-colon", at,
		diag.T("The colon after %q is full-width, so the field would be lost.", "%q 后面是全角冒号，该字段会被丢弃。", excerpt(key)),
		diag.T(`Replace "：" with ":".`, `请把 "：" 改为半角的 ":"。`))
}

func duplicateKey(f field) diag.Diagnostic {
	fix := diag.T("Keep one of them. To pass several values, write one JSON array.", "请只保留一个。如需传多个值，请写成一个 JSON 数组。")
	if f.key == toolKey || f.key == commandKey {
		fix = diag.T("Give each call a block of its own, or number them: command1, command2.", "请为每个调用单独写一个块，或加上编号：command1、command2。")
	}
	return failure("duplicate-key", f.keySpan, diag.T("%q is given more than once.", "%q 出现了不止一次。", excerpt(f.key)), fix)
}

// missingName points at the key that was probably meant for tool_name, if there is one.
func missingName(start marker, fields []field) diag.Diagnostic {
	message := diag.T("The block has no tool_name.", "此块缺少 tool_name。")
	keys := make([]string, len(fields))
	for i, f := range fields {
		keys[i] = f.key
	}
	if near := diag.Near(toolKey, keys); len(near) > 0 {
		return failure("missing-name", fields[slices.Index(keys, near[0])].keySpan, message,
			diag.T("If %q names the tool, rename it to tool_name.", "如果 %q 指的是工具名，请把它改为 tool_name。", excerpt(near[0])))
	}
	return failure("missing-name", start.Span, message,
		diag.T("Add tool_name:「始」…「末」 with the tool's id.", "请加上 tool_name:「始」…「末」，并填入工具 ID。"))
}

func emptyName(name field) diag.Diagnostic {
	return failure("missing-name", name.keySpan,
		diag.T("tool_name is empty.", "tool_name 为空。"),
		diag.T("Put the tool's id between its fences.", "请在定界符之间填入工具 ID。"))
}

func commandInBatch(command field, numbered string) diag.Diagnostic {
	return failure("mixed-batch", command.keySpan,
		diag.T("command stands beside %s, so it is unclear which calls are meant.", "command 与 %s 同时出现，无法确定要执行哪些调用。", excerpt(numbered)),
		diag.T("Number every command (command1, command2), or write one block for each call.", "请给每个 command 都加上编号（command1、command2），或为每个调用单独写一个块。"))
}

func batchTooLarge(start marker, calls int) diag.Diagnostic {
	return failure("batch-too-large", start.Span,
		diag.T("Copying the unnumbered fields into %d calls would make this block over %d times its size.", "把未编号的字段复制到 %d 个调用中，会使此块超过原大小的 %d 倍。", calls, maxBatchGrowth),
		diag.T("Split it into blocks of at most %d commands.", "请把它拆成多个块，每块最多 %d 个 command。", maxBatchGrowth))
}
