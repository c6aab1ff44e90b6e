package server

import (
	"cmp"
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"tct/internal/diag"
	"tct/internal/document"
	"tct/internal/parser"
	"tct/internal/registry"
	"tct/internal/sandbox"
	"tct/internal/suite"
	"tct/web/templates"
)

// suiteFolders returns the configured places that are folders, or may become one.
func (s *Server) suiteFolders() []string {
	return slices.DeleteFunc(slices.Clone(s.SuitePaths), func(path string) bool {
		info, err := os.Stat(path)
		return document.IsYAML(path) || err == nil && !info.IsDir()
	})
}

func (s *Server) offerCase(w http.ResponseWriter, r *http.Request, item string, tools []string) error {
	view := templates.SaveView{YAML: s.Sandbox.Secrets.Mask(item), Tools: tools}
	view.Files, _, _ = suite.Find(s.SuitePaths) // a folder that is missing is made on saving
	if folders := s.suiteFolders(); len(folders) > 0 {
		view.File = filepath.Join(folders[0], filepath.Base(append(tools, "replies")[0])+".yaml")
	} else if len(view.Files) > 0 {
		view.File = view.Files[0]
	}
	return s.render(w, r, templates.SaveSheet(view))
}

func (s *Server) caseOfCall(w http.ResponseWriter, r *http.Request) error {
	view, arguments, err := s.repeatable(r, r.URL.Query().Get("call"))
	if err != nil {
		return err
	}
	tool, method, _ := strings.Cut(view.Result.Name, ".")
	name := cmp.Or(method, tool) + " " + diag.Clip(strings.Trim(strings.ReplaceAll(arguments.String(), `"`, ""), "{}"), 50)
	return s.offerCase(w, r, suite.CaseOfCall(strings.TrimSpace(name), arguments, view.Result), []string{tool})
}

func (s *Server) caseOfReply(w http.ResponseWriter, r *http.Request) error {
	text, err := readBody(r)
	if err != nil {
		return err
	}
	report := s.Sandbox.Judge(r.Context(), text, parser.Options{})
	var tools []string
	for _, verdict := range report.Calls {
		if verdict.Resolved != nil && !slices.Contains(tools, verdict.Resolved.Tool.ID) {
			tools = append(tools, verdict.Resolved.Tool.ID)
		}
	}
	name := "a reply with no calls"
	if len(report.Calls) > 0 {
		first := report.Calls[0]
		name = first.Format + " reply calls " + diag.Clip(first.Title(), 60)
		if first.Status != sandbox.Ready {
			name += ", " + first.Status
		}
	}
	return s.offerCase(w, r, suite.CaseOfReply(name, text, report), tools)
}

// suiteFile accepts a suite that is there, or a new YAML file directly inside a suites folder.
func (s *Server) suiteFile(path string) (string, error) {
	path = filepath.Clean(path)
	files, _, _ := suite.Find(s.SuitePaths)
	inFolder := slices.ContainsFunc(s.suiteFolders(), func(folder string) bool { return filepath.Dir(path) == filepath.Clean(folder) })
	if !document.IsYAML(path) || !inFolder && !slices.Contains(files, path) || strings.HasPrefix(filepath.Base(path), ".") || filepath.Base(path) == "tct.yaml" {
		return "", badRequest(diag.T("Choose a suite from the list, or a new .yaml file in %s.", "请从列表中选择测试套件，或在 %s 中新建 .yaml 文件。", strings.Join(s.SuitePaths, ", ")))
	}
	if _, err := suite.Load(path); errors.Is(err, suite.ErrNotASuite) {
		return "", badRequest(err)
	}
	return path, nil
}

// plainCase refuses the keys by which a case names a program or a file, since no request may do that.
func plainCase(item string) error {
	file, err := document.Parse("case.yaml", item)
	if err != nil {
		return badRequest(err)
	}
	for _, c := range file.Root.List() {
		if c.Get("agent") != nil || c.Get("model").Type() == document.Object {
			return badRequest(diag.T("The page saves scripted cases and chains. Write other kinds in the file itself.", "页面只能保存脚本用例和调用链。其他类型请直接写在文件中。"))
		}
	}
	return nil
}

func (s *Server) saveCase(w http.ResponseWriter, r *http.Request) error {
	form, err := readForm(r)
	if err != nil {
		return err
	}
	view := templates.SaveView{YAML: form.Get("yaml")}
	if view.File, err = s.suiteFile(form.Get("file")); err != nil {
		return err
	}
	if err := plainCase(view.YAML); err != nil {
		return err
	}
	var tools []*registry.Tool
	for _, id := range form["tool"] {
		if tool := s.Sandbox.Registry.Catalog().Tool(id); tool != nil {
			tools = append(tools, tool)
		}
	}
	switch err := suite.AddCase(view.File, view.YAML, suite.Head(view.File, tools)); {
	case errors.Is(err, suite.ErrNotWritten):
		return s.render(w, r, templates.NotSavedSheet(view, diag.From(err)))
	case err != nil:
		return badRequest(err)
	}
	return s.render(w, r, templates.SavedSheet(view))
}
