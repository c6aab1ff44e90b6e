package parser

import (
	"strings"

	"tct/internal/diag"
)

// whyUnseen explains why no block of the runtime's overlaps one that the default reading found.
func (s *dialectScan) whyUnseen(block diag.Span) diag.Diagnostic {
	name := s.dialect.Name()
	m, ok := markerAt(s.text, block.Start)
	if !ok {
		m.Span = block
	}
	switch hidden := s.hides(block.Start); {
	case hidden && s.dialect == AIO:
		return warning("in-code-fence", m.Span,
			diag.T("AIO Hub skips this block, since it is in a code fence or between backticks.", "此块位于代码块内或反引号之间，AIO Hub 会跳过它。"),
			diag.T("To run it, remove the backticks around it.", "如需执行，请删除它前后的反引号。"))
	case hidden:
		return warning("in-reasoning", m.Span,
			diag.T("VCPToolBox cuts this block out as reasoning, which any <think> tag starts, even in code or in a value.", "VCPToolBox 会把此块当作思考过程删去：任何 <think> 标签都会开启思考，即使它在代码或值中。"),
			diag.T("To run it, close the tag with </think> before the block.", "如需执行，请在此块之前用 </think> 闭合该标签。"))
	case s.unclosed.End > 0 && block.Start <= s.unclosed.Start && s.unclosed.End <= block.End:
		return s.neverEnds()
	case s.unclosed.End > 0 && s.unclosed.Start < block.Start:
		return failure("not-reached", m.Span,
			diag.T("%s stops at an earlier block that never ends, and does not reach this one.", "%s 在前面一个没有结束的块处停止解析，读不到此块。", name),
			diag.T("Close that block's values, and give it its end marker.", "请闭合那个块中的值，并为它加上结束标记。"))
	case m.ends:
		return failure("missing-start", m.Span,
			diag.T("%s passes over an end marker that has no start marker.", "%s 会略过没有开始标记的结束标记。", name), missingStart(m).Fix)
	}
	return failure("wrong-marker", m.Span,
		diag.T("%s does not take %s for the start of a block.", "%s 不会把 %s 当作块的开始。", name, excerpt(s.text[m.Start:m.End])),
		diag.T("Write exactly %s and %s.", "请严格写成 %s 和 %s。", startMarker, endMarker))
}

func (s *dialectScan) neverEnds() diag.Diagnostic {
	start := marker{escape: strings.HasPrefix(s.text[s.unclosed.Start:], escapeStartMarker)}
	fix := diag.T("End the block with %s.", "请用 %s 结束此块。", start.closer())
	if s.dialect == Toolbox {
		fix = fix.Then(diag.T("One that follows an open 「始ESCAPE」 or <think> does not count.", "位于未闭合的「始ESCAPE」或 <think> 之后的结束标记不算数。"))
	}
	return failure("truncated", s.unclosed,
		diag.T("%s finds no end to this block, so it drops it and reads no further.", "%s 找不到此块的结尾，会丢弃它并停止解析。", s.dialect.Name()), fix)
}

func (s *dialectScan) mergedBlock(at diag.Span) diag.Diagnostic {
	return warning("merged-block", at,
		diag.T("%s reads this as part of the block before it.", "%s 会把这里当作前一个块的一部分。", s.dialect.Name()),
		diag.T("End that block first, with its values closed.", "请先闭合前一个块中的值并结束该块。"))
}

func (s *dialectScan) noToolName(start diag.Span) diag.Diagnostic {
	return failure("missing-name", start,
		diag.T("%s finds no tool_name in this block.", "%s 在此块中找不到 tool_name。", s.dialect.Name()),
		diag.T("Write it exactly as tool_name:「始」…「末」, with the tool's id.", "请严格写成 tool_name:「始」…「末」，并填入工具 ID。"))
}

func aioNoCommand(start diag.Span) diag.Diagnostic {
	return failure("missing-command", start,
		diag.T("AIO Hub fails a block that has no command.", "没有 command 的块在 AIO Hub 中会失败。"),
		diag.T("Add command:「始」…「末」 with the method's name.", "请加上 command:「始」…「末」，并填入方法名。"))
}

func aioUnclosedValue(key string, at diag.Span) diag.Diagnostic {
	return failure("unclosed-value", at,
		diag.T("AIO Hub fails this block, since the value of %q is still open at the first end marker.", "到第一个结束标记时 %q 的值尚未闭合，此块在 AIO Hub 中会失败。", excerpt(key)),
		diag.T("Close the value. If it holds an end marker, put the block between %s and %s.", "请闭合该值。如果值中含有结束标记，请把此块放在 %s 和 %s 之间。", escapeStartMarker, escapeEndMarker))
}

func aioTrailingText(text string, at diag.Span) diag.Diagnostic {
	return failure("stray-text", at,
		diag.T("AIO Hub fails this block, since %q follows the last field that it can read.", "在它能读取的最后一个字段之后还有 %q，此块在 AIO Hub 中会失败。", excerpt(text)),
		diag.T("Remove that text, or write it as key:「始」…「末」 with an ASCII key and no space before the colon.", "请删除这段文本，或把它写成 key:「始」…「末」，键名用 ASCII 字符，冒号前不留空格。"))
}
