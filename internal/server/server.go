// Package server owns the routes: access control, the pages, the JSON API and the websocket.
package server

import (
	"context"
	"log/slog"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-chi/chi/v5"
	"github.com/go-chi/chi/v5/middleware"

	"tct/internal/diag"
	"tct/internal/events"
	"tct/internal/registry"
	"tct/internal/runs"
	"tct/internal/sandbox"
	"tct/internal/store"
	"tct/internal/tasks"
	"tct/web/static"
)

// Options are the parts that a server is a door to.
type Options struct {
	Access  *Access
	Sandbox *sandbox.Sandbox
	Tasks   *tasks.Queue
	Suites  *runs.Runner
	DB      *store.DB
	Bus     *events.Bus
	Log     *slog.Logger
	// Gateway serves MCP.
	Gateway http.Handler
	Metrics http.Handler
	// Life ends when the server stops for good. Work that outlives its request runs under it.
	Life context.Context
	// Refresh looks for sources again and reloads them all.
	Refresh func()

	// SuitePaths are the files and folders that a case may be saved in.
	SuitePaths   []string
	BodyBytes    int64
	PreviewBytes int
}

// A Server is the dashboard's HTTP handler.
type Server struct {
	Options
	router   chi.Router
	sessions sessions
	keys     sandbox.Keys
	lint     sync.Map // of *linted, by tool id
	inFlight atomic.Int64
	// A catalog never changes, and writing a large one out takes a tenth of a second.
	described memo[*registry.Catalog, []byte]
	exported  memo[exportKey, string]
}

// New returns a server with all its routes.
func New(options Options) *Server {
	s := &Server{Options: options, router: chi.NewRouter(), keys: sandbox.Keys{DB: options.DB}}
	s.router.Use(middleware.GetHead)
	s.router.Get("/healthz", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("ok\n")) })
	s.router.With(middleware.Compress(5)).Get("/static/{file}", static.Serve)
	s.router.Group(func(r chi.Router) {
		r.Use(s.guard)
		s.pageRoutes(r)
		s.apiRoutes(r)
		r.Method(http.MethodGet, "/metrics", s.Metrics)
		r.Method(http.MethodPost, "/mcp", s.Gateway)
		r.Method(http.MethodGet, "/mcp", s.Gateway)
		r.Method(http.MethodDelete, "/mcp", s.Gateway)
		r.NotFound(s.handle(func(_ http.ResponseWriter, r *http.Request) error {
			return refuse(http.StatusNotFound, "not_found", diag.T("There is nothing at %s.", "%s 不存在。", r.URL.Path))
		}))
		r.MethodNotAllowed(s.handle(func(_ http.ResponseWriter, r *http.Request) error {
			return refuse(http.StatusMethodNotAllowed, "method_not_allowed", diag.T("%s does not take %s.", "%s 不支持 %s。", r.URL.Path, r.Method))
		}))
	})
	return s
}

func (s *Server) pageRoutes(r chi.Router) {
	r.Get("/", func(w http.ResponseWriter, r *http.Request) { s.redirect(w, r, "/tools") })
	r.Get("/tools", s.handle(s.toolsPage))
	r.Post("/tools/refresh", s.handle(s.refreshTools))
	r.Get("/tools/export", s.handle(s.exportSheet))
	r.Get("/sandbox", s.handle(s.sandboxPage))
	r.Get("/sandbox/picker", s.handle(s.picker))
	r.Post("/sandbox/editor", s.handle(s.editor))
	r.Post("/sandbox/check", s.handle(s.checkDraft))
	r.Post("/sandbox/copy", s.handle(s.copyDraft))
	r.Post("/sandbox/run", s.handle(s.runDraft))
	r.Get("/sandbox/results", s.handle(s.recentResults))
	r.Delete("/sandbox/results", s.handle(s.clearResults))
	r.Get("/history", s.handle(s.historyPage))
	r.Get("/history/{id}", s.handle(s.resultCard))
	r.Post("/history/{id}/again", s.handle(s.runAgain))
	r.Get("/data", s.handle(s.resultData))
	r.Get("/parser", s.handle(s.parserPage))
	r.Post("/parser/check", s.handle(s.checkReply))
	r.Get("/save", s.handle(s.caseOfCall))
	r.Post("/save/reply", s.handle(s.caseOfReply))
	r.Post("/save", s.handle(s.saveCase))
	r.Get("/tasks", s.handle(s.tasksPage))
	r.Get("/tasks/{id}", s.handle(s.taskPanel))
	r.Get("/suites", s.handle(s.suitesPage))
	r.Post("/suites/run", s.handle(s.runSuites))
	r.Post("/suites/cancel", s.handle(s.cancelSuites))
	r.Get("/suites/trace", s.handle(s.downloadTrace))
	r.Get("/sources", s.handle(s.sourcesPage))
	r.Post("/sources/reconnect", s.handle(s.reconnect))
}

func (s *Server) apiRoutes(r chi.Router) {
	r.Get("/api/tools", s.handle(s.listTools))
	r.Post("/api/search", s.handle(s.search))
	r.Get("/api/export", s.handle(s.export))
	r.Post("/api/call", s.handle(s.call))
	r.Post("/api/parse", s.handle(s.parse))
	r.Get("/api/tasks", s.handle(s.listTasks))
	r.Delete("/api/tasks", s.handle(s.clearTasks))
	r.Get("/api/tasks/{id}", s.onTask((*tasks.Queue).Get))
	r.Delete("/api/tasks/{id}", s.onTask((*tasks.Queue).Delete))
	r.Post("/api/tasks/{id}/cancel", s.onTask((*tasks.Queue).Cancel))
	r.Post("/api/tasks/{id}/retry", s.onTask((*tasks.Queue).Retry))
	r.Get("/api/events", s.handle(s.events))
}

// Routes returns the router, for walking.
func (s *Server) Routes() chi.Routes { return s.router }

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.inFlight.Add(1)
	defer s.inFlight.Add(-1)
	w.Header().Set("X-Content-Type-Options", "nosniff")
	s.router.ServeHTTP(w, s.Access.stripPrefix(r))
}

// Wait gives the handlers whose requests were cancelled up to limit to record that and return.
// http.Server does not wait for them, nor for websockets.
func (s *Server) Wait(limit time.Duration) {
	for deadline := time.Now().Add(limit); s.inFlight.Load() > 0 && time.Now().Before(deadline); {
		time.Sleep(5 * time.Millisecond)
	}
}
