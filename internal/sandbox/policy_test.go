package sandbox

import (
	"context"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"tct/internal/diag"
	"tct/internal/document"
	"tct/internal/registry"
	"tct/internal/schema"
)

func policyOf(t *testing.T, yaml string) (policy Policy) {
	t.Helper()
	file, err := document.Parse("tct.yaml", yaml)
	if err == nil {
		err = file.Decode(file.Root, &policy)
	}
	if err != nil {
		t.Fatal(err)
	}
	return policy
}

func TestDenial(t *testing.T) {
	for _, c := range []struct {
		policy, name string
		denied       bool
	}{
		{`lab: {deny: true}`, "lab.echo", true},
		{`lab.echo: {deny: true}`, "lab_echo", true},
		{`lab_echo: {deny: true}`, "lab.echo", true},
		{`echo: {deny: true}`, "lab.echo", true},
		{`my.shell: {deny: true}`, "my-shell.run", true},
		{`"*": {deny: true}`, "lab.echo", true},
		{`lab.ehco: {deny: true}`, "lab.echo", true},
		{`lab.fail: {deny: true}`, "lab.echo", false},
		{`{lab: {deny: true}, lab.echo: {deny: false}}`, "lab.echo", false},
		{`{lab: {deny: true}, lab.echo: {timeout: 1s}}`, "lab.echo", true},
	} {
		for _, raw := range []bool{false, true} {
			s, calls := newLab(t)
			s.Policy = policyOf(t, c.policy)
			result := mustRun(t.Context(), t, s, Request{Name: c.name, Raw: raw})
			if (result.Status == Denied) != c.denied || (calls.Load() == 0) != c.denied {
				t.Errorf("%s under %s: %s after %d calls", c.name, c.policy, result.Status, calls.Load())
			}
		}
	}
}

func TestPolicyTimeoutReplacesTheTools(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, calls := newLab(t)
		s.Policy = policyOf(t, `lab: {timeout: 3s, retries: 2}`)
		result := mustRun(t.Context(), t, s, Request{Name: "lab.hangBriefly"})
		if result.Code != registry.CodeTimeout || result.DurationMs != 3000 || calls.Load() != 1 {
			t.Errorf("%s after %v ms and %d calls; a call that may have had its effect is not retried", result.Code, result.DurationMs, calls.Load())
		}
	})
}

func TestRateLimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, calls := newLab(t)
		s.Policy = policyOf(t, `lab: {rateLimit: 2/m}`)
		mustRun(t.Context(), t, s, Request{Name: "lab.echo", DryRun: true})
		mustRun(t.Context(), t, s, Request{Name: "lab.echo"})
		mustRun(t.Context(), t, s, Request{Name: "lab.fail"})
		for range 2 { // a refusal uses up nothing
			if third := mustRun(t.Context(), t, s, Request{Name: "lab.echo"}); third.Status != Denied || !third.Retryable || third.RetryAfterMs != 30_000 {
				t.Errorf("third call = %s", document.Marshal(third))
			}
		}
		if task := mustRun(t.Context(), t, s, Request{Name: "lab.echo", taskID: "a task"}); !task.Success || task.DurationMs != 30_000 || calls.Load() != 3 {
			t.Errorf("a task should wait its turn: %s", document.Marshal(task))
		}
	})
}

// scripted answers with its outputs in turn.
type scripted struct {
	labSource
	outputs []registry.Output
}

func (s scripted) Call(context.Context, registry.Call) registry.Output {
	return s.outputs[min(int(s.calls.Add(1)), len(s.outputs))-1]
}

func scriptedLab(t *testing.T, method *registry.Method, outputs ...registry.Output) *Sandbox {
	s, calls := newLab(t)
	s.Registry.Sync([]registry.Provider{{Key: "scripted", Open: func() registry.Source {
		return scripted{labSource{"flaky", []*registry.Method{method}, calls}, outputs}
	}}})
	return s
}

