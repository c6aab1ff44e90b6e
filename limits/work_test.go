package limits

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"
)

// mcpServer answers every call by running this code, which has id, params and send.
func mcpServer(onCall string) files {
	return files{
		"tct.yaml": "mcp: [mcp.json]",
		"mcp.json": `{"mcpServers": {"remote": {"command": "node", "args": ["server.cjs"], "cwd": ".", "env": {"API_KEY": "` + mcpSecret + `"}}}}`,
		"server.cjs": `require("node:readline").createInterface({ input: process.stdin }).on("line", (line) => {
			const { id, method, params } = JSON.parse(line);
			const send = (answer) => console.log(JSON.stringify({ jsonrpc: "2.0", id, ...answer }));
			if (method === "initialize") send({ result: { protocolVersion: "2025-06-18", capabilities: { tools: {} }, serverInfo: { name: "remote", version: "1" } } });
			else if (method === "tools/list") send({ result: { tools: [{ name: "ask", inputSchema: { type: "object" } }] } });
			else if (method === "tools/call") {` + onCall + `}
			else if (id !== undefined) send({ error: { code: -32601, message: "unknown" } });
		});`,
	}
}

var hangingTool = nodeTool("hang", "await new Promise((resolve) => setTimeout(resolve, 1e6));")

func TestEndlessOutputIsRefused(t *testing.T) {
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.Copy(w, endless{}) }))
	t.Cleanup(web.Close)
	s := newProject(t,
		nodeTool("huge", `return "x".repeat(17 << 20);`),
		nodeTool("deep", `return JSON.parse("[".repeat(1001) + "]".repeat(1001));`),
		nodeTool("chatty", `for (let i = 0; i < 32; i++) console.log("x".repeat(1 << 20)); return "done";`),
		mcpServer(`const more = () => process.stdout.write("x".repeat(1 << 20), (error) => error || more()); more();`),
		files{
			"tools/command/tool.json": `{"name": "command", "command": ["yes"]}`,
			"tools/web/tool.json":     `{"name": "web", "url": "` + web.URL + `"}`,
			"tools/plugin/plugin-manifest.json": `{"name": "plugin", "pluginType": "synchronous",
				"entryPoint": {"command": "yes"}, "communication": {"protocol": "stdio"}}`,
		}).serve()
	for _, name := range []string{"huge", "command", "web", "plugin", "remote"} {
		s.call(name, "{}", "limits.result")
	}
	s.call("deep", "{}", "1000 levels")
	if answer := s.call("chatty", "{}", `"data":"done"`); len(answer) > 1<<20 {
		t.Errorf("the log made an answer of %d bytes", len(answer))
	}
}

func TestResultAndPreviewCanBeSet(t *testing.T) {
	s := newProject(t, nodeTool("text", `return "x".repeat(args.size) + "THE END";`), files{"tct.yaml": "limits: {result: 8KiB, preview: 1KiB}"}).serve()
	s.call("text", `{"size": 4000}`, "THE END")
	id := s.recentCalls("text.text")[0]
	if page := s.expect("GET /history/"+id, "", http.StatusOK, "view=download"); strings.Contains(page, strings.Repeat("x", 1025)) {
		t.Error("the page shows more than the preview")
	}
	s.expect("GET /data?view=download&call="+id, "", http.StatusOK, "THE END")
	s.call("text", `{"size": 8192}`, "8192 bytes (limits.result)")
}

func TestTimeLimitsCanBeSet(t *testing.T) {
	s := newProject(t, hangingTool, files{"tct.yaml": "limits: {callTimeout: 50ms, taskTimeout: 80ms}"}).serve()
	s.call("hang", "{}", "50ms and was stopped (limits.callTimeout)")
	s.await("GET /api/tasks/"+s.submit("hang", "{}"), "80ms and was stopped (limits.taskTimeout)")
}

func TestTaskLimitsCanBeSet(t *testing.T) {
	s := newProject(t, hangingTool, files{"tct.yaml": "limits: {runningTasks: 2, pendingTasks: 3}"}).serve()
	for range 2 {
		s.await("GET /api/tasks/"+s.submit("hang", "{}"), `"status":"running"`)
	}
	for range 3 {
		s.submit("hang", "{}")
	}
	s.expect("POST /api/call", `{"name": "hang", "async": true}`, http.StatusTooManyRequests, "3 pending tasks (limits.pendingTasks)")
	s.expect("GET /api/tasks", "", http.StatusOK, `"pending":3,"running":2`)
	s.expect("DELETE /api/tasks?status=all", "", http.StatusOK, `"removed":5`)
}

func TestWorkerLimitsCanBeSet(t *testing.T) {
	s := newProject(t, nodeTool("pid", "await new Promise((resolve) => setTimeout(resolve, 50)); return process.pid;"),
		files{"tct.yaml": "limits: {workers: 1, workerIdle: 500ms}"}).serve()
	pids := map[string]bool{}
	for _, id := range []string{s.submit("pid", "{}"), s.submit("pid", "{}"), s.submit("pid", "{}")} {
		pids[field(s.await("GET /api/tasks/"+id, `"status":"completed"`), "result", "data")] = true
	}
	if len(pids) != 1 {
		t.Fatalf("the workers were %v", pids)
	}
	for pid := range pids {
		for deadline := time.Now().Add(patience); ; time.Sleep(10 * time.Millisecond) {
			if _, err := os.Stat("/proc/" + pid); err != nil {
				break
			} else if time.Now().After(deadline) {
				t.Fatalf("the idle worker %q lives on", pid)
			}
		}
	}
}

func TestOnlyTheLastProgressLinesAreKept(t *testing.T) {
	s := newProject(t, nodeTool("steps", "for (let i = 1; i <= 2000; i++) progress(i / 20, `step ${i}.`);"),
		files{"tct.yaml": "limits: {progressLines: 3}"}).serve()
	id := s.submit("steps", "{}")
	s.await("GET /api/tasks/"+id, `"status":"completed"`)
	if page := s.expect("GET /tasks?task="+id, "", http.StatusOK, "step 1998."); strings.Contains(page, "step 1997.") {
		t.Error("a fourth line was kept")
	}
}

func TestTheHistoryKeepsWithinItsLimits(t *testing.T) {
	for _, limit := range []string{"historyCalls: 3", "historySize: 100KiB"} {
		t.Run(limit, func(t *testing.T) {
			s := newProject(t, files{"tct.yaml": "limits: {" + limit + "}"}).serve()
			for i := range 20 {
				s.call("echo", fmt.Sprintf(`{"message": %q}`, strings.Repeat("x", 20_000)+strconv.Itoa(i)), `"success":true`)
			}
			s.call("last-call", "{}", "unknown_tool")
			if kept := len(s.recentCalls("last-call")); kept < 2 || kept > 3 {
				t.Errorf("%d calls were kept", kept)
			}
		})
	}
}
