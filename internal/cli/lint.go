package cli

import (
	"bufio"
	"cmp"
	"io"
	"slices"
	"strings"

	"tct/internal/app"
	"tct/internal/diag"
	"tct/internal/provider"
	"tct/internal/registry"
)

type lintCommand struct {
	Names []string          `arg:"" optional:"" name:"name" help:"Methods or tools; default all of yours."`
	For   []provider.Target `placeholder:"TARGET" enum:"openai,openai-strict,anthropic,gemini" help:"Whose rules apply: ${enum}. Repeatable; default all but openai-strict."`
}

func (c *lintCommand) Run(t *terminal) error {
	return t.withMethods(c.Names, func(catalog *registry.Catalog, methods []*registry.Method) error {
		if len(c.Names) == 0 && slices.ContainsFunc(catalog.Tools, func(tool *registry.Tool) bool { return !isBuiltin(tool) }) {
			methods = slices.DeleteFunc(methods, func(method *registry.Method) bool { return isBuiltin(method.Tool) })
		}
		var findings []provider.Finding
		for _, method := range methods {
			findings = append(findings, provider.Lint(method, c.For)...)
		}
		refusals := 0
		for _, finding := range findings {
			if finding.Severity == diag.Error {
				refusals++
			}
		}
		if t.JSON {
			if err := t.printJSON(map[string]any{"findings": findings}); err != nil {
				return err
			}
		} else {
			printFindings(t.stdout, findings)
			say(t.stdout, "methods: %d, errors: %d, warnings: %d\n", len(methods), refusals, len(findings)-refusals)
		}
		if refusals > 0 {
			return errFailed
		}
		return nil
	})
}

func isBuiltin(tool *registry.Tool) bool { return tool.Kind == "builtin" }

func printFindings(w io.Writer, findings []provider.Finding) {
	buffered := bufio.NewWriter(w)
	for _, finding := range findings {
		label := []string{finding.Code}
		for _, target := range finding.Targets {
			label = append(label, string(target))
		}
		say(buffered, "%s: %s: %s [%s]\n  fix: %s\n", strings.TrimSpace(finding.Name+" "+finding.Path),
			finding.Severity, finding.Message, strings.Join(label, " "), finding.Fix)
	}
	_ = buffered.Flush()
}

// withMethods runs work on the methods that the names mean, or on all if there is no name.
// Every source is loaded, since a portable name depends on all the others.
func (t *terminal) withMethods(names []string, work func(*registry.Catalog, []*registry.Method) error) error {
	return t.withApp(app.Config{}, func(a *app.App) error {
		catalog := a.Registry.All(t.ctx)
		if err := t.checkSources(a, catalog); err != nil {
			return err
		}
		methods, failure := namedMethods(catalog, names)
		if failure == nil {
			return work(catalog, methods)
		}
		say(t.stderr, "tct: %s\n", failure.Message)
		if t.JSON {
			return cmp.Or(t.printJSON(map[string]any{"error": failure.Message, "code": failure.Code}), errFailed)
		}
		return errFailed
	})
}

// namedMethods returns each method once, in the order asked. A tool's id stands for all its methods.
func namedMethods(catalog *registry.Catalog, names []string) ([]*registry.Method, *registry.Failure) {
	if len(names) == 0 {
		return catalog.Methods(), nil
	}
	var methods []*registry.Method
	for _, name := range names {
		if tool := catalog.Tool(name); tool != nil && len(tool.Methods) > 0 {
			methods = append(methods, tool.Methods...)
			continue
		}
		method, failure := catalog.Resolve(name)
		if failure != nil {
			return nil, failure
		}
		methods = append(methods, method)
	}
	seen := map[*registry.Method]bool{}
	return slices.DeleteFunc(methods, func(method *registry.Method) bool {
		repeated := seen[method]
		seen[method] = true
		return repeated
	}), nil
}
