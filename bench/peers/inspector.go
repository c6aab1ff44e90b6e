//go:build unix

package main

import (
	_ "embed"
	"fmt"
	"os/exec"
	"strconv"
	"strings"
	"time"
)

const inspector = "MCP Inspector"

//go:embed server.cjs
var mcpServer string

// A launcher starts one side's dashboard.
type launcher func() (*server, error)

// overHTTP starts the MCP server with n tools, or with echo if n is 0, and names it "made" in mcp.json.
func (l *lab) overHTTP(n int) (url string, err error) {
	if err := l.write(map[string]string{"server.cjs": mcpServer}); err != nil {
		return "", err
	}
	s, err := l.serve("/ready", "", "node", "server.cjs", strconv.Itoa(n), "{port}")
	if err != nil {
		return "", err
	}
	url = s.url + "/mcp"
	return url, l.write(map[string]string{"mcp.json": fmt.Sprintf(`{"mcpServers": {"made": {"type": "http", "url": %q}}}`, url)})
}

func (l *lab) ourPage() (*server, error) { return l.dashboard("--mcp", "mcp.json") }

func (l *lab) inspectorPage() (*server, error) {
	return l.serve("/", "<script", "CLIENT_PORT={port}", l.peer("inspector", "mcp-inspector"), "--web", "--config", "mcp.json")
}

func launchRows(l *lab) ([]row, error) {
	if _, err := l.overHTTP(0); err != nil {
		return nil, err
	}
	idle := func(launch launcher) trial {
		return func() ([]float64, error) {
			s, err := launch()
			if err != nil {
				return nil, err
			}
			defer s.stop()
			time.Sleep(time.Second)
			resident, err := exec.Command("ps", "-o", "rss=", "-p", strconv.Itoa(s.pid)).Output()
			if err != nil {
				return nil, fmt.Errorf("ps: %w", err)
			}
			kibibytes, err := strconv.ParseFloat(strings.TrimSpace(string(resident)), 64)
			return []float64{s.launch, kibibytes / 1024}, err
		}
	}
	return sideBySide(7, idle(l.ourPage), idle(l.inspectorPage),
		row{work: "Launch to first page", against: inspector, unit: "ms", goal: 10},
		row{work: "Idle memory", against: inspector, unit: "MiB", goal: 4})
}

func callRows(l *lab) ([]row, error) {
	url, err := l.overHTTP(0)
	if err != nil {
		return nil, err
	}
	if err := l.write(map[string]string{"stdio.json": `{"mcpServers": {"mcp": {"command": "node", "args": ["server.cjs"]}}}`}); err != nil {
		return nil, err
	}
	call := func(work string, goal float64, ours string, theirs ...string) ([]row, error) {
		const echoed = "Echo: hi"
		argv := append([]string{l.peer("inspector", "mcp-inspector"), "--cli"}, theirs...)
		return sideBySide(11, l.timed(echoed, l.tct, "call", "--mcp", ours, "mcp.echo", "message=hi"),
			l.timed(echoed, append(argv, "--method", "tools/call", "--tool-name", "echo", "--tool-arg", "message=hi")...),
			row{work: work, against: inspector, unit: "ms", goal: goal})
	}
	remote, err := call("CLI call to a running HTTP server", 15, url, url)
	if err != nil {
		return nil, err
	}
	local, err := call("CLI call to a tiny stdio server", 4, "stdio.json", "node", "server.cjs")
	return append(remote, local...), err
}
