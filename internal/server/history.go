package server

import (
	"errors"
	"math"
	"net/http"

	"github.com/go-chi/chi/v5"

	"tct/internal/diag"
	"tct/internal/document"
	"tct/internal/history"
	"tct/internal/sandbox"
	"tct/web/templates"
)

func resultView(entry history.Entry) (view templates.ResultView, err error) {
	view.Entry = entry
	if entry.Result != nil {
		view.Result, view.Arguments, err = sandbox.DecodeForShow(entry.Result)
	}
	return view, err
}

func (s *Server) storedCall(r *http.Request, id string) (templates.ResultView, error) {
	entry, err := s.Sandbox.History.Get(r.Context(), id)
	if err != nil {
		return templates.ResultView{}, err
	}
	return resultView(entry)
}

// inlineBytes is the largest result that a live page renders. It fetches a larger one by itself, once.
func (s *Server) inlineBytes() int { return s.PreviewBytes / 4 }

// recent returns this browser's last results, the newest one open.
func (s *Server) recent(r *http.Request) ([]templates.ResultView, error) {
	page, err := s.Sandbox.History.List(r.Context(), history.Query{Browser: browserOf(r), Limit: templates.RecentLimit, MaxResult: s.inlineBytes()})
	views := make([]templates.ResultView, len(page.Entries))
	for i := 0; i < len(views) && err == nil; i++ {
		views[i], err = resultView(page.Entries[i])
		views[i].Open = i == 0
	}
	return views, err
}

func (s *Server) recentResults(w http.ResponseWriter, r *http.Request) error {
	views, err := s.recent(r)
	if err != nil {
		return err
	}
	return s.render(w, r, templates.RecentResults(views))
}

func (s *Server) clearResults(w http.ResponseWriter, r *http.Request) error {
	if err := s.Sandbox.History.Forget(r.Context(), browserOf(r)); err != nil {
		return err
	}
	return noContent(w)
}

func (s *Server) historyPage(w http.ResponseWriter, r *http.Request) (err error) {
	values := r.URL.Query()
	query := history.Query{Text: values.Get("q"), Status: values.Get("status"), Cursor: values.Get("cursor"), Limit: pageSize, MaxResult: 1}
	if values.Get("whose") == "mine" {
		query.Browser = browserOf(r)
	}
	var view templates.HistoryView
	if view.Page, err = s.Sandbox.History.List(r.Context(), query); err != nil {
		return err
	}
	if id := values.Get("call"); id != "" {
		switch entry, err := s.Sandbox.History.Peek(r.Context(), id, s.inlineBytes()); {
		case err == nil:
			selected, err := resultView(entry)
			if err != nil {
				return err
			}
			selected.Open = true
			view.Selected = &selected
		case !errors.Is(err, history.ErrNotFound):
			return err
		}
	}
	return s.render(w, r, templates.History(view))
}

func (s *Server) resultCard(w http.ResponseWriter, r *http.Request) error {
	view, err := s.storedCall(r, chi.URLParam(r, "id"))
	if err != nil {
		return err
	}
	return s.render(w, r, templates.ResultContent(view))
}

// repeatable returns a stored call with the arguments that it was given, if those are whole.
func (s *Server) repeatable(r *http.Request, id string) (view templates.ResultView, arguments *document.Value, err error) {
	if view, err = s.storedCall(r, id); err != nil {
		return view, nil, err
	}
	if sandbox.HoldsMask(view.Entry.Input) {
		return view, nil, refuse(http.StatusConflict, "conflict", diag.T(
			"A secret in these arguments was not stored. Edit the call and enter it again.", "参数中的密钥没有被保存。请编辑该调用并重新输入。"))
	}
	arguments, err = document.ParseJSON(string(view.Entry.Input))
	return view, arguments, err
}

func (s *Server) runAgain(w http.ResponseWriter, r *http.Request) error {
	view, arguments, err := s.repeatable(r, chi.URLParam(r, "id"))
	if err != nil {
		return err
	}
	return s.runForPage(w, r, sandbox.Request{Name: view.Entry.Name, Arguments: arguments, Raw: view.Entry.Raw, Async: view.Result.TaskID != ""})
}

// resultData serves the data of a call or a task, in one view or whole.
func (s *Server) resultData(w http.ResponseWriter, r *http.Request) error {
	values := r.URL.Query()
	view := templates.DataView{Owner: "call", ID: values.Get("call"), View: values.Get("view")}
	if values.Has("task") {
		task, err := s.storedTask(r, values.Get("task"), math.MaxInt)
		if err != nil {
			return err
		}
		if task == nil || task.Result == nil {
			return refuse(http.StatusNotFound, "not_found", diag.T("That task has no result.", "该任务没有结果。"))
		}
		view.Owner, view.ID, view.Result = "task", task.Task.ID, task.Result
	} else {
		call, err := s.storedCall(r, view.ID)
		if err != nil {
			return err
		}
		view.Result = call.Result
	}
	if values.Has("media") {
		return serveMedia(w, view.Result, values.Get("media"))
	}
	if view.View != "download" {
		return s.render(w, r, templates.Data(view))
	}
	if view.Result.Data.Kind() == '"' {
		return download(w, view.ID+".txt", view.Result.DataText())
	}
	return download(w, view.ID+".json", view.Result.DataText())
}
