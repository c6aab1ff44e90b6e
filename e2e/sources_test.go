package e2e

import (
	"fmt"
	"path/filepath"
	"testing"

	"tct/internal/testenv"
)

// npmServer is the configuration of one of the reference MCP servers, which starts in the test's folder.
func npmServer(t *testing.T, name, argument string) files {
	script := filepath.Join(testenv.Package(t, "@modelcontextprotocol/server-"+name), "dist", "index.js")
	return files{
		"tct.yaml": "mcp: [mcp.json]\n",
		"mcp.json": fmt.Sprintf(`{"mcpServers": {%q: {"command": %q, "args": [%q, %q], "cwd": "."}}}`, name, testenv.Node(t), script, argument),
	}
}

func TestSourcesShowTheCauseAndReconnect(t *testing.T) {
	config := npmServer(t, "everything", "stdio")
	script := testenv.Package(t, "@modelcontextprotocol/server-everything") + "/dist/index.js"
	config["mcp.json"] = `{"mcpServers": {"moody": {"command": "node", "args": ["moody.cjs", "stdio"], "cwd": "."}}}`
	config["moody.cjs"] = `console.error("<b>no licence</b>"); process.exit(3)`
	s := serve(t, config)
	p := s.visit("/sources?tool=moody")
	p.see(`[data-source="moody"]`, "unavailable", "<b>no licence</b>")
	p.see(".panel .log", "<b>no licence</b>")
	s.write(files{"moody.cjs": fmt.Sprintf("import(%q)", script)})
	p.click(".panel button", "Reconnect")
	p.see(`[data-source="moody"]`, "ready")
}

func TestAResultShowsItsImageAndRawMessages(t *testing.T) {
	p := serve(t, npmServer(t, "everything", "stdio")).visit("/sandbox?method=everything.get-tiny-image")
	p.click("#run")
	p.until(`() => document.querySelector(".media img")?.naturalWidth > 0`)
	p.click(".result summary", "Raw messages")
	p.see(".result details[open]", "tools/call", "image/png")
}

func TestThePageAsksBeforeADestructiveMethod(t *testing.T) {
	s := serve(t, npmServer(t, "filesystem", "."))
	p := s.visit("/sandbox?method=filesystem.write_file")
	p.see("#draft header", "destructive")
	p.fill(`[data-field="path"] textarea`, "written.txt")
	p.fill(`[data-field="content"] textarea`, "hello")
	p.click("#run")
	p.see("#confirm", "destructive")
	p.click("#confirm button", "Go back")
	p.click("#run")
	p.click("#confirm-yes")
	s.awaitFile("written.txt")
	p.see(".result", "success")
	p.count(".result", 1)
}
