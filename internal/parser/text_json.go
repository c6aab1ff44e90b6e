package parser

import (
	"cmp"
	"regexp"
	"strings"

	"tct/internal/diag"
	"tct/internal/document"
)

// json reads the value that comes next. If it is broken, that is reported and the result is nil.
func (s *cursor) json(closer string) *document.Value {
	start := s.at
	v, err := document.ScanJSON(s.text, start)
	if err == nil {
		s.at = v.Span.End
		return v
	}
	fault := jsonFault(s.text, err)
	s.at = max(fault.Span.Start, start)
	switch {
	case fault.Code == "truncated":
		s.at = len(s.text)
	case s.sees(closer, s.token) && len(closer) > 1:
		fault.Fix = diag.T("The call ends while its JSON is still open. Close every string, [ and { first.", "调用结束时 JSON 尚未闭合。请先闭合所有字符串、[ 和 {。")
		if s.format != "hermes" { // only there is the closer ordinary text, and no token that ends the arguments
			fault.Code = "truncated"
		}
	case s.text[s.at-1] == '"' && len(s.token) > 1:
		// A string that was left open runs up to the first quote of the next call.
		if i := strings.LastIndex(s.text[start:s.at], s.token); i > 0 && !strings.Contains(s.text[start+i+1:s.at], closer) {
			s.at = start + i
			fault = cutOff(characterAt(s.text[:s.at], s.at))
		}
	}
	s.call.report(fault)
	return nil
}

// jsonArguments reads arguments up to a closer. Nothing at all before the closer means that there are none.
func (s *cursor) jsonArguments(closer string) {
	if s.broken() || s.sees(closer) {
		return
	}
	if v := s.json(closer); v != nil {
		s.call.setObjectArguments(s.text, v)
		s.refuseMoreJSON(closer)
	}
}

// refuseMoreJSON reports text that follows a JSON value and still belongs to the call.
func (s *cursor) refuseMoreJSON(closer string) {
	if s.broken() || s.sees(closer) || s.endsBefore(closer) {
		return
	}
	closesLater := closer != s.token && s.find(closer) < s.find(s.token)
	if closesLater || s.sees("}", "]", "{", ",") {
		s.skipBlanks()
		s.call.report(jsonFault(s.text, &document.SyntaxError{Offset: s.at, Message: diag.T("more text follows the JSON value", "JSON 值之后还有多余的文本")}))
	}
}

var leadingName = regexp.MustCompile(`^\s*\{\s*"name"\s*:\s*"([^"\\\n]+)"`)

// envelope reads an object that holds a call's name and arguments.
func (s *cursor) envelope(closer string) {
	start := s.at
	v := s.json(closer)
	if v == nil {
		if m := leadingName.FindStringSubmatchIndex(s.text[start:s.at]); m != nil {
			s.call.setName(s.text[start+m[2]:start+m[3]], span(start+m[2], start+m[3]))
		}
		return
	}
	s.call.ID = v.Get("id").Str()
	s.call.setNameValue(v.Get("name"))
	arguments := cmp.Or(v.Get("arguments"), v.Get("parameters"))
	s.call.setObjectArguments(s.text, arguments)
	for _, member := range v.Fields() {
		if member.Value == arguments || member.Key == "name" || member.Key == "id" || member.Key == "type" {
			continue
		}
		stray := warning("unexpected-key", member.KeySpan,
			diag.T("The key %q is outside the call's arguments, so the tool would not get it.", "键 %q 不在调用的参数之内，工具收不到它。", excerpt(member.Key)),
			diag.T(`Put every argument inside one "arguments" object.`, `请把所有参数放进同一个 "arguments" 对象。`))
		if arguments == nil {
			stray.Severity = diag.Error
		}
		s.call.report(stray)
		return
	}
}

// list reads calls between [ and ], from just after the [, and leaves the last one unfinished.
// After a broken call, it goes on at the first group of the next match of sibling before the closer.
func (s *cursor) list(item func(), sibling *regexp.Regexp, closer string) {
	for {
		item()
		switch {
		case s.broken():
			limit := s.find(closer, s.token)
			if len(s.token) == 1 {
				limit = s.find(closer, "\n\n")
			}
			from := s.at - 1 // a call may be broken and yet read through its last bracket
			m := sibling.FindStringSubmatchIndex(s.text[from:limit])
			if m == nil {
				s.at = limit
				return
			}
			if s.at = from + m[2]; s.leaveReasoning() {
				return
			}
		case s.take("]"):
			return
		case s.endsBefore():
			s.call.report(missingCloser("]", characterAt(s.text, s.at-1)))
			return
		case !s.take(","):
			s.unexpected(",", "]")
			return
		}
		if !s.broken() && s.take("]") { // after a trailing comma
			return
		}
		s.finish()
		s.skipBlanks()
		s.begin(min(s.at, len(s.text)-1))
	}
}

var nextEnvelope = regexp.MustCompile(`\}\s*,\s*(\{)\s*"name"\s*:\s*"[^"]*"\s*,\s*"(?:arguments|parameters|id)"`)

// envelopes reads one envelope or an array of them, and leaves the last call unfinished.
func (s *cursor) envelopes(closer string) {
	if s.take("[") {
		s.list(func() { s.envelope(closer) }, nextEnvelope, closer)
	} else {
		s.envelope(closer)
	}
	s.refuseMoreJSON(closer)
}
