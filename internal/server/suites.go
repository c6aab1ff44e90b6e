package server

import (
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"slices"
	"strconv"

	"tct/internal/diag"
	"tct/internal/runs"
	"tct/web/templates"
)

func (s *Server) suitesPage(w http.ResponseWriter, r *http.Request) error {
	var view templates.SuitesView
	if path := r.URL.Query().Get("suite"); path != "" {
		file, err := s.Suites.File(path)
		if err == nil {
			return s.suitePage(w, r, file)
		}
		// The tab leads back to where it was left, which may be a file that has gone since.
		view.Fault = diag.From(err)
	}
	files, fault := s.Suites.Files()
	// With no suites, the empty state tells of a missing folder.
	if fault != nil && (len(files) > 0 || !errors.Is(fault, fs.ErrNotExist)) {
		view.Fault = view.Fault.Then(diag.From(fault))
	}
	latest, err := s.Suites.Latest(r.Context(), files)
	if err != nil {
		return err
	}
	view.Paths, view.Files, view.Latest = s.Suites.Paths(), templates.Paginate(files, pageNumber(r, "page"), pageSize), latest
	return s.render(w, r, templates.Suites(view))
}

func (s *Server) suitePage(w http.ResponseWriter, r *http.Request, file *runs.File) (err error) {
	values, view := r.URL.Query(), templates.SuiteView{File: file}
	if view.Runs, err = s.Suites.Runs(r.Context(), file); err != nil {
		return err
	}
	id := values.Get("run")
	i := slices.IndexFunc(view.Runs, func(run *runs.Run) bool { return id == "" || id == strconv.FormatInt(run.ID, 10) })
	if i < 0 {
		return s.render(w, r, templates.Suite(view))
	}
	view.Run = view.Runs[i]
	view.Cases, err = s.Suites.Cases(r.Context(), runs.Query{
		Run: view.Run.ID, Text: values.Get("q"), Status: runs.Status(values.Get("status")), Change: runs.Change(values.Get("change")),
		Page: pageNumber(r, "page"), PageSize: pageSize,
	})
	if err == nil && values.Has("case") {
		view.Selected, err = s.Suites.Case(r.Context(), view.Run.ID, pageNumber(r, "case"))
	}
	if err != nil && !errors.Is(err, runs.ErrNotFound) {
		return err
	}
	return s.render(w, r, templates.Suite(view))
}

// runSuites runs the suite that is named, or else all.
func (s *Server) runSuites(w http.ResponseWriter, r *http.Request) error {
	files, _ := s.Suites.Files() // the page tells of what cannot be searched
	if values := r.URL.Query(); values.Has("suite") {
		file, err := s.Suites.File(values.Get("suite"))
		if err != nil {
			return err
		}
		files = []*runs.File{file}
	}
	if err := s.Suites.Start(r.Context(), files...); err != nil {
		return err
	}
	return noContent(w)
}

func runID(r *http.Request) (int64, error) {
	text := r.URL.Query().Get("run")
	id, err := strconv.ParseInt(text, 10, 64)
	if err != nil || id < 1 {
		return 0, badRequest(diag.T("run must be a run's number, not %q.", "run 必须是运行编号，而不是 %q。", diag.Clip(text, 50)))
	}
	return id, nil
}

// cancelSuites stops the run that is named, or else all.
func (s *Server) cancelSuites(w http.ResponseWriter, r *http.Request) (err error) {
	var id int64
	if r.URL.Query().Has("run") {
		if id, err = runID(r); err != nil {
			return err
		}
	}
	if err := s.Suites.Cancel(r.Context(), id); err != nil {
		return err
	}
	return noContent(w)
}

func (s *Server) downloadTrace(w http.ResponseWriter, r *http.Request) error {
	id, err := runID(r)
	if err != nil {
		return err
	}
	c, err := s.Suites.Case(r.Context(), id, pageNumber(r, "case"))
	if err != nil {
		return err
	}
	if c.Result.Trace == nil {
		return refuse(http.StatusNotFound, "not_found", diag.T("That case has no trace.", "该用例没有轨迹。"))
	}
	return download(w, fmt.Sprintf("trace-%d-%d.json", id, c.Number), string(c.Result.Trace.Export()))
}
