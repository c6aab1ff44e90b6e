package sandbox

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/time/rate"

	"tct/internal/diag"
	"tct/internal/registry"
)

// A Rule is one entry under policy in tct.yaml. What it leaves out comes from a wider rule.
type Rule struct {
	Deny      *bool         `json:"deny"`
	Timeout   time.Duration `json:"timeout"`
	RateLimit *RateLimit    `json:"rateLimit"`
	Retries   *int          `json:"retries"`
	// Backoff is the wait before the first retry. It doubles for each further one.
	Backoff time.Duration `json:"backoff"`
}

// A RateLimit is so many calls in a period, written like 5/s or 100/10m. All that its rule covers share it.
type RateLimit struct {
	written string
	limiter *rate.Limiter
}

// UnmarshalText reads the limit, and starts it with all its calls to spare.
func (r *RateLimit) UnmarshalText(text []byte) error {
	count, unit, _ := strings.Cut(string(text), "/")
	calls, _ := strconv.Atoi(strings.TrimSpace(count))
	if unit = strings.TrimSpace(unit); unit == "s" || unit == "m" || unit == "h" {
		unit = "1" + unit
	}
	period, _ := time.ParseDuration(unit)
	if calls <= 0 || period <= 0 {
		return diag.T("%q is not a rate such as 5/s, 100/m or 10/30s", "%q 不是有效的速率（如 5/s、100/m 或 10/30s）", string(text))
	}
	*r = RateLimit{string(text), rate.NewLimiter(rate.Limit(float64(calls)/period.Seconds()), calls)}
	return nil
}

// A Policy holds rules by the name of a method or a tool, or "*" for all.
type Policy map[string]Rule

// terms are what the policy comes to for one method.
type terms struct {
	// deniedBy is the key of the rule that denies it.
	deniedBy         string
	timeout, backoff time.Duration
	retries          int
	rates            []*RateLimit
}

func (p Policy) terms(method *registry.Method) (t terms) {
	if len(p) == 0 {
		return t
	}
	tool := method.Tool
	// From wide to narrow, in every spelling that resolves.
	keys := []string{"*", tool.ID, tool.Written, method.Method, tool.ID + "_" + method.Method, tool.Written + "." + method.Method, method.Name}
	for i, key := range keys {
		rule, found := p[key]
		if !found || slices.Contains(keys[:i], key) {
			continue
		}
		if rule.Deny != nil {
			if t.deniedBy = ""; *rule.Deny {
				t.deniedBy = key
			}
		}
		if rule.Retries != nil {
			t.retries = *rule.Retries
		}
		if rule.RateLimit != nil {
			t.rates = append(t.rates, rule.RateLimit)
		}
		t.timeout, t.backoff = cmp.Or(rule.Timeout, t.timeout), cmp.Or(rule.Backoff, t.backoff)
	}
	return t
}

func (p Policy) denial(method *registry.Method) *registry.Failure {
	if key := p.terms(method).deniedBy; key != "" {
		return &registry.Failure{Code: registry.CodeDenied, Message: diag.T(
			"%s is denied by the policy %q in tct.yaml.", "tct.yaml 中的策略 %[2]q 禁止调用 %[1]s。", method.Name, key)}
	}
	// A slip of the hand must not leave open what was meant to be shut.
	for key, rule := range p {
		name, ofTool := strings.CutPrefix(key, method.Tool.ID+".")
		if ofTool && rule.Deny != nil && *rule.Deny && method.Tool.Method(name) == nil && diag.IsSlip(name, method.Method) {
			return &registry.Failure{Code: registry.CodeDenied, Message: diag.T(
				"The policy in tct.yaml denies %q, which does not exist and looks like %s. Correct that name.",
				"tct.yaml 中的策略禁止了 %q，但它不存在，且与 %s 相近。请更正该名称。", key, method.Name)}
		}
	}
	return nil
}

// takeTurn counts a call against its rate limits. If it must wait, a patient caller does and any other is refused.
func (t terms) takeTurn(ctx context.Context, method *registry.Method, patient bool) *registry.Failure {
	now := time.Now()
	var wait time.Duration
	var tightest *RateLimit
	turns := make([]*rate.Reservation, len(t.rates))
	for i, limit := range t.rates {
		if turns[i] = limit.limiter.ReserveN(now, 1); turns[i].DelayFrom(now) > wait {
			wait, tightest = turns[i].DelayFrom(now), limit
		}
	}
	if wait == 0 || patient && sleep(ctx, wait) {
		return nil
	}
	for _, turn := range turns {
		turn.CancelAt(now)
	}
	if patient {
		return registry.Cancelled().Failure
	}
	return &registry.Failure{Code: registry.CodeDenied, Retryable: true, RetryAfter: wait, Message: diag.T(
		"%s is past its rate limit of %s. Try again in %s.", "%s 超过了速率限制 %s。请在 %s 后重试。",
		method.Name, tightest.written, wait.Truncate(time.Millisecond)+time.Millisecond)}
}

// sleep reports whether the time passed before ctx ended.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}