func TestRetries(t *testing.T) {
	failure := func(retryable bool, after time.Duration) registry.Output {
		return registry.Output{Failure: &registry.Failure{Code: "down", Message: diag.Plain("Down."), Retryable: retryable, RetryAfter: after}}
	}
	down, up := failure(true, 0), registry.Output{Data: []byte("1")}
	const policy = `flaky: {retries: 2, backoff: 1s}`
	for name, c := range map[string]struct {
		policy  string
		outputs []registry.Output
		success bool
		waits   []float64
	}{
		"off by default":          {`{}`, []registry.Output{down, up}, false, nil},
		"the wait doubles":        {policy, []registry.Output{down, down, up}, true, []float64{1000, 2000, 0}},
		"they run out":            {policy, []registry.Output{down}, false, []float64{1000, 2000, 0}},
		"only if retryable":       {policy, []registry.Output{failure(false, 0), up}, false, []float64{0}},
		"Retry-After is honoured": {policy, []registry.Output{failure(true, 9*time.Second), up}, true, []float64{9000, 0}},
		"a long wait is given up": {policy, []registry.Output{failure(true, time.Hour), up}, false, []float64{0}},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				s := scriptedLab(t, &registry.Method{Method: "m"}, c.outputs...)
				s.Policy = policyOf(t, c.policy)
				result := mustRun(t.Context(), t, s, Request{Name: "flaky"})
				if result.Success != c.success || len(result.Attempts) != len(c.waits) {
					t.Fatalf("result = %s", document.Marshal(result))
				}
				waited := 0.0
				for i, least := range c.waits {
					wait := result.Attempts[i].WaitMs
					if waited += wait; wait < least || wait > least*1.25 {
						t.Errorf("wait %d = %v ms, want %v and at most a quarter more", i+1, wait, least)
					}
				}
				if result.DurationMs < waited-1 {
					t.Errorf("took %v ms, but claims to have waited %v", result.DurationMs, waited)
				}
			})
		})
	}
}

func TestDataIsHeldToItsOutputSchema(t *testing.T) {
	method := &registry.Method{Method: "m", Output: schema.New(valueOf(`{"properties":{"n":{"type":"integer"}}}`))}
	s := scriptedLab(t, method, registry.Output{Data: []byte(`{"n":1}`)}, registry.Output{Data: []byte(`{"n":"1"}`)})
	if good := mustRun(t.Context(), t, s, Request{Name: "flaky"}); !good.Success {
		t.Errorf("good data: %s", good.Error)
	}
	if bad := mustRun(t.Context(), t, s, Request{Name: "flaky"}); bad.Success || !strings.Contains(bad.Error.EN, "outputSchema") || !bad.HasData() {
		t.Errorf("bad data: %s", document.Marshal(bad))
	}
}

func TestAnInferredSchemaOnlyWarns(t *testing.T) {
	s := scriptedLab(t, &registry.Method{Method: "m", Inferred: true, Input: schema.New(valueOf(
		`{"required":["id"],"properties":{"id":{"type":"number"},"size":{"type":"number"}}}`))}, registry.Output{})
	const arguments = `{"id":"007","size":"large","other":""}`
	if result := mustRun(t.Context(), t, s, Request{Name: "flaky", Arguments: valueOf(arguments)}); !result.Success || result.Arguments.String() != arguments || len(result.Warnings) != 2 {
		t.Errorf("doubtful arguments: %s", document.Marshal(result))
	}
	if result := mustRun(t.Context(), t, s, Request{Name: "flaky"}); len(result.Problems) != 1 || len(result.Warnings) != 0 {
		t.Errorf("a missing argument: %s", document.Marshal(result))
	}
}

func TestRawMessagesAreMasked(t *testing.T) {
	s := scriptedLab(t, &registry.Method{Method: "m"}, registry.Output{Messages: []registry.Message{
		{Text: `{"key":"\u0073esame-1234"}`}, {Text: "Authorization: sesame-1234"},
	}})
	s.Secrets.Add("sesame-1234")
	if shown := string(document.Marshal(mustRun(t.Context(), t, s, Request{Name: "flaky"}))); strings.Contains(shown, "esame") || strings.Count(shown, Masked) != 2 {
		t.Errorf("result = %s", shown)
	}
}

func TestOddDataStillMakesAResult(t *testing.T) {
	deep := strings.Repeat("[", 9999) + strings.Repeat("]", 9999)
	s := scriptedLab(t, &registry.Method{Method: "m"}, registry.Output{Data: []byte{}}, registry.Output{Data: []byte(deep)})
	s.Limits.ResultBytes = len(deep)
	for _, want := range []string{`"data":null,"error":null`, `"code":"too_large"`} {
		if got := string(document.Marshal(mustRun(t.Context(), t, s, Request{Name: "flaky"}))); !strings.Contains(got, want) {
			t.Errorf("result = %.300s, want %s", got, want)
		}
	}
}

func TestASecretThatAMessageCutsShortIsMasked(t *testing.T) {
	s, _ := newLab(t)
	secret := "sk-test-" + strings.Repeat("0a1b2c3d", 12)
	s.Secrets.Add(secret)
	result := mustRun(t.Context(), t, s, Request{Name: "lab.echo", Arguments: valueOf(`{"n":"` + secret + `"}`)})
	if shown := string(document.Marshal(result, diag.BothLanguages())); result.Success || strings.Contains(shown, "0a1b") {
		t.Errorf("result = %s", shown)
	}
	if other := "sk-test-other and so on…"; s.Secrets.Mask(other) != other {
		t.Errorf("%q was masked", other)
	}
}
