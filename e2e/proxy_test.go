package e2e

import (
	"context"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/security"
	"github.com/chromedp/chromedp"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"tct/internal/testenv"
)

// One process, which writes only inside its own folder.
const nginxConfig = `
daemon off;
master_process off;
pid nginx.pid;
events {}
http {
	access_log off;
	client_body_temp_path temp;
	proxy_temp_path temp;
	fastcgi_temp_path temp;
	scgi_temp_path temp;
	uwsgi_temp_path temp;
	server {
		listen %s ssl;
		ssl_certificate cert.pem;
		ssl_certificate_key key.pem;
		%s
	}
}`

// documentedLocation returns the nginx snippet of the deployment page, pointed at upstream.
func documentedLocation(t *testing.T, upstream string) string {
	t.Helper()
	doc, err := os.ReadFile("../docs/deployment.md")
	must(t, err)
	snippet := regexp.MustCompile("(?s)```nginx(.*?)```").FindSubmatch(doc)
	if snippet == nil {
		t.Fatal("docs/deployment.md has no nginx snippet")
	}
	return strings.Replace(string(snippet[1]), "http://127.0.0.1:7410", upstream, 1)
}

func freeAddress(t *testing.T) string {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	must(t, err)
	must(t, listener.Close())
	return listener.Addr().String()
}

// An agentTransport sends the token through the proxy.
type agentTransport struct{ *http.Transport }

func (a agentTransport) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", "Bearer "+token)
	return a.Transport.RoundTrip(r)
}

// startNginx serves location on addr with httptest's certificate, and returns a transport that reaches and trusts it.
func startNginx(t *testing.T, addr, location string) *http.Transport {
	t.Helper()
	program := testenv.Program(t, "nginx", "/usr/sbin/nginx")
	lender := httptest.NewTLSServer(nil)
	lender.Close()
	key, err := x509.MarshalPKCS8PrivateKey(lender.TLS.Certificates[0].PrivateKey)
	must(t, err)
	dir := testenv.WriteFiles(t, t.TempDir(), files{
		"nginx.conf": fmt.Sprintf(nginxConfig, addr, location),
		"cert.pem":   string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: lender.Certificate().Raw})),
		"key.pem":    string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})),
	})
	nginx := exec.CommandContext(t.Context(), program, "-p", dir, "-c", "nginx.conf", "-e", "stderr")
	nginx.Stderr = t.Output()
	must(t, nginx.Start())
	t.Cleanup(func() { _ = nginx.Wait() })

	transport := lender.Client().Transport.(*http.Transport)
	transport.TLSClientConfig.ServerName = "example.com"
	transport.DialContext = func(ctx context.Context, network, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, network, addr)
	}
	for deadline := time.Now().Add(patience); ; time.Sleep(pollInterval) {
		conn, err := transport.DialContext(t.Context(), "tcp", addr)
		if err == nil {
			must(t, conn.Close())
			return transport
		}
		if time.Now().After(deadline) {
			t.Fatal(err)
		}
	}
}

func ignoringCertificates(p *page) {
	call(p, security.SetIgnoreCertificateErrors, security.SetIgnoreCertificateErrorsParams{Ignore: true})
}

func TestBehindNginx(t *testing.T) {
	for name, upstreamPath := range map[string]string{"prefix kept": "", "prefix stripped": "/"} {
		t.Run(name, func(t *testing.T) {
			addr := freeAddress(t)
			// Chromium resolves this name to loopback, while tct accepts it only as the public host.
			public := "https://" + strings.Replace(addr, "127.0.0.1", "staging.localhost", 1) + "/tct"
			s := serve(t, orderTool, gateTool, files{"tct.yaml": "tools: [tools]\npublic-url: " + public})
			transport := startNginx(t, addr, documentedLocation(t, "http://"+s.addr+upstreamPath))

			p := s.signIn(ignoringCertificates)
			p.at("/tct/tools")
			p.click("nav a", "Sandbox")
			p.fill("[data-picker] input", "groceries")
			p.count("[data-pick]", 1)
			p.click("[data-pick]")
			p.at("/tct/sandbox?method=shop.order")
			p.fill(field("item"), "tea")
			p.run("call")
			p.seeExactly(newest+" [data-region] pre", `{ "item": "tea" }`)

			p.click("nav a", "Tasks")
			p.see(".empty", "No tasks yet")
			s.submit("gate.wait", `{}`)
			p.see(taskRows, "gate.wait", "25%")
			p.click(taskRows + " a")
			s.write(files{"open": ""})
			p.see("#task", "through the gate")

			agent, err := mcp.NewClient(&mcp.Implementation{Name: "far-agent", Version: "1"}, nil).Connect(t.Context(),
				&mcp.StreamableClientTransport{Endpoint: public + "/mcp", HTTPClient: &http.Client{Transport: agentTransport{transport}}}, nil)
			must(t, err)
			defer func() { _ = agent.Close() }()
			// The message is larger than the body that nginx accepts by default.
			result, err := agent.CallTool(t.Context(), &mcp.CallToolParams{Name: "tool_call",
				Arguments: map[string]any{"id": "echo.echo", "args": map[string]any{"message": strings.Repeat("hi ", 400_000)}}})
			must(t, err)
			if result.IsError {
				t.Errorf("the call through /mcp failed: %v", result.Content[0])
			}

			for _, path := range []string{"/tools", "/sandbox", "/parser", "/tasks", "/suites", "/sources", "/history"} {
				p.load(chromedp.Navigate(public + path))
				p.count(`:is([href^="/"]:not([href^="/tct/"]), [src^="/"]:not([src^="/tct/"]), [action^="/"]:not([action^="/tct/"]))`, 0)
			}
			p.see("#listing tbody tr:first-child", "echo.echo", "mcp: far-agent")
			// Without this, the page would report its lost websocket when nginx stops.
			p.do(chromedp.Navigate("about:blank"))
		})
	}
}
