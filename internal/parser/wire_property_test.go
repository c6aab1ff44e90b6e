package parser

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"tct/internal/diag"
	"tct/internal/document"
)

// checkedRead reads text and checks what must hold for any text in any format.
func checkedRead(t interface{ Fatalf(string, ...any) }, text, format string) Reply {
	reply := Read(text, Options{Format: format})
	var spans []diag.Span
	diagnostics := slices.Clone(reply.Diagnostics)
	for _, call := range reply.Calls {
		spans, diagnostics = append(spans, call.Span, call.ToolSpan, call.MethodSpan), append(diagnostics, call.Diagnostics...)
		for _, member := range call.Raw.Members {
			spans = append(spans, member.KeySpan, member.Value.Span)
		}
		hasError := slices.ContainsFunc(call.Diagnostics, func(d diag.Diagnostic) bool { return d.Severity == diag.Error })
		if hasError != (call.Reading == Malformed) || call.ID == "" || call.Raw.Kind != document.Object || call.Reading == WellFormed && call.Tool == "" {
			t.Fatalf("%q: unsound call %+v", text, call)
		}
	}
	for _, result := range reply.Results {
		if spans = append(spans, result.Span); result.Call >= len(reply.Calls) {
			t.Fatalf("%q: %+v answers no call", text, result)
		}
	}
	for _, d := range diagnostics {
		if spans = append(spans, d.Span); d.Message.ZH == d.Message.EN {
			t.Fatalf("%q: %+v lacks a language", text, d)
		}
	}
	for _, s := range spans {
		if s.Start < 0 || s.Start > s.End || s.End > len(text) {
			t.Fatalf("%q: span %v leaves the text", text, s)
		}
	}
	return reply
}

// wireStreams give each stream's start, the event that carries a chunk, and its end.
// Where calls come whole, the chunks are of a call that leaked into the text.
var wireStreams = map[string]struct {
	start, chunk, end string
	leaks             bool
}{
	"openai":    {"@D({'index':0,'id':'a','function':{'name':'f'}})D", "@D({'index':0,'function':{'arguments':%s}})D", "@DONE", false},
	"responses": {"@ADDED", "data: {'type':'response.function_call_arguments.delta','item_id':'fc','delta':%s}\n\n", "data: {'type':'response.completed'}", false},
	"anthropic": {"@BLOCK", "event: e\r\ndata: {'type':'content_block_delta','index':0,'delta':{'partial_json':%s}}\r\n\r\n", "data: {'type':'message_stop'}", false},
	"gemini":    {"[", "@GEN{'text':%s}]}}]},\n", "@GEN]},'finishReason':'STOP'}]}]", true},
	"ollama":    {"", "{'message':{'role':'assistant','content':%s},'done':false}\n", "{'done':true}", true},
}

func TestSplitStreamReadsAsTheWhole(t *testing.T) {
	for format, stream := range wireStreams {
		t.Run(format, rapid.MakeCheck(func(t *rapid.T) {
			want := document.NewObject(document.Pair("k", document.NewString(rapid.String().Draw(t, "value"))), document.Pair("n", document.NewNumber("9007199254740993")))
			rest := []rune(want.String())
			if stream.leaks {
				rest = []rune(`<tool_call>{"name":"f","arguments":` + want.String() + "}</tool_call>")
			}
			text := wireText(stream.start)
			for len(rest) > 0 {
				size := rapid.IntRange(1, len(rest)).Draw(t, "size")
				text, rest = text+fmt.Sprintf(wireText(stream.chunk), document.NewString(string(rest[:size]))), rest[size:]
			}
			reply := checkedRead(t, text+wireText(stream.end), "")
			if reply.Format != format || len(reply.Calls) != 1 || reply.Calls[0].Reading != WellFormed || !reply.Calls[0].Raw.Equal(want) || len(reply.Diagnostics) > 0 {
				t.Fatalf("%s: got %s", text, replySummary(reply))
			}
		}))
	}
}

func TestCutPasteInventsNoCall(t *testing.T) {
	for _, row := range replyCases(t) {
		text := row.Get("text").Str()
		whole := Read(text, Options{})
		if wireFormatNamed(whole.Format) == nil {
			continue
		}
		for end := range len(text) {
			for _, call := range checkedRead(t, text[:end], "").Calls {
				if call.Reading == WellFormed && !slices.ContainsFunc(whole.Calls, func(c Call) bool { return c.Tool == call.Tool && c.Raw.Equal(call.Raw) }) {
					t.Fatalf("%s\ngives %s%s", text[:end], call.Tool, call.Raw)
				}
			}
		}
	}
}

func TestSplicedRepliesAreReadSoundly(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		head, tail := wireText(rapid.SampledFrom(wireRules).Draw(t, "head")[1]), wireText(rapid.SampledFrom(wireRules).Draw(t, "tail")[1])
		text := head[:len(head)-rapid.IntRange(0, len(head)).Draw(t, "end")] + tail[rapid.IntRange(0, len(tail)).Draw(t, "start"):]
		checkedRead(t, text, rapid.SampledFrom(append([]string{""}, Formats...)).Draw(t, "format"))
	})
}

// FuzzRead gives each text to every reader, and to recognition.
func FuzzRead(f *testing.F) {
	for _, row := range replyCases(f) {
		f.Add(row.Get("text").Str())
	}
	for _, row := range wireRules {
		f.Add(wireText(row[1]))
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, format := range append([]string{""}, Formats...) {
			checkedRead(t, text, format)
		}
	})
}

// BenchmarkWireGrowth reads each shape at two sizes. The MB/s of each pair should be alike.
func BenchmarkWireGrowth(b *testing.B) {
	result := strings.Repeat(`One line of tool output.\n`, 30)
	for _, shape := range []struct{ name, head, unit, tail string }{
		{"transcript", "{'messages':[", "@USER,@ASK{'id':'c#','function':{'name':'f','arguments':'{~x~:1}'}}]},{'role':'tool','tool_call_id':'c#','content':'" + result + "'},", "@USER]}"},
		{"calls", "@ASK", "{'id':'c#','function':{'name':'f','arguments':'{}'}},", "@CA]}"},
		{"chunks", "@D({'function':{'name':'f','arguments':'{~a~:~'}})D", "@D({'function':{'arguments':'word '}})D", "@DONE"},
		{"leaks", "{'role':'assistant','content':'", "@LEAK", "'}"},
		{"partial-args", "{'functionCall':{'name':'f','partialArgs':[", "{'jsonPath':'$.k#','numberValue':1},", "{}]}}"},
		{"nesting", "@SAYS{'type':'tool_use','name':'f','input':", "{'a':", ""},
	} {
		for _, count := range []int{500, 5000} {
			var text strings.Builder
			for i := range count {
				text.WriteString(strings.ReplaceAll(shape.unit, "#", fmt.Sprint(i)))
			}
			whole := wireText(shape.head + text.String() + shape.tail)
			b.Run(fmt.Sprint(shape.name, "/", count), func(b *testing.B) {
				b.SetBytes(int64(len(whole)))
				for b.Loop() {
					Read(whole, Options{})
				}
			})
		}
	}
}
