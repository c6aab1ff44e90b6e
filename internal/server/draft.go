package server

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"strconv"

	"tct/internal/diag"
	"tct/internal/document"
	"tct/internal/registry"
	"tct/internal/schema"
)

// A draft is a call as the sandbox's form holds it.
type draft struct {
	form   url.Values
	method *registry.Method
	// arguments is nil if the JSON is broken, and broken says where.
	arguments *document.Value
	broken    diag.Text
}

func (s *Server) resolve(ctx context.Context, name string) (*registry.Method, *registry.Failure) {
	return s.Sandbox.Registry.For(ctx, name).Resolve(name)
}

func (s *Server) readDraft(r *http.Request) (*draft, error) {
	form, err := readForm(r)
	if err != nil {
		return nil, err
	}
	if err := s.checkValues(form.Get("json")); err != nil {
		return nil, err
	}
	method, failure := s.resolve(r.Context(), form.Get("method"))
	if failure != nil {
		return nil, refuse(http.StatusNotFound, failure.Code, failure.Message)
	}
	d := &draft{form: form, method: method}
	if d.arguments, d.broken = parseArguments(form.Get("json")); d.arguments != nil && form.Get("mode") != "json" {
		d.arguments = method.Input.Collect(d.arguments, entries(form))
	}
	return d, nil
}

// readWholeDraft refuses a draft whose JSON is broken.
func (s *Server) readWholeDraft(r *http.Request) (*draft, error) {
	d, err := s.readDraft(r)
	if err == nil && d.arguments == nil {
		return nil, badRequest(d.broken)
	}
	return d, err
}

func parseArguments(text string) (*document.Value, diag.Text) {
	if text == "" {
		return document.NewObject(), diag.Text{}
	}
	arguments, err := document.ParseJSONC(text)
	if syntax, ok := errors.AsType[*document.SyntaxError](err); ok {
		at := diag.NewLocator(text).Position(syntax.Offset)
		return nil, diag.T("Line %d, column %d: %s", "第 %d 行第 %d 列：%s", at.Line, at.Column, syntax.Message)
	}
	if arguments.Type() != document.Object {
		return nil, diag.T("The arguments must be a JSON object.", "参数必须是 JSON 对象。")
	}
	return arguments, diag.Text{}
}

func entries(form url.Values) (list []schema.Entry) {
	for i := 0; form.Has("name." + strconv.Itoa(i)); i++ {
		n := strconv.Itoa(i)
		entry := schema.Entry{Name: form.Get("name." + n), Sent: form.Has("sent." + n), Null: form.Has("null." + n)}
		// A switch that is on follows the hidden field that stands for off.
		if texts := form["text."+n]; len(texts) > 0 {
			entry.Text = texts[len(texts)-1]
		}
		list = append(list, entry)
	}
	return list
}
