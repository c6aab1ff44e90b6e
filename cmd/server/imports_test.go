package main

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// layers returns the row of each package in the architecture's table, counted from the top.
func layers(t *testing.T, root fs.FS) map[string]int {
	page, err := fs.ReadFile(root, "docs/architecture.md")
	if err != nil {
		t.Fatal(err)
	}
	_, table, _ := strings.Cut(string(page), "| Packages |")
	table, _, _ = strings.Cut(table, "\n\n")
	rows, quoted := map[string]int{}, regexp.MustCompile("`([^`]+)`")
	for i, line := range strings.Split(table, "\n")[2:] {
		for _, name := range quoted.FindAllStringSubmatch(strings.Split(line, "|")[1], -1) {
			rows[name[1]] = i
		}
	}
	return rows
}

func TestImportsPointDown(t *testing.T) {
	root := os.DirFS("../..")
	rows := layers(t, root)
	listed := func(dir string) string {
		for _, found := rows[dir]; !found && dir != "."; _, found = rows[dir] {
			dir = path.Dir(dir)
		}
		return dir
	}
	imports := 0
	check := func(file string, _ fs.DirEntry, err error) error {
		dir := path.Dir(file)
		if err != nil || path.Ext(file) != ".go" || strings.HasSuffix(file, "_test.go") || slices.Contains([]string{"testenv", "sourcetest"}, path.Base(dir)) {
			return err
		}
		source, _ := fs.ReadFile(root, file)
		parsed, err := parser.ParseFile(token.NewFileSet(), file, source, parser.ImportsOnly)
		if err != nil {
			return err
		}
		from := listed(dir)
		if from == "." {
			t.Errorf("%s is not in the table of docs/architecture.md", dir)
		}
		for _, spec := range parsed.Imports {
			if target, ours := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`), "tct/"); ours {
				if imports++; listed(target) != from && rows[listed(target)] <= rows[from] {
					t.Errorf("%s imports %s, which is not below it", file, target)
				}
			}
		}
		return nil
	}
	for _, top := range []string{"cmd", "internal", "web"} {
		if err := fs.WalkDir(root, top, check); err != nil {
			t.Fatal(err)
		}
	}
	if imports == 0 {
		t.Error("no import was checked")
	}
}
