package document

import "testing"

func TestYAMLReadsBackExactly(t *testing.T) {
	for _, text := range []string{
		`{"a":"007","b":1.10,"c":12345678901234567890,"d":"true","e":null,"f":"","g":"1e3","<<":"x","h":1e999}`,
		`["  indented\nsecond line, and long enough that the list is not on one line\n\n","\ttab\n","a\r\nb","\u0085","x: y #z"," \n"]`,
		`[{"reply":"<<<[TOOL_REQUEST]>>>\ntool_name:「始」echo「末」\n<<<[END_TOOL_REQUEST]>>>","empty":{},"none":[]}]`,
	} {
		value, err := ParseJSON(text)
		if err != nil {
			t.Fatal(err)
		}
		if again, err := parseYAML(value.YAML()); err != nil || again.String() != value.String() {
			t.Errorf("%s was written as\n%s\nwhich reads as %s, %v", text, value.YAML(), again, err)
		}
	}
}
