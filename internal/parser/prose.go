package parser

import (
	"strings"

	"tct/internal/diag"
)

// A setting is the kind of prose that a call stands in.
type setting uint8

const (
	inAnswer setting = iota
	inCodeFence
	inReasoning
)

// A textFormat finds and reads the calls of one format. The walk decides which of them count.
type textFormat interface {
	// next returns the offset of the first marker at or after from, or the length of the text.
	next(from int) int
	// read takes what starts at that marker, up to limit at most, and returns where prose resumes.
	read(at, limit int, where setting) int
}

// A proseWalk follows code fences, inline code and reasoning spans in the text between calls.
type proseWalk struct {
	text                               string
	format                             textFormat
	ticks, angles, brackets, lineBreak byteFinder
	// lastRuns holds the last backtick run of each length on the line that ends at lastRunsEnd.
	lastRuns    map[int]int
	lastRunsEnd int
}

// walkProse hands each marker outside inline code to format. It gives up and returns false if the
// first reasoning tag is a closing one: the prompt opened that span, and the caller must begin
// again with startsInReasoning.
func walkProse(text string, format textFormat, startsInReasoning bool) bool {
	w := proseWalk{text: text, format: format, ticks: findByte(text, '`'), angles: findByte(text, '<'), brackets: findByte(text, '['), lineBreak: findByte(text, '\n')}
	depth, sawTag := 0, startsInReasoning
	if startsInReasoning {
		depth = 1
	}
	for at, marker := 0, -1; ; {
		if marker < at {
			marker = format.next(at)
		}
		at = min(marker, w.ticks.next(at), w.angles.next(at), w.brackets.next(at))
		switch {
		case at == len(text):
			return true
		case at == marker && depth > 0:
			at = format.read(at, len(text), inReasoning)
		case at == marker:
			at = format.read(at, len(text), inAnswer)
		case text[at] != '`':
			length, step := reasoningTag(text[at:])
			if step < 0 && !sawTag {
				return false
			}
			depth, sawTag = max(depth+step, 0), sawTag || step != 0
			at += max(length, 1)
		case depth == 0 && w.isFenceLine(at): // a fence left open in reasoning must not hide the answer
			at = w.codeFence(at)
		default:
			at = w.inlineCode(at)
		}
	}
}

// reasoningTag measures the tag that s starts with. The step is 1 if it opens reasoning, -1 if it closes it, else 0.
func reasoningTag(s string) (length, step int) {
	switch {
	case strings.HasPrefix(s, "[THINK]"):
		return len("[THINK]"), 1
	case strings.HasPrefix(s, "[/THINK]"):
		return len("[/THINK]"), -1
	case s[0] != '<':
		return 0, 0
	}
	rest, closing := strings.CutPrefix(s[1:], "/")
	rest, ok := cutFold(rest, "think")
	if !ok {
		return 0, 0
	}
	rest, _ = cutFold(rest, "ing")
	end := strings.IndexAny(rest, "<>")
	if end < 0 || rest[end] == '<' || !strings.ContainsAny(rest[:1], "> \t\r\n") || strings.HasSuffix(rest[:end], "/") {
		return 0, 0
	}
	length = len(s) - len(rest) + end + 1
	if closing {
		return length, -1
	}
	return length, 1
}

// indexReasoningEnd returns the offset of the first tag in s that closes reasoning, or -1.
func indexReasoningEnd(s string) int {
	for at := 1; at < len(s); at++ {
		i := strings.IndexByte(s[at:], '/')
		if i < 0 {
			break
		}
		at += i
		if _, step := reasoningTag(s[at-1:]); step < 0 {
			return at - 1
		}
	}
	return -1
}

func (w *proseWalk) isFenceLine(at int) bool {
	if !strings.HasPrefix(w.text[at:], "```") {
		return false
	}
	before := w.text[:at]
	for range 3 {
		before = strings.TrimSuffix(before, " ")
	}
	return before == "" || before == "\uFEFF" || before[len(before)-1] == '\n'
}

func (w *proseWalk) runEnd(at int) int {
	for at < len(w.text) && w.text[at] == '`' {
		at++
	}
	return at
}

// codeFence reads the calls inside the fence that opens at open, and returns the offset after it.
func (w *proseWalk) codeFence(open int) int {
	start := w.runEnd(open)
	end := w.ticks.next(start)
	for end < len(w.text) && !w.isFenceLine(end) {
		end = w.ticks.next(w.runEnd(end))
	}
	readWithin(w.format, span(start, end), inCodeFence)
	return w.runEnd(end)
}

// readWithin reads the calls in a stretch of text whose setting is known.
func readWithin(format textFormat, s diag.Span, where setting) {
	for at := format.next(s.Start); at < s.End; {
		at = format.next(format.read(at, s.End, where))
	}
}

// inlineCode returns the offset after the code that opens at open, which a run of as many
// backticks closes on the same line. Without one, the opening run is ordinary text.
func (w *proseWalk) inlineCode(open int) int {
	start := w.runEnd(open)
	length, lineEnd := start-open, w.lineBreak.next(start)
	if lineEnd == w.lastRunsEnd && w.lastRuns[length] < start {
		return start
	}
	for at := w.ticks.next(start); at < lineEnd; {
		end := w.runEnd(at)
		if end-at == length {
			return end
		}
		at = w.ticks.next(end)
	}
	// Noting the rest of the line spares every later run a search in vain.
	w.lastRuns, w.lastRunsEnd = map[int]int{}, lineEnd
	for at := w.ticks.next(start); at < lineEnd; {
		end := w.runEnd(at)
		w.lastRuns[end-at] = at
		at = w.ticks.next(end)
	}
	return start
}

// whyIgnored explains why a call outside the answer does not run.
func whyIgnored(where setting, whole bool, at diag.Span) diag.Diagnostic {
	if where == inCodeFence {
		return warning("in-code-fence", at,
			diag.T("This call is inside a code fence, so it is shown and not run.", "此调用位于代码块内，只作展示，不会执行。"),
			diag.T("To run it, remove the ``` lines around it.", "如需执行，请删除它前后的 ``` 行。"))
	}
	if !whole {
		return warning("unfinished-draft", at,
			diag.T("This is an unfinished draft of a call inside the model's reasoning, so it is not run.", "这是模型思考过程中未写完的调用草稿，不会执行。"),
			diag.T("To run it, write the whole call after </think>.", "如需执行，请在 </think> 之后写出完整的调用。"))
	}
	return warning("in-reasoning", at,
		diag.T("This call is inside the model's reasoning, so it is not run.", "此调用位于模型的思考过程中，不会执行。"),
		diag.T("To run it, close the reasoning with </think> and write the call after that.", "如需执行，请先用 </think> 结束思考，再写出调用。"))
}
