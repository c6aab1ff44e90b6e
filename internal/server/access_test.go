package server_test

import (
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/go-chi/chi/v5"

	"tct/internal/app"
	"tct/internal/server"
)

func TestEveryRouteIsGuarded(t *testing.T) {
	s := launch(t, testToken, app.Config{})
	routes := []string{"GET /nowhere", "PUT /api/call", "HEAD /tools"}
	err := chi.Walk(server.New(server.Options{}).Routes(), func(method, route string, _ http.Handler, _ ...func(http.Handler) http.Handler) error {
		if route != "/healthz" && route != "/static/{file}" {
			routes = append(routes, method+" "+regexp.MustCompile(`\{\w+\}`).ReplaceAllString(route, "x"))
		}
		return nil
	})
	// These are mounted from options that are empty here, and the walk must still see them.
	if err != nil || !slices.Contains(routes, "POST /mcp") || !slices.Contains(routes, "GET /metrics") {
		t.Fatalf("walked %v, %v", routes, err)
	}
	for _, route := range routes {
		for _, credential := range []string{"", "Bearer ", "Bearer wrong", "Basic " + testToken} {
			if got := s.send(route+"?token=wrong", "", "Authorization", credential); got.status != http.StatusUnauthorized {
				t.Errorf("%s with %q = %d", route, credential, got.status)
			}
		}
		s.expect(route, "", http.StatusForbidden, "", "Host", "other.example")
		s.expect(route, "", http.StatusForbidden, "", "Origin", "http://other.example")
	}
	for route, want := range map[string]int{"GET /healthz": 200, "GET /static/app.css": 200, "GET /api/tools?token=" + testToken: 401} {
		if got := s.send(route, ""); got.status != want {
			t.Errorf("%s = %d, want %d", route, got.status, want)
		}
	}
}

func TestHostAndOrigin(t *testing.T) {
	s := launch(t, testToken, app.Config{PublicURL: "https://Tools.example:443/tct/"})
	for _, c := range []struct {
		host, origin string
		status       int
	}{
		{s.addr, "http://" + s.addr, 200},
		{"localhost:8080", "http://localhost:8080", 200},
		{"[::1]:8080", "", 200},
		{"tools.example", "https://tools.example", 200},
		{s.addr, "https://tools.example", 200},
		{"tools.example", "http://tools.example", 403},
		{"localhost:8080", "http://localhost:3000", 403},
		{s.addr, "null", 403},
		{"localhost.other.example", "", 403},
	} {
		holds := map[int]string{200: `"tools"`, 403: "--public-url"}[c.status]
		s.expect("GET /api/tools", "", c.status, holds, "Host", c.host, "Origin", c.origin)
	}
	s.expect("GET /tct/tools", "", 200, `href="/tct/sandbox`)
	got := s.send("GET /tct/?token="+testToken, "", "Host", "tools.example")
	if cookie := got.header.Get("Set-Cookie"); !strings.Contains(cookie, "Path=/tct/") || !strings.Contains(cookie, "Secure") ||
		got.header.Get("Location") != "/tct/tools" || s.signIn != "https://tools.example/tct/?token="+testToken {
		t.Errorf("%s gave %v", s.signIn, got.header)
	}
}

func TestABrowserStaysSignedInUntilTheGivenTokenChanges(t *testing.T) {
	for _, c := range []struct {
		before, after string
		status        int
	}{{"", "", 200}, {"first", "first", 200}, {"first", "second", 401}, {"", "second", 401}, {"first", "", 401}} {
		data := t.TempDir()
		s := launch(t, c.before, app.Config{Data: data})
		got := s.send("GET "+strings.TrimPrefix(s.signIn, "http://"+s.addr), "")
		cookie, err := http.ParseSetCookie(got.header.Get("Set-Cookie"))
		if err != nil || !cookie.HttpOnly || cookie.SameSite != http.SameSiteLaxMode || got.header.Get("Location") != "/tools" {
			t.Fatalf("signing in gave %v, %v", got.header, err)
		}
		if got := s.send("GET /api/tools", "", "Cookie", cookie.Name+"=other"); got.status != http.StatusUnauthorized {
			t.Errorf("a made-up cookie gave %d", got.status)
		}
		s.stop()
		s = launch(t, c.after, app.Config{Data: data, Listen: s.addr})
		if got := s.send("GET /api/tools", "", "Cookie", cookie.Name+"="+cookie.Value); got.status != c.status {
			t.Errorf("%+v: got %d", c, got.status)
		}
	}
}
