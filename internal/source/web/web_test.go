package web_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"tct/internal/registry"
	"tct/internal/source/folder"
	"tct/internal/source/sourcetest"
	"tct/internal/testenv"
)

type files = map[string]string

func serve(t *testing.T, handler http.HandlerFunc) *httptest.Server {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server
}

func tool(t *testing.T, base string) *sourcetest.Probe {
	t.Setenv("BASE", base)
	return sourcetest.Load(t, folder.New(testenv.WriteFiles(t, t.TempDir(), files{
		".env": "BASE=overridden\nPASS=from-the-file\nQUERY=in-the-query",
		"tool.json": `{"headers": {"authorization": "Bearer ${PASS}"},
			"methods": [{"name": "run", "url": "${BASE}/run?key=${QUERY}", "headers": {"X-Team": "${TEAM:-core}"}}]}`,
	}), folder.Options{}))
}

func TestContract(t *testing.T) {
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		switch r.URL.Path {
		case "/echo":
			_, _ = w.Write(body)
		case "/fail":
			http.Error(w, "broken on purpose", http.StatusInternalServerError)
		case "/hang":
			<-r.Context().Done()
		default:
			fmt.Fprint(w, r.Header.Get("Version"))
		}
	})
	sourcetest.Contract(t, func(t *testing.T) (registry.Source, func()) {
		var methods []string
		for _, name := range []string{"echo", "fail", "hang", "version"} {
			methods = append(methods, fmt.Sprintf(`{"name": %q, "url": "%s/%s"}`, name, server.URL, name))
		}
		dir := testenv.WriteFiles(t, t.TempDir(), files{
			"tool.json": `{"headers": {"Version": "${TOOL_VERSION:-1}"}, "methods": [` + strings.Join(methods, ",") + `]}`,
		})
		return folder.New(dir, folder.Options{}), func() { testenv.WriteFiles(t, dir, files{".env": "TOOL_VERSION=2"}) }
	})
}

func TestVariablesSecretsAndKeepAlive(t *testing.T) {
	peers := make(chan string, 2)
	p := tool(t, serve(t, func(w http.ResponseWriter, r *http.Request) {
		peers <- r.RemoteAddr
		fmt.Fprintln(w, r.Method, r.URL, r.Header.Get("Authorization"), r.Header.Get("X-Team"))
	}).URL)
	for range 2 {
		sourcetest.WantData(t, p.Call("run", `{}`), `"POST /run?key=in-the-query Bearer from-the-file core"`)
	}
	if len(peers) != 2 || <-peers != <-peers { //nolint:staticcheck // each receive gives another value
		t.Error("the connection was not reused")
	}
	if secrets := p.Host.Secrets.Lines(); !slices.Contains(secrets, "from-the-file") || !slices.Contains(secrets, "in-the-query") {
		t.Errorf("secrets = %q", secrets)
	}
}

func TestFailureShowsWhileItsBodyIsStillOpen(t *testing.T) {
	for status, retryable := range map[int]bool{401: false, 500: false, 429: true, 503: true} {
		out := tool(t, serve(t, func(w http.ResponseWriter, r *http.Request) {
			_, _ = io.Copy(io.Discard, r.Body)
			w.Header().Set("Retry-After", "7")
			w.WriteHeader(status)
			fmt.Fprint(w, "the reason")
			w.(http.Flusher).Flush()
			<-r.Context().Done()
		}).URL).Call("run", `{}`)
		sourcetest.WantFailure(t, out, registry.CodeToolError, fmt.Sprintf("%d %s. the reason", status, http.StatusText(status)))
		if f := out.Failure; f.Retryable != retryable || f.RetryAfter != 7*time.Second {
			t.Errorf("%d: %+v", status, f)
		}
	}
}

func TestOnlyACallThatNeverArrivedIsRetryable(t *testing.T) {
	server := serve(t, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	p := tool(t, server.URL)
	dropped := p.Call("run", `{}`).Failure
	server.Close()
	refused := p.Call("run", `{}`).Failure
	if dropped.Retryable || !refused.Retryable || strings.Contains(refused.Message.EN, "in-the-query") {
		t.Errorf("dropped: %+v; refused: %+v", dropped, refused)
	}
}

func TestRedirects(t *testing.T) {
	show := func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		fmt.Fprintf(w, "%s,%s,%s,%t", body, r.Header.Get("Authorization"), r.Header.Get("X-Team"), r.Referer() != "")
	}
	redirecting := func(status int, to string) registry.Output {
		return tool(t, serve(t, func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/run" {
				http.Redirect(w, r, to, status)
			} else {
				show(w, r)
			}
		}).URL).Call("run", `{}`)
	}
	sourcetest.WantData(t, redirecting(307, "/next"), `"{},Bearer from-the-file,core,true"`)
	sourcetest.WantData(t, redirecting(307, serve(t, show).URL), `"{},,,false"`)
	sourcetest.WantFailure(t, redirecting(301, "/next"), registry.CodeToolError, "redirects to /next")
	sourcetest.WantFailure(t, redirecting(308, "/run"), registry.CodeToolError, "308")
}
