package parser

import (
	"flag"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"tct/internal/diag"
	"tct/internal/document"
)

// TestMain seeds the property tests. Flags on the command line still win.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "3000", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

var pieces = strings.Split(expand("@S|@E|@SX|@EX|@N|@OK|(|)|((|))|「始exp」|「末exp」|a:(|b:((|a|:|：|,|，| |\n|\r|\r\n|'|''|\n'''|"+
	"<think>|</think>|<|[|>|「|「末|始」|command:(x)|command1:(x)|command2:(y)|a1:(z)|<<[TOOL_REQUEST]>>|<<[end_tool_request]>>|<<<[TOOL|\x8d|\\"), "|")

var tangle = rapid.Map(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 30), func(s []string) string { return strings.Join(s, "") })

// checkedParse parses text and checks what must hold for any text.
func checkedParse(t interface{ Fatalf(string, ...any) }, text string) []Call {
	calls := readText(text, "vcp")
	var last diag.Span
	for _, call := range calls {
		if call.Span != last && call.Span.Start < last.End {
			t.Fatalf("%q: block %v overlaps or precedes %v", text, call.Span, last)
		}
		last = call.Span
		spans := []diag.Span{call.Span, call.ToolSpan, call.MethodSpan}
		for _, member := range call.Raw.Members {
			spans = append(spans, member.KeySpan, member.Value.Span)
		}
		for _, d := range call.Diagnostics {
			spans = append(spans, d.Span)
			if d.Message.ZH == d.Message.EN || d.Fix.ZH == d.Fix.EN || d.Span.Start == d.Span.End {
				t.Fatalf("%q: %+v lacks a place, a fix or a language", text, d)
			}
		}
		for _, s := range spans {
			if s.Start < call.Span.Start || s.Start > s.End || s.End > call.Span.End || s.End > len(text) {
				t.Fatalf("%q: span %v leaves block %v", text, s, call.Span)
			}
		}
		hasError := slices.ContainsFunc(call.Diagnostics, func(d diag.Diagnostic) bool { return d.Severity == diag.Error })
		if hasError != (call.Reading == Malformed) {
			t.Fatalf("%q: a %s call has %v", text, call.Reading, call.Diagnostics)
		}
	}
	return calls
}

func checkReadsBack(t interface{ Fatalf(string, ...any) }, call Outgoing) {
	text, err := WriteVCP(call)
	if err != nil {
		if !slices.ContainsFunc(call.Arguments.Members, func(m document.Member) bool {
			value := m.Value.Text
			return strings.Contains(value, "\r\n") || strings.Contains(value, "ESCAPE」") && strings.Contains(value, "exp」")
		}) {
			t.Fatalf("refused %+v: %v", call, err)
		}
		return
	}
	calls := checkedParse(t, text+text)
	if len(calls) != 2 {
		t.Fatalf("%q twice gave %d calls", text, len(calls))
	}
	for _, got := range calls {
		if got.Reading != WellFormed || len(got.Diagnostics) > 0 || got.ID != call.ID || got.Tool != call.Tool || got.Method != call.Method ||
			!got.Raw.Equal(call.Arguments) || !slices.Equal(got.Raw.Keys(), call.Arguments.Keys()) {
			t.Fatalf("%q read back as %+v", text, got)
		}
	}
}

func TestAnyTextIsReadSoundly(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) { checkedParse(t, tangle.Draw(t, "text")) })
}

func TestWrittenBlockReadsBack(t *testing.T) {
	keys := rapid.SliceOfNDistinct(rapid.StringMatching(`(command[a_]|[a-c城é_1-])[0-9x]{0,2}`), 0, 4, rapid.ID)
	rapid.Check(t, func(t *rapid.T) {
		var members []document.Member
		for _, key := range keys.Draw(t, "keys") {
			members = append(members, document.Pair(key, document.NewString(rapid.OneOf(tangle, rapid.String()).Draw(t, key))))
		}
		method := rapid.SampledFrom([]string{"", "m", "a b", "「末」"}).Draw(t, "method")
		checkReadsBack(t, Outgoing{ID: "r-1", Tool: "t", Method: method, Arguments: document.NewObject(members...)})
	})
}

func TestEveryCutOfABlockIsTruncated(t *testing.T) {
	text := expand("@S\n@N,\na:(x),\nb:((@OK))\n@E")
	for end := len("<<<[T"); end < len(text); end++ {
		if got := summary(checkedParse(t, text[:end])); got != "malformed !truncated" {
			t.Errorf("%q reads as %q", text[:end], got)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(strings.Join(pieces, ""))
	for _, piece := range pieces {
		f.Add(expand("@S@N,a:(x)") + piece + endMarker)
	}
	f.Fuzz(func(t *testing.T, text string) {
		checkedParse(t, text)
		checkReadsBack(t, Outgoing{ID: "r", Tool: "t", Arguments: document.NewObject(document.Pair("a", document.NewString(text)))})
	})
}
