package sandbox

import (
	"context"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"tct/internal/diag"
	"tct/internal/document"
	"tct/internal/registry"
	"tct/internal/schema"
)

func valueOf(text string) *document.Value {
	value, err := document.ParseJSON(text)
	if err != nil {
		panic(err)
	}
	return value
}

// labSource returns its arguments, except where a method's name says otherwise.
type labSource struct {
	id      string
	methods []*registry.Method
	calls   *atomic.Int32
}

func (s labSource) Identity() registry.Identity { return registry.NewIdentity(s.id, "folder", "") }
func (s labSource) Close() error                { return nil }

func (s labSource) Load(context.Context, registry.Host) (*registry.Tool, error) {
	return &registry.Tool{Methods: s.methods}, nil
}

func (s labSource) Refuse(method *registry.Method, _ *document.Value) *registry.Failure {
	if method.Method == "guarded" {
		return &registry.Failure{Code: registry.CodeDenied, Message: diag.Plain("Not here.")}
	}
	return nil
}

func (s labSource) Call(ctx context.Context, call registry.Call) registry.Output {
	s.calls.Add(1)
	output := registry.Output{Data: call.Arguments.JSON()}
	switch text := call.Arguments.Get("text").Str(); call.Method.Method {
	case "hang", "hangBriefly", "hangAsync":
		<-ctx.Done()
	case "panic":
		panic("oops")
	case "fail":
		call.Log(text)
		call.Progress(50, text)
		output.Failure = &registry.Failure{Code: "own_code", Message: diag.Plain("Failed: " + text), Retryable: true}
	}
	return output
}

func newLab(t *testing.T) (*Sandbox, *atomic.Int32) {
	typed := func(properties string) *schema.Schema {
		return schema.New(valueOf(`{"type":"object","properties":{` + properties + `}}`))
	}
	calls := new(atomic.Int32)
	var providers []registry.Provider
	for id, methods := range map[string][]*registry.Method{
		"lab": {
			{Method: "echo", Aliases: map[string]string{"count": "n"}, Input: typed(
				`"n":{"type":"integer"},"text":{"type":"string"},"on":{"type":"boolean"},"list":{"type":"array","items":{"type":"string"}}`)},
			{Method: "hang"}, {Method: "hangBriefly", Timeout: time.Second}, {Method: "hangAsync", Async: true},
			{Method: "panic"}, {Method: "fail"}, {Method: "guarded"}, {Method: "private", PeopleOnly: true},
			{Method: "badSchema", Input: typed(`"a":{"$ref":"#/nowhere"}`)},
		},
		"my.shell": {{Method: "run", Input: typed(`"command":{"type":"string"},"text":{"type":"string"}`)}},
	} {
		providers = append(providers, registry.Provider{Key: id, Open: func() registry.Source { return labSource{id, methods, calls} }})
	}
	r := registry.New(registry.Hooks{})
	t.Cleanup(func() { _ = r.Close() })
	r.Sync(providers)
	return &Sandbox{Registry: r, Secrets: &Secrets{}, Limits: Limits{
		Values: document.Limits{Depth: 5, Digits: 30}, ResultBytes: 1000, CallTimeout: time.Minute, TaskTimeout: time.Hour,
	}}, calls
}

