// Package source finds the tools that paths hold, and watches them for changes.
package source

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"tct/internal/diag"
	"tct/internal/document"
	"tct/internal/process"
	"tct/internal/registry"
	"tct/internal/source/declared"
	"tct/internal/source/folder"
	"tct/internal/source/vcpplugin"
)

// pluginFolder is where VCPToolBox keeps its plugins.
const pluginFolder = "Plugin"

// Options are the settings of the sources that a scan finds.
type Options struct {
	// Workers and WorkerIdle bound each tool's Node workers. Zero means the default.
	Workers    int
	WorkerIdle time.Duration
	// Write returns the further paths that a tool may write to. It may be nil.
	Write func(id string) []string
	// Protect has the files and folders that no tool may change.
	Protect []string
}

// A kind is one sort of source that a path can hold.
type kind struct {
	name string
	// manifests are the files that make a folder this kind. A source that is a file has none.
	manifests []string
	open      func(path string, o Options) registry.Source
}

var (
	fileKind    = kind{name: declared.Kind, open: func(path string, _ Options) registry.Source { return declared.New(path) }}
	folderKinds = []kind{
		{folder.Kind, []string{folder.Manifest}, func(path string, o Options) registry.Source {
			return folder.New(path, folder.Options{Workers: o.Workers, WorkerIdle: o.WorkerIdle, Confine: o.confine})
		}},
		{vcpplugin.Kind, []string{vcpplugin.Manifest, vcpplugin.BlockedManifest}, func(path string, o Options) registry.Source {
			return vcpplugin.New(path, vcpplugin.Options{Confine: o.confinePlugin})
		}},
	}
)

// confine lets a tool write to dir, and to what the configuration adds.
func (o Options) confine(id, dir string) *process.Confinement {
	c := &process.Confinement{Tool: id, Write: []string{dir}, Protect: o.Protect}
	if o.Write != nil {
		c.Write = append(c.Write, o.Write(id)...)
	}
	return c
}

// confinePlugin adds the root of a VCPToolBox installation, where plugins keep images and notes.
func (o Options) confinePlugin(id, dir string) *process.Confinement {
	c := o.confine(id, dir)
	if parent := filepath.Dir(dir); filepath.Base(parent) == pluginFolder {
		c.Write = append(c.Write, filepath.Dir(parent))
	}
	return c
}

// A place is where a source lies.
type place struct {
	kind kind
	path string
}

func (p place) key() string { return p.kind.name + ":" + p.path }

var (
	dataFile = regexp.MustCompile(`(?i)\.(jsonc?|ya?ml)$`)
	// definitionKey matches a key that a file of definitions has, and plugins' data does not.
	definitionKey = regexp.MustCompile(`\b(parameters|input_?[sS]chema|function_?[dD]eclarations)"?\s*:`)
	// settingsFile matches JSON and YAML that lies beside tools and is meant for other programs.
	settingsFile = regexp.MustCompile(`(?i)^(package(-lock)?|npm-shrinkwrap|[jt]sconfig(\..+)?|deno|biome|composer|renovate` +
		`|pnpm-(lock|workspace)|(docker-)?compose(\..+)?|tct|mcp|claude_desktop_config|plugin-manifest|.+\.config)\.\w+$`)
)

// Scan finds the sources in paths, in order and each once. A path is a tool folder, a file of
// definitions, or a folder that holds either. What was found is returned even with an error.
// Each key is the kind and the absolute path.
func Scan(paths []string, o Options) ([]registry.Provider, error) {
	places, _, err := survey(paths)
	found := make([]registry.Provider, len(places))
	for i, p := range places {
		found[i] = registry.Provider{Key: p.key(), Open: func() registry.Source { return p.kind.open(p.path, o) }}
	}
	return found, err
}

// survey returns the sources in paths, and the other folders that it looked in, where one may yet appear.
func survey(paths []string) (places []place, vacant []string, err error) {
	s := surveyor{seen: map[string]bool{}}
	for _, path := range paths {
		if fault := s.visit(path); errors.Is(fault, fs.ErrNotExist) {
			err = errors.Join(err, fmt.Errorf("%s: %w", path, diag.T("there is no such file or folder of tools", "没有这个工具文件或文件夹")))
		} else {
			err = errors.Join(err, fault)
		}
	}
	return s.places, s.vacant, err
}

type surveyor struct {
	places []place
	vacant []string
	seen   map[string]bool
}

func (s *surveyor) add(k kind, path string) {
	if !s.seen[path] {
		s.seen[path] = true
		s.places = append(s.places, place{k, path})
	}
}

func (s *surveyor) visit(path string) error {
	path, err := filepath.Abs(path)
	if err != nil {
		return err
	}
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return err
	case isManifest(path):
		s.addFolder(filepath.Dir(path))
	case !info.IsDir():
		s.add(fileKind, path)
	case !s.addFolder(path):
		return s.visitEntries(path)
	}
	return nil
}

func (s *surveyor) visitEntries(dir string) error {
	entries, err := os.ReadDir(dir)
	first := len(s.places)
	for _, entry := range entries {
		if skipped(entry.Name()) {
			continue
		}
		path, mode := filepath.Join(dir, entry.Name()), entry.Type()
		if mode&fs.ModeSymlink != 0 {
			if target, err := os.Stat(path); err == nil {
				mode = target.Mode()
			}
		}
		if mode.IsDir() {
			s.addFolder(path)
		} else if mode.IsRegular() && dataFile.MatchString(entry.Name()) && !settingsFile.MatchString(entry.Name()) {
			s.add(fileKind, path)
		}
	}
	if filepath.Base(dir) == pluginFolder || slices.ContainsFunc(s.places[first:], func(p place) bool { return p.kind.name == vcpplugin.Kind }) {
		s.places = append(s.places[:first], slices.DeleteFunc(s.places[first:], s.dropData)...)
	}
	return err
}

// dropData reports whether a place beside plugins is only a file of their data, and then forgets it.
func (s *surveyor) dropData(p place) bool {
	if p.kind.manifests != nil {
		return false
	}
	if text, err := document.ReadText(p.path); err == nil && definitionKey.MatchString(text) {
		return false
	}
	delete(s.seen, p.path)
	return true
}

// addFolder reports whether dir is a tool folder.
func (s *surveyor) addFolder(dir string) bool {
	for _, k := range folderKinds {
		for _, manifest := range k.manifests {
			if _, err := os.Lstat(filepath.Join(dir, manifest)); err == nil {
				s.add(k, dir)
				return true
			}
		}
	}
	s.vacant = append(s.vacant, dir)
	return false
}

func isManifest(path string) bool {
	for _, k := range folderKinds {
		if slices.Contains(k.manifests, filepath.Base(path)) {
			return true
		}
	}
	return false
}

// skipped reports whether a folder's entry is hidden or holds dependencies.
func skipped(name string) bool { return strings.HasPrefix(name, ".") || name == "node_modules" }
