package server

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"mime"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/a-h/templ"
	"golang.org/x/text/language"

	"tct/internal/diag"
	"tct/internal/document"
	"tct/internal/history"
	"tct/internal/runs"
	"tct/internal/sandbox"
	"tct/internal/tasks"
	"tct/web/templates"
)

// A refusal is an answer other than 200.
type refusal struct {
	status  int
	code    string
	message diag.Text
}

func (r *refusal) Error() string { return r.message.EN }

func refuse(status int, code string, message diag.Text) error { return &refusal{status, code, message} }

func badRequest(err error) error { return refuse(http.StatusBadRequest, "bad_request", diag.From(err)) }

// refusalFor is the one place where errors become statuses.
func refusalFor(err error) *refusal {
	if known, ok := errors.AsType[*refusal](err); ok {
		return known
	}
	if tooLarge, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return &refusal{http.StatusRequestEntityTooLarge, "too_large",
			diag.T("The request is larger than %d bytes (limits.body).", "请求超过了 %d 字节（limits.body）。", tooLarge.Limit)}
	}
	status, code := http.StatusInternalServerError, "internal"
	switch {
	case errors.Is(err, tasks.ErrNotFound), errors.Is(err, history.ErrNotFound), errors.Is(err, runs.ErrNotFound):
		status, code = http.StatusNotFound, "not_found"
	case errors.Is(err, tasks.ErrState), errors.Is(err, sandbox.ErrKeyUsed):
		status, code = http.StatusConflict, "conflict"
	case errors.Is(err, tasks.ErrFull):
		status, code = http.StatusTooManyRequests, "queue_full"
	case errors.Is(err, tasks.ErrCursor):
		status, code = http.StatusBadRequest, "bad_request"
	}
	return &refusal{status, code, diag.From(err)}
}

// handle turns a handler's error into a page or a JSON body.
func (s *Server) handle(handler func(http.ResponseWriter, *http.Request) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		err := handler(w, r)
		if err == nil {
			return
		}
		refused := refusalFor(err)
		message := s.Sandbox.Secrets.MaskText(refused.message)
		if refused.status >= http.StatusInternalServerError && r.Context().Err() == nil {
			s.Log.Error("request failed", "method", r.Method, "path", r.URL.Path, "error", message.EN)
		}
		if isFragment(r) {
			message = diag.Plain(message.In(languageOf(r)))
		} else if !strings.HasPrefix(r.URL.Path, "/api/") && strings.Contains(r.Header.Get("Accept"), "text/html") {
			_ = s.renderStatus(w, r, refused.status, templates.Refusal(refused.status, message))
			return
		}
		_ = writeJSON(w, refused.status, map[string]any{"error": message, "code": refused.code})
	}
}

func jsonLine(value any) []byte { return append(document.Marshal(value), '\n') }

func writeJSON(w http.ResponseWriter, status int, value any) error {
	return writeEncoded(w, status, jsonLine(value))
}

func writeEncoded(w http.ResponseWriter, status int, body []byte) error {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	w.WriteHeader(status)
	_, _ = w.Write(body) // a client that left needs no answer
	return nil
}

func readBody(r *http.Request) (string, error) {
	data, err := io.ReadAll(r.Body)
	if err != nil {
		return "", err
	}
	text, err := document.DecodeText(data)
	if err != nil {
		return "", badRequest(err)
	}
	return text, nil
}

// checkValues refuses JSON that would take too much memory to read.
func (s *Server) checkValues(text string) error {
	if fault := s.Sandbox.Limits.Values.CheckText(text); !fault.IsZero() {
		return refuse(http.StatusRequestEntityTooLarge, "too_large", fault)
	}
	return nil
}

func (s *Server) readJSON(r *http.Request, into any) error {
	text, err := readBody(r)
	if err != nil {
		return err
	}
	if err := s.checkValues(text); err != nil {
		return err
	}
	file, err := document.Parse("body", text)
	if err == nil {
		err = file.Decode(file.Root, into)
	}
	if err != nil {
		return badRequest(err)
	}
	return nil
}

func readForm(r *http.Request) (url.Values, error) {
	text, err := readBody(r)
	if err != nil {
		return nil, err
	}
	form, err := url.ParseQuery(text)
	if err != nil {
		return nil, badRequest(err)
	}
	return form, nil
}

// isFragment reports whether an open page asks, to update a part of itself.
func isFragment(r *http.Request) bool { return r.Header.Get("X-Fragment") != "" }

var languages = language.NewMatcher([]language.Tag{language.English, language.SimplifiedChinese, language.TraditionalChinese})

func languageOf(r *http.Request) diag.Language {
	if _, index := language.MatchStrings(languages, cookieValue(r, "tct_language"), r.Header.Get("Accept-Language")); index > 0 {
		return diag.Chinese
	}
	return diag.English
}

func cookieValue(r *http.Request, name string) string {
	if cookie, err := r.Cookie(name); err == nil {
		return cookie.Value
	}
	return ""
}

func (s *Server) render(w http.ResponseWriter, r *http.Request, component templ.Component) error {
	return s.renderStatus(w, r, http.StatusOK, component)
}

func (s *Server) renderStatus(w http.ResponseWriter, r *http.Request, status int, component templ.Component) error {
	viewer := templates.Viewer{
		Language: languageOf(r), Theme: cookieValue(r, "tct_theme"), Prefix: s.Access.prefix(), Path: r.URL.Path, Query: r.URL.Query(),
		Fragment: isFragment(r), Nonce: rand.Text(), PreviewBytes: s.PreviewBytes, Catalog: s.Sandbox.Registry.Catalog(),
	}
	header := w.Header()
	header.Set("Content-Type", "text/html; charset=utf-8")
	header.Set("Cache-Control", "no-store")
	header.Set("Referrer-Policy", "same-origin")
	// The nonce is for the style sheet that the code editor makes.
	header.Set("Content-Security-Policy", "default-src 'none'; script-src 'self'; style-src 'self' 'nonce-"+viewer.Nonce+
		"'; img-src 'self' data:; media-src 'self' data:; connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'")
	w.WriteHeader(status)
	if err := component.Render(templates.WithViewer(r.Context(), viewer), w); err != nil && !errors.Is(err, context.Canceled) {
		s.Log.Debug("rendering", "path", r.URL.Path, "error", err)
	}
	return nil
}

func noContent(w http.ResponseWriter) error {
	w.WriteHeader(http.StatusNoContent)
	return nil
}

func download(w http.ResponseWriter, name, content string) error {
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": name}))
	w.Header().Set("Content-Length", strconv.Itoa(len(content)))
	_, _ = io.WriteString(w, content) // a client that left needs no answer
	return nil
}
