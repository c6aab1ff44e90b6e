package builtin

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"tct/internal/diag"
	"tct/internal/registry"
)

// A rootFolder is a folder that file tools may look into, by its absolute path before and after resolving links.
type rootFolder struct{ given, resolved string }

func resolveRoots(paths []string) ([]rootFolder, error) {
	roots := make([]rootFolder, len(paths))
	for i, path := range paths {
		given, err := filepath.Abs(path)
		if err != nil {
			return nil, err
		}
		resolved, err := filepath.EvalSymlinks(given)
		if err != nil {
			resolved = given // a missing root fails only the calls that look into it
		}
		roots[i] = rootFolder{given, resolved}
	}
	return roots, nil
}

// relative reports whether the absolute path is spelt as being inside the root, and its path from there.
func (r rootFolder) relative(path string) (string, bool) {
	for _, base := range []string{r.resolved, r.given} {
		if rel, err := filepath.Rel(base, path); err == nil && filepath.IsLocal(rel) {
			return rel, true
		}
	}
	return "", false
}

// locate opens the root that holds a folder, and returns the folder's slash-separated path from it.
// The refusal of a path outside the roots is the same whether or not that path exists.
func locate(rootPaths []string, path string) (*os.Root, string, error) {
	roots, err := resolveRoots(rootPaths)
	if err != nil {
		return nil, "", err
	}
	target := filepath.Clean(path)
	// On Windows, \x and C:x are neither absolute nor relative to a root, and so are refused.
	if len(roots) > 0 && filepath.VolumeName(target) == "" && !os.IsPathSeparator(target[0]) {
		target = filepath.Join(roots[0].given, target)
	}
	if !slices.ContainsFunc(roots, func(r rootFolder) bool { _, inside := r.relative(target); return inside }) {
		return nil, "", denied(roots, path)
	}
	// os.Root refuses every absolute link, and a link to another root. Resolving first admits both.
	if resolved, err := filepath.EvalSymlinks(target); err == nil {
		target = resolved
	}
	for _, folder := range roots {
		rel, inside := folder.relative(target)
		if !inside {
			continue
		}
		root, err := openHolding(folder.resolved, rel)
		if err == nil {
			return root, filepath.ToSlash(rel), nil
		}
		// os.Root reports a link that leads out with an error of its own, before the system looks at the target.
		if errno, ok := errors.AsType[syscall.Errno](err); ok {
			return nil, "", unreadable(path, errno)
		}
	}
	return nil, "", denied(roots, path)
}

// refuseOutside returns the failure for a path outside the roots, and nil for any other.
func refuseOutside(roots []string, path string) *registry.Failure {
	root, _, err := locate(roots, path)
	if err == nil {
		root.Close()
	} else if failure := failed(err, 0).Failure; failure.Code == registry.CodeDenied {
		return failure
	}
	return nil
}

// openHolding opens a root if rel is a folder inside it.
func openHolding(rootPath, rel string) (*os.Root, error) {
	root, err := os.OpenRoot(rootPath)
	if err != nil {
		return nil, err
	}
	info, err := root.Stat(rel)
	if err == nil && !info.IsDir() {
		err = syscall.ENOTDIR
	}
	if err != nil {
		root.Close()
		return nil, err
	}
	return root, nil
}

func unreadable(path string, cause error) diag.Text {
	path = diag.Clip(path, 200)
	switch {
	case errors.Is(cause, fs.ErrNotExist):
		return diag.T("The folder %q does not exist.", "文件夹 %q 不存在。", path)
	case errors.Is(cause, syscall.ENOTDIR):
		return diag.T("%q is not a folder.", "%q 不是文件夹。", path)
	default:
		return diag.T("%q cannot be read: %v.", "无法读取 %q：%v。", path, cause)
	}
}

func denied(roots []rootFolder, path string) error {
	names := make([]string, len(roots))
	for i, root := range roots {
		names[i] = root.given
	}
	return codedError{registry.CodeDenied, diag.T(
		"The path %q is outside the allowed roots (%s). Use a path inside them, or allow another folder with --root.",
		"路径 %q 不在允许的根目录（%s）之内。请使用其中的路径，或用 --root 允许其他文件夹。",
		diag.Clip(path, 200), diag.List(names, ", ", "、"))}
}
