package parser

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"tct/internal/diag"
	"tct/internal/document"
)

// A textVariant writes a call of NAME with one argument, k. JSON stands for its quoted value and RAW for its bare one.
type textVariant struct{ name, format, template string }

var textVariants = []textVariant{
	{"hermes", "hermes", "<tool_call>\n{\"name\": \"NAME\", \"arguments\": {\"k\": JSON}}\n</tool_call>"},
	{"qwen", "qwen3-coder", "<tool_call>\n<function=NAME>\n<parameter=k>\nRAW\n</parameter>\n</function>\n</tool_call>"},
	{"glm-4.6", "glm", "<tool_call>NAME\n<arg_key>k</arg_key>\n<arg_value>RAW</arg_value>\n</tool_call>"},
	{"glm-4.7", "glm", "<tool_call>NAME<arg_key>k</arg_key><arg_value>RAW</arg_value></tool_call>"},
	{"deepseek-v3", "deepseek", "<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>function<｜tool▁sep｜>NAME\n```json\n{\"k\":JSON}\n```<｜tool▁call▁end｜><｜tool▁calls▁end｜>"},
	{"deepseek-v3.1", "deepseek", `<｜tool▁call▁begin｜>NAME<｜tool▁sep｜>{"k":JSON}<｜tool▁call▁end｜>`},
	{"dsml", "deepseek", "<｜DSML｜tool_calls>\n<｜DSML｜invoke name=\"NAME\">\n<｜DSML｜parameter name=\"k\" string=\"true\">RAW</｜DSML｜parameter>\n</｜DSML｜invoke>\n</｜DSML｜tool_calls>"},
	{"dsml-json", "deepseek", `<｜DSML｜invoke name="NAME"><｜DSML｜parameter name="k" string="false">JSON</｜DSML｜parameter></｜DSML｜invoke>`},
	{"mistral-array", "mistral", `[TOOL_CALLS][{"name":"NAME","arguments":{"k":JSON},"id":"aB3dE6gH9"}]`},
	{"mistral-v11", "mistral", `[TOOL_CALLS]NAME[CALL_ID]aB3dE6gH9[ARGS]{"k":JSON}`},
	{"mistral-v13", "mistral", `[TOOL_CALLS]NAME[ARGS]{"k":JSON}`},
	{"harmony", "harmony", `<|start|>assistant<|channel|>commentary to=functions.NAME <|constrain|>json<|message|>{"k":JSON}<|call|>`},
	{"harmony-role", "harmony", `<|start|>assistant to=functions.NAME<|channel|>commentary json<|message|>{"k":JSON}<|call|>`},
	{"kimi", "kimi", `<|tool_calls_section_begin|><|tool_call_begin|>functions.NAME:0<|tool_call_argument_begin|>{"k":JSON}<|tool_call_end|><|tool_calls_section_end|>`},
	{"pythonic", "llama", `[NAME(k=JSON)]`},
	{"llama-json", "llama", `{"name": "NAME", "parameters": {"k": JSON}}`},
	{"llama-builtin", "llama", `<|python_tag|>NAME.call(k=JSON)<|eom_id|>`},
}

func (v textVariant) write(name, value string) string {
	return strings.NewReplacer("NAME", name, "RAW", value, "JSON", document.NewString(value).String()).Replace(v.template)
}

// outline reads text, checks what holds for any text, and sums up each call.
func outline(t interface{ Fatalf(string, ...any) }, text, format string) string {
	var parts []string
	end := 0
	for _, c := range readText(text, format) {
		part, failed := c.Tool+c.Raw.String(), false
		if c.Reading != WellFormed {
			part = string(c.Reading)
		}
		spans := []diag.Span{c.Span, c.ToolSpan, c.Raw.Span}
		for _, d := range c.Diagnostics {
			part, spans, failed = part+" !"+d.Code, append(spans, d.Span), failed || d.Severity == diag.Error
			if d.Fix.ZH == d.Fix.EN {
				t.Fatalf("%q: %+v lacks a fix or a language", text, d)
			}
		}
		for _, s := range spans {
			if s.Start < 0 || s.Start > s.End || s.End > len(text) {
				t.Fatalf("%q: span %v leaves the text", text, s)
			}
		}
		if failed != (c.Reading == Malformed) || c.Span.Start < end || c.Reading == WellFormed && c.Tool == "" {
			t.Fatalf("%q: unsound call %+v", text, c)
		}
		parts, end = append(parts, part), c.Span.Start
	}
	return strings.Join(parts, "; ")
}

