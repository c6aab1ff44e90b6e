package server_test

import (
	"cmp"
	"context"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"strings"
	"sync"
	"testing"

	"tct/internal/app"
	"tct/internal/document"
)

const testToken = "token-for-tests"

var bearer = []string{"Authorization", "Bearer " + testToken}

// A running is the real app on a loopback port.
type running struct {
	t    *testing.T
	addr string
	// signIn is the URL that the app prints.
	signIn string
	stop   func()
}

func launch(t *testing.T, token string, config app.Config) *running {
	t.Helper()
	config.Root, config.Data = []string{t.TempDir()}, cmp.Or(config.Data, t.TempDir())
	config.Listen, config.Limits = cmp.Or(config.Listen, "127.0.0.1:0"), cmp.Or(config.Limits, app.DefaultLimits())
	a, err := app.New(config)
	if err != nil {
		t.Fatal(err)
	}
	dashboard, err := a.Listen(t.Context(), token, slog.New(slog.NewTextHandler(t.Output(), nil)))
	if err != nil {
		t.Fatal(errors.Join(err, a.Close()))
	}
	ctx, cancel := context.WithCancel(t.Context())
	served := make(chan error, 1)
	go func() { served <- dashboard.Serve(ctx) }()
	stop := sync.OnceFunc(func() {
		cancel()
		if err := errors.Join(<-served, a.Close()); err != nil {
			t.Error(err)
		}
	})
	t.Cleanup(stop)
	return &running{t, dashboard.Addr().String(), dashboard.URL(), stop}
}

type reply struct {
	status int
	header http.Header
	body   string
}

// field returns the text at a path in a JSON body.
func (r reply) field(steps ...string) string {
	value, _ := document.ParseJSON(r.body) // any other body has no fields
	return value.At(steps...).Plain()
}

// send makes a request such as "GET /tools", with headers as names and values in turn. It follows no redirect.
func (s *running) send(route, body string, headers ...string) reply {
	s.t.Helper()
	method, path, _ := strings.Cut(route, " ")
	request, err := http.NewRequestWithContext(s.t.Context(), method, "http://"+s.addr+path, strings.NewReader(body))
	if err != nil {
		s.t.Fatal(err)
	}
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	request.Host, request.Close = request.Header.Get("Host"), true
	if request.Header.Get("Transfer-Encoding") == "chunked" {
		request.ContentLength = -1
	}
	response, err := new(http.Transport).RoundTrip(request)
	if err != nil {
		s.t.Fatal(err)
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if err != nil {
		s.t.Fatal(err)
	}
	return reply{response.StatusCode, response.Header, string(text)}
}

// expect sends a request with the token, and checks the status and a part of the body.
func (s *running) expect(route, body string, status int, holds string, headers ...string) reply {
	s.t.Helper()
	got := s.send(route, body, append(headers, bearer...)...)
	if got.status != status || !strings.Contains(got.body, holds) {
		s.t.Errorf("%s %.80s %q = %d %.400s, want %d with %s", route, body, headers, got.status, got.body, status, holds)
	}
	return got
}
