package cli

import (
	"fmt"

	"tct/internal/provider"
	"tct/internal/registry"
)

type exportCommand struct {
	Names []string `arg:"" optional:"" name:"name" help:"Methods or tools; default all."`
	As    string   `required:"" placeholder:"FORMAT" enum:"openai,responses,anthropic,gemini,mcp,vcp" help:"One of ${enum}."`
}

func (c *exportCommand) Run(t *terminal) error {
	return t.withMethods(c.Names, func(catalog *registry.Catalog, methods []*registry.Method) error {
		text, err := provider.Export(catalog, methods, c.As)
		if err != nil {
			return err
		}
		for _, method := range methods {
			if method.PeopleOnly {
				say(t.stderr, "tct: %s is left out, since it is not agentCallable.\n", method.Name)
			} else {
				printFindings(t.stderr, provider.Refusals(method, c.As))
			}
		}
		if c.As == "vcp" && t.JSON {
			return t.printJSON(map[string]any{"prompt": text})
		}
		if isTerminal(t.stdout) {
			text = printable(text)
		}
		_, err = fmt.Fprintln(t.stdout, text)
		return err
	})
}
