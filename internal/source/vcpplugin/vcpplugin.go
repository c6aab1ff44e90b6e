// Package vcpplugin runs VCPToolBox's stdio plugins unmodified, and recovers their parameters from prose.
package vcpplugin

import (
	"cmp"
	"context"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"

	"tct/internal/diag"
	"tct/internal/process"
	"tct/internal/registry"
)

const (
	// Kind names this kind of source.
	Kind = "vcp"
	// Manifest is the file that makes a folder a plugin.
	Manifest = "plugin-manifest.json"
	// BlockedManifest is its name while the plugin is disabled.
	BlockedManifest = Manifest + ".block"
	// ConfigFile holds a plugin's settings.
	ConfigFile = "config.env"
)

// Options adjust how plugins run.
type Options struct {
	// Confine says where the plugin with this id, in this folder, may write. It may be nil, or return nil, for anywhere.
	Confine func(id, dir string) *process.Confinement
}

// A Source is one plugin folder.
type Source struct {
	dir      string
	identity registry.Identity
	options  Options

	closed context.Context
	shut   context.CancelFunc
	calls  sync.WaitGroup

	mu      sync.Mutex
	program *program
}

// New returns the source of the plugin at the absolute path dir.
// Its id is the manifest's name, or the folder's if that cannot be read.
func New(dir string, o Options) *Source {
	name, blocked := "", false
	if m, err := readManifest(dir); err == nil {
		name, blocked = m.name(), m.blocked
	}
	s := &Source{dir: dir, options: o, identity: registry.NewIdentity(cmp.Or(name, filepath.Base(dir)), Kind, dir)}
	s.identity.Disabled = blocked
	s.closed, s.shut = context.WithCancel(context.Background())
	return s
}

// Identity implements [registry.Source].
func (s *Source) Identity() registry.Identity { return s.identity }

// Load reads the manifest and config.env, and starts nothing.
func (s *Source) Load(_ context.Context, host registry.Host) (*registry.Tool, error) {
	tool, p, err := s.load(host)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.program = p
	return tool, err
}

// load returns no program for a plugin that cannot run.
func (s *Source) load(host registry.Host) (*registry.Tool, *program, error) {
	m, err := readManifest(s.dir)
	if err == nil {
		err = m.check()
	}
	if err != nil {
		return nil, nil, err
	}
	if !m.strict {
		host.Warn(m.ErrorAt(0, diag.T("VCPToolBox skips this manifest: it must be strict JSON in UTF-8, with no byte order mark, comment or trailing comma",
			"VCPToolBox 会跳过这个清单：它必须是 UTF-8 编码的严格 JSON，不能有 BOM、注释或多余的逗号")))
	}
	if m.name() != s.identity.Written {
		host.Warn(diag.T("The plugin is now named %q. Restart to call it by that name.", "插件已改名为 %q。重启后才能使用新名称。", m.name()))
	}
	tool := m.tool()
	if !tool.Unavailable.IsZero() {
		return tool, nil, nil
	}
	p := &program{dir: s.dir, name: m.name(), line: commandLine(m, host), async: m.async(), timeout: m.timeout(), host: host}
	if p.env, err = environment(s.dir, m, host); err != nil {
		tool.Unavailable = diag.From(err)
		return tool, nil, nil
	}
	if m.requiresAdmin() && p.env[authCodeName] == "" {
		tool.Unavailable = diag.T("The plugin requires an admin code. Set %s in its config.env or in the environment.",
			"该插件需要管理员验证码。请在它的 config.env 或环境变量中设置 %s。", authCodeName)
		return tool, nil, nil
	}
	if s.options.Confine != nil {
		p.confinement = s.options.Confine(s.identity.ID, s.dir)
	}
	tool.Isolation, tool.Confined = p.confinement.Describe()
	return tool, p, nil
}

// commandLine returns the manifest's own, with python3 for a python that this system lacks.
func commandLine(m *manifest, host registry.Host) string {
	arguments, isPython := strings.CutPrefix(m.commandLine(), "python ")
	if !isPython || onPath("python") || !onPath("python3") {
		return m.commandLine()
	}
	host.Warn(diag.T("There is no python on PATH, so python3 runs this plugin. VCPToolBox would fail to start it here.",
		"PATH 中没有 python，因此改用 python3 运行该插件。VCPToolBox 在本机上将无法启动它。"))
	return "python3 " + arguments
}

func onPath(program string) bool {
	_, err := exec.LookPath(program)
	return err == nil
}

// Call starts the plugin for this call alone. For an asynchronous plugin it waits for the callback.
func (s *Source) Call(ctx context.Context, call registry.Call) registry.Output {
	p := s.admit()
	if p == nil {
		return registry.Fail(registry.CodeUnavailable, diag.T("The plugin %q cannot run now.", "插件 %q 目前无法运行。", s.identity.ID))
	}
	defer s.calls.Done()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(s.closed, cancel)()
	return p.call(ctx, call)
}

// admit counts a call in and returns what it runs, or nil if nothing may run.
func (s *Source) admit() *program {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.program == nil || s.closed.Err() != nil {
		return nil
	}
	s.calls.Add(1)
	return s.program
}

// Close ends the running calls, and waits until their processes are gone.
func (s *Source) Close() error {
	s.mu.Lock()
	s.shut()
	s.mu.Unlock()
	s.calls.Wait()
	return nil
}
