package server

import (
	"net/http"
	"slices"

	"tct/internal/registry"
	"tct/web/templates"
)

func (s *Server) sourcesPage(w http.ResponseWriter, r *http.Request) error {
	catalog := s.Sandbox.Registry.Local(r.Context())
	listings := catalog.List(registry.Filter{Query: r.URL.Query().Get("q")})
	// What needs attention comes first.
	rank := func(l registry.Listing) int {
		if !l.Tool.Unavailable.IsZero() || len(l.Tool.Warnings) > 0 {
			return 0
		}
		return 1
	}
	slices.SortStableFunc(listings, func(a, b registry.Listing) int { return rank(a) - rank(b) })
	view := templates.SourcesView{
		Listings: templates.Paginate(listings, pageNumber(r, "page"), pageSize),
		Selected: catalog.Tool(r.URL.Query().Get("tool")),
	}
	if view.Selected != nil {
		view.Log = s.Sandbox.Registry.Log(view.Selected.ID)
	}
	return s.render(w, r, templates.Sources(view))
}

func (s *Server) reconnect(w http.ResponseWriter, r *http.Request) error {
	s.Sandbox.Registry.Restart(r.URL.Query().Get("tool"))
	return noContent(w)
}
