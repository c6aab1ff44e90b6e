package process

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"tct/internal/diag"
)

// A Confinement says where a child and its descendants may write, besides /dev/null and a temp folder
// of their own. Only Linux enforces it. A nil Confinement allows all that the user may do.
type Confinement struct {
	// Tool is the id under which tct.yaml allows more.
	Tool string
	// Write has the files and folders that may be written to. One that does not exist allows nothing.
	Write []string
	// Protect has the files and folders that stay read-only even inside a Write folder, existing or not.
	Protect []string
}

// The versions of Landlock that first offered these.
const (
	landlockRename   = 2
	landlockTruncate = 3
)

// Describe says what is in force on this system, and whether that includes the child's writes.
func (c *Confinement) Describe() (text diag.Text, confined bool) {
	text = diag.T("Its own process group, a minimal environment, a time limit and an output cap.", "独立的进程组、最小环境变量、时间限制和输出上限。")
	version := landlockVersion()
	switch {
	case c == nil:
		return text.Then(diag.T("Writes are not confined.", "写入不受限制。")), false
	case version == 0:
		return text.Then(diag.T("Writes are not confined: that needs Linux with Landlock, which this system does not offer.",
			"写入不受限制：这需要启用了 Landlock 的 Linux，而此系统不提供。")), false
	}
	paths := strings.Join(slices.Concat(c.Write, []string{os.DevNull}), ", ")
	text = text.Then(diag.T("Landlock lets it write only to %s and its own temp folder. Reads and the network are not confined.",
		"Landlock 只允许它写入 %s 和它自己的临时文件夹。读取和网络不受限制。", paths))
	if version < landlockTruncate {
		text = text.Then(diag.T("Before Linux 6.2 it can still empty other files.", "在 Linux 6.2 之前，它仍能清空其他文件。"))
	}
	if version < landlockRename {
		text = text.Then(diag.T("Before Linux 5.19 it cannot move a file between folders.", "在 Linux 5.19 之前，它无法在文件夹之间移动文件。"))
	}
	return text.Then(c.caveats()), true
}

var (
	refusal     = regexp.MustCompile(`(?im)^.*(?:EACCES|EXDEV|permission denied|cross-device link|权限不够).*$`)
	refusedPath = regexp.MustCompile(`['"‘](/[^'"’]+)['"’]|\s(/[^\s:'"]+)`)
)

// Explain says how to allow a write, if what a failed child printed looks like one was refused.
func (c *Confinement) Explain(output string) diag.Text {
	if c == nil || landlockVersion() == 0 {
		return diag.Text{}
	}
	line := refusal.FindString(output)
	if line == "" {
		return diag.Text{}
	}
	path := "PATH"
	if found := refusedPath.FindAllStringSubmatch(line, -1); found != nil {
		last := found[len(found)-1]
		path = last[1] + last[2]
		if c.protects(path) {
			return diag.T("%s belongs to the tester, and no tool may change it.", "%s 属于测试器，任何工具都不能修改。", path)
		}
		for !exists(path) {
			path = filepath.Dir(path)
		}
	}
	return diag.T("If the sandbox refused a write, allow it in tct.yaml with `policy: {%s: {write: [%s]}}`.",
		"如果是沙箱拒绝了写入，可在 tct.yaml 中用 `policy: {%s: {write: [%s]}}` 允许。", cmp.Or(c.Tool, "TOOL"), path).Then(c.caveats())
}

// describedPaths spares each of thousands of tools the resolving of the same Protect. No rule is made from it.
var describedPaths sync.Map

// caveats names the Write paths that allow less than they seem to.
func (c *Confinement) caveats() (text diag.Text) {
	key := strings.Join(c.Protect, "\x00")
	protected, known := describedPaths.Load(key)
	if !known {
		protected, _ = describedPaths.LoadOrStore(key, c.protected())
	}
	for _, path := range c.Write {
		if !exists(path) {
			text = text.Then(diag.T("%s does not exist; create it so that the tool can write there.", "%s 不存在；请先创建，工具才能写入。", path))
		} else if held := firstWithin(protected.([]string), resolve(path)); held != "" {
			text = text.Then(diag.T("To protect %s, nothing can be created or removed directly in %s; use a subfolder, or keep the tester's files elsewhere.",
				"为保护 %s，不能直接在 %s 中创建或删除内容；请使用子文件夹，或把测试器的文件放到别处。", held, filepath.Dir(held)))
		}
	}
	return text
}

// protected returns the real path of each protected entry and, for a link, of its target.
func (c *Confinement) protected() []string {
	var paths []string
	for _, path := range c.Protect {
		if path != "" {
			paths = append(paths, resolve(path), filepath.Join(resolve(filepath.Dir(path)), filepath.Base(path)))
		}
	}
	return paths
}

func (c *Confinement) protects(path string) bool {
	path = resolve(path)
	return slices.ContainsFunc(c.protected(), func(protected string) bool { return within(path, protected) })
}

// firstWithin returns the first of paths that is root or lies below it, or "".
func firstWithin(paths []string, root string) string {
	for _, path := range paths {
		if within(path, root) {
			return path
		}
	}
	return ""
}

func within(path, root string) bool {
	const separator = string(filepath.Separator)
	return path == root || strings.HasPrefix(path, strings.TrimSuffix(root, separator)+separator)
}

// resolve makes a path absolute, and follows the links in as much of it as exists.
func resolve(path string) string {
	path, _ = filepath.Abs(path) // it fails only with no working directory, where no tool is found
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(resolve(parent), filepath.Base(path))
	}
	return path
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
