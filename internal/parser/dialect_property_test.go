package parser

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"tct/internal/diag"
)

var dialectPieces = slices.Concat(pieces, strings.Split(dialectText(
	`@S@C,|@S@C,|,@E|,@E|a:(x),|a-b:(x),|c :( x ),|x01:(y),|b:((y)),|c:「始exp」|{始escape}|{末Escape」|\\|"|valet:(v),|ink:(i),|request_id:(r),|< think|`+"\uFEFF"), "|"))

// checkDialect reads text in a dialect, and checks what must hold for any text.
func checkDialect(t interface{ Fatalf(string, ...any) }, text string, dialect Dialect) []Call {
	calls, last := readDialect(text, dialect), 0
	differences := dialectDifferences(text, dialect)
	said, spans := slices.Clone(differences), []diag.Span{}
	for _, call := range calls {
		hasError := slices.ContainsFunc(call.Diagnostics, func(d diag.Diagnostic) bool { return d.Severity == diag.Error })
		if call.Span.Start < last || hasError != (call.Reading == Malformed) || call.Reading == Ignored && len(call.Diagnostics) == 0 {
			t.Fatalf("%q: %+v is out of order or unexplained", text, call)
		}
		last, said = call.Span.Start, append(said, call.Diagnostics...)
		spans = append(spans, call.Span, call.ToolSpan, call.MethodSpan)
		for _, member := range call.Raw.Members {
			spans = append(spans, member.KeySpan, member.Value.Span)
		}
	}
	for _, d := range said {
		spans = append(spans, d.Span)
		if d.Message.ZH == d.Message.EN || d.Fix.ZH == d.Fix.EN || !strings.Contains(text, "%") && strings.Contains(d.Message.EN+d.Message.ZH, "%!") {
			t.Fatalf("%q: %+v is badly worded", text, d)
		}
	}
	for _, s := range spans {
		if s.Start < 0 || s.Start > s.End || s.End > len(text) {
			t.Fatalf("%q: span %v leaves the text", text, s)
		}
	}
	if runs, read := dialectRuns(calls), dialectRuns(readText(text, "vcp")); !runs.Equal(read) && len(differences) == 0 {
		t.Fatalf("%q: %s would run %s instead of %s, and nothing says so", text, dialect, runs, read)
	}
	return calls
}

func TestNoDifferenceGoesUnsaid(t *testing.T) {
	texts := rapid.SliceOfN(rapid.SampledFrom(dialectPieces), 0, 8)
	rapid.Check(t, func(t *rapid.T) {
		part := func(name string) string { return strings.Join(texts.Draw(t, name), "") }
		text := part("before") + dialectText("@S@C,") + part("inside") + endMarker + part("after")
		checkDialect(t, text, AIO)
		checkDialect(t, text, Toolbox)
	})
}

func TestRuntimesAgreeOnPlainCalls(t *testing.T) {
	fields := rapid.MapOfN(rapid.StringMatching(`[a-h]\w?[a-z]`), rapid.StringMatching(`([a-z城「」:,{}][a-z \n'<]{0,5}[a-z>])?`), 0, 20)
	rapid.Check(t, func(t *rapid.T) {
		text := dialectText("@S@C")
		for key, value := range fields.Draw(t, "fields") {
			text += ",\n" + key + ":" + plainOpen + value + plainClose
		}
		text += endMarker
		for _, dialect := range []Dialect{AIO, Toolbox} {
			if got, want := summary(readDialect(text, dialect)), summary(readText(text, "vcp")); got != want || len(dialectDifferences(text, dialect)) > 0 {
				t.Fatalf("%q: %s reads %q, want %q and no difference", text, dialect, got, want)
			}
		}
	})
}

func fuzzDialect(f *testing.F, dialect Dialect) {
	f.Add(strings.Join(dialectPieces, ""))
	for _, piece := range dialectPieces {
		f.Add(piece + dialectText("@S@C,a:(x"+piece+")") + piece + endMarker)
	}
	f.Fuzz(func(t *testing.T, text string) { checkDialect(t, text, dialect) })
}

func FuzzAIO(f *testing.F) { fuzzDialect(f, AIO) }

func FuzzToolbox(f *testing.F) { fuzzDialect(f, Toolbox) }
