package process

import (
	"path/filepath"
	"strings"
	"testing"

	"tct/internal/testenv"
)

func TestReadEnvFile(t *testing.T) {
	for text, want := range map[string]string{
		"\uFEFF# note\r\nexport A=1 # why\r\nB=\"x\ny\"\nC=pa$SWORD\nTCT_TOKEN=no": "A=1|B=x\ny|C=pa$SWORD",
		"A=1\nbroken line\nKEY=hunter22":                                           ".env:2: write NAME=value, and close every quote",
		"A=1\n\nKEY=\"hunter22\nB=2":                                               ".env:3: write NAME=value, and close every quote",
	} {
		dir := testenv.WriteFiles(t, t.TempDir(), map[string]string{".env": text})
		env, err := ReadEnvFile(filepath.Join(dir, ".env"))
		got := strings.Join(env.List(), "|")
		if err != nil {
			got = err.Error()[len(dir)+1:]
		}
		if got != want {
			t.Errorf("%q gave %q, want %q", text, got, want)
		}
	}
}
