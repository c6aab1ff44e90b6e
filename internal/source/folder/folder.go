// Package folder runs tool folders: a tool.json, and a handler.js on warm Node workers, a command or a URL.
package folder

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"time"

	"tct/internal/diag"
	"tct/internal/process"
	"tct/internal/registry"
)

const (
	// Kind names this kind of source.
	Kind = "folder"
	// Manifest is the file that makes a folder a tool.
	Manifest = "tool.json"
)

var handlerNames = []string{"handler.js", "handler.mjs", "handler.cjs"}

// Options are one tool's settings. Zero means the default.
type Options struct {
	// Workers is how many calls run at once; further calls wait. The default is 8.
	Workers int
	// WorkerIdle is how long an unused worker lives. The default is 5 minutes.
	WorkerIdle time.Duration
	// Confine says where the tool may write. Nil leaves it unconfined.
	Confine func(id, dir string) *process.Confinement
}

// A Source is one tool folder.
type Source struct {
	dir     string
	confine func(id, dir string) *process.Confinement
	pool    *pool
}

// New returns the source of the folder at the absolute path dir, whose name is the tool's id.
func New(dir string, o Options) *Source {
	return &Source{dir: dir, confine: o.Confine, pool: newPool(cmp.Or(max(o.Workers, 0), 8), cmp.Or(o.WorkerIdle, 5*time.Minute))}
}

// Identity implements [registry.Source].
func (s *Source) Identity() registry.Identity {
	return registry.NewIdentity(filepath.Base(s.dir), Kind, s.dir)
}

// Load reads the manifest and starts nothing. Later calls get new workers; running ones finish on theirs.
func (s *Source) Load(_ context.Context, host registry.Host) (*registry.Tool, error) {
	m, err := readManifest(filepath.Join(s.dir, Manifest), host)
	if err != nil {
		s.pool.replace(&program{unavailable: diag.From(err)})
		return nil, err
	}
	p := &program{host: host, handler: findHandler(s.dir), envNames: m.envNames}
	if s.confine != nil {
		p.confinement = s.confine(s.Identity().ID, s.dir)
	}
	if p.envFile, err = process.ReadEnvFile(filepath.Join(s.dir, ".env")); err != nil {
		p.envFault = diag.From(err)
	}
	if p.handler != "" {
		p.unavailable = p.envFault
		_, _ = p.environment() // so that its secrets are masked before its first call, which reports any fault
		if p.node, err = findNode(); err != nil {
			p.unavailable = diag.From(err)
		}
	}
	p.runners = p.bind(s.dir, m)
	s.pool.replace(p)
	return m.tool, nil
}

// Call runs the method's command or posts to its URL, or else runs the handler on a worker that does nothing else meanwhile.
func (s *Source) Call(ctx context.Context, call registry.Call) registry.Output {
	if out, ran := s.pool.callRunner(ctx, call); ran {
		return out
	}
	return s.pool.call(ctx, call)
}

// Close ends every call, and kills every child with its descendants.
func (s *Source) Close() error {
	s.pool.close()
	return nil
}

func findHandler(dir string) string {
	for _, name := range handlerNames {
		path := filepath.Join(dir, name)
		if _, err := os.Stat(path); err == nil {
			return path
		}
	}
	return ""
}

// nodeByPath spares each of thousands of folders a search of PATH.
var nodeByPath sync.Map

func findNode() (string, error) {
	path := os.Getenv("PATH")
	if node, known := nodeByPath.Load(path); known {
		return node.(string), nil
	}
	node, err := exec.LookPath("node")
	if err != nil {
		return "", diag.T("handler.js needs Node.js, and there is no node on PATH. Install Node.js 20.6 or later.",
			"handler.js 需要 Node.js，但 PATH 中没有 node。请安装 Node.js 20.6 或更高版本。")
	}
	nodeByPath.Store(path, node)
	return node, nil
}
