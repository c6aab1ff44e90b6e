package mcp

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	st "tct/internal/source/sourcetest"
	"tct/internal/testenv"
)

func TestScan(t *testing.T) {
	t.Setenv("MCP_NAME", "ada")
	dir := testenv.WriteFiles(t, t.TempDir(), map[string]string{
		".vscode/mcp.json": `{"inputs": [], "servers": { // mine
			"a.b": {"type": "stdio", "command": "x", "envFile": "${workspaceFolder}/.env", "env": {"N": 1},
				"args": ["${MCP_NAME}", "${env:MCP_NAME}", "${MCP_UNSET:-b:c}", "$HOME", "${1}"],},
			"off": {"command": "x", "disabled": true}}}`,
		".env":          "N=0\nM=2",
		"settings.json": `{"mcp": {"servers": {"web": {"transport": "sse", "serverUrl": "http://localhost/sse"}}}}`,
		"broken.json":   "{\n\"mcpServers\": [",
	})
	targets := []string{filepath.Join(dir, ".vscode", "mcp.json"), filepath.Join(dir, "broken.json"), filepath.Join(dir, "settings.json"),
		"http://me:password@localhost/mcp?token=t", "https://localhost"}
	providers, err := Scan(targets, Options{})
	if err == nil || !strings.Contains(err.Error(), "broken.json:2") {
		t.Errorf("error = %v", err)
	}
	var got []string
	for _, provider := range providers {
		s := provider.Open().(*source)
		line := fmt.Sprintln(s.identity.ID, filepath.Base(s.identity.Origin), s.server.transport, s.server.argv, s.server.env, s.server.fault)
		got = append(got, line)
	}
	if want := "a-b mcp.json stdio [x ada ada b:c $HOME ${1}] map[M:2 N:1] <nil>\nweb settings.json SSE [] map[] <nil>\n" +
		"mcp mcp  [] map[] <nil>\nmcp-2 localhost  [] map[] <nil>\n"; strings.Join(got, "") != want {
		t.Errorf("got\n%s", strings.Join(got, ""))
	}
	if strings.Contains(providers[2].Key, "password") {
		t.Errorf("key = %s", providers[2].Key)
	}

	testenv.WriteFiles(t, dir, map[string]string{".env": "M=3"})
	again, _ := Scan(targets, Options{})
	for i := range providers {
		if changed := again[i].Key != providers[i].Key; changed != (i == 0) {
			t.Errorf("key %d changed: %v", i, changed)
		}
	}
}

func TestBadEntryFailsWithItsLine(t *testing.T) {
	t.Setenv("TCT_TOKEN", "mine")
	for members, want := range map[string]string{
		``:                                    `needs either`,
		`"type": "http", "command": "x"`:      `needs either`,
		`"type": "ws", "url": "ws://h"`:       `"ws" is unknown`,
		`"url": "localhost:1"`:                `not a valid`,
		`"command": "x", "args": "a b"`:       `"args" must be`,
		`"command": "x", "args": [{}]`:        `a string is needed`,
		`"command": "${MCP_UNSET}"`:           `MCP_UNSET is not set`,
		`"command": "${input:api-key}"`:       `${input:api-key}`,
		`"command": "${TCT_TOKEN}"`:           `no child may see`,
		`"command": "x", "envFile": "no.env"`: `no.env`,
		`"command": "x", "cwd": "nowhere"`:    `nowhere`,
	} {
		wantLoadError(t, open(t, config(t, "%s", members), Options{}), &st.Host{}, "mcp.json:2", want)
	}
}

func TestSecretsAreReported(t *testing.T) {
	t.Setenv("MCP_TOKEN", "secret-variable")
	for members, want := range map[string][]string{
		`"command": "${MCP_UNSET}", "args": ["-x${MCP_TOKEN}", "--api-key", "secret-flag", "ordinary-text"],
			"env": {"API_KEY": "secret-env", "DB": "postgres://u:secret-password@h", "MODE": "ordinary-text"}`: {
			"secret-env", "secret-flag", "secret-password", "secret-variable"},
		`"url": "http://u:secret-password@localhost/${MCP_UNSET}?token=secret-query", "headers": {"Authorization": "Bearer secret-header"}`: {
			"Bearer secret-header", "secret-header", "secret-password", "secret-query"},
	} {
		var host st.Host
		wantLoadError(t, open(t, config(t, "%s", members), Options{}), &host, "MCP_UNSET")
		if got := slices.Compact(slices.Sorted(slices.Values(host.Secrets.Lines()))); !slices.Equal(got, want) {
			t.Errorf("secrets = %q, want %q", got, want)
		}
	}
}
