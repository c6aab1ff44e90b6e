package folder

import (
	"cmp"
	"maps"
	"os"
	"regexp"
	"strings"

	"tct/internal/diag"
	"tct/internal/document"
	"tct/internal/process"
	"tct/internal/registry"
)

// A program is what one Load found: all that it takes to start a worker.
type program struct {
	host registry.Host
	node string
	// handler is empty where the folder has none.
	handler     string
	envFile     process.Env
	envNames    []string
	confinement *process.Confinement
	// runners has the methods that need no worker.
	runners map[string]runner
	// envFault is what is wrong with .env, and unavailable why no worker can start.
	envFault, unavailable diag.Text
}

// refusal says why the program cannot run, or is nil.
func (p *program) refusal() *registry.Failure {
	switch {
	case !p.unavailable.IsZero():
		return &registry.Failure{Code: registry.CodeUnavailable, Message: p.unavailable}
	case p.handler == "":
		return &registry.Failure{Code: registry.CodeNoHandler, Message: diag.T(
			"This tool has no code to run. Put a handler.js beside its tool.json, or give it a command or a url.", "此工具没有可运行的代码。请在 tool.json 旁放一个 handler.js，或为它设置 command 或 url。")}
	default:
		return nil
	}
}

// environment is a worker's.
func (p *program) environment() (process.Env, error) {
	code, err := os.ReadFile(p.handler)
	if err != nil {
		return nil, err
	}
	text, _ := document.DecodeText(code) // Node also runs code whose comments are not UTF-8
	return p.environmentWith(append(namedVariables(cmp.Or(text, string(code))), p.envNames...)), nil
}

// environmentWith lets a variable that the tool names override its .env, as dotenv does. The host learns of the secrets.
func (p *program) environmentWith(names []string) process.Env {
	named := map[string]bool{}
	for _, name := range names {
		named[strings.ToUpper(name)] = true
	}
	env := process.BaseEnv()
	maps.Copy(env, p.envFile)
	env.Inherit(func(name string) bool { return named[strings.ToUpper(name)] })
	for _, secret := range env.Secrets() {
		p.host.Secret(secret)
	}
	return env
}

var (
	// Each alternative captures one name: env.NAME, env["NAME"], secrets.get("name"), and "NAME" for a helper to look up.
	mention = regexp.MustCompile(`\benv\s*\??\.\s*(\w+)` +
		`|(?:\benv\s*(?:\?\.)?\[|\bsecrets\s*\??\.\s*get\s*\()\s*["'\x60]([\w.-]+)["'\x60]` +
		`|["'\x60]([A-Z][A-Z0-9_]+)["'\x60]`)
	// keyName finds a name that may reach secrets.get through a constant.
	keyName       = regexp.MustCompile(`["'\x60](\w+_\w+)["'\x60]`)
	destructuring = regexp.MustCompile(`\{([^{}]*)\}\s*=\s*(?:process\s*\.\s*)?env\b`)
	boundName     = regexp.MustCompile(`(?m)(?:^|,)\s*(\w+)`)
)

// namedVariables returns the variables that JavaScript code names literally.
func namedVariables(code string) []string {
	var names []string
	for _, match := range mention.FindAllStringSubmatch(code, -1) {
		names = append(names, strings.Join(match[1:], ""))
	}
	if strings.Contains(code, "secrets") {
		for _, match := range keyName.FindAllStringSubmatch(code, -1) {
			names = append(names, match[1])
		}
	}
	for _, pattern := range destructuring.FindAllStringSubmatch(code, -1) {
		for _, match := range boundName.FindAllStringSubmatch(pattern[1], -1) {
			names = append(names, match[1])
		}
	}
	return names
}
