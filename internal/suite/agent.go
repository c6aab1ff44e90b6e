package suite

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"net"
	"net/http"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"tct/internal/diag"
	"tct/internal/document"
	"tct/internal/gateway"
	"tct/internal/model"
	"tct/internal/process"
	"tct/internal/registry"
	"tct/internal/sandbox"
)

const (
	agentTimeLimit = time.Minute
	agentOutput    = 16 << 20
)

// A session is what the tester saw of one run of the user's agent.
type session struct {
	mu        sync.Mutex
	exchanges []model.Exchange
	// served are the calls that came through the case's MCP endpoint.
	served []*Call
}

// note changes the session from any goroutine.
func (s *session) note(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
}

// runAgent runs the user's own loop against a model and tools that exist for this run alone.
func (p *play) runAgent(ctx context.Context) {
	p.awaitTurn(ctx)
	at := cmp.Or(p.c.At.Get("agent"), p.c.At)
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		p.fail(at, diag.From(err))
		return
	}
	seen, key, base := &session{}, "tct-"+rand.Text(), "http://"+listener.Addr().String()
	limit := cmp.Or(p.c.AgentTimeout, p.run.AgentTimeout, p.c.Timeout, agentTimeLimit)
	running, stop := context.WithTimeout(ctx, limit)
	defer stop()
	tools, routes := p.toolsFor(running, seen), http.NewServeMux()
	routes.Handle("/mcp/"+key, tools) // an MCP client sends no key, so the address is one
	routes.Handle("/", p.modelFor(running, seen, key))
	server := &http.Server{Handler: routes, ReadHeaderTimeout: limit, BaseContext: func(net.Listener) context.Context { return running }}
	var serving sync.WaitGroup
	serving.Go(func() { _ = server.Serve(listener) }) // it ends when it is closed

	dir, _ := filepath.Abs(filepath.Dir(p.run.Path())) // the suite was read from there
	ended, err := process.Run(running, process.Command(dir, p.agent(), p.agentEnv(base, key)), process.Job{MaxOutput: agentOutput})
	stop()
	_ = server.Close()
	tools.Close()
	serving.Wait()

	seen.mu.Lock()
	defer seen.mu.Unlock()
	p.readSession(ctx, seen, at)
	p.trace.Answer = new(strings.TrimSpace(string(ended.Stdout)))
	var fault diag.Text
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		fault = diag.T("the agent did not finish within %s, and was stopped (agentTimeout)", "智能体未在 %s 内结束，已被终止（agentTimeout）", limit)
	case err != nil:
		fault = diag.T("the agent could not be run: %v", "无法运行智能体：%v", err)
	case ended.TooLarge:
		fault = diag.T("the agent printed more than %d MiB, and was stopped", "智能体的输出超过了 %d MiB，已被终止", agentOutput>>20)
	case !ended.Success:
		fault = diag.T("the agent ended with %s", "智能体以 %s 结束", ended.State)
	case len(seen.exchanges) == 0:
		fault = diag.T("the agent never asked the model. It must use OPENAI_BASE_URL or ANTHROPIC_BASE_URL.", "智能体从未请求模型。它必须使用 OPENAI_BASE_URL 或 ANTHROPIC_BASE_URL。")
	default:
		return
	}
	for line := range strings.Lines(ended.Stderr) {
		fault = fault.Map(func(text string) string { return text + "\n  " + strings.TrimSpace(line) })
	}
	p.fail(at, fault)
}

func (p *play) agent() []string {
	if len(p.c.Agent) > 0 || len(p.c.Steps) > 0 {
		return p.c.Agent
	}
	return p.run.Agent
}

// providerVariable matches what could lead an SDK to a real provider, or hold a key to one.
var providerVariable = regexp.MustCompile(`(?i)^(AZURE_)?(OPENAI|ANTHROPIC)_(API_|AUTH_|BASE_|ENDPOINT|ORG|PROJECT|CUSTOM_HEADERS)|CREDENTIAL`)

// agentEnv passes on what the user's program may need, and nothing that holds a secret.
func (p *play) agentEnv(base, key string) process.Env {
	env := process.Env{}
	env.Inherit(func(name string) bool { return !process.IsSecretName(name) && !providerVariable.MatchString(name) })
	for _, live := range p.run.Models {
		for _, name := range live.Variables() {
			delete(env, name)
		}
	}
	for name, value := range env {
		if p.box.Secrets.Mask(value) != value {
			delete(env, name)
		}
	}
	for _, name := range []string{"NO_PROXY", "no_proxy"} {
		others, _ := env.Lookup(name)
		env[name] = strings.TrimSuffix("127.0.0.1,"+others, ",")
	}
	env["OPENAI_BASE_URL"], env["OPENAI_API_KEY"] = base+"/v1", key
	env["ANTHROPIC_BASE_URL"], env["ANTHROPIC_API_KEY"] = base, key
	env["TCT_MCP_URL"], env["TCT_USER"] = base+"/mcp/"+key, p.c.User
	return env
}

func (p *play) modelFor(ctx context.Context, seen *session, key string) *model.Endpoint {
	resolve := func(name string) *registry.Method {
		method, _ := p.box.Registry.For(ctx, name).Terse().Resolve(name)
		return method
	}
	endpoint := &model.Endpoint{
		Turns: p.script, Key: key, BodyBytes: agentOutput,
		Observe: func(exchange model.Exchange) { seen.note(func() { seen.exchanges = append(seen.exchanges, exchange) }) },
		// A script may name a method in any way that resolves, and the agent knows it by one.
		Rename: func(scripted string, offered []string) string {
			if meant := resolve(scripted); meant != nil && !slices.Contains(offered, scripted) {
				if i := slices.IndexFunc(offered, func(name string) bool { return resolve(name) == meant }); i >= 0 {
					return offered[i]
				}
			}
			return scripted
		},
	}
	if p.live != nil {
		endpoint.Upstream = p.live.ForwardUpToLimit()
	}
	return endpoint
}

func (p *play) toolsFor(ctx context.Context, seen *session) *gateway.Gateway {
	_, methods := p.offered(ctx)
	listed := make(map[string]bool, len(methods))
	for _, method := range methods {
		listed[method.Name] = true
		p.claim(ctx, method.Name)
	}
	box, started := p.box, p.trace.StartedAt // a call that was cut off may outlast this run
	return gateway.New(gateway.Options{
		Sandbox: box, ExposeAll: true,
		Keep: func(method *registry.Method) bool { return listed[method.Name] },
		Run: func(ctx context.Context, request sandbox.Request) (*sandbox.Result, error) {
			call := &Call{Name: request.Name, Raw: cmp.Or(request.Arguments, document.NewObject()), StartMs: sandbox.Milliseconds(time.Since(started))}
			request.Timeout = p.request().Timeout
			call.Result = box.RunToEnd(ctx, request)
			seen.note(func() { seen.served = append(seen.served, call) })
			if p.live != nil { // what the agent gets, it sends on to a provider
				return box.Secrets.MaskResult(call.Result), nil
			}
			return call.Result, nil
		},
	})
}
