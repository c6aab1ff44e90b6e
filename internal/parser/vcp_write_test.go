package parser

import (
	"errors"
	"strings"
	"testing"

	"tct/internal/diag"
	"tct/internal/document"
)

func TestWriteVCP(t *testing.T) {
	for _, row := range []struct{ name, id, method, arguments, want, refusal string }{
		{name: "other values are compact JSON", method: "m", arguments: `{"s": " x ", "n": 1.50, "o": {"a": [null, true]}}`,
			want: "@N,\ncommand:(m),\ns:( x ),\nn:(1.50),\no:({\"a\":[null,true]})"},
		{name: "the id comes last", id: "r", arguments: `{"a": ""}`, want: "@N,\na:(),\nrequest_id:(r)"},
		{name: "a marker or fence takes ESCAPE", arguments: `{"a": "@E", "b": ["x)"], "c": "「始exp」"}`,
			want: "@N,\na:((@E)),\nb:(([\"x)\"])),\nc:((「始exp」))"},
		{name: "an ESCAPE fence takes exp", arguments: `{"a": "x))"}`, want: "@N,\na:「始exp」x))「末exp」"},
		{name: "half a fence is plain", arguments: `{"a": "x「末"}`, want: "@N,\na:(x「末)"},
		{name: "command is free without a method", arguments: `{"command": "ls -l"}`, want: "@N,\ncommand:(ls -l)"},
		{name: "but is trimmed", arguments: `{"command": "ls "}`, refusal: `"command": the white space`},
		{name: "and may not be empty", arguments: `{"command": ""}`, refusal: `"command": it is empty`},
		{name: "command beside a method", method: "m", arguments: `{"command": "x"}`, refusal: `"command": that key is reserved`},
		{name: "request_id", arguments: `{"request_id": "x"}`, refusal: `"request_id": that key is reserved`},
		{name: "tool_name", arguments: `{"tool_name": "x"}`, refusal: `"tool_name": that key is reserved`},
		{name: "commandN", arguments: `{"command1": "x"}`, refusal: `"command1": that key would start a batch`},
		{name: "no valid key", arguments: `{"a.b": "x"}`, refusal: `"a.b": a key is made of`},
		{name: "CRLF", arguments: `{"a": "x\r\ny"}`, refusal: `"a": its value holds CRLF`},
		{name: "both escapes", arguments: `{"a": "))「末exp」"}`, refusal: `"a": its value holds both`},
		{name: "no object", arguments: `[1]`, refusal: "must be an object, not array"},
	} {
		t.Run(row.name, func(t *testing.T) {
			arguments, err := document.ParseJSON(expand(row.arguments))
			if err != nil {
				t.Fatal(err)
			}
			got, err := WriteVCP(Outgoing{ID: row.id, Tool: "t", Method: row.method, Arguments: arguments})
			if row.refusal != "" {
				if text, _ := errors.AsType[diag.Text](err); !strings.Contains(text.EN, row.refusal) {
					t.Errorf("error = %v, want one with %q", err, row.refusal)
				}
			} else if want := expand("@S\n" + row.want + "\n@E"); got != want {
				t.Errorf("got %q, %v\nwant %q", got, err, want)
			}
		})
	}
}
