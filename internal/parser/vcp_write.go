package parser

import (
	"strings"

	"tct/internal/diag"
	"tct/internal/document"
)

// WriteVCP writes a call as a block that reads back as the same call, with each argument as text.
// An empty Method writes no command field; an argument named command may then stand in its place,
// and reads back as the Method. The error is a diag.Text that names what VCP cannot carry.
func WriteVCP(call Outgoing) (string, error) {
	fields, err := outgoingFields(call)
	if err != nil {
		return "", err
	}
	lines := make([]string, len(fields))
	for i, f := range fields {
		value := f.Value.Plain()
		if err := checkValue(f.Key, value); err != nil {
			return "", err
		}
		fences := fencesFor(value)
		lines[i] = f.Key + ":" + fences.open + value + fences.close
	}
	return startMarker + "\n" + strings.Join(lines, ",\n") + "\n" + endMarker, nil
}

func outgoingFields(call Outgoing) ([]document.Member, error) {
	if kind := call.Arguments.Type(); kind != document.Object && kind != document.Unset {
		return nil, diag.T("VCP carries named arguments only, so they must be an object, not %s.", "VCP 只能携带具名参数，因此参数必须是对象，而不是 %s。", kind)
	}
	fields := []document.Member{document.Pair(toolKey, document.NewString(call.Tool))}
	if call.Method != "" {
		fields = append(fields, document.Pair(commandKey, document.NewString(call.Method)))
	}
	seen := map[string]bool{}
	for _, argument := range call.Arguments.Fields() {
		key := argument.Key
		switch {
		case key == "" || strings.TrimLeftFunc(key, isKeyRune) != "":
			return nil, cannotCarry(key, diag.T(`a key is made of letters, digits, "_" and "-"`, `键名只能由字母、数字、"_" 和 "-" 组成`))
		case batchIndex(key) != "":
			return nil, cannotCarry(key, diag.T("that key would start a batch of calls", "该键名会开启批量调用"))
		case isReserved(key) && (key != commandKey || call.Method != ""):
			return nil, cannotCarry(key, diag.T("that key is reserved", "该键名是保留字"))
		case seen[key]:
			return nil, cannotCarry(key, diag.T("it is given more than once", "它出现了不止一次"))
		}
		seen[key] = true
		fields = append(fields, argument)
	}
	if call.ID != "" {
		fields = append(fields, document.Pair(idKey, document.NewString(call.ID)))
	}
	return fields, nil
}

func checkValue(key, value string) error {
	isName := key == toolKey || key == commandKey
	switch {
	case isName && value == "":
		return cannotCarry(key, diag.T("it is empty", "它的值为空"))
	case isName && value != strings.TrimSpace(value):
		return cannotCarry(key, diag.T("the white space around its value would be trimmed", "它的值两端的空白会被去掉"))
	case strings.Contains(value, "\r\n"):
		return cannotCarry(key, diag.T("its value holds CRLF, which would be read as LF", "它的值含有 CRLF，会被读成 LF"))
	case escapeFences.occurIn(value) && expFences.occurIn(value):
		return cannotCarry(key, diag.T("its value holds both an ESCAPE fence and an exp fence", "它的值同时含有 ESCAPE 和 exp 两种定界符"))
	}
	return nil
}

func cannotCarry(key string, reason diag.Text) error {
	return diag.T("VCP cannot carry %q: %s.", "VCP 无法携带 %q：%s。", excerpt(key), reason)
}

func (p *fencePair) occurIn(value string) bool {
	return strings.Contains(value, p.open) || strings.Contains(value, p.close)
}

func fencesFor(value string) *fencePair {
	if escapeFences.occurIn(value) {
		return expFences
	}
	if tokens := newVCPTokens(value); min(tokens.nextFence(0).Start, tokens.nextMarker(0).Start) < len(value) {
		return escapeFences
	}
	return plainFences
}