func TestEveryTextFormatMeetsEveryFault(t *testing.T) {
	const good = `f{"k":"VALUE"}`
	for _, v := range textVariants {
		call := v.write("f", "VALUE")
		cut, _, _ := strings.Cut(call, "UE")
		rows := [][2]string{
			{call + "\n" + call, good + "; " + good},
			{strings.ReplaceAll(call, "\n", "\r\n"), good},
			{call + "\n" + cut, good + "; malformed !truncated"},
			{"<think>\n" + call + "\n</think>\n" + call, "ignored !in-reasoning; " + good},
			{call + "</think>", "ignored !in-reasoning"},
			{"[THINK]" + call + "[/THINK]" + call, "ignored !in-reasoning; " + good},
			{"<think>\n" + cut + "</think>\n" + call, "ignored !unfinished-draft; " + good},
			{"<|channel|>analysis<|message|>" + strings.TrimPrefix(call, "<|start|>assistant to=") + "<|end|>", "ignored !in-reasoning"},
			{"<tool_response>\n" + call + "\n</tool_response>", ""},
		}
		if v.name == "harmony" || v.name == "harmony-role" {
			rows[7][0] = `<|channel|>analysis<|message|>Or <|channel|>commentary to=functions.f<|message|>{}<|call|>?<|end|>`
		}
		if strings.Contains(v.template, "JSON") {
			rows = append(rows,
				[2]string{strings.Replace(call, "VALUE", `a "b" c`, 1) + "\n\n" + call, "malformed !invalid-json; " + good},
				[2]string{strings.Replace(call, `"VALUE"`, "12345678901234567890123", 1), `f{"k":12345678901234567890123}`})
		}
		if v.format != "llama" {
			rows = append(rows, [2]string{v.write("", "x") + call, "malformed !missing-name; " + good})
		}
		for _, row := range rows {
			for _, format := range []string{"", v.format} {
				if got := outline(t, row[0], format); got != row[1] && (format == "" || !strings.Contains(row[0], "analysis")) {
					t.Errorf("%s as %q: %q\n got %s\nwant %s", v.name, format, row[0], got, row[1])
				}
			}
		}
	}
}

func TestTextRules(t *testing.T) {
	for _, row := range [][2]string{
		{"Put it between <tool_call> and </tool_call>, or <tool_call>...</tool_call>, in <tool_call></tool_call> or <tool_call>", ""},
		{"Mistral writes [TOOL_CALLS] then [ARGS], Kimi <|tool_call_begin|> and <|tool_call_end|>, gpt-oss <|channel|> tokens.", ""},
		{"[docs(v=2)](http://x)", ""},
		{"[f(x=i) for i in xs]", ""},
		{"See [f(x=1)] here, or {\"name\":\"a\",\"parameters\":{}}.\n```\n[f(x=1)]\n```", ""},
		{`{"name":"f","description":"d","parameters":{}}`, ""},
		{"```\n<tool_call>f</tool_call>\n```", "ignored !in-code-fence"},
		{`<tool_call>{"name":"f"}</tool_c`, "f{} !missing-end"},
		{`<tool_call>{"name":"f","arguments":"{\"a\":1}"}</tool_call>`, `f{"a":1} !double-encoded`},
		{`<tool_call>{"name":"f","args":{"a":1}}</tool_call>`, "malformed !unexpected-key"},
		{`<tool_call>{"name":"f"}}</tool_call>`, "malformed !invalid-json"},
		{`<tool_call>{"name":"f","arguments":{"a":"b<tool_call>{"name":"g"}</tool_call>`, "malformed !truncated; g{}"},
		{"<function=f>\n</function>\n</tool_call>", "f{} !missing-start"},
		{"<tool_call>\n<function=f>\n<parameter=a>\n1\n<parameter=b>\n2\n</parameter>\n</function>\n</tool_call><tool_call>g</tool_call>", "malformed !unclosed-value; g{}"},
		{"<tool_call>f<arg_key>a</arg_key>1</arg_value></tool_call>", "malformed !unexpected-text"},
		{"<tool_call>f<arg_key>a</arg_key><arg_value>1</arg_value>", "malformed !truncated"},
		{"<tool_call>f<arg_key>a</arg_key><arg_value><arg_key>b</arg_key><arg_value>1</arg_value></arg_value></tool_call>", `f{"a":"<arg_key>b</arg_key><arg_value>1</arg_value>"}`},
		{`[TOOL_CALLS][{"name":"f"},{"name":"g","arguments":{"a":}},{"name":"h","arguments":{}},{"na`, "f{}; malformed !invalid-json; h{}; malformed !truncated"},
		{`[TOOL_CALLS][{"arguments":{}},{"name":"h","arguments":{}}]`, "malformed !missing-name; h{}"},
		{` to=functions.f<|channel|>analysis<|message|>{}<|call|>`, "f{} !wrong-channel"},
		{`<|channel|>analysis to=python code<|message|>print(1)<|call|>`, `python{"code":"print(1)"}`},
		{`<|start|>functions.f to=assistant<|channel|>commentary<|message|><tool_call>g</tool_call><|end|>`, ""},
		{`[f(a=-.5, b=(1,), c={'d': [None, True]}, e='\x41\d\'', g=0x10, h=1_000), g(a=b), h()]`, `f{"a":-0.5,"b":[1],"c":{"d":[null,true]},"e":"A\\d'","g":16,"h":1000}; malformed !invalid-json; h{}`},
		{"Let me look. <tool_call>get_wea", "malformed !truncated"},
		{"Let me look. <tool_call>\n<func", "malformed !truncated"},
		{"好的<|tool_call_begin|>functions.f:0<|tool_call_arg", "malformed !truncated"},
		{"[f(), ", "f{}; malformed !truncated"},
		{`[TOOL_CALLS][{"name":"f"},`, "f{}; malformed !truncated"},
		{"[f(), g(a=1", "f{}; malformed !truncated"},
		{"<tool_call>f</tool_call>" + expand("@Stool_name:(v)@E") + "[TOOL_CALLS]g[ARGS]{}", "f{}; v{}; g{}"},
	} {
		if got := outline(t, row[0], ""); got != row[1] {
			t.Errorf("%q\n got %s\nwant %s", row[0], got, row[1])
		}
	}
}

