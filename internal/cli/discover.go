package cli

import (
	"bufio"
	"cmp"
	"errors"
	"io"
	"os"
	"slices"
	"strings"
	"text/tabwriter"

	"tct/internal/app"
	"tct/internal/registry"
)

type listCommand struct{}

func (listCommand) Run(t *terminal) error {
	return t.withApp(app.Config{}, func(a *app.App) error {
		catalog := a.Registry.All(t.ctx)
		if t.JSON {
			if err := t.printJSON(catalog.Describe()); err != nil {
				return err
			}
		} else {
			printTools(t.stdout, catalog.Tools)
		}
		return t.checkSources(a, catalog)
	})
}

// checkSources warns of each unavailable tool, and returns [badSources].
func (t *terminal) checkSources(a *app.App, catalog *registry.Catalog) error {
	t.warnUnavailable(catalog)
	return badSources(a, catalog)
}

// badSources is an error if two sources clash, or if a file that was asked for by name cannot be read.
func badSources(a *app.App, catalog *registry.Catalog) error {
	for _, tool := range catalog.Tools {
		if tool.Clash || tool.Broken && slices.ContainsFunc(a.Config.Tools, func(path string) bool { return sameFile(path, tool.Origin) }) {
			return errors.New("some tools could not be loaded")
		}
	}
	return nil
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

// A table lines up tab-separated cells.
func table(w io.Writer, rows func(io.Writer)) {
	buffered := bufio.NewWriter(w)
	columns := tabwriter.NewWriter(buffered, 0, 0, 2, ' ', 0)
	rows(columns)
	_ = columns.Flush()
	_ = buffered.Flush()
}

func printTools(w io.Writer, tools []*registry.Tool) {
	table(w, func(w io.Writer) {
		for _, tool := range tools {
			state := ""
			if !tool.Unavailable.IsZero() {
				state = ", unavailable"
			}
			say(w, "%s (%s%s)\n", tool.ID, tool.Kind, state)
			for _, method := range tool.Methods {
				say(w, "  %s\t%s\t%s\n", method.Name, mode(method), firstLine(method.Description, 80))
			}
		}
	})
}

func mode(method *registry.Method) registry.Mode {
	if method.Async {
		return registry.Async
	}
	return registry.Sync
}

type describeCommand struct {
	Name string `arg:"" help:"A method or a tool."`
}

func (c *describeCommand) Run(t *terminal) error {
	return t.withApp(app.Config{}, func(a *app.App) error {
		catalog := a.Registry.For(t.ctx, c.Name)
		method, failure := catalog.Resolve(c.Name)
		var methods []*registry.Method
		var description any
		switch tool := catalog.Tool(c.Name); {
		case failure == nil:
			methods, description = []*registry.Method{method}, method.Describe()
		case tool != nil && len(tool.Methods) > 0:
			methods, description = tool.Methods, tool.Describe()
		default:
			say(t.stderr, "tct: %s\n", failure.Message)
			if t.JSON {
				_ = t.printJSON(map[string]any{"error": failure.Message, "code": failure.Code})
			}
			return cmp.Or(badSources(a, catalog), errFailed)
		}
		if t.JSON {
			return t.printJSON(description)
		}
		table(t.stdout, func(w io.Writer) {
			for _, method := range methods {
				printMethod(w, method)
			}
		})
		return nil
	})
}

func printMethod(w io.Writer, method *registry.Method) {
	say(w, "%s (%s, %s)\n", method.Name, mode(method), method.Tool.Kind)
	for line := range strings.Lines(strings.TrimSpace(method.Description)) {
		say(w, "  %s\n", strings.TrimRight(line, "\r\n"))
	}
	if cause := method.Tool.Unavailable.Then(method.Unavailable); !cause.IsZero() {
		say(w, "  Unavailable: %s\n", cause)
	}
	if err := method.Input.Err(); err != nil {
		say(w, "  Unavailable: %s\n", err)
	}
	for _, field := range method.Input.Fields() {
		facts := []string{field.Type}
		if field.Required {
			facts = append(facts, "required")
		}
		if len(field.Options) > 0 {
			facts = append(facts, strings.Join(field.Options, "|"))
		}
		for _, bound := range field.Bounds {
			facts = append(facts, bound.EN)
		}
		if field.Default != nil {
			facts = append(facts, "default "+field.Default.String())
		}
		say(w, "    %s\t%s\t%s\n", field.Name, strings.Join(facts, ", "), firstLine(field.Description, 200))
	}
	say(w, "\n")
}
