package server

import (
	"cmp"
	"context"
	"net/http"

	"tct/internal/diag"
	"tct/internal/provider"
	"tct/internal/registry"
	"tct/web/templates"
)

// settledCatalog waits a while for sources that are still starting.
func (s *Server) settledCatalog(r *http.Request) *registry.Catalog {
	ctx, cancel := context.WithTimeout(r.Context(), startingWait)
	defer cancel()
	return s.Sandbox.Registry.All(ctx)
}

type exportKey struct {
	catalog      *registry.Catalog
	tool, format string
}

// definitions exports the tool that the request names, or all.
func (s *Server) definitions(r *http.Request) (format, text string, err error) {
	catalog := s.settledCatalog(r)
	methods := catalog.Methods()
	if id := r.URL.Query().Get("tool"); id != "" {
		tool := catalog.Tool(id)
		if tool == nil {
			return "", "", refuse(http.StatusNotFound, registry.CodeUnknownTool, diag.T("There is no tool named %q.", "没有名为 %q 的工具。", id))
		}
		methods = tool.Methods
	}
	format = cmp.Or(r.URL.Query().Get("as"), provider.ExportFormats[0])
	key := exportKey{catalog, r.URL.Query().Get("tool"), format}
	if text, err = s.exported.get(key, func() (string, error) { return provider.Export(catalog, methods, format) }); err != nil {
		return "", "", badRequest(err)
	}
	return format, text, nil
}

func (s *Server) exportSheet(w http.ResponseWriter, r *http.Request) error {
	format, text, err := s.definitions(r)
	if err != nil {
		return err
	}
	return s.render(w, r, templates.ExportSheet(format, text))
}

func (s *Server) export(w http.ResponseWriter, r *http.Request) error {
	format, text, err := s.definitions(r)
	if err != nil {
		return err
	}
	if format == "vcp" {
		return download(w, "tools-vcp.txt", text)
	}
	return download(w, "tools-"+format+".json", text)
}