func TestFaultInsideAnEncodedStringIsPlaced(t *testing.T) {
	text := `<tool_call>{"name":"f","arguments":"{\"\u676d\ud83d\ude00\": ?}"}</tool_call>`
	if at := readText(text, "")[0].Diagnostics[0].Span; text[at.Start:at.End] != "?" {
		t.Errorf("underlined %q", text[at.Start:at.End])
	}
}

func TestTextCallReadsBackAndNoPrefixDiffers(t *testing.T) {
	words := rapid.SliceOfN(rapid.SampledFrom([]string{
		"a", " ", "\n", `"`, "'", `\`, "杭", "}", ")]", "```", "<think>", "</think>", "</tool_call>.", "</parameter>.", "</arg_value>.",
		"</function>.", "<tool_call>", "[TOOL_CALLS]", "<|call|>", "<|end|>", "<|tool_call_end|>", "</｜DSML｜parameter>.",
	}), 0, 5)
	rapid.Check(t, func(t *rapid.T) {
		v := rapid.SampledFrom(textVariants).Draw(t, "variant")
		name, value := rapid.StringMatching(`[a-z][a-z_-]{0,5}`).Draw(t, "name"), strings.Join(words.Draw(t, "value"), "")
		text, want := v.write(name, value), name+document.NewObject(document.Pair("k", document.NewString(value))).String()
		if got := outline(t, text, ""); got != want {
			t.Fatalf("%q reads as %s", text, got)
		}
		for end := range len(text) {
			for _, c := range readText(text[:end], "") {
				if got := c.Tool + c.Raw.String(); c.Reading == WellFormed && got != want {
					t.Fatalf("%q reads as %s", text[:end], got)
				}
			}
		}
	})
}

func TestAnyMixOfTextFormatsIsReadSoundly(t *testing.T) {
	scrap := rapid.Custom(func(t *rapid.T) string {
		call := rapid.SampledFrom(textVariants).Draw(t, "variant").write("f", "x")
		start, end := rapid.IntRange(-len(call), len(call)).Draw(t, "start"), rapid.IntRange(0, 2*len(call)).Draw(t, "end")
		start = max(start, 0)
		return call[start:max(start, min(end, len(call)))]
	})
	joint := rapid.SampledFrom([]string{"<think>", "</think>", "\n```\n", "\n", `"`, "\\", "[", ",", "<|channel|>analysis<|message|>", "<|end|>", startMarker})
	rapid.Check(t, func(t *rapid.T) {
		outline(t, strings.Join(rapid.SliceOfN(rapid.OneOf(scrap, joint), 0, 8).Draw(t, "parts"), ""), "")
	})
}

// FuzzText reads each input as every format in turn, and as all of them at once.
func FuzzText(f *testing.F) {
	for _, v := range textVariants {
		f.Add(v.write("f", "x"))
		f.Add("<think>" + v.write("f", "</think>") + v.write("g", "\\"))
	}
	f.Fuzz(func(t *testing.T, text string) {
		outline(t, text, "")
		for _, format := range textFormats {
			outline(t, text, format)
		}
	})
}

// BenchmarkTextGrowth reads awkward texts at two sizes. The MB/s of each pair should be alike.
func BenchmarkTextGrowth(b *testing.B) {
	for _, v := range textVariants {
		open, _, _ := strings.Cut(v.template, "NAME")
		head, _, _ := strings.Cut(v.write("f", "VALUE"), "VALUE")
		for _, shape := range [][3]string{
			{"long-word", open, "aaaaaaaa"}, {"openers", "", open}, {"unclosed", "", head + "\n"},
			{"drafts", "", "<think>" + head + "</think>"}, {"nesting", strings.TrimSuffix(head, `"`), "["},
		} {
			for _, count := range []int{900, 9000} {
				text := shape[1] + strings.Repeat(shape[2], count)
				b.Run(fmt.Sprint(v.name, "/", shape[0], "/", count), func(b *testing.B) {
					b.SetBytes(int64(len(text)))
					for b.Loop() {
						readText(text, "")
					}
				})
			}
		}
	}
}
