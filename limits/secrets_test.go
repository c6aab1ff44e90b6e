package limits

import (
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const (
	secretStem = "hunter2"
	toolSecret = secretStem + "-of-the-tool"
	mcpSecret  = secretStem + "-of-the-server"
	masked     = "[secret]"
)

func TestNoSecretIsShownStoredOrExported(t *testing.T) {
	p := newProject(t,
		nodeTool("vault", `const key = process.env.API_KEY;
			console.log(key);
			progress(50, key);
			if (args.fail) throw new Error(key);
			return { key, [key]: 1 };`),
		mcpServer(`console.error(process.env.API_KEY); send({ result: { content: [{ type: "text", text: process.env.API_KEY }] } });`),
		files{
			"tools/vault/.env": "API_KEY=" + toolSecret,
			"suites/s.yaml": `cases:
  - {name: stored, snapshot: true, steps: [{tool: vault}, {tool: remote}, {tool: echo, params: {message: $remote}}]}
  - {name: fails, steps: [{tool: remote}, {tool: vault, params: {given: $remote}, expect: {result: other}}]}`,
		})
	hidden := func(where, text string) {
		t.Helper()
		if i := strings.Index(text, secretStem); i >= 0 {
			t.Errorf("%s shows a secret: %q", where, text[max(i-150, 0):min(i+50, len(text))])
		}
	}
	hidden("tct test", p.run("test --update --record --junit junit.xml", 1, masked))

	s := p.serve()
	hidden("a result", s.call("vault", "{}", masked))
	hidden("an error", s.call("vault", `{"fail": true}`, masked))
	hidden("an MCP result", s.call("remote", `{"given": "`+toolSecret+`"}`, masked))
	routes := []string{"/sources?tool=remote"}
	for _, id := range s.recentCalls("remote.ask") {
		routes = append(routes, "/history/"+id, "/history?call="+id)
	}
	routes = append(routes, "/data?view=download&call="+s.recentCalls("remote.ask")[0])
	for _, name := range []string{"vault", "remote"} {
		id := s.submit(name, "{}")
		s.await("GET /api/tasks/"+id, `"status":"completed"`)
		routes = append(routes, "/api/tasks", "/api/tasks/"+id, "/tasks?task="+id, "/data?view=download&task="+id)
	}
	suite := "suite=" + url.QueryEscape(filepath.Join("suites", "s.yaml"))
	s.send("POST /suites/run", nil)
	s.await("GET /suites?"+suite, "1 passed")
	s.await("GET /suites?"+suite, "1 failed")
	routes = append(routes, "/suites?"+suite+"&case=1", "/suites/trace?run=1&case=1")
	for _, route := range routes {
		hidden(route, s.await("GET "+route, masked))
	}
	for _, route := range []string{"/api/tools", "/api/export?format=openai", "/sources", "/tools?tool=remote", "/tasks", "/metrics"} {
		hidden(route, s.expect("GET "+route, "", http.StatusOK, ""))
	}
	hidden("a copied command", s.expect("POST /sandbox/copy", `method=echo&mode=json&as=curl&json={"message":"`+toolSecret+`"}`, http.StatusOK, masked))
	hidden("the server's log", s.stop())

	written := 0
	err := fs.WalkDir(os.DirFS(p.dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || path == "mcp.json" || path == "tools/vault/.env" {
			return err
		}
		content, err := os.ReadFile(filepath.Join(p.dir, path))
		if hidden(path, string(content)); strings.Contains(string(content), masked) {
			written++
		}
		return err
	})
	if err != nil || written < 4 {
		t.Errorf("want the mask in the database, the snapshot, the JUnit file and a trace; it is in %d files, %v", written, err)
	}
}
