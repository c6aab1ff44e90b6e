package vcpplugin

import (
	"strings"
	"testing"

	"tct/internal/document"
)

// block writes key=value pairs as a request.
func block(fields ...string) string {
	text := "\n<<<[TOOL_REQUEST]>>>\ntool_name:「始」Misnamed「末」"
	for _, field := range fields {
		text += ",\n" + strings.Replace(field, "=", ":「始」", 1) + "「末」"
	}
	return text + "\n<<<[END_TOOL_REQUEST]>>>\n"
}

// In the wanted parameters, ! marks a required one, : a type other than string, and = a default.
func TestInference(t *testing.T) {
	for name, c := range map[string]struct{ description, sent, want string }{
		"bullets":                    {"参数:\r\n- city (字符串, 必需): 城市\r\n- days (可选, 整数, 默认3): 天数\r\n- all (布尔值, 默认false)", "Go", "city! days:integer=3 all:boolean=false"},
		"full-width brackets":        {"- city（必填）：城市\n- w/h（可选）：尺寸", "Go", "city! w h"},
		"backticks and bold":         {"- `n` (可选, 数字): 个数\n* **q** (required string): query\n1. tags (字符串数组)", "Go", "n:number q! tags:array"},
		"bullets with no brackets":   {"功能:\n- fast: 很快\n- city: 城市" + block("command=Go", "city=a"), "Go", "city"},
		"under a heading":            {"必需参数:\n- city: 城市\n可选参数：\n- days: 天数\n返回:\n- temp (数字): 温度", "Go", "city! days"},
		"nested bullets":             {"- opts (JSON字符串, 可选): 键有\n  - deep (布尔值, 必需): 深度\n- n (字符串或数字, 必须)", "Go", "opts n!"},
		"inline lists":               {"查书。必需参数: isbn(字符串)。可选参数: limit(数字,默认10), page(数字)、sort", "Go", "isbn! limit:number=10 page:number sort"},
		"notes in a list":            {"参数: shelf (可选, 书架名), when (必需, 借书时间), 其余同上", "Go", "shelf when!"},
		"an English sentence":        {"Finds a book. Required fields: `a`, `b` and `c`. Optional fields: `d` and `e`.", "Go", "a! b! c! d e"},
		"alternatives":               {"Required: `isbn`, `title` or `author`, plus `shelf`.", "Go", "isbn title author shelf!"},
		"a mark before alternatives": {"参数: card(必需), isbn(必需) 或 title", "Go", "card! isbn title"},
		"one of several":             {"Required: `card`, one of `isbn`, `title`, plus `days`. Optional: `note`.", "Go", "card! isbn title days! note"},
		"alternatives in Chinese":    {"必需参数: card 以及 isbn 或者 title", "Go", "card! isbn title"},
		"a choice with no label":     {"Lends a book. Supply either `isbn` or `title` plus `author`. Provide either kind of card.", "Go", "isbn title author"},
		"a name after the list":      {"必填: isbn(书号)。reader(借书人，必填)\n可选: days。PDF(电子版)不外借", "Go", "isbn! reader! days"},
		"samples of parameters":      {"参数:\n- kind: 种类\n参数举例:\n- novel: author, year", "Go", "kind"},
		"a sentence is no list":      {"Required: you must sign in first.\nRequired fields: none.", "Go", ""},
		"no parameters":              {"参数: 无。" + block("command=Go", "maid=Ann"), "Go", ""},
		"markers in values":          {block("size=(可选) 尺寸", "text=（必需）内容", "sum=(1+2)*3", "ink=mark"), "", "size text! sum"},
		"conditions": {"- a (字符串, 搜索时必需)\n- b (必需, 与c二选一)\n- c (非必需)\n- d (必需): 与 e 二选一\n- e (string, required if d is empty)\n编辑模式必需参数: f",
			"Go", "a b c d e f"},
		"another command's block":  {"- a (必需)\n- b (必需)" + block("command=Go", "a=1") + block("command=Other", "b=1", "c=(必需) x"), "Go", "a! b"},
		"several operations":       {block("action=add", "id=(必需) 编号", "text=(必需) 内容") + block("action=drop", "id=(必需) 编号"), "", "action id! text"},
		"fields as bullets":        {"1. kind:「始」[种类]「末」 (必需)\n* **如果 kind 是 web:**\n  2. url:「始」[网址]「末」 (必需)", "Go", "kind! url"},
		"a batch":                  {block("command1=Go", "a1=x", "command2=Other", "b2=y"), "Go", "a"},
		"the caller's command":     {"- command (字符串, 必需): 命令行" + block("command=ls -l"), "", "command!"},
		"a different command":      {block("command=draw", "prompt=a cat"), "", "command prompt"},
		"a command fixed in prose": {"参数:\n- command (必需): 固定为 `Go`\n- a (必需)", "Go", "a!"},
	} {
		method := inferMethod("Go", document.NewObject(document.Pair("description", document.NewString(c.description))), map[string]bool{"Go": true, "Other": true})
		var got []string
		for _, field := range method.Input.Fields() {
			text, schema := field.Name, method.Parameter(field.Name)
			if field.Required {
				text += "!"
			}
			if kind := schema.Get("type").Str(); kind != "string" {
				text += ":" + kind
			}
			if initial := schema.Get("default"); initial != nil {
				text += "=" + initial.Plain()
			}
			got = append(got, text)
		}
		if strings.Join(got, " ") != c.want || method.Plugin.Sent != c.sent || method.Input.Err() != nil {
			t.Errorf("%s: got %q sending %q (%v), want %q sending %q", name, got, method.Plugin.Sent, method.Input.Err(), c.want, c.sent)
		}
	}
}

func TestStructuredParameters(t *testing.T) {
	for _, parameters := range []string{
		`[{"name":"a","type":"number","required":true},{"name":"b","type":"odd"}]`,
		`{"properties":{"a":{"type":"number"},"b":{}},"required":["a"]}`,
	} {
		doc := inferMethod("Go", valueOf(t, `{"parameters":`+parameters+`}`), nil).Input.Document()
		if got := doc.Get("properties").String() + doc.Get("required").String(); got != `{"a":{"type":"number"},"b":{"type":"string"}}["a"]` {
			t.Errorf("%s: got %s", parameters, got)
		}
	}
}
