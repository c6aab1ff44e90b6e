package server

import (
	"net/http"

	"tct/internal/diag"
	"tct/internal/registry"
)

func (s *Server) search(w http.ResponseWriter, r *http.Request) error {
	var body struct {
		Queries []string `json:"queries"`
		Limit   *int     `json:"limit"`
	}
	if err := s.readJSON(r, &body); err != nil {
		return err
	}
	limit := registry.DefaultMatches
	if body.Limit != nil {
		limit = *body.Limit
	}
	switch {
	case body.Queries == nil:
		return missing("queries")
	case len(body.Queries) > registry.MaxQueries:
		return badRequest(diag.T(`"queries" may hold at most %d queries.`, `"queries" 最多只能包含 %d 个查询。`, registry.MaxQueries))
	case limit < 1 || limit > registry.MaxMatches:
		return badRequest(diag.T(`"limit" must be from 1 to %d.`, `"limit" 必须在 1 到 %d 之间。`, registry.MaxMatches))
	}
	return writeJSON(w, http.StatusOK, s.settledCatalog(r).SearchAll(body.Queries, limit))
}
