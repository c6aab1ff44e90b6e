package server

import (
	"errors"
	"math"
	"net/http"

	"github.com/go-chi/chi/v5"

	"tct/internal/sandbox"
	"tct/internal/tasks"
	"tct/web/templates"
)

// storedTask returns nil for a task that is not there, since one may be removed while a page shows it.
func (s *Server) storedTask(r *http.Request, id string, maxResult int) (view *templates.TaskView, err error) {
	view = &templates.TaskView{}
	if view.Task, err = s.Tasks.Peek(r.Context(), id, maxResult); errors.Is(err, tasks.ErrNotFound) {
		return nil, nil
	}
	if err == nil && view.Task.Result.Kind() == '{' {
		view.Result, _, err = sandbox.DecodeForShow(view.Task.Result)
	}
	return view, err
}

func (s *Server) tasksPage(w http.ResponseWriter, r *http.Request) error {
	query, err := taskQuery(r)
	if err != nil {
		return err
	}
	query.Brief = true
	var view templates.TasksView
	if view.Page, err = s.Tasks.List(r.Context(), query); err != nil {
		return err
	}
	if id := r.URL.Query().Get("task"); id != "" {
		if view.Selected, err = s.storedTask(r, id, s.inlineBytes()); err != nil {
			return err
		}
	}
	return s.render(w, r, templates.Tasks(view))
}

func (s *Server) taskPanel(w http.ResponseWriter, r *http.Request) error {
	view, err := s.storedTask(r, chi.URLParam(r, "id"), math.MaxInt)
	if err != nil {
		return err
	}
	if view != nil && r.URL.Query().Get("part") == "outcome" {
		return s.render(w, r, templates.TaskOutcome(*view))
	}
	return s.render(w, r, templates.TaskPanel(view))
}
