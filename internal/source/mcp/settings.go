package mcp

import (
	"cmp"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"tct/internal/diag"
	"tct/internal/document"
	"tct/internal/process"
)

// A transport is a way to reach a server. The empty one tries streamable HTTP, then legacy SSE.
type transport string

const (
	stdio      transport = "stdio"
	streamable transport = "streamable HTTP"
	legacySSE  transport = "SSE"
)

var transports = map[string]transport{
	"": "", "stdio": stdio, "sse": legacySSE,
	"http": streamable, "streamable-http": streamable, "streamable_http": streamable, "streamablehttp": streamable,
}

// settings say how to reach one server, with every variable expanded.
type settings struct {
	name, origin string
	transport    transport
	argv         []string
	dir          string
	env          process.Env
	url          string
	headers      map[string]string
	// expanded holds the secrets that variables brought in.
	expanded []string
	// fault says why the server cannot be tried at all.
	fault error
}

// An entryReader fills settings from one entry of a config file, and keeps the first fault.
// It passes over unknown keys, since each client adds its own.
type entryReader struct {
	*settings
	file      *document.File
	entry     *document.Value
	workspace string
}

func readServer(file *document.File, member document.Member) *settings {
	r := entryReader{&settings{name: member.Key, origin: file.Path}, file, member.Value, filepath.Dir(file.Path)}
	if folder := filepath.Base(r.workspace); folder == ".vscode" || folder == ".cursor" {
		r.workspace = filepath.Dir(r.workspace)
	}
	kind := cmp.Or(r.entry.Get("type"), r.entry.Get("transport", "type"), r.entry.Get("transport"))
	command, address := r.entry.Get("command"), cmp.Or(r.entry.Get("url"), r.entry.Get("serverUrl"))
	var known bool
	switch r.transport, known = transports[strings.ToLower(kind.Plain())]; {
	case !known:
		r.fail(kind, diag.T("the transport %s is unknown; use stdio, http or sse", "未知的传输方式 %s；请使用 stdio、http 或 sse", kind))
	case command != nil && (r.transport == stdio || r.transport == "" && address == nil):
		r.readCommand(command)
	case address != nil && (r.transport == "" && command == nil || r.transport == streamable || r.transport == legacySSE):
		if r.url, r.headers = r.text(address), r.table("headers"); publicAddress(r.url) == "" {
			r.fail(address, errAddress)
		}
	default:
		r.fail(r.entry, diag.T(`a server needs either "command" (stdio) or "url" (http, sse)`,
			`服务器需要 "command"（stdio）或 "url"（http、sse）二者之一`))
	}
	return r.settings
}

func (r entryReader) fail(at *document.Value, message diag.Text) {
	if r.fault == nil {
		r.fault = r.file.Error(at, message)
	}
}

func (r entryReader) readCommand(command *document.Value) {
	r.transport, r.env = stdio, process.Env{}
	if r.argv = []string{r.text(command)}; r.argv[0] == "" {
		r.fail(command, diag.T(`"command" is empty`, `"command" 为空`))
	}
	for _, argument := range r.optional("args", document.Array).List() {
		r.argv = append(r.argv, r.text(argument))
	}
	r.dir = r.workspace
	if cwd := r.optional("cwd", document.String); cwd != nil {
		r.dir = r.existingPath(cwd)
	}
	if name := r.optional("envFile", document.String); name != nil {
		env, err := process.ReadEnvFile(r.existingPath(name))
		if err != nil {
			r.fail(name, diag.From(err))
		}
		maps.Copy(r.env, env)
	}
	maps.Copy(r.env, r.table("env"))
}

func (r entryReader) existingPath(v *document.Value) string {
	path := document.PathFrom(r.workspace, r.text(v))
	if _, err := os.Stat(path); err != nil {
		r.fail(v, diag.From(err))
	}
	return path
}

// optional returns the value of a key if it is of that kind, and otherwise nil.
func (r entryReader) optional(key string, kind document.Kind) *document.Value {
	v := r.entry.Get(key)
	if v.Type() == kind {
		return v
	}
	if v != nil && v.Kind != document.Null {
		r.fail(v, diag.T("%q must be of type %s", "%q 的类型必须是 %s", key, kind))
	}
	return nil
}

