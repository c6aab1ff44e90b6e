package cli

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"golang.org/x/text/encoding/unicode"

	"tct/internal/testenv"
)

func crlf(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") }

func utf16(order unicode.Endianness) func(name, text string) string {
	return func(_, text string) string {
		encoded, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(crlf(text)) // any UTF-8 can be encoded
		return encoded
	}
}

var lastItem = regexp.MustCompile(`(?m)([^\s,\[{])(\n\s*[\]}])`)

func commented(name, text string) string {
	if filepath.Ext(name) != ".json" {
		return text
	}
	return "// Saved by hand.\n" + lastItem.ReplaceAllString(text, "$1, /* last */$2") + "// No line end"
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	testenv.Node(t)
	project, err := txtar.ParseFile("testdata/saved/project.txtar")
	if err != nil {
		t.Fatal(err)
	}
	for way, save := range map[string]func(name, text string) string{
		"plain":                        func(_, text string) string { return text },
		"BOM":                          func(_, text string) string { return "\ufeff" + text },
		"CRLF":                         func(_, text string) string { return crlf(text) },
		"UTF-16 LE":                    utf16(unicode.LittleEndian),
		"UTF-16 BE":                    utf16(unicode.BigEndian),
		"comments and trailing commas": commented,
	} {
		t.Run(way, func(t *testing.T) {
			t.Parallel()
			files := map[string]string{}
			for _, file := range project.Files {
				// A .cjs file here is another program, which Node reads by itself.
				if files[file.Name] = string(file.Data); filepath.Ext(file.Name) != ".cjs" {
					files[file.Name] = save(file.Name, files[file.Name])
				}
			}
			dir := testenv.WriteFiles(t, t.TempDir(), files)
			for line, want := range map[string]string{
				"test --json":           `"passed":3,"failed":0`,
				"parse vcp.txt --json":  `"arguments":{"city":"北京","days":2},"status":"ready","line":2,"column":1`,
				"parse wire.txt --json": `"arguments":{"city":"北京","days":2},"status":"ready"`,
				// The script is read to its last line, which is wrong on purpose.
				"model script.yaml": `script.yaml:4:12:afaultisastatus`,
			} {
				command := exec.CommandContext(t.Context(), "tct", strings.Fields(line)...)
				command.Dir, command.Env = dir, append(os.Environ(), "GORACE=atexit_sleep_ms=0", "GREETING=你好")
				out, err := command.CombinedOutput()
				if !strings.Contains(strings.Join(strings.Fields(string(out)), ""), want) {
					t.Errorf("tct %s: want %s, got %v: %.1500s", line, want, err, out)
				}
			}
		})
	}
}
