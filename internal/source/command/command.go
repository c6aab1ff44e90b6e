// Package command runs a method as a program in any language: JSON on standard input, the result on standard output.
package command

import (
	"cmp"
	"context"
	"maps"
	"strings"

	"github.com/go-json-experiment/json"

	"tct/internal/diag"
	"tct/internal/process"
	"tct/internal/registry"
	"tct/internal/source/outcome"
)

// A Program is started anew for each call.
type Program struct {
	Dir string
	// Argv is not empty. No argument of a call is ever put on it.
	Argv        []string
	Env         process.Env
	Confinement *process.Confinement
}

// Call runs the program to its end, or until ctx ends.
func (p Program) Call(ctx context.Context, call registry.Call) registry.Output {
	// Python would otherwise use the locale's encoding, which on Windows is rarely UTF-8.
	env := process.Env{"PYTHONIOENCODING": "utf-8"}
	maps.Copy(env, p.Env)
	env["TOOL_METHOD"] = call.Method.Method
	if call.TaskID != "" {
		env["TOOL_TASK_ID"] = call.TaskID
	}
	input := call.Arguments.JSON()
	result, err := process.Run(ctx, process.Command(p.Dir, p.Argv, env), process.Job{
		Input: append(input, '\n'), MaxOutput: call.MaxOutput, Confinement: p.Confinement,
		Log: func(line string) { report(call, line) },
	})
	var out registry.Output
	switch {
	case err != nil && ctx.Err() != nil:
		out = outcome.Stopped(ctx)
	case err != nil:
		return registry.Fail(registry.CodeUnavailable, diag.T("%s could not be started: %v", "无法启动 %s：%v", p.Argv[0], err))
	case result.TooLarge:
		out, result.Stdout = registry.TooLarge(call.MaxOutput), nil
	default:
		out = p.read(result)
	}
	out.Startup, out.Messages = result.Startup, []registry.Message{{Sent: true, Text: string(input)}}
	if len(result.Stdout) > 0 {
		out.Messages = append(out.Messages, registry.Message{Text: outcome.Text(result.Stdout)})
	}
	return out
}

// read prefers the failure that a program reports itself to its exit status.
func (p Program) read(result process.Result) registry.Output {
	out := outcome.Read(result.Stdout)
	if out.Failure == nil && !result.Success {
		message := diag.T("%s failed (%s).", "%s 失败了（%s）。", strings.Join(p.Argv, " "), result.State)
		cause := cmp.Or(result.Stderr, outcome.Excerpt(outcome.Text(result.Stdout)))
		out.Failure = &registry.Failure{Code: registry.CodeToolError, Message: message.Then(diag.Plain(cause))}
	}
	if f := out.Failure; f != nil {
		f.Message = f.Message.Then(p.Confinement.Explain(f.Message.EN + "\n" + result.Stderr))
	}
	return out
}

// report takes a line of standard error such as {"progress": 40, "message": "…"} as progress, and logs any other.
func report(call registry.Call, line string) {
	var update struct {
		Progress *float64 `json:"progress"`
		Message  string   `json:"message"`
	}
	if line[0] == '{' && json.Unmarshal([]byte(line), &update, json.RejectUnknownMembers(true)) == nil && update.Progress != nil {
		call.Progress(min(max(*update.Progress, 0), 100), update.Message)
	} else {
		call.Log(line)
	}
}
