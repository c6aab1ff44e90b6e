package builtin

import (
	"strings"
	"testing"

	"tct/internal/registry"
)

func formatRequest(arguments object) request {
	return request{name: "json-formatter.formatJson", arguments: encode(arguments)}
}

func TestFormatJSON(t *testing.T) {
	for name, test := range map[string]struct {
		arguments object
		want      string
	}{
		"keeps order, digits and escapes": {object{"text": `{"z":9007199254740993,"\u0061":1.10,"s":"\u00e9<"}`},
			"{\n  \"z\": 9007199254740993,\n  \"\\u0061\": 1.10,\n  \"s\": \"\\u00e9<\"\n}"},
		"expands three levels":  {object{"text": `[[[[1.0, 2]]]]`}, "[\n  [\n    [\n      [1.0,2]\n    ]\n  ]\n]"},
		"depth 0 is one line":   {object{"text": "{ \"a\" :\n[ 1 ] }", "expandDepth": 0}, `{"a":[1]}`},
		"empty containers":      {object{"text": `[{ },[ ]]`, "indentSize": 4}, "[\n    {},\n    []\n]"},
		"a scalar stands alone": {object{"text": " null "}, "null"},
		"any whole number":      {object{"text": "[1]", "expandDepth": 1e30}, "[\n  1\n]"},
	} {
		t.Run(name, func(t *testing.T) { formatRequest(test.arguments).wantText(t, test.want) })
	}
}

func TestFormatJSONNamesThePlaceOfAnError(t *testing.T) {
	out := formatRequest(object{"text": "{\n  \"城市\": x\n}"}).run(t.Context(), t)
	wantFailure(t, out, registry.CodeToolError, "line 2, column 9")
}

func TestFormatJSONStopsAtTheLimit(t *testing.T) {
	r := formatRequest(object{"text": strings.Repeat("[", 5000) + strings.Repeat("]", 5000), "expandDepth": 5000})
	r.maxOutput = 1 << 16
	wantFailure(t, r.run(t.Context(), t), registry.CodeTooLarge)
}
