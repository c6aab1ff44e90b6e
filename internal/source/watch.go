package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/fsnotify/fsnotify"

	"tct/internal/diag"
)

const (
	// quietTime lets the several steps of one save count as one change.
	quietTime = 60 * time.Millisecond
	// maxDelay keeps a stream of events from putting a reload off for ever.
	maxDelay = time.Second
)

// codeFile matches the names of code and env files. Anything else in a tool folder may be the tool's data.
var codeFile = regexp.MustCompile(`^[^.].*\.[cm]?[jt]s$|\.env$|^package\.json$`)

func causesReload(path string) bool {
	return isManifest(path) || codeFile.MatchString(filepath.Base(path))
}

// Watch blocks until ctx ends. It calls changed with the keys of the sources whose manifests, code or
// env files have changed, and with none if a source has only appeared or vanished. A folder that cannot
// be watched goes to log, and the rest are still watched. Both functions run on the caller's goroutine.
// files are watched too, and reported under keys that no source has.
func Watch(ctx context.Context, paths, files []string, changed func(keys []string), log func(error)) error {
	w, err := newWatcher(paths, files, log)
	if err != nil {
		return err
	}
	w.run(ctx, changed)
	return nil
}

func plainFile(path string) place {
	path, _ = filepath.Abs(path) // it fails only with no working directory, where nothing can be watched
	return place{kind{name: "file"}, path}
}

// A watcher knows folders and files by their real paths, since the system has one watch for all links to a folder.
type watcher struct {
	notify *fsnotify.Watcher
	paths  []string
	files  []string
	log    func(error)
	// failed is the first folder that could not be watched since the last report.
	failed error

	sources map[string]*watched
	// owners has the keys of the sources that each watched folder or file belongs to.
	owners map[string][]string
	// vacant has the folders where a new entry may be a source.
	vacant map[string]bool
	// approaches has the given paths and the folders above them.
	approaches map[string]bool

	// suspects are the sources with events since the last flush, and true if one was certainly a change.
	suspects map[string]bool
	rescan   bool
}

type watched struct {
	place
	// stamp changes with the names, sizes and times of the files that cause a reload.
	stamp string
	owned []string
}

func newWatcher(paths, files []string, log func(error)) (*watcher, error) {
	notify, err := fsnotify.NewWatcher()
	if err != nil {
		return nil, fmt.Errorf("watch tools: %w", err)
	}
	w := &watcher{notify: notify, paths: paths, files: files, log: log, owners: map[string][]string{}, suspects: map[string]bool{}, rescan: true}
	w.flush()
	return w, nil
}

func (w *watcher) run(ctx context.Context, changed func(keys []string)) {
	defer w.notify.Close()
	var due <-chan time.Time
	var first time.Time
	postpone := func() {
		if due == nil {
			first = time.Now()
		}
		due = time.After(min(quietTime, maxDelay-time.Since(first)))
	}
	for {
		select {
		case <-ctx.Done():
			return
		case event := <-w.notify.Events:
			if w.note(event) {
				postpone()
			}
		case err := <-w.notify.Errors:
			// Events may have been lost, so every stamp is compared.
			w.log(fmt.Errorf("watch tools: %w", err))
			w.suspectAll()
			postpone()
		case <-due:
			due = nil
			if keys, moved := w.flush(); moved || len(keys) > 0 {
				changed(keys)
			}
		}
	}
}

// note records what an event may have changed, and reports whether that is anything.
func (w *watcher) note(event fsnotify.Event) bool {
	if event.Op == fsnotify.Chmod {
		return false
	}
	path := filepath.Clean(event.Name)
	dir, name := filepath.Dir(path), filepath.Base(path)
	w.suspect(w.owners[path], !isDir(path) && event.Has(fsnotify.Write))
	if causesReload(path) || event.Has(fsnotify.Create) && !skipped(name) && isDir(path) {
		w.suspect(w.owners[dir], causesReload(path) && event.Has(fsnotify.Write))
	}
	if event.Op != fsnotify.Write {
		if w.approaches[path] {
			w.suspectAll()
		} else if isManifest(path) || w.vacant[dir] && !skipped(name) {
			w.rescan = true
		}
	}
	return w.rescan || len(w.suspects) > 0
}

func (w *watcher) suspect(keys []string, certain bool) {
	for _, key := range keys {
		w.suspects[key] = w.suspects[key] || certain
	}
}

func (w *watcher) suspectAll() {
	w.rescan = true
	w.suspect(slices.Collect(maps.Keys(w.sources)), false)
}

