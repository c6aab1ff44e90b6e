package gateway

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"tct/internal/diag"
	"tct/internal/document"
	"tct/internal/registry"
	"tct/internal/schema"
)

const (
	nearMatches = 3
	// shortlist is how many search results are compared by spelling, in place of a whole large catalog.
	shortlist = 100
)

var searchInput = sync.OnceValue(func() *schema.Schema { return schema.New(inputOf(searchTool)) })

type found struct {
	Query      string      `json:"query"`
	Candidates []candidate `json:"candidates"`
	// Loading names the tools that could not be searched yet.
	Loading []string `json:"loading,omitempty"`
}

func (g *Gateway) search(ctx context.Context, input *document.Value) *mcp.CallToolResult {
	checked := searchInput().Check(withQueryObjects(input), schema.Options{})
	if len(checked.Problems) > 0 {
		return misused(searchTool, checked.Problems[0].Message)
	}
	input = checked.Arguments
	batch := input.Get("queries").List()
	queries := batch
	if strings.TrimSpace(input.Get("query").Str()) != "" {
		queries = append([]*document.Value{input}, batch...)
	}
	if len(queries) == 0 {
		return misused(searchTool, diag.T("It needs query or queries.", "需要 query 或 queries。"))
	}
	catalog := g.catalog(ctx)
	var loading []string
	for _, tool := range catalog.Tools {
		if tool.Loading {
			loading = append(loading, tool.ID)
		}
	}
	results := make([]found, len(queries))
	for i, query := range queries {
		results[i] = found{Query: query.Get("query").Str(), Loading: loading}
		limit, _ := strconv.ParseFloat(cmp.Or(query.Get("limit"), input.Get("limit")).Plain(), 64) // valid, or not given
		for _, match := range catalog.Search(results[i].Query, cmp.Or(int(limit), defaultLimit), g.shows) {
			results[i].Candidates = append(results[i].Candidates, g.brief(catalog, match.Found))
		}
	}
	if len(batch) == 0 {
		return answer(results[0])
	}
	return answer(map[string][]found{"results": results})
}

// withQueryObjects turns the plain strings of a batch into {query}, and a list under query into a batch.
func withQueryObjects(input *document.Value) *document.Value {
	if input.Get("query").Type() == document.Array && input.Get("queries") == nil {
		input = input.With("queries", input.Get("query")).With("query", nil)
	}
	batch := fromText(input.Get("queries"))
	if batch.Type() <= document.Null {
		return input
	}
	queries := []*document.Value{batch}
	if batch.Kind == document.Array {
		queries = slices.Clone(batch.Items)
	}
	for i, query := range queries {
		if query.Kind == document.String {
			queries[i] = document.NewObject(document.Pair("query", query))
		}
	}
	return input.With("queries", document.NewArray(queries...))
}

func (g *Gateway) describe(ctx context.Context, id string) *mcp.CallToolResult {
	catalog := g.options.Sandbox.Registry.For(ctx, id)
	method, failure := catalog.Terse().Resolve(id)
	switch {
	case failure != nil:
		return g.unresolved(catalog, id, failure).result()
	case method.PeopleOnly:
		return fault{Code: registry.CodeNotCallable, Error: diag.T("%s is not open to models.", "%s 不对模型开放。", method.Name)}.result()
	default:
		return answer(g.whole(catalog, method))
	}
}

// unresolved adds near matches to a terse failure. The registry's own would name methods that a model must not see.
func (g *Gateway) unresolved(catalog *registry.Catalog, name string, failure *registry.Failure) fault {
	f := fault{Code: failure.Code, Error: failure.Message}
	if failure.Code == registry.CodeUnavailable {
		return f
	}
	var ids []string
	for i, method := range g.near(catalog, diag.Clip(name, 256)) {
		describe := g.brief
		if i == 0 {
			describe = g.whole
		}
		f.Candidates = append(f.Candidates, describe(catalog, method))
		ids = append(ids, f.Candidates[i].ID)
	}
	f.Error = f.Error.Then(diag.DidYouMean(ids))
	if !g.options.ExposeAll {
		f.Error = f.Error.Then(diag.T("Use tool_search to find ids.", "请用 tool_search 查找 id。"))
	}
	return f
}

// near returns the methods that are spelled most like name, and then those that its words find.
func (g *Gateway) near(catalog *registry.Catalog, name string) []*registry.Method {
	var ranked, near []*registry.Method
	for _, match := range catalog.Search(name, shortlist, g.shows) {
		ranked = append(ranked, match.Found)
	}
	pool := ranked
	if len(ranked) < shortlist { // the words may be too garbled to find it
		pool = slices.DeleteFunc(catalog.Methods(), func(m *registry.Method) bool { return !g.shows(m) })
	}
	spellings := make([]string, 0, 2*len(pool))
	for _, m := range pool {
		spellings = append(spellings, m.Name, m.Method)
	}
	add := func(m *registry.Method) {
		if len(near) < nearMatches && !slices.Contains(near, m) {
			near = append(near, m)
		}
	}
	for _, spelling := range diag.Near(name, spellings) {
		for _, m := range pool {
			if m.Name == spelling || m.Method == spelling {
				add(m)
			}
		}
	}
	for _, m := range ranked {
		add(m)
	}
	return near
}
