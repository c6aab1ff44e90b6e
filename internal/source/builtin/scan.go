package builtin

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/git-pkgs/gitignore"
)

// A node is one line of a tree.
type node struct {
	name, sortKey string
	isDir         bool
	size          int64
	// fault says why a folder could not be read.
	fault    error
	children []*node
}

// A scanner reads a folder into nodes. It follows no links.
type scanner struct {
	treeArgs
	custom *gitignore.Matcher
	// start is the path from the root to the folder that was asked for, with its final slash.
	start string
	// room is how many more bytes of output may follow.
	room           int
	folders, files int
}

// scan fills in the folder called name in parent. Its path from the root is folder, and its entries are at depth.
// Rules are nil where .gitignore files do not count.
func (s *scanner) scan(ctx context.Context, into *node, parent *os.Root, name, folder string, rules *ignoreRules, depth int) error {
	dir, err := parent.OpenRoot(name)
	if err != nil {
		into.fault = err
		return nil
	}
	defer dir.Close()
	listing, err := dir.Open(".")
	if err != nil {
		into.fault = err
		return nil
	}
	defer listing.Close()
	if rules != nil {
		if rules, err = rules.enter(dir, folder); err != nil {
			return err
		}
	}
	for ctx.Err() == nil && into.fault == nil {
		entries, err := listing.ReadDir(1024)
		if errors.Is(err, io.EOF) {
			break
		}
		into.fault = err
		for _, entry := range entries {
			if err := s.visit(ctx, into, dir, entry, path.Join(folder, entry.Name()), rules, depth); err != nil {
				return err
			}
		}
	}
	slices.SortFunc(into.children, foldersFirst)
	return ctx.Err()
}

func (s *scanner) visit(ctx context.Context, into *node, dir *os.Root, entry fs.DirEntry, entryPath string, rules *ignoreRules, depth int) error {
	child := &node{name: entry.Name(), isDir: entry.IsDir()}
	if !s.ShowHidden && child.name[0] == '.' ||
		rules != nil && rules.ignores(entryPath, child.isDir) ||
		s.custom != nil && s.custom.MatchPath(entryPath[len(s.start):], child.isDir) {
		return nil
	}
	if s.shows(depth) && (child.isDir || s.ShowFiles) {
		if s.room -= len(child.name) + len(indentBlank)*depth; s.room < 0 {
			return errTooLarge
		}
		child.sortKey = strings.ToLower(child.name)
		into.children = append(into.children, child)
		if child.isDir {
			s.folders++
		} else {
			s.files++
		}
	}
	switch {
	case child.isDir && (s.shows(depth+1) || s.ShowDirSize):
		if err := s.scan(ctx, child, dir, child.name, entryPath, rules, depth+1); err != nil {
			return err
		}
	case entry.Type().IsRegular() && (s.ShowSize || s.ShowDirSize):
		if info, err := entry.Info(); err == nil { // otherwise the file has just been removed
			child.size = info.Size()
		}
	}
	into.size += child.size
	return nil
}

func (s *scanner) shows(depth int) bool { return s.MaxDepth == 0 || depth <= s.MaxDepth }

func foldersFirst(a, b *node) int {
	switch {
	case a.isDir == b.isDir:
		return cmp.Or(strings.Compare(a.sortKey, b.sortKey), strings.Compare(a.name, b.name))
	case a.isDir:
		return -1
	default:
		return 1
	}
}
