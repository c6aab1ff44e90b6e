package builtin

import (
	"os"
	"path"
	"slices"
	"strings"

	"github.com/git-pkgs/gitignore"

	"tct/internal/diag"
)

const (
	ignoreFileName    = ".gitignore"
	maxIgnoreFileSize = 1 << 20
)

// ignoreRules are the .gitignore files in force in one folder: its own and its parents'.
// Paths are slash-separated and start at the root, which is "".
type ignoreRules struct {
	files   []ignoreFile
	matcher gitignore.Matcher
}

type ignoreFile struct {
	folder   string
	patterns []byte
}

// enter returns the rules in force inside dir, whose path is folder.
func (r *ignoreRules) enter(dir *os.Root, folder string) (*ignoreRules, error) {
	// Like git, follow no link here. That also keeps a named pipe from blocking the read.
	if info, err := dir.Lstat(ignoreFileName); err != nil || !info.Mode().IsRegular() {
		return r, nil
	} else if info.Size() > maxIgnoreFileSize {
		return nil, diag.T(`%q is larger than %d bytes. Set "filterMode" to "none" or "custom" to do without it.`,
			`%q 超过了 %d 字节。可将 "filterMode" 设为 "none" 或 "custom" 以跳过它。`, path.Join(folder, ignoreFileName), maxIgnoreFileSize)
	}
	patterns, err := dir.ReadFile(ignoreFileName)
	if err != nil {
		return nil, unreadable(path.Join(folder, ignoreFileName), err)
	}
	inner := &ignoreRules{files: append(slices.Clip(r.files), ignoreFile{folder, patterns})}
	for _, file := range inner.files {
		inner.matcher.AddPatterns(file.patterns, file.folder)
	}
	return inner, nil
}

func (r *ignoreRules) ignores(entry string, isDir bool) bool {
	return path.Base(entry) == ".git" || r.matcher.MatchPath(entry, isDir)
}

// rulesAbove gathers the rules of a folder's parents, as far up as the root.
// Rules that hide the folder itself are left out, since it was asked for by name.
func rulesAbove(root *os.Root, folder string) (*ignoreRules, error) {
	rules, parent := &ignoreRules{}, ""
	for name := range strings.FieldsFuncSeq(folder, func(r rune) bool { return r == '/' }) {
		dir, err := root.OpenRoot(path.Join(".", parent))
		if err != nil {
			return nil, unreadable(parent, err)
		}
		rules, err = rules.enter(dir, parent)
		dir.Close()
		if err != nil {
			return nil, err
		}
		if parent = path.Join(parent, name); rules.ignores(parent, true) {
			rules = &ignoreRules{}
		}
	}
	return rules, nil
}

func compileCustomPatterns(patterns string) (*gitignore.Matcher, error) {
	var matcher gitignore.Matcher
	matcher.AddPatterns([]byte(patterns), "")
	if faults := matcher.Errors(); len(faults) > 0 {
		return nil, invalid(diag.T(`"customPattern", line %d: %s.`, `"customPattern" 第 %d 行：%s。`, faults[0].Line, faults[0].Message))
	}
	return &matcher, nil
}
