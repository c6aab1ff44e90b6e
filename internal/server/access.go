package server

import (
	"crypto/rand"
	"crypto/subtle"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"

	"tct/internal/diag"
)

// Access holds the rules on who may use a server, and under which names.
type Access struct {
	token string
	// givenToken is empty for a random token, so that browsers stay signed in across launches.
	givenToken string
	hosts      map[string]bool
	// home is the public URL, or else the address listened on.
	home       url.URL
	cookieName string
}

// NewAccess makes the rules for a server that was asked to listen on listen, and got bound.
// An empty token means a random one.
func NewAccess(token, listen string, bound net.Addr, publicURL string) (*Access, error) {
	a := &Access{token: token, givenToken: token, hosts: map[string]bool{"localhost": true, "127.0.0.1": true, "::1": true}}
	if token == "" {
		a.token = rand.Text()
	}
	host, _, _ := net.SplitHostPort(listen)
	if host == "" || net.ParseIP(host).IsUnspecified() {
		host = "127.0.0.1"
	}
	_, port, _ := net.SplitHostPort(bound.String())
	a.hosts[strings.ToLower(host)] = true
	a.home = url.URL{Scheme: "http", Host: net.JoinHostPort(host, port)}
	if publicURL != "" {
		public, err := url.Parse(publicURL)
		if err != nil || public.Hostname() == "" || public.Scheme != "http" && public.Scheme != "https" {
			return nil, fmt.Errorf("--public-url %q is not a URL such as https://tools.example.com/tct", publicURL)
		}
		defaultPort := map[string]string{"http": ":80", "https": ":443"}[public.Scheme]
		a.home = url.URL{Scheme: public.Scheme, Host: strings.ToLower(strings.TrimSuffix(public.Host, defaultPort)), Path: strings.TrimRight(public.Path, "/")}
		a.hosts[a.home.Hostname()] = true
	}
	// Cookies ignore ports, so two servers on one host need two names.
	a.cookieName = "tct_session" + a.home.Port()
	return a, nil
}

// SignInURL returns the address that trades the token for a cookie.
func (a *Access) SignInURL() string { return a.home.String() + "/?token=" + url.QueryEscape(a.token) }

func (a *Access) prefix() string { return a.home.EscapedPath() }

// stripPrefix accepts a path with the public prefix or without, since proxies differ on removing it.
func (a *Access) stripPrefix(r *http.Request) *http.Request {
	rest, found := strings.CutPrefix(r.URL.Path, a.home.Path)
	if a.home.Path == "" || !found || rest != "" && rest[0] != '/' {
		return r
	}
	r = r.Clone(r.Context())
	r.URL.Path, r.URL.RawPath = "/"+strings.TrimPrefix(rest, "/"), ""
	return r
}

func (a *Access) isPublic(r *http.Request) bool { return hostname(r) == a.home.Hostname() }

func hostname(r *http.Request) string { return strings.ToLower((&url.URL{Host: r.Host}).Hostname()) }

// base returns the server's address as this request's sender knows it.
func (a *Access) base(r *http.Request) string {
	if a.isPublic(r) && (a.home.Scheme == "https" || a.home.Path != "") {
		return a.home.String()
	}
	return "http://" + r.Host
}

// checkSite refuses other sites' pages, and names that were pointed at this address.
func (a *Access) checkSite(r *http.Request) error {
	if !a.hosts[hostname(r)] {
		return refuse(http.StatusForbidden, "foreign_host", diag.T(
			"The host %q is not accepted. To use that name, start tct with --public-url.",
			"不接受主机名 %q。如需使用该名称，请在启动 tct 时加上 --public-url。", r.Host))
	}
	origin := r.Header.Get("Origin")
	sameSite := strings.EqualFold(origin, a.home.Scheme+"://"+a.home.Host) ||
		strings.EqualFold(origin, "http://"+r.Host) && (!a.isPublic(r) || a.home.Scheme == "http")
	if origin != "" && !sameSite {
		return refuse(http.StatusForbidden, "foreign_origin", diag.T(
			"Requests from %q are not accepted. To use that address, start tct with --public-url.",
			"不接受来自 %q 的请求。如需使用该地址，请在启动 tct 时加上 --public-url。", origin))
	}
	return nil
}

func (a *Access) isToken(given string) bool {
	return subtle.ConstantTimeCompare([]byte(given), []byte(a.token)) == 1
}

func (a *Access) hasBearer(r *http.Request) bool {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	return strings.EqualFold(scheme, "Bearer") && a.isToken(strings.TrimSpace(token))
}