// flush brings the watches up to date. It returns the sources that changed, and whether any came or went.
func (w *watcher) flush() (keys []string, moved bool) {
	if w.rescan {
		moved = w.resurvey()
	}
	for key, certain := range w.suspects {
		if source := w.sources[key]; source != nil && (w.restamp(source) || certain) {
			keys = append(keys, key)
		}
	}
	clear(w.suspects)
	if w.failed != nil {
		w.log(diag.T("Some tools will not reload when saved: %v. On Linux, a full device means that fs.inotify.max_user_watches is too low.",
			"部分工具在保存后不会重新加载：%v。在 Linux 上，设备已满表示 fs.inotify.max_user_watches 太小。", w.failed))
	}
	w.rescan, w.failed = false, nil
	slices.Sort(keys)
	return keys, moved
}

func (w *watcher) resurvey() (moved bool) {
	w.approaches, w.vacant = map[string]bool{}, map[string]bool{}
	for _, path := range slices.Concat(w.paths, w.files) {
		w.watchApproach(path)
	}
	// A source that appears in a folder before its watch does is found by looking again.
	var places []place
	for fresh := true; fresh; {
		var vacant []string
		places, vacant, _ = survey(w.paths) // a missing path is waited for
		fresh = false
		for _, dir := range vacant {
			if dir = realPath(dir); !w.vacant[dir] {
				w.vacant[dir], fresh = true, true
				w.watch(dir)
			}
		}
	}
	for _, path := range w.files {
		places = append(places, plainFile(path))
	}
	gone := w.sources
	w.sources = make(map[string]*watched, len(places))
	for _, p := range places {
		source := cmp.Or(gone[p.key()], w.sources[p.key()])
		if source == nil {
			source, moved = &watched{place: p}, true
			w.restamp(source)
			delete(w.suspects, p.key())
		}
		w.sources[p.key()] = source
		delete(gone, p.key())
	}
	for _, source := range gone {
		w.disown(source)
	}
	return moved || len(gone) > 0
}

// watchApproach watches the folders above a path, as far as the second that exists, to see it made or replaced.
func (w *watcher) watchApproach(path string) {
	path, _ = filepath.Abs(path) // it fails only where the survey finds nothing
	for existing := 0; existing < 2 && filepath.Dir(path) != path; path = filepath.Dir(path) {
		if parent := filepath.Dir(path); isDir(parent) {
			existing++
			w.approaches[realPath(parent)], w.approaches[realEntry(path)] = true, true
			_ = w.notify.Add(realPath(parent)) // it may be unreadable, and saves inside the path are seen without it
		}
	}
}

// restamp watches all of a source afresh, and reports whether its stamp has changed.
func (w *watcher) restamp(source *watched) bool {
	w.disown(source)
	var stamp strings.Builder
	own := func(path string) {
		source.owned = append(source.owned, path)
		w.owners[path] = append(w.owners[path], source.key())
	}
	addFile := func(path string) {
		if info, err := os.Stat(path); err == nil {
			fmt.Fprintln(&stamp, path, info.Size(), info.ModTime().UnixNano())
		}
	}
	// Editors replace a file, so it is its folder that is watched.
	ownFile := func(path string) {
		own(path)
		w.watch(filepath.Dir(path))
		addFile(path)
	}
	own(realEntry(source.path)) // a link may be pointed elsewhere
	if root := realPath(source.path); source.kind.manifests == nil {
		ownFile(root)
	} else {
		_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil: // it has vanished or cannot be read, and then no tool can load it
			case entry.IsDir() && path != root && skipped(entry.Name()):
				return fs.SkipDir
			case entry.IsDir():
				own(path)
				w.watch(path)
			case causesReload(path) && entry.Type()&fs.ModeSymlink != 0:
				ownFile(realPath(path))
			case causesReload(path):
				addFile(path)
			}
			return nil
		})
	}
	changed := source.stamp != stamp.String()
	source.stamp = stamp.String()
	return changed
}

func (w *watcher) disown(source *watched) {
	for _, path := range source.owned {
		if w.owners[path] = slices.DeleteFunc(w.owners[path], func(key string) bool { return key == source.key() }); len(w.owners[path]) == 0 {
			delete(w.owners, path)
		}
	}
	source.owned = nil
}

func (w *watcher) watch(dir string) {
	if err := w.notify.Add(dir); err != nil && !errors.Is(err, fs.ErrNotExist) && w.failed == nil {
		w.failed = fmt.Errorf("%s: %w", dir, err)
	}
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func realPath(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}

// realEntry resolves the links above path, but not path itself.
func realEntry(path string) string {
	return filepath.Join(realPath(filepath.Dir(path)), filepath.Base(path))
}
