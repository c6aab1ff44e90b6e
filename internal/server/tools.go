package server

import (
	"net/http"
	"strconv"

	"tct/internal/registry"
	"tct/web/templates"
)

const (
	toolsPerPage   = 60
	methodsPerPage = 20
	mostPicks      = 60
)

func pageNumber(r *http.Request, key string) int {
	number, _ := strconv.Atoi(r.URL.Query().Get(key)) // anything else is the first page
	return number
}

func (s *Server) toolsPage(w http.ResponseWriter, r *http.Request) error {
	catalog, query := s.Sandbox.Registry.Local(r.Context()), r.URL.Query()
	listings := catalog.List(registry.Filter{
		Query: query.Get("q"), Exclude: query.Get("exclude"), Kind: query.Get("source"),
		Mode: registry.Mode(query.Get("mode")), Order: registry.Order(query.Get("sort")),
	})
	view := templates.ToolsView{
		Listings: templates.Paginate(listings, pageNumber(r, "page"), toolsPerPage),
		Lint:     s.lintOf,
		Kinds:    catalog.Kinds(), Selected: catalog.Tool(query.Get("tool")),
	}
	var methods []*registry.Method
	if view.Selected != nil {
		methods = view.Selected.Methods
	}
	for _, listing := range listings {
		view.MethodCount += len(listing.Methods)
		if listing.Tool == view.Selected {
			methods = listing.Methods
		}
	}
	view.Methods = templates.Paginate(methods, pageNumber(r, "methods"), methodsPerPage)
	return s.render(w, r, templates.Tools(view))
}

func (s *Server) refreshTools(w http.ResponseWriter, _ *http.Request) error {
	s.Refresh()
	return noContent(w)
}

func (s *Server) picks(r *http.Request) (view templates.PickerView) {
	room := mostPicks
	for _, listing := range s.Sandbox.Registry.Local(r.Context()).List(registry.Filter{Query: r.URL.Query().Get("q")}) {
		shown := min(room, len(listing.Methods))
		view.More, room = view.More+len(listing.Methods)-shown, room-shown
		if shown > 0 {
			view.Listings = append(view.Listings, registry.Listing{Tool: listing.Tool, Methods: listing.Methods[:shown]})
		}
	}
	return view
}

func (s *Server) picker(w http.ResponseWriter, r *http.Request) error {
	return s.render(w, r, templates.Picks(s.picks(r)))
}
