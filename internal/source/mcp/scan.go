// Package mcp runs the tools of Model Context Protocol servers, over stdio, streamable HTTP and legacy SSE.
//
// The SDK runs the protocol. Its decoded results lose key order and large integers, so results are taken
// from the bytes on the wire, which a tap sees first.
package mcp

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"regexp"
	"time"

	"tct/internal/diag"
	"tct/internal/document"
	"tct/internal/process"
	"tct/internal/registry"
)

// Kind is the [registry.Identity.Kind] of these sources.
const Kind = "mcp"

// Options apply to every server. Zero means the default.
type Options struct {
	// MaxResult is the size in bytes of the largest result.
	MaxResult int
	// ConnectTimeout bounds connecting to a server, and listing its tools.
	ConnectTimeout time.Duration
	// Confine returns the bounds of the stdio server with this tool id, or nil for none.
	Confine func(id string) *process.Confinement
}

var webAddress = regexp.MustCompile(`(?i)^https?://`)

// Scan reads config files and URLs, and starts nothing. A provider's key changes when its server's settings do.
// A file that cannot be read is an error, returned with the providers of the other targets.
// A bad entry in a file becomes a source whose Load fails.
func Scan(targets []string, o Options) ([]registry.Provider, error) {
	o.MaxResult, o.ConnectTimeout = cmp.Or(o.MaxResult, 16<<20), cmp.Or(o.ConnectTimeout, 30*time.Second)
	var providers []registry.Provider
	var faults []error
	seen, urls := map[string]bool{}, 0
	for _, target := range targets {
		if webAddress.MatchString(target) {
			urls++
			providers = append(providers, provide(addressed(target, urls), o))
			continue
		}
		if path, err := filepath.Abs(target); err == nil {
			target = path
		}
		if seen[target] {
			continue
		}
		seen[target] = true
		servers, err := readConfig(target)
		faults = append(faults, err)
		for _, server := range servers {
			providers = append(providers, provide(server, o))
		}
	}
	return providers, errors.Join(faults...)
}

func provide(server *settings, o Options) registry.Provider {
	digest := sha256.Sum256(fmt.Appendf(nil, "%q %q %q %q %q %q %v",
		server.transport, server.argv, server.dir, server.env, server.url, server.headers, server.fault))
	return registry.Provider{
		Key:  fmt.Sprintf("%s:%s:%s:%x", Kind, server.origin, server.name, digest[:12]),
		Open: func() registry.Source { return newSource(server, o) },
	}
}

// addressed returns the n-th server that is given as a bare URL.
func addressed(address string, n int) *settings {
	server := &settings{name: Kind, url: address}
	if n > 1 {
		server.name = fmt.Sprint(Kind, "-", n)
	}
	if server.origin = publicAddress(address); server.origin == "" {
		server.fault = errAddress
	}
	return server
}

// The address is not quoted, since it may hold credentials.
var errAddress = diag.T("the server's address is not a valid http or https URL", "服务器地址不是有效的 http 或 https URL")

// publicAddress returns a URL without its user and query, or "" if it is no web address.
func publicAddress(address string) string {
	u, err := url.Parse(address)
	if err != nil || u.Host == "" || !webAddress.MatchString(address) {
		return ""
	}
	return u.Scheme + "://" + u.Host + u.EscapedPath()
}

func readConfig(path string) ([]*settings, error) {
	file, err := document.Read(path)
	if err != nil {
		return nil, err
	}
	var servers []*settings
	found := false
	for _, keys := range [][]string{{"mcpServers"}, {"servers"}, {"mcp", "servers"}, {"mcp.servers"}} {
		group := file.Root.Get(keys...)
		if group == nil {
			continue
		}
		if found = true; group.Kind != document.Object {
			return servers, file.Error(group, diag.T("the servers must be an object, by name", "服务器列表必须是以名称为键的对象"))
		}
		for _, member := range group.Members {
			if !member.Value.Get("disabled").Is(true) && !member.Value.Get("enabled").Is(false) {
				servers = append(servers, readServer(file, member))
			}
		}
	}
	if !found {
		return nil, file.Error(file.Root, diag.T(`the file has neither "mcpServers" nor "servers"`, `文件中既没有 "mcpServers" 也没有 "servers"`))
	}
	return servers, nil
}
