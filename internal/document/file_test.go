package document

import (
	"errors"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"tct/internal/testenv"
)

func TestParseKeepsWhatWasTyped(t *testing.T) {
	for _, c := range []struct{ path, text, want string }{
		{"order.json", `{"z": 1.10, "a": 12345678901234567890, "m": -0, "e": 1E+400}`, `{"z":1.10,"a":12345678901234567890,"m":-0,"e":1E+400}`},
		{"escapes.json", `["\u5317\ud83d\ude00\/", "<&>"]`, `["北😀/","<&>"]`},
		{"comments.json", "// top\n{/* a */\"url\": \"http://x/*y*/\", \"l\": [1,],} // end", `{"url":"http://x/*y*/","l":[1]}`},
		{"brackets.json", "/*" + strings.Repeat("[", 20_000) + `*/ ["\"` + strings.Repeat("{", 20_000) + `",]`, `["\"` + strings.Repeat("{", 20_000) + `"]`},
		{"numbers.yaml", "[007, 1.10, 12345678901234567890123, 1e999, 0x1F, 1_000, .5, +1, .inf, '5', !!str 6]",
			`["007",1.10,12345678901234567890123,1e999,"0x1F","1_000",".5","+1",".inf","5","6"]`},
		{"words.yml", "[no, on, True, ~, null, 'null', 2027-01-02, 12:30, !!bool maybe]", `["no","on",true,null,null,"null","2027-01-02","12:30","maybe"]`},
		{"keys.YAML", "z: 1\r\n200: ok\r\ntext: |\r\n  a\r\n  b\r\n", `{"z":1,"200":"ok","text":"a\nb\n"}`},
		{"aliases.yaml", "a: &a {x: 1, y: 2}\nb: *a\nc: {<<: [*a], y: 3}", `{"a":{"x":1,"y":2},"b":{"x":1,"y":2},"c":{"y":3,"x":1}}`},
		{"markers.yaml", "---\na: 1\n---\n", `{"a":1}`},
	} {
		if file, err := Parse(c.path, c.text); err != nil {
			t.Errorf("%s: %v", c.path, err)
		} else if got := file.Root.String(); got != c.want {
			t.Errorf("%s = %.200s, want %.200s", c.path, got, c.want)
		}
	}
}

func TestEmptyFileHasNoRoot(t *testing.T) {
	for path, text := range map[string]string{"a.json": " \n", "a.yaml": "# nothing\n"} {
		if file, err := Parse(path, text); err != nil || file.Root != nil {
			t.Errorf("%s = %v, %v", path, file, err)
		}
	}
}

func TestParseNamesThePlaceOfAFault(t *testing.T) {
	bomb := "a: &a [x, x, x, x, x, x, x, x, x, x]\n"
	for name := 'b'; name < 'l'; name++ {
		bomb += string(name) + ": &" + string(name) + " [" + strings.Repeat("*"+string(name-1)+", ", 10) + "]\n"
	}
	deep := strings.Repeat("[", 16<<20)
	for _, c := range []struct{ path, text, place, cause string }{
		{"comma.json", "{\n\"名\": 1 \"b\": 2}", "2:8", "invalid JSON"},
		{"after-comment.json", "// c\n{\"a\": 1\n \"b\": 2}", "3:2", "invalid JSON"},
		{"twice.json", "{\"a\": 1,\n\"a\": 2}", "2:1", `"a" is given twice`},
		{"twice-commented.json", "// c\n{\"a\": 1,\n\"a\": 2}", "3:1", `"a" is given twice`},
		{"cut.json", `{"a": [1`, "1:9", "ends before"},
		{"two.json", "{}\n{}", "2:1", "more text"},
		{"deep.json", deep, "1:10001", "nested more than"},
		{"deep-after-comment.json", "// \"\n" + deep, "2:10001", "nested more than"},
		{"deep-after-comma.json", "[[1,]," + deep, "1:10006", "nested more than"},
		{"deep.yaml", "# c\n" + deep[:1<<20], "2:1", "depth"},
		{"tab.yaml", "a:\n\tb: 1", "2:1", "not tabs"},
		{"pasted.yaml", "a:\u00a01\nb: 2", "2:1", "line 1 has a no-break space"},
		{"twice.yaml", "名: 1\r\nb: 2\r\n名: 3", "3:1", "given twice"},
		{"two.yaml", "a: 1\n---\nb: 2", "3:1", "second YAML document"},
		{"template.yaml", "a: {{name}}", "1:5", "key must be text"},
		{"merge.yaml", "a: 1\n<<: base", "2:1", "takes an object"},
		{"cycle.yaml", "a: &a [*a]", "1:8", "holds itself"},
		{"bomb.yaml", bomb, "7:", "aliases expand"},
	} {
		_, err := Parse(c.path, c.text)
		if err == nil || !strings.HasPrefix(err.Error(), c.path+":"+c.place) || !strings.Contains(err.Error(), c.cause) {
			t.Errorf("got %v, want %s:%s and %q", err, c.path, c.place, c.cause)
		}
	}
}

func TestReadFollowsAByteOrderMark(t *testing.T) {
	const text = "{\r\n\"城市\": \"😀\"\r\n}\r\n"
	little, errLittle := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	big, errBig := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(text)
	if err := errors.Join(errLittle, errBig); err != nil {
		t.Fatal(err)
	}
	read := func(name, content string) (*File, error) {
		return Read(filepath.Join(testenv.WriteFiles(t, t.TempDir(), map[string]string{name: content}), name))
	}
	for name, content := range map[string]string{"bom.json": "\ufeff" + text, "le.json": little, "be.yaml": big} {
		if file, err := read(name, content); err != nil || file.Root.String() != `{"城市":"😀"}` {
			t.Errorf("%s = %v, %v", name, file, err)
		}
	}
	if _, err := read("gbk.json", "\"\xb1\xb1\xbe\xa9\""); err == nil || !strings.Contains(err.Error(), "gbk.json: the text is not UTF-8") {
		t.Errorf("GBK gives %v", err)
	}
}
