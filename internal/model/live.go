package model

import (
	"cmp"
	"maps"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"

	"tct/internal/diag"
	"tct/internal/document"
	"tct/internal/process"
)

const (
	openAIFormat    = "openai"
	anthropicFormat = "anthropic"

	defaultTurnLimit = 10
)

// Live is a real model: one entry under models: in tct.yaml.
// BaseURL, Model, APIKey and Headers may hold ${VAR}, which is read only when the model is asked.
type Live struct {
	API     string            `json:"api"`
	BaseURL string            `json:"baseUrl"`
	Model   string            `json:"model"`
	APIKey  string            `json:"apiKey"`
	Headers map[string]string `json:"headers"`
	Tools   string            `json:"tools"`
	// Temperature is 0 where it is not given. A null leaves it out of requests, since some models refuse it.
	Temperature *document.Value `json:"temperature"`
	MaxTurns    int             `json:"maxTurns"`
	MaxTokens   int             `json:"maxTokens"`
	// Timeout bounds one request, to the end of its response.
	Timeout time.Duration `json:"timeout"`

	At *document.Value `json:"-" document:"self"`
}

// Check refuses an entry that could not work, with its line. It needs no variable to be set.
func (l *Live) Check(file *document.File) error {
	if key, fault := l.fault(); !fault.IsZero() {
		return file.Error(cmp.Or(l.At.Get(key), l.At), fault)
	}
	return nil
}

func (l *Live) fault() (key string, fault diag.Text) {
	switch {
	case l.Format() != openAIFormat && l.Format() != anthropicFormat:
		return "api", diag.T(`"api" must be openai or anthropic, not %q`, `"api" 必须是 openai 或 anthropic，而不是 %q`, l.API)
	case l.BaseURL == "":
		return "baseUrl", diag.T(`a model needs a "baseUrl", such as http://127.0.0.1:11434/v1`, `模型需要 "baseUrl"，如 http://127.0.0.1:11434/v1`)
	case len(variablesIn(l.BaseURL)) == 0 && webAddress(l.BaseURL) == nil:
		return "baseUrl", errNotWebAddress
	case l.APIKey != "" && len(variablesIn(l.APIKey)) == 0:
		return "apiKey", diag.T(`"apiKey" must name a variable, such as ${OPENAI_API_KEY}, so that no key is kept in this file`,
			`"apiKey" 必须引用变量（如 ${OPENAI_API_KEY}），以免密钥保存在此文件中`)
	case l.Tools != "" && l.Tools != "native" && !l.UsesVCP():
		return "tools", diag.T(`"tools" must be native or vcp, not %q`, `"tools" 必须是 native 或 vcp，而不是 %q`, l.Tools)
	case l.Temperature.Type() > document.Null && (l.Temperature.Kind != document.Number || document.CompareNumbers(l.Temperature.Text, "0") < 0):
		return "temperature", diag.T(`"temperature" must be a number from 0 up, or null to leave it out`, `"temperature" 必须是不小于 0 的数字，或写 null 表示不发送`)
	}
	for _, limit := range []struct {
		key      string
		positive bool
	}{{"maxTurns", l.MaxTurns > 0}, {"maxTokens", l.MaxTokens > 0}, {"timeout", l.Timeout > 0}} {
		if l.At.Get(limit.key).Type() > document.Null && !limit.positive {
			return limit.key, diag.T("%q must be more than 0", "%q 必须大于 0", limit.key)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(l.Headers)) {
		if !httpguts.ValidHeaderFieldName(name) {
			return "headers", diag.T("%q cannot be the name of a header", "%q 不能用作请求头的名称", name)
		}
	}
	return "", diag.Text{}
}

var errNotWebAddress = diag.T(`"baseUrl" must be an http:// or https:// address`, `"baseUrl" 必须是 http:// 或 https:// 地址`)

func webAddress(text string) *url.URL {
	address, err := url.Parse(text)
	if err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https" {
		return nil
	}
	return address
}

// Format returns "openai" or "anthropic", as provider.Definition takes it.
func (l *Live) Format() string { return cmp.Or(l.API, openAIFormat) }

// UsesVCP reports whether the model learns of tools from the VCP prompt, in place of native definitions.
func (l *Live) UsesVCP() bool { return l.Tools == "vcp" }

// TurnLimit returns how often the model may be asked in one run of a case.
func (l *Live) TurnLimit() int { return cmp.Or(l.MaxTurns, defaultTurnLimit) }

// Variables returns the names of the variables that hold the model's secrets.
func (l *Live) Variables() []string {
	names := variablesIn(l.APIKey)
	for header, value := range l.Headers {
		for _, name := range variablesIn(value) {
			if process.IsSecretName(header) || process.IsSecretName(name) {
				names = append(names, name)
			}
		}
	}
	for _, name := range variablesIn(l.BaseURL) {
		if process.IsSecretName(name) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Secrets returns the values to mask, longest first.
func (l *Live) Secrets() (secrets []string) {
	add := func(value string) {
		if value = strings.TrimSpace(value); process.Maskable(value) && !slices.Contains(secrets, value) {
			secrets = append(secrets, value)
		}
	}
	for _, name := range l.Variables() {
		add(os.Getenv(name))
	}
	for header, written := range l.Headers {
		if value, err := expand(written); err == nil && process.IsSecretName(header) {
			add(value[strings.LastIndexByte(value, ' ')+1:]) // what follows Bearer may be echoed alone
		}
	}
	if filled, err := expand(l.BaseURL); err == nil && webAddress(filled) != nil {
		address := webAddress(filled)
		password, _ := address.User.Password()
		add(password)
		for name, values := range address.Query() {
			if process.IsSecretName(name) {
				add(values[0])
			}
		}
	}
	slices.SortFunc(secrets, func(a, b string) int { return cmp.Or(len(b)-len(a), cmp.Compare(a, b)) })
	return secrets
}

// mask takes the secrets out of what a provider said, since some quote a key that they refuse.
func (l *Live) mask(text string) string {
	for _, secret := range l.Secrets() {
		text = strings.ReplaceAll(text, secret, "[secret]")
	}
	return text
}

func variablesIn(text string) []string {
	_, used, _ := process.Env{}.Expand(text)
	return slices.Sorted(maps.Keys(used))
}

// expand fills in each ${VAR}. An empty variable counts as unset, as CI leaves a secret that it lacks.
func expand(text string) (string, error) {
	env := process.Env{}
	for _, name := range variablesIn(text) {
		if env[name] = strings.TrimSpace(os.Getenv(name)); env[name] == "" && strings.Contains(text, "${"+name+"}") {
			return "", diag.T("the live model needs the variable %s, which is not set", "真实模型需要变量 %s，但它未设置", name)
		}
	}
	filled, _, err := env.Expand(text)
	return filled, err
}
