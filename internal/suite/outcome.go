package suite

import (
	"cmp"
	"slices"
	"time"

	"tct/internal/diag"
	"tct/internal/document"
	"tct/internal/match"
	"tct/internal/registry"
	"tct/internal/sandbox"
)

// A check holds one side of a call to a pattern.
type check struct {
	key     string
	pattern match.Pattern
	of      func(*Call) *document.Value
}

func textOrNull(text string) *document.Value {
	if text == "" {
		return document.NewNull()
	}
	return document.NewString(text)
}

// sides are what an entry may check, by its key.
var sides = map[string]func(*Call) *document.Value{
	"arguments": func(c *Call) *document.Value { return c.Result.Arguments },
	"raw":       func(c *Call) *document.Value { return c.Raw },
	"status":    func(c *Call) *document.Value { return document.NewString(string(c.Result.Status)) },
	"code":      func(c *Call) *document.Value { return textOrNull(string(c.Result.Code)) },
	"error":     func(c *Call) *document.Value { return textOrNull(c.Result.Error.EN) },
	"mocked":    func(c *Call) *document.Value { return document.NewBool(c.Result.Mocked) },
	"result":    (*Call).Data,
}

func (o *Outcome) prepare(file *document.File) error {
	statuses := []sandbox.Status{sandbox.Success, sandbox.Error, sandbox.Denied}
	if o.Status != nil && o.Status.Kind != document.Object && !slices.Contains(statuses, sandbox.Status(o.Status.Text)) {
		return file.Error(o.Status, diag.T(`"status" must be success, error or denied`, `"status" 必须是 success、error 或 denied`))
	}
	for _, member := range o.At.Members {
		if side := sides[member.Key]; side != nil {
			pattern, err := match.Compile(file, member.Value)
			if err != nil {
				return err
			}
			if member.Value.Get("$any") != nil || member.Value.Get("$absent") != nil {
				side = nullAsAbsent(side)
			}
			o.checks = append(o.checks, check{member.Key, pattern, side})
		}
	}
	return nil
}

// nullAsAbsent lets $any and $absent tell whether a call has a code, an error or data, each of which is null for none.
func nullAsAbsent(side func(*Call) *document.Value) func(*Call) *document.Value {
	return func(call *Call) *document.Value {
		if value := side(call); value.Type() != document.Null {
			return value
		}
		return nil
	}
}

// holds reports whether the entry checks this side of a call, and it is as expected.
func (o *Outcome) holds(key string, call *Call) bool {
	return slices.ContainsFunc(o.checks, func(c check) bool { return c.key == key && c.pattern.Matches(c.of(call)) })
}

// turnedAway reports whether a call never reached its tool or a mock, which only an entry that expects it excuses.
func turnedAway(call *Call) bool {
	return !call.Result.Mocked && (call.Result.Code == registry.CodeDenied || call.Result.Code == registry.CodeUnavailable)
}

// asksFor reports whether the entry expects a call's failure.
func (o *Outcome) asksFor(call *Call) bool {
	if turnedAway(call) {
		return o.holds("code", call)
	}
	return o.holds("code", call) || o.holds("status", call) || o.holds("error", call)
}

// A mismatch is a difference on one side of a call. at is its place where the difference has none.
type mismatch struct {
	match.Difference
	at *document.Value
}

func (o *Outcome) diff(call *Call) (found []mismatch) {
	for _, key := range call.unseen {
		if want := o.At.Get(key); want != nil {
			found = append(found, mismatch{match.Difference{Path: key, Want: want, Note: diag.T(
				"The agent's requests cannot show %s, so it cannot be checked.", "智能体的请求无法体现 %s，因此无法检查。", key)}, want})
		}
	}
	for _, c := range o.checks {
		// What an agent sent back is text, which may hold JSON; either may match.
		if slices.Contains(call.unseen, c.key) || c.key == "result" && call.sentBack != nil && c.pattern.Matches(call.sentBack) {
			continue
		}
		for _, difference := range c.pattern.Diff(c.of(call)) {
			if difference.Path = c.key + difference.Path; c.key == "status" || c.key == "result" {
				difference.Note = difference.Note.Then(call.Result.Error)
			}
			found = append(found, mismatch{difference, o.At.Get(c.key)})
		}
	}
	took := time.Duration((call.Result.DurationMs - call.Result.StartupMs) * float64(time.Millisecond))
	if o.At.Get("within") != nil && took > o.Within {
		within := o.At.Get("within")
		found = append(found, mismatch{match.Difference{Path: "within", Want: within, Got: document.NewString(took.Round(time.Microsecond).String())}, within})
	}
	return found
}

// show returns a value for a message. It is masked first, since cutting could leave half a secret.
func (p *play) show(v *document.Value) diag.Text {
	if v == nil {
		return diag.T("nothing", "（无）")
	}
	return diag.Plain(diag.Clip(p.box.Secrets.MaskValue(v).String(), 300))
}

// report fails the case once for each path that differs.
func (p *play) report(subject diag.Text, found []mismatch) {
	const most = 20
	for _, m := range found[:min(len(found), most)] {
		message := diag.T("%s: %s differs\n  want %s\n   got %s", "%s：%s 不同\n  期望 %s\n  实际 %s", subject, m.Path, p.show(m.Want), p.show(m.Got))
		if !m.Note.IsZero() {
			message = diag.T("%s\n  %s", "%s\n  %s", message, m.Note)
		}
		p.fail(cmp.Or(m.Want, m.at), message)
	}
	if more := len(found) - most; more > 0 {
		p.fail(found[most].at, diag.T("%s: %d more paths differ", "%s：另有 %d 处不同", subject, more))
	}
}
