package runs

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"tct/internal/diag"
	"tct/internal/store"
	"tct/internal/suite"
)

// A File is a suite as it now stands on disk.
type File struct {
	// Path is as the configuration leads to it.
	Path              string
	Name, Description string
	Cases             int
	// Fault says, with file and line, why the suite cannot be read.
	Fault diag.Text

	absolute  string
	notASuite bool
	info      fs.FileInfo
}

// A shelf knows the suites in some paths, and reads a file again only when it has changed.
type shelf struct {
	paths []string

	mu    sync.Mutex
	known map[string]*File
}

// Paths returns the absolute paths of the files and folders that suites are looked for in.
func (r *Runner) Paths() (paths []string) {
	for _, path := range r.shelf.paths {
		paths = append(paths, absolute(path))
	}
	return paths
}

// Files returns the suites, broken ones too. fault tells of paths that are missing or could not be searched.
func (r *Runner) Files() (files []*File, fault error) {
	s := &r.shelf
	s.mu.Lock()
	defer s.mu.Unlock()
	paths, loose, fault := suite.Find(s.paths)
	known := make(map[string]*File, len(paths))
	for _, path := range paths {
		file := s.known[path]
		info, err := os.Stat(path)
		if err != nil || file == nil || !sameContent(file.info, info) {
			file = describe(path, info)
		}
		if known[path] = file; !file.notASuite || !loose[path] {
			files = append(files, file)
		}
	}
	s.known = known
	return files, fault
}

// File returns the suite at path, which must be one of [Runner.Files].
func (r *Runner) File(path string) (*File, error) {
	files, _ := r.Files() // what cannot be searched holds no suite
	wanted := absolute(path)
	if i := slices.IndexFunc(files, func(f *File) bool { return f.absolute == wanted }); i >= 0 {
		return files[i], nil
	}
	return nil, store.Refusal(ErrNotFound, diag.T("%q is not one of the suites.", "%q 不是已找到的测试套件。", diag.Clip(path, 300)))
}

func sameContent(a, b fs.FileInfo) bool {
	return a != nil && os.SameFile(a, b) && a.Size() == b.Size() && a.Mode() == b.Mode() && a.ModTime().Equal(b.ModTime())
}

func describe(path string, info fs.FileInfo) *File {
	file := &File{Path: path, Name: filepath.Base(path), absolute: absolute(path), info: info}
	s, err := suite.Load(path)
	if err != nil {
		file.Fault, file.notASuite = diag.From(err), errors.Is(err, suite.ErrNotASuite)
		return file
	}
	if s.Name != "" {
		file.Name = diag.Clip(s.Name, 200)
	}
	file.Description, file.Cases = diag.Clip(s.Description, 1000), len(s.Cases)
	return file
}

func absolute(path string) string {
	if abs, err := filepath.Abs(path); err == nil {
		return abs
	}
	return path
}
