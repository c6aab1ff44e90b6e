package folder

import (
	"context"
	"maps"
	"path/filepath"
	"strings"

	"tct/internal/diag"
	"tct/internal/process"
	"tct/internal/registry"
	"tct/internal/source/command"
	"tct/internal/source/web"
)

// A runner runs a method in place of handler.js.
type runner func(context.Context, registry.Call) registry.Output

// runner returns what runs a method that has a command or a url.
func (p *program) runner(dir string, s settings) (runner, error) {
	if s.URL != "" {
		env := process.Env{}
		maps.Copy(env, p.envFile)
		env.Inherit(func(string) bool { return true }) // only those that tool.json names are used
		endpoint, err := web.New(s.URL, s.Headers, env, p.host.Secret)
		if err != nil {
			return nil, err
		}
		return endpoint.Call, nil
	}
	env := p.environmentWith(s.Env)
	// A program given by its path may be built later, which causes no reload.
	if err := process.Command(dir, s.Command, env).Err; err != nil && filepath.Base(s.Command[0]) == s.Command[0] {
		if strings.Contains(s.Command[0], " ") {
			return nil, diag.T(`"command" is a list with one item for each word, and no shell reads it: %v`, `"command" 是列表，每个词占一项，且不经过 shell：%v`, err)
		}
		return nil, err
	}
	return command.Program{Dir: dir, Argv: s.Command, Env: env, Confinement: p.confinement}.Call, nil
}

// bind gives each method its runner, or the reason why it cannot run, and says what isolates the tool.
func (p *program) bind(dir string, m manifest) map[string]runner {
	runners := map[string]runner{}
	startsProcess, faults := false, map[diag.Text]bool{}
	for _, method := range m.tool.Methods {
		s, fault := m.settings[method], p.unavailable
		if s.URL != "" || len(s.Command) > 0 {
			run, err := p.runner(dir, s)
			if fault = p.envFault; fault.IsZero() && err != nil {
				fault = diag.From(err)
			}
			if !fault.IsZero() {
				run = func(context.Context, registry.Call) registry.Output {
					return registry.Fail(registry.CodeUnavailable, fault)
				}
			}
			runners[method.Method] = run
		}
		if method.Unavailable.IsZero() {
			method.Unavailable = fault
		}
		faults[fault], m.tool.Unavailable = true, fault
		startsProcess = startsProcess || len(s.Command) > 0 || s.URL == "" && p.handler != ""
	}
	if len(faults) > 1 {
		m.tool.Unavailable = diag.Text{} // each method speaks for itself
	}
	if startsProcess {
		m.tool.Isolation, m.tool.Confined = p.confinement.Describe()
	} else if len(runners) > 0 {
		m.tool.Isolation = diag.T("It runs on another server, with a time limit and an output cap here.", "它在另一台服务器上运行，此处只有时间限制和输出上限。")
	}
	return runners
}
