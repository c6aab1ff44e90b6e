package cli

import (
	"fmt"
	"io"
	"os"
	"strings"

	"tct/internal/app"
	"tct/internal/document"
	"tct/internal/registry"
	"tct/internal/sandbox"
)

type callCommand struct {
	Name   string   `arg:"" help:"The method: tool.method, or any name that is unique."`
	Pairs  []string `arg:"" optional:"" name:"key=value" help:"Arguments as text, which the schema converts."`
	Args   string   `placeholder:"JSON|@FILE" help:"Arguments as JSON, or @FILE (@- is standard input). Pairs are laid over them."`
	DryRun bool     `help:"Stop after validation."`
	Raw    bool     `help:"Skip coercion and validation."`
}

func (c *callCommand) Run(t *terminal) error {
	return t.withApp(app.Config{}, func(a *app.App) error {
		arguments, err := c.arguments(t, a.Config.Limits.Body)
		if err != nil {
			return err
		}
		bar := newProgressBar(t.stderr)
		result, err := a.Sandbox.Run(t.ctx, sandbox.Request{
			Name: c.Name, Arguments: arguments, DryRun: c.DryRun, Raw: c.Raw, Wait: true, Origin: "cli", Progress: bar.update,
		})
		bar.clear()
		if err != nil {
			return err
		}
		if t.JSON {
			err = t.printJSON(result)
		} else {
			c.print(t, result)
		}
		if err == nil && (result.Code == registry.CodeUnavailable || result.Code == registry.CodeUnknownTool) {
			err = badSources(a, a.Registry.Catalog())
		}
		if err == nil && !result.Success {
			return errFailed
		}
		return err
	})
}

func (c *callCommand) arguments(t *terminal, limit app.Size) (*document.Value, error) {
	name, text := "--args", c.Args
	if path, isFile := strings.CutPrefix(c.Args, "@"); isFile {
		var err error
		if name, text, err = t.readInput(path, limit); err != nil {
			return nil, err
		}
	}
	file, err := document.Parse(name, text)
	if err != nil {
		return nil, err
	}
	arguments, given := file.Root, map[string]bool{}
	if len(c.Pairs) > 0 && arguments != nil && arguments.Kind != document.Object {
		return nil, fmt.Errorf("%s must be a JSON object to take KEY=VALUE pairs", name)
	}
	for _, pair := range c.Pairs {
		key, value, found := strings.Cut(pair, "=")
		if !found || key == "" {
			return nil, fmt.Errorf("%q is not KEY=VALUE; for JSON, use --args", pair)
		}
		if given[key] {
			return nil, fmt.Errorf(`%q is given twice; write a list as %s='["a","b"]'`, key, key)
		}
		arguments, given[key] = arguments.With(key, document.NewString(value)), true
	}
	return arguments, nil
}

// readInput reads a file, or standard input for "-" and "", and returns its name for messages.
func (t *terminal) readInput(path string, limit app.Size) (name, text string, err error) {
	name, input := "stdin", t.stdin
	if path != "" && path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return "", "", err
		}
		defer file.Close()
		name, input = path, file
	}
	data, err := io.ReadAll(io.LimitReader(input, int64(limit)+1))
	if err == nil && len(data) > int(limit) {
		err = fmt.Errorf("larger than %d bytes (limits.body)", limit)
	}
	if err == nil {
		text, err = document.DecodeText(data)
	}
	if err != nil {
		return "", "", fmt.Errorf("%s: %w", name, err)
	}
	return name, text, nil
}

// print keeps standard output for the data, so that it can be piped.
func (c *callCommand) print(t *terminal, result *sandbox.Result) {
	for _, line := range result.Logs {
		say(t.stderr, "log: %s\n", line)
	}
	for i, attempt := range result.Attempts {
		if attempt.WaitMs > 0 {
			say(t.stderr, "attempt %d: %s (waited %.0f ms)\n", i+1, attempt.Error, attempt.WaitMs)
		}
	}
	for _, warning := range result.Warnings {
		say(t.stderr, "warning: %s\n", warning.Message)
	}
	data := result.DataText()
	if c.DryRun && result.Success {
		data = result.Arguments.Indented()
	} else if !result.HasData() {
		data = ""
	}
	if isTerminal(t.stdout) {
		data = printable(data)
	}
	if data != "" {
		fmt.Fprintln(t.stdout, strings.TrimSuffix(data, "\n"))
	}
	if !result.Success {
		say(t.stderr, "%s (%s): %s\n", result.Status, result.Code, result.Error)
	}
}
