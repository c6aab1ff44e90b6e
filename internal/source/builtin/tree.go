package builtin

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"tct/internal/document"
	"tct/internal/registry"
)

type treeArgs struct {
	Path            string `json:"path" jsonschema:"required" jsonschema_description:"The folder to list. A relative path starts from the first root, which is \".\"."`
	ShowFiles       bool   `json:"showFiles" jsonschema:"default=true" jsonschema_description:"List files as well as folders."`
	ShowHidden      bool   `json:"showHidden" jsonschema:"default=false" jsonschema_description:"List names that start with a dot."`
	ShowSize        bool   `json:"showSize" jsonschema:"default=false" jsonschema_description:"Show the size of each file."`
	ShowDirSize     bool   `json:"showDirSize" jsonschema:"default=false" jsonschema_description:"Show the total size of the files in each folder, at any depth."`
	IncludeMetadata bool   `json:"includeMetadata" jsonschema:"default=false" jsonschema_description:"Start with a Markdown header: time, counts and options."`
	MaxDepth        int    `json:"maxDepth" jsonschema:"default=5,minimum=0" jsonschema_description:"Levels to list. 1 is the direct children, and 0 is no limit."`
	FilterMode      string `json:"filterMode" jsonschema:"default=gitignore,enum=none,enum=gitignore,enum=custom,enum=both" jsonschema_description:"What to leave out: nothing, what .gitignore files name, what customPattern names, or both."`
	CustomPattern   string `json:"customPattern" jsonschema_description:"Patterns as in .gitignore, one a line. Used when filterMode is custom or both."`
}

func directoryTree(roots []string) *source {
	return &source{
		id: "directory-tree", title: "Directory Tree", icon: "tree", keywords: []string{"目录树"},
		description: "Shows the files and folders of a project as a tree.",
		methods: []method{define("generateTree", "List a folder as a text tree, inside the allowed roots only.",
			func(ctx context.Context, call registry.Call, args treeArgs) (any, error) {
				return generateTree(ctx, roots, call, args)
			})},
		refuse: func(arguments *document.Value) *registry.Failure {
			return refuseOutside(roots, arguments.Get("path").Str())
		},
	}
}

func generateTree(ctx context.Context, roots []string, call registry.Call, args treeArgs) (any, error) {
	root, rel, err := locate(roots, args.Path)
	if err != nil {
		return nil, err
	}
	defer root.Close()

	s, folder := scanner{treeArgs: args, room: call.MaxOutput}, ""
	if rel != "." {
		folder, s.start = rel, rel+"/"
	}
	var rules *ignoreRules
	if args.FilterMode == "gitignore" || args.FilterMode == "both" {
		if rules, err = rulesAbove(root, folder); err != nil {
			return nil, err
		}
	}
	if args.FilterMode == "custom" || args.FilterMode == "both" {
		if s.custom, err = compileCustomPatterns(args.CustomPattern); err != nil {
			return nil, err
		}
	} else if args.CustomPattern != "" {
		call.Log(`customPattern is not used unless filterMode is "custom" or "both".`)
	}
	top := &node{name: filepath.Base(filepath.Join(root.Name(), rel)), isDir: true}
	if err := s.scan(ctx, top, root, rel, folder, rules, 1); err != nil {
		return nil, err
	}
	if top.fault != nil {
		return nil, unreadable(args.Path, systemCause(top.fault))
	}

	printer := treePrinter{treeArgs: args}
	printer.out.WriteString(printable(top.name))
	printer.finish(top, "")
	if args.IncludeMetadata {
		return s.withHeader(printer.out.String()), nil
	}
	return printer.out.String(), nil
}

const indentBlank = "    "

type treePrinter struct {
	treeArgs
	out strings.Builder
}

// finish ends the line of a node whose name is written, and writes what lies below it.
func (p *treePrinter) finish(n *node, indent string) {
	if n.size > 0 && (n.isDir && p.ShowDirSize || !n.isDir && p.ShowSize) {
		fmt.Fprintf(&p.out, " (%s)", formatSize(n.size))
	}
	if n.fault != nil {
		fmt.Fprintf(&p.out, " [%v]", systemCause(n.fault))
	}
	p.out.WriteByte('\n')
	for i, child := range n.children {
		branch, below := "├── ", "│   "
		if i == len(n.children)-1 {
			branch, below = "└── ", indentBlank
		}
		p.out.WriteString(indent)
		p.out.WriteString(branch)
		p.out.WriteString(printable(child.name))
		if child.isDir {
			p.out.WriteByte('/')
		}
		p.finish(child, indent+below)
	}
}

// withHeader returns Markdown, in which the tree is an indented code block that no file's name can end.
func (s *scanner) withHeader(tree string) string {
	var out strings.Builder
	fmt.Fprintf(&out, "# Directory tree\n\n- Generated: %s\n- Folders: %d\n- Files: %d\n",
		time.Now().UTC().Format(time.RFC3339), s.folders, s.files)
	fmt.Fprintf(&out, "- Options: maxDepth=%d, filterMode=%s, showFiles=%t, showHidden=%t, showSize=%t, showDirSize=%t\n\n## Tree\n\n",
		s.MaxDepth, s.FilterMode, s.ShowFiles, s.ShowHidden, s.ShowSize, s.ShowDirSize)
	for line := range strings.Lines(tree) {
		out.WriteString(indentBlank + line)
	}
	return out.String()
}

// formatSize counts in units of 1024.
func formatSize(bytes int64) string {
	if bytes < 1024 {
		return fmt.Sprintf("%d B", bytes)
	}
	size, units := float64(bytes)/1024, "KMGTPE"
	for size >= 1024 {
		size, units = size/1024, units[1:]
	}
	return fmt.Sprintf("%.2f %cB", size, units[0])
}

// printable quotes a file's name if it could pass for more than one line, or is not text.
func printable(name string) string {
	if strings.ContainsFunc(name, unicode.IsControl) || !utf8.ValidString(name) {
		return strconv.Quote(name)
	}
	return name
}

// systemCause drops the name of the system call and the path from an error.
func systemCause(err error) error {
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		return pathError.Err
	}
	return err
}
