package server

import (
	_ "embed"
	"net/http"
	"sync"

	"tct/internal/document"
	"tct/internal/parser"
	"tct/web/templates"
)

//go:embed samples.yaml
var samplesFile string

// Samples returns the replies of the Parser tab's menu. The tab starts with the first.
var Samples = sync.OnceValue(func() (samples []templates.Sample) {
	file, err := document.Parse("samples.yaml", samplesFile)
	if err == nil {
		err = file.Decode(file.Root, &samples)
	}
	if err != nil {
		panic(err)
	}
	return samples
})

func readingOptions(format, dialect string) (parser.Options, error) {
	options := parser.Options{Format: format, Dialect: parser.DialectNamed(dialect)}
	if err := options.Check(); err != nil {
		return options, badRequest(err)
	}
	return options, nil
}

func (s *Server) replyView(r *http.Request, text string, options parser.Options) templates.ReplyView {
	return templates.ReplyView{Text: text, Report: s.Sandbox.Judge(r.Context(), text, options)}
}

func (s *Server) parserPage(w http.ResponseWriter, r *http.Request) error {
	return s.render(w, r, templates.Parser(s.replyView(r, Samples()[0].Text, parser.Options{}), Samples()))
}

// checkReply takes the reply as the body itself, since form encoding would triple the size of Chinese text.
func (s *Server) checkReply(w http.ResponseWriter, r *http.Request) error {
	options, err := readingOptions(r.URL.Query().Get("format"), r.URL.Query().Get("dialect"))
	if err != nil {
		return err
	}
	text, err := readBody(r)
	if err != nil {
		return err
	}
	return s.render(w, r, templates.Verdicts(s.replyView(r, text, options)))
}
