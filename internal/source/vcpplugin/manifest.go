package vcpplugin

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"tct/internal/diag"
	"tct/internal/document"
	"tct/internal/registry"
)

// The time limits of a plugin that sets none. An asynchronous plugin's covers its first reply only.
const (
	syncTimeout  = time.Minute
	asyncTimeout = 30 * time.Minute
)

// A manifest is a plugin-manifest.json. Keys that play no part in a call are ignored.
type manifest struct {
	*document.File
	blocked bool
	// strict means that VCPToolBox can read the file too.
	strict bool
}

func readManifest(dir string) (*manifest, error) {
	m, path := &manifest{}, filepath.Join(dir, Manifest)
	data, err := document.ReadBytes(path)
	if errors.Is(err, fs.ErrNotExist) {
		m.blocked, path = true, filepath.Join(dir, BlockedManifest)
		data, err = document.ReadBytes(path)
	}
	if err != nil {
		return nil, err
	}
	text, err := document.DecodeText(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if m.File, err = document.Parse(path, text); err != nil {
		return nil, err
	}
	_, err = document.ParseJSON(text)
	m.strict = err == nil && text == string(data)
	return m, nil
}

func (m *manifest) name() string        { return m.Root.Get("name").Str() }
func (m *manifest) pluginType() string  { return m.Root.Get("pluginType").Str() }
func (m *manifest) async() bool         { return m.pluginType() == "asynchronous" }
func (m *manifest) commandLine() string { return m.Root.Get("entryPoint", "command").Str() }

// check finds the faults for which VCPToolBox skips a plugin without a word.
func (m *manifest) check() error {
	for _, need := range []struct {
		key  string
		kind document.Kind
	}{{"name", document.String}, {"pluginType", document.String}, {"entryPoint", document.Object}} {
		if value := m.Root.Get(need.key); value.Type() != need.kind || value.Plain() == "" {
			return m.ErrorAt(m.Root.Member(need.key).KeySpan.Start,
				diag.T("a plugin's manifest needs %q, a non-empty %s", "插件清单需要非空的 %q（%s）", need.key, need.kind))
		}
	}
	return nil
}

func (m *manifest) timeout() time.Duration {
	const longest = 1e12 // milliseconds that still fit a Duration
	if ms, _ := strconv.ParseFloat(m.Root.Get("communication", "timeout").Plain(), 64); ms > 0 {
		return time.Duration(min(ms, longest) * float64(time.Millisecond))
	}
	if m.async() {
		return asyncTimeout
	}
	return syncTimeout
}

// obstacle says why the plugin cannot run outside VCPToolBox, if it cannot.
func (m *manifest) obstacle() diag.Text {
	switch kind, protocol := m.pluginType(), m.Root.Get("communication", "protocol").Str(); {
	case m.blocked:
		return diag.T("The plugin is blocked. Rename %s to %s to enable it.", "该插件已被禁用。把 %s 改名为 %s 即可启用。", BlockedManifest, Manifest)
	case kind == "static":
		return diag.T("A static plugin fills a prompt placeholder on a schedule, and cannot be called.", "static 插件只是定时填充提示词占位符，不能被调用。")
	case kind == "hybridservice" || kind == "service" || kind == "messagePreprocessor":
		return diag.T("A %s plugin is a module of the VCPToolBox server, and runs only inside it.", "%s 插件是 VCPToolBox 服务器的模块，只能在服务器内运行。", kind)
	case kind != "synchronous" && !m.async():
		return diag.T("Its pluginType is %q. Only synchronous and asynchronous plugins run here.", "它的 pluginType 是 %q。这里只能运行 synchronous 和 asynchronous 插件。", kind)
	case protocol != "stdio":
		return diag.T(`Its communication.protocol is %q. Only "stdio" runs here.`, `它的 communication.protocol 是 %q。这里只能运行 "stdio"。`, protocol)
	case strings.TrimSpace(m.commandLine()) == "":
		return diag.T("Its manifest has no entryPoint.command to run.", "它的清单中没有可运行的 entryPoint.command。")
	}
	return diag.Text{}
}

func (m *manifest) tool() *registry.Tool {
	tool := &registry.Tool{
		Title: m.Root.Get("displayName").Str(), Description: m.Root.Get("description").Str(), Version: m.Root.Get("version").Plain(),
		Unavailable: m.obstacle(), Methods: m.methods(),
	}
	if len(tool.Methods) == 0 && tool.Unavailable.IsZero() {
		// VCPToolBox runs a plugin that lists no command all the same.
		tool.Methods = []*registry.Method{{Method: m.name(), Description: tool.Description, Inferred: true, Plugin: &registry.PluginCommand{}}}
	}
	for _, method := range tool.Methods {
		if method.Async = m.async(); !method.Async {
			method.Timeout = m.timeout()
		}
	}
	return tool
}

func (m *manifest) methods() []*registry.Method {
	entries := m.Root.Get("capabilities", "invocationCommands").List()
	names, listed := make([]string, len(entries)), map[string]bool{}
	for i, entry := range entries {
		names[i] = cmp.Or(entry.Get("command").Str(), entry.Get("commandIdentifier").Str(), m.name())
		listed[names[i]] = true
	}
	methods, uses := make([]*registry.Method, len(entries)), map[string]int{}
	for i, entry := range entries {
		methods[i] = inferMethod(names[i], entry, listed)
		if uses[names[i]]++; uses[names[i]] > 1 {
			methods[i].Method += "-" + strconv.Itoa(uses[names[i]])
		}
	}
	return methods
}
