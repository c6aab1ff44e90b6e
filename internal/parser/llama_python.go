package parser

import (
	"cmp"
	"math/big"
	"regexp"
	"strconv"
	"strings"

	"tct/internal/diag"
	"tct/internal/document"
)

// maxPythonDepth is the JSON reader's own bound on nesting.
const maxPythonDepth = 10000

// pythonCall reads NAME(KEY=LITERAL, …).
func (s *cursor) pythonCall() {
	s.skipBlanks()
	name, at := s.word()
	if !s.pythonExpect("(") {
		return
	}
	s.call.setName(name, at)
	s.call.Raw = s.pythonMembers(")", 0, func() document.Member {
		key, at := s.word()
		if key == "" || !s.take("=") {
			s.pythonFault(diag.T("Write each argument as name=value.", "请把每个参数写成 名称=值。"))
		}
		return document.Member{Key: key, KeySpan: at}
	})
}

func (s *cursor) pythonFault(fix diag.Text) {
	switch {
	case s.broken():
	case s.endsBefore():
		s.cut()
	default:
		s.skipBlanks()
		s.call.report(failure("invalid-json", characterAt(s.text, s.at),
			diag.T("The call stops being a Python call with literal arguments here.", "从这里起，调用不再是参数为字面量的 Python 调用。"), fix))
	}
}

func (s *cursor) pythonExpect(token string) bool {
	if !s.broken() && !s.take(token) {
		s.pythonFault(diag.T(`Write %q here. A quote inside a string needs a \ before it.`, `请在此处写上 %q。字符串中的引号前要加 \。`, token))
	}
	return !s.broken()
}

// pythonItems reads items with commas between them, through the closer.
func (s *cursor) pythonItems(closer string, item func()) {
	for !s.broken() && !s.take(closer) {
		s.skipBlanks()
		if item(); !s.sees(closer) {
			s.pythonExpect(",")
		}
	}
}

func (s *cursor) pythonMembers(closer string, depth int, key func() document.Member) *document.Value {
	object := &document.Value{Kind: document.Object, Span: span(s.at-1, s.at)}
	seen := map[string]bool{}
	s.pythonItems(closer, func() {
		member := key()
		if member.Value = s.pythonValue(depth + 1); s.broken() {
			return
		}
		if seen[member.Key] {
			s.call.report(duplicateKey(field{key: member.Key, keySpan: member.KeySpan}))
		}
		seen[member.Key], object.Members = true, append(object.Members, member)
	})
	object.Span.End = s.at
	return object
}

// pythonValue reads a literal. The result is never nil, and means nothing if the call is broken.
func (s *cursor) pythonValue(depth int) *document.Value {
	v := document.NewNull()
	if s.broken() {
		return v
	}
	s.skipBlanks()
	start := s.at
	switch {
	case depth > maxPythonDepth:
		s.pythonFault(diag.T("Nest values less than %d deep.", "值的嵌套应少于 %d 层。", maxPythonDepth))
	case s.take("["):
		v = document.NewArray()
		s.pythonItems("]", func() { v.Items = append(v.Items, s.pythonValue(depth+1)) })
	case s.take("("):
		v = document.NewArray()
		s.pythonItems(")", func() { v.Items = append(v.Items, s.pythonValue(depth+1)) })
		if len(v.Items) == 1 && !s.broken() && !strings.Contains(s.text[v.Items[0].Span.End:s.at], ",") {
			v = v.Items[0] // without a comma, the brackets only group
		}
	case s.take("{"):
		v = s.pythonMembers("}", depth, func() document.Member {
			if !s.sees(`"`, "'") {
				s.pythonFault(diag.T("Write each key as a quoted string.", "请把每个键写成带引号的字符串。"))
			}
			key := s.pythonValue(depth)
			s.pythonExpect(":")
			return document.Member{Key: key.Text, KeySpan: key.Span}
		})
	case s.sees(`"`, "'", `r"`, "r'"):
		v = document.NewString(s.pythonString())
	default:
		v = s.pythonScalar()
	}
	v.Span = span(start, s.at)
	return v
}

