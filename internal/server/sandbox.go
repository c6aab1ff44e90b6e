package server

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"strings"

	"tct/internal/diag"
	"tct/internal/document"
	"tct/internal/provider"
	"tct/internal/registry"
	"tct/internal/sandbox"
	"tct/web/templates"
)

const pageOrigin = "page"

func (s *Server) sandboxPage(w http.ResponseWriter, r *http.Request) (err error) {
	view := templates.SandboxView{Picker: s.picks(r)}
	if view.Results, err = s.recent(r); err != nil {
		return err
	}
	if name := r.URL.Query().Get("method"); name != "" {
		if method, failure := s.resolve(r.Context(), name); failure != nil {
			view.Unresolved = s.Sandbox.Secrets.MaskText(failure.Message)
		} else if view.Editor, err = s.firstEditor(r, method); err != nil {
			return err
		}
	}
	return s.render(w, r, templates.Sandbox(view))
}

// firstEditor starts from the defaults, or from the earlier call that the link names.
func (s *Server) firstEditor(r *http.Request, method *registry.Method) (*templates.EditorView, error) {
	d, id := &draft{method: method, arguments: method.Input.Start()}, r.URL.Query().Get("call")
	if id != "" {
		entry, err := s.Sandbox.History.Get(r.Context(), id)
		if err != nil {
			return nil, err
		}
		if given, _ := parseArguments(string(entry.Input)); given != nil {
			d.arguments = given
		}
	}
	view := s.editorView(r.Context(), d, false)
	view.Given = id != ""
	return &view, nil
}

func (s *Server) editorView(ctx context.Context, d *draft, asJSON bool) templates.EditorView {
	view := templates.EditorView{Method: d.method, AsJSON: asJSON || d.arguments == nil, Check: s.check(ctx, d)}
	switch {
	case view.AsJSON && d.form.Get("mode") == "json":
		view.JSON = d.form.Get("json") // as typed
	case view.AsJSON:
		view.JSON = d.arguments.Indented()
	default:
		view.JSON, view.Fields = d.arguments.String(), d.method.Input.Fill(d.arguments)
	}
	return view
}

// editor shows a draft again: in the other mode, reset, or as the browser had kept it.
// Broken JSON stays in JSON mode, so that it is not lost.
func (s *Server) editor(w http.ResponseWriter, r *http.Request) error {
	d, err := s.readDraft(r)
	if err != nil {
		return err
	}
	show := cmp.Or(d.form.Get("show"), d.form.Get("mode"))
	if show == "defaults" {
		show, d = d.form.Get("mode"), &draft{method: d.method, arguments: d.method.Input.Start()}
	}
	return s.render(w, r, templates.Editor(s.editorView(r.Context(), d, show == "json")))
}

func (s *Server) check(ctx context.Context, d *draft) templates.CheckView {
	if d.arguments == nil {
		return templates.CheckView{Method: d.method, Broken: d.broken}
	}
	result, err := s.Sandbox.Run(ctx, sandbox.Request{Name: d.method.Name, Arguments: d.arguments, DryRun: true})
	if err != nil {
		return templates.CheckView{Method: d.method, Broken: diag.From(err)}
	}
	return templates.CheckView{Method: d.method, Result: result}
}

func (s *Server) checkDraft(w http.ResponseWriter, r *http.Request) error {
	d, err := s.readDraft(r)
	if err != nil {
		return err
	}
	return s.render(w, r, templates.Check(s.check(r.Context(), d)))
}

func (s *Server) runDraft(w http.ResponseWriter, r *http.Request) error {
	d, err := s.readWholeDraft(r)
	if err != nil {
		return err
	}
	how := d.form.Get("run")
	return s.runForPage(w, r, sandbox.Request{Name: d.method.Name, Arguments: d.arguments, Async: how == "task", Raw: how == "raw"})
}

// runForPage answers with nothing: the page reads the result from the history.
func (s *Server) runForPage(w http.ResponseWriter, r *http.Request, request sandbox.Request) error {
	request.Origin, request.Browser = pageOrigin, browserOf(r)
	if _, err := s.Sandbox.Run(r.Context(), request); err != nil {
		return err
	}
	return noContent(w)
}

func (s *Server) copyDraft(w http.ResponseWriter, r *http.Request) error {
	d, err := s.readWholeDraft(r)
	if err != nil {
		return err
	}
	arguments := s.Sandbox.Secrets.MaskValue(d.arguments)
	var text string
	format := d.form.Get("as")
	if format == "curl" {
		text = curl(s.Access.base(r), d.method.Name, arguments)
	} else if text, err = provider.WriteCall(s.Sandbox.Registry.Catalog(), d.method, arguments, format); err != nil {
		return badRequest(err)
	}
	return s.render(w, r, templates.CopySheet(format, text))
}

// curl returns the command for a POSIX shell that makes a call.
func curl(base, name string, arguments *document.Value) string {
	quote := func(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }
	body := document.NewObject(document.Pair("name", document.NewString(name)), document.Pair("arguments", arguments))
	return fmt.Sprintf("curl -sS %s \\\n  -H \"Authorization: Bearer $TCT_TOKEN\" \\\n  -H 'Content-Type: application/json' \\\n  --data-raw %s",
		quote(base+"/api/call"), quote(body.String()))
}
