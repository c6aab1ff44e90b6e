package schema

import (
	"fmt"
	"slices"
	"testing"
)

func TestFields(t *testing.T) {
	for property, want := range map[string]string{ // control, type, options, bounds, shape
		`{"type":"array","enum":["a"]}`: `code array [] [] […]`,
		`true`:                          `code any [] [] …`,
		`{"type":"integer","minimum":1,"exclusiveMaximum":9}`:                                 `number integer [] [≥ 1 < 9] `,
		`{"anyOf":[{"type":"string","maxLength":5},{"type":"null"}]}`:                         `text string | null [] [at most 5 characters] `,
		`{"allOf":[{"$ref":"#unit"}],"$defs":{"u":{"$anchor":"unit","enum":["c","f",null]}}}`: `select string | null [c f] [] `,
		`{"oneOf":[{"const":1},{"const":"1"}]}`:                                               `select string | integer [1 "1"] [] `,
		`{"type":["boolean","null"]}`:                                                         `switch boolean | null [] [] `,
		`{"type":"array","items":{"type":["string","integer"]}}`:                              `code (string | integer)[] [] [] [""]`,
		`{"type":"array","items":[{"type":"number"},{"enum":["x"]}]}`:                         `code array [] [] [0, "x"]`,
		`{"properties":{"n":{"type":"integer"},"next":{"$ref":"#/properties/v"}}}`:            `code object [] [] {"n": 0, "next": …}`,
	} {
		f := withV(t, property).Fields()[0]
		if got := fmt.Sprintf("%s %s %v %v %s", f.Control, f.Type, f.Options, f.Bounds, f.Shape); got != want {
			t.Errorf("%s:\n got %s\nwant %s", property, got, want)
		}
	}
}

func TestFieldsOfARootUnion(t *testing.T) {
	var got []string
	for _, f := range New(parse(t, tagged)).Fields() {
		got = append(got, fmt.Sprintf("%s %s %v %t", f.Name, f.Control, f.Options, f.Required))
	}
	if want := []string{"k select [1 2] true", "x code [] false", "y text [] false"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

const formSchema = `{"properties":{"a":{"type":"string","default":"x"},"b":{"type":"integer","default":3},
	"c":{"type":"boolean"},"d":{"enum":[1,"two"]},"e":{"type":"array"}},"required":["a","c"]}`

func TestStartSendsRequiredFieldsOnly(t *testing.T) {
	s := New(parse(t, formSchema))
	if got := s.Start().String(); got != `{"a":"x","c":false}` {
		t.Errorf("Start = %s", got)
	}
	if got := s.Fill(s.Start())[1].Entry; got != (Entry{Name: "b", Text: "3"}) {
		t.Errorf("the optional field shows %+v", got)
	}
}

func TestFillLosesNothing(t *testing.T) {
	var got []string
	for _, f := range New(parse(t, formSchema)).Fill(parse(t, `{"z":"5","a":[],"b":null,"c":"maybe","d":"three","e":"[1,"}`)) {
		got = append(got, fmt.Sprintf("%s %v %s null=%t unknown=%t", f.Control, f.Options, f.Entry.Text, f.Entry.Null && f.Nullable, f.Unknown))
	}
	want := []string{
		"code [] [] null=false unknown=false", "number [] 3 null=true unknown=false", "code [] maybe null=false unknown=false",
		"select [1 two three] three null=false unknown=false", "code [] [1, null=false unknown=false", `code [] "5" null=false unknown=true`,
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q\nwant %q", got, want)
	}
}

func TestCollect(t *testing.T) {
	s := New(parse(t, formSchema))
	for _, c := range []struct {
		draft string
		entry Entry
		want  string
	}{
		{`{"b":"5"}`, Entry{"b", true, false, "5"}, `{"b":"5"}`},
		{`{"b":1,"a":""}`, Entry{"b", true, false, "9007199254740993"}, `{"b":9007199254740993,"a":""}`},
		{`{}`, Entry{"b", true, false, "-"}, `{"b":"-"}`},
		{`{"b":1}`, Entry{"b", false, false, "1"}, `{}`},
		{`{}`, Entry{"a", true, false, ""}, `{"a":""}`},
		{`{}`, Entry{"a", true, true, "x"}, `{"a":null}`},
		{`{}`, Entry{"a", true, false, "12"}, `{"a":"12"}`},
		{`{"a":"1\r\n2\n"}`, Entry{"a", true, false, "1\r\n2\r\n"}, `{"a":"1\r\n2\n"}`},
		{`{}`, Entry{"a", true, false, "1\r\n2"}, `{"a":"1\n2"}`},
		{`{}`, Entry{"c", true, false, "true"}, `{"c":true}`},
		{`{}`, Entry{"d", true, false, "1"}, `{"d":1}`},
		{`{}`, Entry{"e", true, false, "[1.10]"}, `{"e":[1.10]}`},
		{`{}`, Entry{"e", true, false, "[1,"}, `{"e":"[1,"}`},
		{`{"y":0}`, Entry{"z", true, false, "{}"}, `{"y":0,"z":{}}`},
	} {
		if got := s.Collect(parse(t, c.draft), []Entry{c.entry}).String(); got != c.want {
			t.Errorf("%s with %+v = %s, want %s", c.draft, c.entry, got, c.want)
		}
	}
}
