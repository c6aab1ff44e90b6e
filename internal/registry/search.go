package registry

// The number of matches for a query that names no limit, and the most that one request may ask for.
const (
	DefaultMatches = 8
	MaxMatches     = 1000
	MaxQueries     = 1000
)

// A Match is a method that a query found.
type Match struct {
	Name        string  `json:"name"`
	Tool        string  `json:"tool"`
	Method      string  `json:"method"`
	Description string  `json:"description"`
	Found       *Method `json:"-"`
}

// Search returns at most limit methods for a query in English or Chinese, best first.
// keep chooses the methods that may be returned, and nil keeps all.
func (c *Catalog) Search(query string, limit int, keep func(*Method) bool) []Match {
	index := c.index()
	best := index.Best(query, index.glossary, limit, func(position int) bool {
		method := index.items[position].method
		return method != nil && (keep == nil || keep(method))
	})
	matches := make([]Match, len(best))
	for i, position := range best {
		method := index.items[position].method
		matches[i] = Match{method.Name, method.Tool.ID, method.Method, method.Description, method}
	}
	return matches
}

// SearchResults answer several queries, in the order asked.
type SearchResults struct {
	Results []SearchResult `json:"results"`
}

// A SearchResult answers one query.
type SearchResult struct {
	Query   string  `json:"query"`
	Matches []Match `json:"matches"`
}

// SearchAll runs [Catalog.Search] over all methods for each query.
func (c *Catalog) SearchAll(queries []string, limit int) SearchResults {
	results := make([]SearchResult, len(queries))
	for i, query := range queries {
		results[i] = SearchResult{query, c.Search(query, limit, nil)}
	}
	return SearchResults{results}
}