func (r entryReader) table(key string) map[string]string {
	table := map[string]string{}
	for _, member := range r.optional(key, document.Object).Fields() {
		if member.Value.Kind != document.Null {
			table[member.Key] = r.text(member.Value)
		}
	}
	return table
}

// reference matches ${NAME}, ${scope:NAME} and ${NAME:-default}. Other shell syntax is left as it is.
var reference = regexp.MustCompile(`\$\{(?:(\w+):(\w[\w.-]*)|([A-Za-z_]\w*|/))(:-[^}]*)?\}`)

// text returns a scalar with its variables expanded.
func (r entryReader) text(v *document.Value) string {
	if v.Kind == document.Array || v.Kind == document.Object || v.Kind == document.Null {
		r.fail(v, diag.T("a string is needed here, not %s", "此处需要字符串，而不是 %s", v.Kind))
	}
	return reference.ReplaceAllStringFunc(v.Text, func(written string) string {
		parts := reference.FindStringSubmatch(written)
		scope, name := parts[1], parts[2]+parts[3]
		fallback, hasFallback := strings.CutPrefix(parts[4], ":-")
		value, found := r.variable(name)
		switch {
		case scope != "" && scope != "env":
			r.fail(v, diag.T("only an editor can fill in %s; use ${env:NAME} and set that variable",
				"%s 只能由编辑器填写；请改用 ${env:NAME} 并设置该环境变量", written))
		case r.transport == stdio && strings.HasPrefix(strings.ToUpper(name), "TCT_"):
			r.fail(v, diag.T("%s is the tester's own variable, which no child may see", "%s 是测试器自己的变量，不会传给子进程", name))
		case value == "" && hasFallback:
			value = fallback
		case !found:
			r.fail(v, diag.T("the environment variable %s is not set", "未设置环境变量 %s", name))
		}
		if process.IsSecretName(name) {
			r.expanded = append(r.expanded, value)
		}
		return value
	})
}

func (r entryReader) variable(name string) (value string, found bool) {
	switch name {
	case "workspaceFolder", "workspaceRoot":
		return r.workspace, true
	case "workspaceFolderBasename":
		return filepath.Base(r.workspace), true
	case "pathSeparator", "/":
		return string(filepath.Separator), true
	case "userHome":
		home, err := os.UserHomeDir()
		return home, err == nil
	}
	return os.LookupEnv(name)
}

// secrets returns every value in the settings that must be masked.
func (s *settings) secrets() []string {
	named := slices.Concat(s.env.Secrets(), process.Env(s.headers).Secrets())
	for i, argument := range s.argv {
		if name, value, joined := strings.Cut(argument, "="); joined {
			named = append(named, process.Env{name: value}.Secrets()...)
		} else if strings.HasPrefix(argument, "-") && i+1 < len(s.argv) && !strings.HasPrefix(s.argv[i+1], "-") {
			named = append(named, process.Env{argument: s.argv[i+1]}.Secrets()...)
		}
	}
	secrets := slices.Concat(s.expanded, named)
	for _, value := range named {
		if words := strings.Fields(value); len(words) == 2 { // a scheme and its token
			secrets = append(secrets, words[1])
		}
	}
	for _, text := range slices.AppendSeq(append([]string{s.url}, s.argv...), maps.Values(s.env)) {
		secrets = append(secrets, secretsInURL(text)...)
	}
	return slices.DeleteFunc(secrets, func(value string) bool { return !process.Maskable(value) })
}

func secretsInURL(text string) []string {
	u, err := url.Parse(text)
	if err != nil {
		return nil
	}
	password, _ := u.User.Password()
	_, escaped, _ := strings.Cut(u.User.String(), ":")
	secrets := []string{password, escaped}
	for name, values := range u.Query() {
		for _, value := range (process.Env{name: values[0]}).Secrets() {
			secrets = append(secrets, value, url.QueryEscape(value))
		}
	}
	return secrets
}
