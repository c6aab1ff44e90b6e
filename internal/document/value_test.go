package document

import (
	"errors"
	"flag"
	"os"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // the command line may still choose another
	_ = flag.Set("rapid.nofailfile", "true")
	os.Exit(m.Run())
}

func mustParse(t rapid.TB, text string) *Value {
	t.Helper()
	value, err := ParseJSON(text)
	if err != nil {
		t.Fatalf("%q: %v", text, err)
	}
	return value
}

func drawValue(t *rapid.T, text *rapid.Generator[string], depth int) *Value {
	kinds := []Kind{Null, Bool, Number, String, Array, Object}
	if depth == 0 {
		kinds = kinds[:4]
	}
	v := &Value{Kind: rapid.SampledFrom(kinds).Draw(t, "kind")}
	switch v.Kind {
	case Bool:
		return NewBool(rapid.Bool().Draw(t, "bool"))
	case Number:
		v.Text = rapid.StringMatching(`-?(0|[1-9][0-9]{0,25})(\.[0-9]{1,5})?([eE][+-]?[0-9]{1,3})?`).Draw(t, "number")
	case String:
		v.Text = text.Draw(t, "string")
	case Array:
		for range rapid.IntRange(0, 3).Draw(t, "length") {
			v.Items = append(v.Items, drawValue(t, text, depth-1))
		}
	case Object:
		for _, key := range rapid.SliceOfNDistinct(text, 0, 3, rapid.ID).Draw(t, "keys") {
			v.Members = append(v.Members, Pair(key, drawValue(t, text, depth-1)))
		}
	default:
	}
	return v
}

func walk(v *Value, pointer string, visit func(v *Value, pointer string)) {
	visit(v, pointer)
	for _, member := range v.Members {
		walk(member.Value, Pointer(pointer, member.Key), visit)
	}
}

func TestValuesReadBackExactlyWithTheirSpans(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := drawValue(t, rapid.String(), 3)
		text := "/* 注释 */ " + strings.ReplaceAll(want.Indented(), "\n", " // [\"\r\n")
		got, err := ParseJSONC(text)
		if err != nil || got.String() != want.String() || !got.Equal(want) {
			t.Fatalf("%q reads as %s, %v", text, got, err)
		}
		walk(got, "", func(v *Value, pointer string) {
			if part, err := ParseJSONC(text[v.Span.Start:v.Span.End]); err != nil || part.String() != v.String() {
				t.Fatalf("the span of %s holds %s, %v", v, part, err)
			}
			if got.At(SplitPointer(pointer)...) != v {
				t.Fatalf("%q does not lead to %s", pointer, v)
			}
		})
	})
}

func TestYAMLReadsJSONAlike(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := NewObject(Pair("值", drawValue(t, rapid.StringMatching(`[a-c0-9 北😀:#"]{0,6}`), 3)))
		text := want.Indented()
		file, err := Parse("a.yaml", text)
		if err != nil || file.Root.String() != want.String() {
			t.Fatalf("%s reads as %v, %v", text, file, err)
		}
		walk(mustParse(t, text), "", func(v *Value, pointer string) {
			if got := file.Root.At(SplitPointer(pointer)...).Span.Start; got != v.Span.Start {
				t.Fatalf("%q starts at %d, want %d", pointer, got, v.Span.Start)
			}
		})
	})
}

func TestCutJSONIsTruncated(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := NewArray(drawValue(t, rapid.String(), 3)).String()
		text = text[:rapid.IntRange(0, len(text)-1).Draw(t, "cut")]
		_, err := ParseJSON(text)
		if syntax, ok := errors.AsType[*SyntaxError](err); !ok || !syntax.Truncated {
			t.Fatalf("%q gives %v", text, err)
		}
	})
}

func TestEqual(t *testing.T) {
	for pair, want := range map[string]bool{
		`[1, 1.0]`: true, `[1e2, 100]`: true, `[{"a":1,"b":2}, {"b":2,"a":1}]`: true,
		`[9007199254740993, 9007199254740992]`: false, `[1, "1"]`: false, `[[1,2], [2,1]]`: false, `[{"a":null}, {"b":null}]`: false,
	} {
		if v := mustParse(t, pair); v.At("0").Equal(v.At("1")) != want {
			t.Errorf("%s: want equal = %v", pair, want)
		}
	}
}

func TestWithLeavesTheOriginal(t *testing.T) {
	original := mustParse(t, `{"a":1,"b":2}`)
	changed := original.With("a", NewNull()).With("b", nil).With("c", NewString(""))
	if got := original.String() + changed.String(); got != `{"a":1,"b":2}{"a":null,"c":""}` {
		t.Errorf("got %s", got)
	}
}

func TestLimits(t *testing.T) {
	for text, want := range map[string]string{
		`[{"a":-1.23e3}]`: "", `[{"a":[]}]`: "limits.nesting", `[1234]`: "limits.digits",
		`1e4`: "limits.digits", `1E-4`: "limits.digits", `1e99999999999999999999`: "limits.digits",
	} {
		if got := (Limits{Depth: 2, Digits: 3}).Check(mustParse(t, text)); got.IsZero() != (want == "") || !strings.Contains(got.EN, want) {
			t.Errorf("%s gives %q, want %q", text, got, want)
		}
	}
}

func TestIndentLeavesVeryDeepJSONCompact(t *testing.T) {
	for levels, compact := range map[int]bool{200: false, 9000: true} {
		text := strings.Repeat("[", levels) + strings.Repeat("]", levels)
		if got := Indent([]byte(text)); (got == text) != compact {
			t.Errorf("%d levels took %d bytes", levels, len(got))
		}
	}
}
