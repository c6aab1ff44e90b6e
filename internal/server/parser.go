package server

import (
	"net/http"

	"tct/internal/diag"
	"tct/web/templates"
)

var sampleReply = diag.T("Let me look at the project's layout first.\n\n%s\n\nThen I will suggest where the new code should go.\n",
	"我先看一下项目的目录结构。\n\n%s\n\n然后再建议新代码应该放在哪里。\n", `<<<[TOOL_REQUEST]>>>
tool_name:「始」directory-tree「末」,
command:「始」generateTree「末」,
path:「始」.「末」,
maxDepth:「始」2「末」,
showFiles:「始」true「末」
<<<[END_TOOL_REQUEST]>>>`)

func (s *Server) replyView(r *http.Request, text string) templates.ReplyView {
	return templates.ReplyView{Text: text, Report: s.Sandbox.Judge(r.Context(), text)}
}

func (s *Server) parserPage(w http.ResponseWriter, r *http.Request) error {
	return s.render(w, r, templates.Parser(s.replyView(r, sampleReply.In(languageOf(r)))))
}

// checkReply takes the reply as the body itself, since form encoding would triple the size of Chinese text.
func (s *Server) checkReply(w http.ResponseWriter, r *http.Request) error {
	text, err := readBody(r)
	if err != nil {
		return err
	}
	return s.render(w, r, templates.Verdicts(s.replyView(r, text)))
}
