package parser

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"tct/internal/diag"
)

// explainGap reports the text between two fields, one line or comma-separated part at a time.
func (b *block) explainGap(gap diag.Span) {
	mayBeField := gap.Start == b.start.End
	for at := gap.Start; at < gap.End && b.errors < maxFindings; mayBeField = true {
		end, next := gap.End, gap.End
		if i := strings.IndexFunc(b.text[at:end], endsPart); i >= 0 {
			_, width := utf8.DecodeRuneInString(b.text[at+i:])
			end, next = at+i, at+i+width
		}
		part := trimSpan(b.text, span(at, end), unicode.IsSpace)
		if key, value, ok := cutLabel(b.slice(part)); ok && mayBeField {
			b.add(unfencedValue(key, value, part))
		} else if part.Start < part.End && b.warnings < maxFindings {
			b.add(strayText(b.slice(part), part))
		}
		at = next
	}
}

func endsPart(r rune) bool { return r == '\n' || isComma(r) }

// cutLabel splits text that starts with a key and a colon of either width.
func cutLabel(s string) (key, value string, ok bool) {
	rest := strings.TrimLeftFunc(s, isKeyRune)
	key = s[:len(s)-len(rest)]
	rest = strings.TrimSpace(rest)
	if value, ok = strings.CutPrefix(rest, ":"); !ok {
		value, ok = strings.CutPrefix(rest, "：")
	}
	return key, strings.TrimSpace(value), ok && key != ""
}

// unfencedValue explains a field whose value does not start with an opening fence.
func unfencedValue(key, value string, at diag.Span) diag.Diagnostic {
	key = excerpt(key)
	_, bracket := utf8.DecodeRuneInString(value)
	switch {
	case strings.HasPrefix(value, "始") || strings.HasPrefix(strings.TrimSpace(value[bracket:]), "始"):
		return failure("wrong-fence", at,
			diag.T("The fences around the value of %q are misspelt.", "%q 的值两侧的定界符写错了。", key),
			diag.T("Write exactly %s:「始」…「末」, or 「始ESCAPE」…「末ESCAPE」, with corner brackets.", "请严格写成 %s:「始」…「末」 或 「始ESCAPE」…「末ESCAPE」，并使用直角引号。", key))
	case strings.HasSuffix(value, plainClose):
		return failure("unfenced-value", at,
			diag.T("The value of %q does not start with 「始」.", "%q 的值没有以「始」开头。", key),
			diag.T("Put 「始」 right after the colon.", "请在冒号之后紧接着写「始」。"))
	}
	for _, quotes := range [...]fencePair{{`"`, `"`}, {"'", "'"}, {"「", "」"}, {"“", "”"}} {
		if rest, ok := strings.CutPrefix(value, quotes.open); ok {
			value = strings.TrimSuffix(rest, quotes.close)
		}
	}
	return failure("unfenced-value", at,
		diag.T("The value of %q has no fences, so it would be lost.", "%q 的值没有定界符，会被丢弃。", key),
		diag.T("Write %s:「始」%s「末」.", "请写成 %s:「始」%s「末」。", key, excerpt(value)))
}

func strayText(text string, at diag.Span) diag.Diagnostic {
	if strings.Contains(text, "「始") {
		return warning("stray-text", at,
			diag.T("%q has no key and colon before its fence, so it is passed over.", "%q 的定界符前没有键名和冒号，已被跳过。", excerpt(text)),
			diag.T("Write a field as key:「始」value「末」, with no quotes around the key.", "字段应写成 键名:「始」值「末」，键名不加引号。"))
	}
	return warning("stray-text", at,
		diag.T("%q is not a field, so it is passed over.", "%q 不是字段，已被跳过。", excerpt(text)),
		diag.T("Remove it, or move it into a value or out of the block.", "请删除它，或把它移入某个值或移到块外。"))
}
