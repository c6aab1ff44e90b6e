package server_test

import (
	"net/http"
	"strings"
	"testing"

	"tct/internal/app"
	"tct/internal/document"
	"tct/internal/parser"
	"tct/internal/server"
)

func TestSamplesShowWhatTheirNamesSay(t *testing.T) {
	s, formats := launch(t, testToken, app.Config{}), map[string]bool{}
	for _, sample := range server.Samples() {
		want := `"status":"ready"`
		if sample.Code != "" {
			want = `"code":"` + sample.Code + `"`
		}
		got := s.expect("POST /api/parse", `{"text":`+document.NewString(sample.Text).String()+`}`, http.StatusOK, want)
		if sample.Code == "" && strings.Contains(got.body, `"severity"`) {
			t.Errorf("%s has diagnostics: %s", sample.Name[0], got.body)
		}
		formats[got.field("calls", "0", "format")] = true
	}
	for _, format := range parser.Formats {
		if !formats[format] {
			t.Errorf("no sample is in the format %s", format)
		}
	}
}

func TestParseTakesADialectOrAFormat(t *testing.T) {
	s := launch(t, testToken, app.Config{})
	const block = `"<<<[TOOL_REQUEST]>>>tool_name:「始」echo「末」,command:「始」echo「末」,message1:「始」hi「末」<<<[END_TOOL_REQUEST]>>>"`
	s.expect("POST /api/parse", `{"dialect":"default","text":`+block+`}`, http.StatusOK, `"readings":[`)
	s.expect("POST /api/parse", `{"dialect":"aio","text":`+block+`}`, http.StatusOK, `"raw":{"message":"hi"}`)
	s.expect("POST /api/parse", `{"format":"hermes","text":`+block+`}`, http.StatusOK, `"calls":[]`)
	s.expect("POST /api/parse", `{"dialect":"other","text":""}`, http.StatusBadRequest, "toolbox")
}