func mustRun(ctx context.Context, t *testing.T, s *Sandbox, request Request) *Result {
	t.Helper()
	result, err := s.Run(ctx, request)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestRun(t *testing.T) {
	echo := func(arguments string) Request { return Request{Name: "lab.echo", Arguments: valueOf(arguments)} }
	raw := func(arguments string) Request {
		return Request{Name: "lab.echo", Arguments: valueOf(arguments), Raw: true}
	}
	for name, c := range map[string]struct {
		request Request
		ran     int32
		holds   string
	}{
		"text is coerced, and that is reported": {echo(`{"n":"3"}`), 1, `"coercions":[{"path":"/n","from":"3","to":3}],"data":{"n":3},"error":null,"code":null`},
		"digits and order are kept":             {echo(`{"text":"","n":12345678901234567890}`), 1, `"data":{"text":"","n":12345678901234567890}`},
		"an alias is renamed":                   {echo(`{"count":3}`), 1, `"data":{"n":3}`},
		"an undeclared argument warns":          {echo(`{"zebra":1}`), 1, `"warnings":[{"path":"/zebra"`},
		"null arguments are none":               {echo(`null`), 1, `"data":{}`},
		"a wrong argument stops the call":       {echo(`{"n":"x"}`), 0, `"code":"invalid_arguments","retryable":false,"problems":[{"path":"/n"`},
		"a large result is refused":             {echo(`{"text":"` + strings.Repeat("x", 1000) + `"}`), 1, `"code":"too_large"`},
		"raw skips the schema":                  {raw(`{"n":"x"}`), 1, `"coercions":[],"data":{"n":"x"}`},
		"raw keeps the limits":                  {raw(`{"n":[[[[[]]]]]}`), 0, "limits.nesting"},
		"raw needs an object":                   {raw(`[1]`), 0, `"code":"invalid_arguments"`},
		"raw keeps the policy":                  {Request{Name: "guarded", Raw: true}, 0, `"status":"denied"`},
		"a dry run runs nothing":                {Request{Name: "panic", DryRun: true, Async: true}, 0, `"success":true`},
		"a dry run foresees a denial":           {Request{Name: "guarded", DryRun: true}, 0, `"status":"denied"`},
		"a person runs any method":              {Request{Name: "private"}, 1, `"success":true`},
		"a model does not":                      {Request{Name: "private", Agent: true}, 0, `"code":"not_callable"`},
		"a bad schema disables its method":      {Request{Name: "badSchema"}, 0, `"code":"unavailable"`},
		"a panic is a result":                   {Request{Name: "panic"}, 1, `"code":"tool_error"`},
		"a tool's own code carries over":        {Request{Name: "fail"}, 1, `"code":"own_code","retryable":true`},
	} {
		s, calls := newLab(t)
		if got := document.Marshal(mustRun(t.Context(), t, s, c.request)).String(); !strings.Contains(got, c.holds) || calls.Load() != c.ran {
			t.Errorf("%s: ran %d times and gave %s, want %s", name, calls.Load(), got, c.holds)
		}
	}
}

func TestTimeLimitsAndCancelling(t *testing.T) {
	for _, c := range []struct {
		name           string
		patience, took time.Duration
		code           Code
	}{
		{"hang", 2 * time.Hour, time.Minute, registry.CodeTimeout},
		{"hangBriefly", 2 * time.Hour, time.Second, registry.CodeTimeout},
		{"hangAsync", 2 * time.Hour, time.Hour, registry.CodeTimeout},
		{"hang", time.Second, time.Second, registry.CodeCancelled},
	} {
		synctest.Test(t, func(t *testing.T) {
			s, _ := newLab(t)
			ctx, cancel := context.WithCancel(t.Context())
			defer time.AfterFunc(c.patience, cancel).Stop()
			if got := mustRun(ctx, t, s, Request{Name: c.name, Wait: true}); got.Code != c.code || got.DurationMs != Milliseconds(c.took) {
				t.Errorf("%+v: got %s after %v ms", c, got.Code, got.DurationMs)
			}
		})
	}
}

func TestSecretsAreMaskedOnTheWayOut(t *testing.T) {
	s, _ := newLab(t)
	s.Secrets.Add("hunter2-hunter2")
	for _, name := range []string{"fail", "lab.echo", "hunter2-hunter2"} {
		progress := ""
		result := mustRun(t.Context(), t, s, Request{
			Name: name, Arguments: valueOf(`{"text":"key hunter2-hunter2","n":"hunter2-hunter2","hunter2-hunter2":1}`),
			Progress: func(_ float64, message string) { progress = message },
		})
		if got := document.Marshal(result, diag.BothLanguages()).String() + progress; strings.Contains(got, "hunter2") || !strings.Contains(got, "key "+Masked) {
			t.Errorf("%s gave %s", name, got)
		}
	}
}

func TestMaskJSON(t *testing.T) {
	var secrets Secrets
	for _, secret := range []string{"short", `pass"word 1`, "12345678", "12345678-longer"} {
		secrets.Add(secret)
	}
	for raw, want := range map[string]string{
		`{"short": 1.10}`:        `{"short": 1.10}`,
		`["\u0070ass\"word 1"]`:  `["[secret]"]`,
		`"?k=pass%22word+1"`:     `"?k=[secret]"`,
		`{"12345678": 12345678}`: `{"[secret]": "[secret]"}`,
		`"12345678-longer"`:      `"[secret]"`,
	} {
		if got := string(secrets.MaskJSON([]byte(raw))); got != want {
			t.Errorf("%s = %s, want %s", raw, got, want)
		}
	}
}
