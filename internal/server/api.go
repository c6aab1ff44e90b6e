package server

import (
	"context"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/go-chi/chi/v5"

	"tct/internal/diag"
	"tct/internal/document"
	"tct/internal/sandbox"
	"tct/internal/tasks"
)

const (
	// A listing waits this long for sources that are still starting, then shows them as such.
	startingWait = 10 * time.Second
	pageSize     = 50
	maxPageSize  = 1000
	maxKeyBytes  = 255
)

func (s *Server) listTools(w http.ResponseWriter, r *http.Request) error {
	catalog := s.settledCatalog(r)
	body, err := s.described.get(catalog, func() ([]byte, error) { return jsonLine(catalog.Describe()), nil })
	if err != nil {
		return err
	}
	return writeEncoded(w, http.StatusOK, body)
}

func missing(key string) error {
	return badRequest(diag.T("The body needs %q.", "请求体缺少 %q。", key))
}

func (s *Server) call(w http.ResponseWriter, r *http.Request) error {
	var body struct {
		Name      string          `json:"name"`
		Arguments *document.Value `json:"arguments"`
		Async     bool            `json:"async"`
		DryRun    bool            `json:"dryRun"`
		Raw       bool            `json:"raw"`
	}
	if err := s.readJSON(r, &body); err != nil {
		return err
	}
	if body.Name == "" {
		return missing("name")
	}
	request := sandbox.Request{
		Name: body.Name, Arguments: body.Arguments, Async: body.Async, DryRun: body.DryRun, Raw: body.Raw,
		Origin: "api", Browser: browserOf(r),
	}
	if key := r.Header.Get("Idempotency-Key"); key != "" {
		return s.callOnce(w, r, key, request)
	}
	result, err := s.Sandbox.Run(r.Context(), request)
	if err != nil {
		return err
	}
	return writeJSON(w, http.StatusOK, result)
}

func (s *Server) callOnce(w http.ResponseWriter, r *http.Request, key string, request sandbox.Request) error {
	if len(key) > maxKeyBytes {
		return badRequest(diag.T("The Idempotency-Key is longer than %d bytes.", "Idempotency-Key 超过了 %d 字节。", maxKeyBytes))
	}
	result, repeated, err := s.keys.RunOnce(r.Context(), s.Life, s.Sandbox, key, request)
	if err != nil {
		return err
	}
	w.Header().Set("Idempotent-Replayed", strconv.FormatBool(repeated))
	return writeJSON(w, http.StatusOK, result)
}

func (s *Server) parse(w http.ResponseWriter, r *http.Request) error {
	var body struct {
		Text    *string `json:"text"`
		Dialect string  `json:"dialect"`
		Format  string  `json:"format"`
	}
	if err := s.readJSON(r, &body); err != nil {
		return err
	}
	if body.Text == nil {
		return missing("text")
	}
	options, err := readingOptions(body.Format, body.Dialect)
	if err != nil {
		return err
	}
	return writeJSON(w, http.StatusOK, s.Sandbox.Judge(r.Context(), *body.Text, options))
}

// taskStatus reads a status filter, in which "all" is no filter.
func taskStatus(text string) (tasks.Status, error) {
	if text == "" || text == "all" {
		return "", nil
	}
	if !slices.Contains(tasks.Statuses, tasks.Status(text)) {
		return "", badRequest(diag.T("The status %q is not all or one of %v.", "状态 %q 不是 all，也不是 %v 之一。", text, tasks.Statuses))
	}
	return tasks.Status(text), nil
}

func taskQuery(r *http.Request) (query tasks.Query, err error) {
	values := r.URL.Query()
	query = tasks.Query{Text: values.Get("q"), Cursor: values.Get("cursor"), Limit: pageSize}
	if limit := values.Get("limit"); limit != "" {
		if query.Limit, err = strconv.Atoi(limit); err != nil || query.Limit < 1 {
			return query, badRequest(diag.T("The limit %q is not a whole number above 0.", "limit %q 不是大于 0 的整数。", limit))
		}
		query.Limit = min(query.Limit, maxPageSize)
	}
	query.Status, err = taskStatus(values.Get("status"))
	return query, err
}

func (s *Server) listTasks(w http.ResponseWriter, r *http.Request) error {
	query, err := taskQuery(r)
	if err != nil {
		return err
	}
	page, err := s.Tasks.List(r.Context(), query)
	if err != nil {
		return err
	}
	return writeJSON(w, http.StatusOK, page)
}

func (s *Server) clearTasks(w http.ResponseWriter, r *http.Request) error {
	text := r.URL.Query().Get("status")
	if text == "" {
		return badRequest(diag.T("Say what to clear: status=completed, failed or all.", "请指明要清除的任务：status=completed、failed 或 all。"))
	}
	status, err := taskStatus(text)
	if err != nil {
		return err
	}
	removed, err := s.Tasks.Clear(r.Context(), status)
	if err != nil {
		return err
	}
	return writeJSON(w, http.StatusOK, map[string]int{"removed": removed})
}

// onTask serves an action on one task, which answers with a task.
func (s *Server) onTask(action func(*tasks.Queue, context.Context, string) (tasks.Task, error)) http.HandlerFunc {
	return s.handle(func(w http.ResponseWriter, r *http.Request) error {
		task, err := action(s.Tasks, r.Context(), chi.URLParam(r, "id"))
		if err != nil {
			return err
		}
		return writeJSON(w, http.StatusOK, task)
	})
}
