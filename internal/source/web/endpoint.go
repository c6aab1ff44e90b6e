// Package web runs a method by posting its arguments, as JSON, to a URL.
package web

import (
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"tct/internal/diag"
	"tct/internal/process"
)

// An Endpoint is a URL with its headers.
type Endpoint struct {
	// shown is the URL as written, so that no variable's value appears in a message.
	shown  string
	url    string
	header http.Header
}

// New fills in each ${VAR} of address and headers from env, and tells secret the values to mask.
func New(address string, headers map[string]string, env process.Env, secret func(value string)) (*Endpoint, error) {
	filled, used, err := env.Expand(address)
	if err != nil {
		return nil, err
	}
	target, err := url.Parse(filled)
	if err != nil || target.Host == "" || target.Scheme != "http" && target.Scheme != "https" {
		return nil, diag.T(`"url" must be an http:// or https:// address, and %q does not give one`, `"url" 必须是 http:// 或 https:// 地址，而 %q 不是`, address)
	}
	e := &Endpoint{shown: address, url: filled, header: plainHeader()}
	password, _ := target.User.Password()
	secrets := append(used.Secrets(), password)
	for name, values := range target.Query() {
		if process.IsSecretName(name) {
			secrets = append(secrets, values...)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(headers)) {
		value, used, err := env.Expand(headers[name])
		if err != nil {
			return nil, err
		}
		if !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) {
			return nil, diag.T("the header %q holds a character that HTTP does not allow", "请求头 %q 含有 HTTP 不允许的字符", name)
		}
		e.header.Set(name, value)
		secrets = append(secrets, used.Secrets()...)
		if process.IsSecretName(name) {
			_, credential, _ := strings.Cut(value, " ") // what follows Bearer may be echoed alone
			secrets = slices.AppendSeq(append(secrets, value, credential), maps.Values(used))
		}
	}
	for _, value := range secrets {
		if process.Maskable(value) {
			secret(value)
		}
	}
	return e, nil
}

// plainHeader has the headers that any host may see.
func plainHeader() http.Header {
	return http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, */*;q=0.5"}, "User-Agent": {"tct"}}
}
