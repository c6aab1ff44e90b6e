// Package templates holds the pages, as templ components over typed values. They do no I/O.
package templates

import (
	"context"
	"maps"
	"net/url"
	"strings"

	"tct/internal/diag"
	"tct/internal/registry"
	"tct/web/static"
)

// A Viewer is what every component may know of the request.
type Viewer struct {
	Language diag.Language
	// Theme is light, dark, or empty for the system's.
	Theme string
	// Prefix is the path that the server is published under.
	Prefix string
	Path   string
	Query  url.Values
	// Fragment leaves out all but the page's main part.
	Fragment     bool
	Nonce        string
	PreviewBytes int
	Catalog      *registry.Catalog
}

type viewerKey struct{}

// WithViewer returns the context to render in.
func WithViewer(ctx context.Context, v Viewer) context.Context {
	return context.WithValue(ctx, viewerKey{}, &v)
}

func viewer(ctx context.Context) *Viewer { return ctx.Value(viewerKey{}).(*Viewer) }

func say(ctx context.Context, text diag.Text) string { return text.In(viewer(ctx).Language) }

func t(ctx context.Context, en, zh string, args ...any) string {
	return say(ctx, diag.T(en, zh, args...))
}

// count words a number of things, of which English has a plural.
func count(ctx context.Context, n int, one, many, zh string) string {
	if n == 1 {
		many = one
	}
	return t(ctx, "%s "+many, "%s "+zh, number(n))
}

// link returns a route's address with these keys and values. Empty values are left out.
func link(ctx context.Context, route string, pairs ...string) string {
	return address(viewer(ctx).Prefix+route, url.Values{}, pairs)
}

// here returns the current address with these keys changed.
func here(ctx context.Context, pairs ...string) string {
	v := viewer(ctx)
	return address(v.Prefix+v.Path, maps.Clone(v.Query), pairs)
}

func address(path string, query url.Values, pairs []string) string {
	for i := 0; i < len(pairs); i += 2 {
		if query.Del(pairs[i]); pairs[i+1] != "" {
			query.Set(pairs[i], pairs[i+1])
		}
	}
	return strings.TrimSuffix(path+"?"+query.Encode(), "?")
}

func param(ctx context.Context, key string) string { return viewer(ctx).Query.Get(key) }

func asset(ctx context.Context, name string) string {
	return link(ctx, "/static/"+name, "v", static.Version())
}
