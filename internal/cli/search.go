package cli

import (
	"errors"
	"io"

	"tct/internal/app"
	"tct/internal/registry"
)

type searchCommand struct {
	Queries []string `arg:"" name:"query" sep:"none" help:"Words in English or Chinese, or part of a name. Each argument is one query."`
	Limit   *int     `placeholder:"N" help:"The most matches for each query; default 8."`
}

func (c *searchCommand) Run(t *terminal) error {
	limit := registry.DefaultMatches
	if c.Limit != nil {
		limit = *c.Limit
	}
	if limit < 1 {
		return errors.New("--limit must be 1 or more")
	}
	return t.withApp(app.Config{}, func(a *app.App) error {
		catalog := a.Registry.All(t.ctx)
		found := catalog.SearchAll(c.Queries, limit)
		if !t.JSON {
			printMatches(t.stdout, found.Results)
		} else if err := t.printJSON(found); err != nil {
			return err
		}
		return t.checkSources(a, catalog)
	})
}

func printMatches(w io.Writer, results []registry.SearchResult) {
	table(w, func(w io.Writer) {
		for _, result := range results {
			say(w, "%s\n", firstLine(result.Query, 200))
			if len(result.Matches) == 0 {
				say(w, "  No method matches.\n")
			}
			for _, match := range result.Matches {
				say(w, "  %s\t%s\n", match.Name, firstLine(match.Description, 80))
			}
		}
	})
}