var pythonDecimal = regexp.MustCompile(`^([+-]?)0*(\d*)(?:\.(\d*))?([eE][+-]?\d+)?$`)

func (s *cursor) pythonScalar() *document.Value {
	start := s.at
	s.at = len(s.text) - len(strings.TrimLeftFunc(s.rest(), func(r rune) bool { return isKeyRune(r) || r == '.' || r == '+' }))
	word := s.text[start:s.at]
	switch word {
	case "True", "true", "False", "false":
		return document.NewBool(strings.EqualFold(word, "true"))
	case "None", "null":
		return document.NewNull()
	}
	if number := pythonNumber(word); number != "" {
		return document.NewNumber(number)
	}
	if !s.endsBefore() {
		s.at = start
	}
	s.pythonFault(diag.T("Write a quoted string, a number, True, False, None, a list or a dict.", "请写带引号的字符串、数字、True、False、None、列表或字典。"))
	return document.NewNull()
}

// pythonNumber returns a number as JSON writes it, with all its digits, or "" if word is none.
func pythonNumber(word string) string {
	const longestInOtherBase = 1000 // converting between bases is not linear
	unsigned := strings.TrimLeft(word, "+-")
	mantissa := strings.TrimPrefix(unsigned, ".")
	if mantissa == "" || mantissa[0] < '0' || mantissa[0] > '9' {
		return ""
	}
	if m := pythonDecimal.FindStringSubmatch(strings.ReplaceAll(word, "_", "")); m != nil {
		return strings.TrimPrefix(m[1], "+") + cmp.Or(m[2], "0") + strings.TrimSuffix("."+m[3], ".") + m[4]
	}
	if len(word) <= longestInOtherBase {
		if n, ok := new(big.Int).SetString(word, 0); ok {
			return n.String()
		}
	}
	return ""
}

func (s *cursor) pythonString() string {
	raw := s.take("r")
	quote := s.rest()[:1]
	if triple := strings.Repeat(quote, 3); s.sees(triple) {
		quote = triple
	}
	s.at += len(quote)
	var text strings.Builder
	for !s.broken() {
		plain := strings.IndexAny(s.rest(), `\`+quote[:1])
		if plain < 0 {
			s.cut()
			break
		}
		text.WriteString(s.rest()[:plain])
		s.at += plain
		switch {
		case s.take(quote):
			return text.String()
		case s.text[s.at] != '\\' || s.at+1 == len(s.text):
			text.WriteByte(s.text[s.at])
			s.at++
		case raw:
			text.WriteString(s.rest()[:2])
			s.at += 2
		default:
			text.WriteString(s.pythonEscape())
		}
	}
	return ""
}

var (
	octalEscape   = regexp.MustCompile(`^\\[0-7]{1,3}`)
	surrogatePair = regexp.MustCompile(`^\\u[dD][89abAB][[:xdigit:]]{2}\\u[dD][c-fC-F][[:xdigit:]]{2}`)
)

// pythonEscape reads an escape. As in Python, one that means nothing keeps its backslash.
func (s *cursor) pythonEscape() string {
	rest := s.rest()
	if octal := octalEscape.FindString(rest); octal != "" {
		code, _ := strconv.ParseInt(octal[1:], 8, 32)
		s.at += len(octal)
		return string(rune(code))
	}
	if pair := surrogatePair.FindString(rest); pair != "" {
		decoded, _ := document.ParseJSON(`"` + pair + `"`)
		s.at += len(pair)
		return decoded.Str()
	}
	if r, _, tail, err := strconv.UnquoteChar(rest, rest[1]); err == nil {
		s.at = len(s.text) - len(tail)
		return string(r)
	}
	switch {
	case s.take("\\\n"), s.take("\\\r\n"):
		return ""
	case strings.ContainsAny(rest[1:2], "xuUN") && strings.ContainsAny(rest, `"'`):
		s.pythonFault(diag.T(`Write the character itself, or \\ for a backslash.`, `请直接写出该字符；反斜杠要写成 \\。`))
	}
	s.at++
	return `\`
}
