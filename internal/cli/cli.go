// Package cli owns the commands and what they print.
package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"tct/internal/app"
	"tct/internal/diag"
)

// The exit codes.
const (
	exitOK     = 0
	exitFailed = 1
	exitUsage  = 2
)

// errFailed ends a command whose call, verdict or test failed. It has printed why.
var errFailed = errors.New("failed")

// globals are the flags of every command.
type globals struct {
	Tools  []string `placeholder:"PATH" sep:"none" help:"A tool folder, a folder of them, or a file of definitions. Repeatable; default ./tools ($$TCT_TOOLS)."`
	MCP    []string `name:"mcp" placeholder:"FILE|URL" sep:"none" help:"MCP servers: a Claude Desktop, Cursor or VS Code config, or a URL. Repeatable ($$TCT_MCP)."`
	Root   []string `placeholder:"DIR" sep:"none" help:"Where built-in file tools may look. Repeatable; default the working directory ($$TCT_ROOT)."`
	Data   string   `placeholder:"DIR" env:"TCT_DATA" help:"The database's folder; default ./.tct."`
	Config string   `placeholder:"FILE" env:"TCT_CONFIG" help:"The configuration; default ./tct.yaml."`
	JSON   bool     `name:"json" help:"Print JSON."`
}

type commandLine struct {
	globals
	Version kong.VersionFlag `help:"Print the version."`

	Serve    serveCommand    `cmd:"" default:"withargs" help:"Run the dashboard (the default)."`
	List     listCommand     `cmd:"" help:"List the tools and their methods."`
	Search   searchCommand   `cmd:"" help:"Find methods by words in English or Chinese, or by part of a name."`
	Describe describeCommand `cmd:"" help:"Show a method's parameters, or all the methods of a tool."`
	Call     callCommand     `cmd:"" help:"Call a method."`
	Parse    parseCommand    `cmd:"" help:"Say what would become of each call in a model's reply."`
	Test     testCommand     `cmd:"" help:"Run regression suites."`
	Model    modelCommand    `cmd:"" help:"Serve a scripted model in the OpenAI and Anthropic APIs, to test your own agent."`
	Lint     lintCommand     `cmd:"" help:"Find names and schemas that a provider would refuse."`
	Export   exportCommand   `cmd:"" help:"Print tool definitions for a provider, or a VCP prompt."`
	Gateway  mcpCommand      `cmd:"" name:"mcp" help:"Serve the tools to an MCP client on standard input and output."`
	Backup   backupCommand   `cmd:"" help:"Copy the database to a new file, also while the server runs."`
	Health   healthCommand   `cmd:"" help:"Exit 0 if the server answers."`
}

// A terminal is what a command runs with.
type terminal struct {
	globals
	ctx            context.Context
	stdin          io.Reader
	stdout, stderr io.Writer
}

// Run runs the command that args name, and returns the exit code.
func Run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	var line commandLine
	helped := false
	parser := kong.Must(&line, kong.Name("tct"), kong.Writers(stdout, stderr), kong.Exit(func(int) { helped = true }),
		kong.Description("Tool Calling Tester: find, run, validate and watch the tools that an LLM agent can call."),
		kong.Vars{"version": "tct " + versionText()}, kong.ConfigureHelp(kong.HelpOptions{Compact: true}))
	command, err := parser.Parse(args)
	if helped {
		return exitOK
	}
	if err != nil {
		fmt.Fprintf(stderr, "tct: %v\n%s\n", err, usageHint(parser.Model, args))
		return exitUsage
	}
	switch err := command.Run(&terminal{line.globals, ctx, stdin, stdout, stderr}); {
	case err == nil:
		return exitOK
	case errors.Is(err, errFailed):
		return exitFailed
	default:
		fmt.Fprintln(stderr, "tct:", printable(err.Error()))
		return exitUsage
	}
}

// usageHint suggests a command. kong does not, since it takes an unknown word for an argument of serve.
func usageHint(model *kong.Application, args []string) string {
	const help = "Run tct --help for usage."
	var commands []string
	for _, command := range model.Children {
		commands = append(commands, command.Name)
	}
	if len(args) == 0 || strings.HasPrefix(args[0], "-") || slices.Contains(commands, args[0]) {
		return help
	}
	return diag.DidYouMean(diag.Near(args[0], commands)).Then(diag.Plain(help)).EN
}

func (t *terminal) config(overrides app.Config) (app.Config, error) {
	overrides.Tools = listOr(t.Tools, "TCT_TOOLS", ","+string(os.PathListSeparator))
	overrides.Root = listOr(t.Root, "TCT_ROOT", ","+string(os.PathListSeparator))
	overrides.MCP = listOr(t.MCP, "TCT_MCP", ",")
	overrides.Data = t.Data
	return app.LoadConfig(t.Config, overrides)
}

// listOr returns a repeatable flag's values, or else those of its variable.
func listOr(values []string, variable, separators string) []string {
	if len(values) == 0 {
		values = strings.FieldsFunc(os.Getenv(variable), func(r rune) bool { return strings.ContainsRune(separators, r) })
	}
	if len(values) == 0 {
		return nil
	}
	return values
}

// withApp runs work on the configured app, and closes it.
func (t *terminal) withApp(overrides app.Config, work func(*app.App) error) error {
	config, err := t.config(overrides)
	if err != nil {
		return err
	}
	a, err := app.New(config)
	if err != nil {
		return err
	}
	err = work(a)
	return cmp.Or(a.Close(), err)
}
