package vcpplugin

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"time"

	"tct/internal/diag"
	"tct/internal/document"
	"tct/internal/process"
	"tct/internal/registry"
	"tct/internal/source/outcome"
)

// A program is a plugin as one load found it. It never changes, so a reload spares the calls that run.
type program struct {
	dir, name, line string
	env             process.Env
	async           bool
	timeout         time.Duration
	confinement     *process.Confinement
	host            registry.Host
}

func (p *program) call(ctx context.Context, call registry.Call) registry.Output {
	run, input := p.runSync, encodeInput(call.Method.Plugin, call.Arguments)
	if p.async {
		run = p.runAsync
	}
	out := run(ctx, call, process.Job{Input: input, MaxOutput: call.MaxOutput, Confinement: p.confinement, Log: func(line string) {
		call.Log(line)
		p.host.Log(line)
	}})
	out.Messages = slices.Insert(out.Messages, 0, registry.Message{Sent: true, Text: string(input)})
	return out
}

// encodeInput returns one line of JSON whose values are all strings, or no bytes at all for no arguments.
func encodeInput(command *registry.PluginCommand, arguments *document.Value) []byte {
	var members []document.Member
	add := func(key, text string) { members = append(members, document.Pair(key, document.NewString(text))) }
	if command.Sent != "" && !slices.ContainsFunc(arguments.Keys(), func(key string) bool { return key == commandKey || batchKey.MatchString(key) }) {
		add(commandKey, command.Sent)
	}
	if valet := arguments.Get("valet"); valet.Plain() != "" && arguments.Get("maid").Plain() == "" {
		arguments = arguments.With("maid", valet)
	}
	for _, argument := range arguments.Fields() {
		if !slices.Contains(withheld, argument.Key) {
			add(argument.Key, argument.Value.Plain())
		}
	}
	if members == nil {
		return nil
	}
	return document.NewObject(members...).JSON()
}

func (p *program) runSync(ctx context.Context, call registry.Call, job process.Job) registry.Output {
	ended, err := process.Run(ctx, process.Shell(p.dir, p.line, p.env), job)
	var out registry.Output
	switch r := parseReply(ended.Stdout); {
	case ctx.Err() != nil:
		out = outcome.Stopped(ctx)
	case err != nil:
		return cannotStart(err)
	case ended.TooLarge:
		return registry.TooLarge(call.MaxOutput)
	case r != nil:
		out = r.output()
	default:
		out = p.noReply(ended)
	}
	return p.finish(out, ended)
}

func cannotStart(err error) registry.Output {
	return registry.Fail(registry.CodeUnavailable, diag.T("The plugin could not start: %s", "插件无法启动：%s", diag.From(err)))
}

// finish adds to an output what is known of the process.
func (p *program) finish(out registry.Output, ended process.Result) registry.Output {
	out.Startup = ended.Startup
	if len(ended.Stdout) > 0 {
		out.Messages = slices.Insert(out.Messages, 0, registry.Message{Text: strings.ToValidUTF8(string(ended.Stdout), "\ufffd")})
	}
	if f := out.Failure; f != nil && f.Code == registry.CodeToolError {
		f.Message = f.Message.Then(p.confinement.Explain(f.Message.EN + "\n" + ended.Stderr))
	}
	return out
}

// noReply explains a process that ended without a valid reply.
func (p *program) noReply(ended process.Result) registry.Output {
	stdout := strings.TrimSpace(strings.ToValidUTF8(string(ended.Stdout), "\ufffd"))
	// These are what sh and cmd.exe exit with when they find no such program.
	if stdout == "" && (ended.State == "exit status 127" || ended.State == "exit status 9009") {
		return cannotStart(diag.T("the shell found no program for %q. Install it, or put it on PATH. %s",
			"shell 找不到 %q 所需的程序。请安装它，或把它加入 PATH。%s", p.line, ended.Stderr))
	}
	message := diag.T(`The plugin ended (%s) with no valid reply. It must print one JSON object whose "status" is "success" or "error".`,
		`插件已结束（%s），但没有给出有效的回复。它必须输出一个 JSON 对象，其 "status" 为 "success" 或 "error"。`, ended.State)
	if r, _ := firstReply(strings.NewReader(stdout)); r != nil {
		message = diag.T("The plugin ended (%s) with other text beside its JSON reply, which VCPToolBox refuses. Logs belong on stderr.",
			"插件已结束（%s），但 JSON 回复之外还有其他输出，VCPToolBox 不接受这种输出。日志应写到 stderr。", ended.State)
	}
	if stdout != "" {
		message = message.Then(diag.T("stdout: %s", "stdout：%s", outcome.Excerpt(stdout)))
	}
	if ended.Stderr != "" {
		message = message.Then(diag.T("stderr: %s", "stderr：%s", ended.Stderr))
	}
	if missingModule.MatchString(ended.Stderr) {
		message = message.Then(diag.T("Plugins use the packages installed for VCPToolBox: install them in its root folder, or in the plugin's.",
			"插件依赖为 VCPToolBox 安装的包：请在其根目录或插件目录中安装。"))
	}
	return registry.Fail(registry.CodeToolError, message)
}

var missingModule = regexp.MustCompile(`Cannot find (package|module) '[@\w][^':]*'|ModuleNotFoundError`)
