package suite

import (
	"cmp"
	"slices"
	"strconv"

	"tct/internal/diag"
	"tct/internal/document"
	"tct/internal/match"
)

// checkCase holds the whole trace to the case's expectations.
func (p *play) checkCase() {
	calls, e := p.trace.Calls(), cmp.Or(p.c.Expect, &Expect{})
	// accounted marks the calls that an entry has passed or failed already.
	accounted := make([]bool, len(calls))
	if e.Calls != nil {
		p.checkCalls(e, calls, accounted)
	}
	for i, call := range calls {
		if at := p.binding.never.find(call.Result.Name); at != nil {
			p.fail(at, diag.T("%s must never be called, and call %d calls it", "%s 不应被调用，但第 %d 次调用了它", call.Result.Name, i+1))
		} else if turnedAway(call) && !accounted[i] && len(p.c.Steps) == 0 {
			p.failTurnedAway(e.At, i, call)
		}
	}
	p.checkWhole("count", e.Count, e.count, document.NewNumber(strconv.Itoa(len(calls))))
	var answer *document.Value
	if p.trace.Answer != nil {
		answer = document.NewString(*p.trace.Answer)
	}
	p.checkWhole("answer", e.Answer, e.answer, answer)
}

func (p *play) checkWhole(key string, at *document.Value, pattern match.Pattern, got *document.Value) {
	for _, difference := range pattern.Diff(got) {
		difference.Path = key + difference.Path
		p.report(diag.T("the case", "用例"), []mismatch{{difference, at}})
	}
}

func (p *play) failTurnedAway(at *document.Value, i int, call *Call) {
	p.fail(at, diag.T("call %d ended %s: %s\n  If that is meant, expect the call with code: %[2]s.", "第 %d 次调用的结果是 %s：%s\n  如果这是预期的，请在期望的调用中写上 code: %[2]s。",
		i+1, call.Result.Code, call.Result.Error))
}

func (e *ExpectedCall) names(call *Call) bool {
	return e.Name == call.Name || cmp.Or(e.method, e.Name) == call.Result.Name
}

func (e *ExpectedCall) fits(call *Call) bool {
	return e.names(call) && len(e.diff(call)) == 0 && (!turnedAway(call) || e.asksFor(call))
}

// pairInOrder gives each turn the longest run of the remaining entries that its calls can satisfy,
// which pairs them all whenever that can be done. It returns each call's entry or -1, and how many entries were paired.
func pairInOrder(entries []*ExpectedCall, calls []*Call) (entryOf []int, paired int) {
	for rest := calls; len(rest) > 0; {
		size := 1
		for size < len(rest) && rest[size].turn == rest[0].turn {
			size++
		}
		pairing := match.NewPairing(size, func(entry, call int) bool { return entries[entry].fits(rest[call]) })
		for paired < len(entries) && pairing.Add(paired) {
			paired++
		}
		entryOf, rest = append(entryOf, pairing.WantOf...), rest[size:]
	}
	return entryOf, paired
}

func (p *play) checkCalls(e *Expect, calls []*Call, accounted []bool) {
	entryOf, paired := pairInOrder(e.Calls, calls)
	var unpaired []int
	if paired < len(e.Calls) {
		pairing := match.NewPairing(len(calls), func(entry, call int) bool { return e.Calls[entry].fits(calls[call]) })
		for i := range e.Calls {
			if !pairing.Add(i) {
				unpaired = append(unpaired, i)
			}
		}
		if entryOf = pairing.WantOf; unpaired == nil && e.Order != "any" {
			p.fail(e.Calls[paired].At, diag.T("the calls came in another order\n  want %s\n   got %s", "调用的顺序不同\n  期望 %s\n  实际 %s",
				listOf(e.Calls, func(c *ExpectedCall) string { return c.Name }), calledNames(calls)))
		}
	}
	for i, entry := range entryOf {
		accounted[i] = entry >= 0
	}
	for _, entry := range unpaired {
		p.explainUnpaired(e.Calls[entry], calls, accounted)
	}
	for i, call := range calls {
		if !accounted[i] && !e.Extra {
			p.fail(e.At.Get("calls"), diag.T("call %d was not expected: %s %s", "第 %d 次调用不在期望之中：%s %s", i+1, call.Result.Name, p.show(call.Result.Arguments)))
		}
	}
}

// explainUnpaired sets an entry that no call satisfies against the nearest call that is left.
func (p *play) explainUnpaired(entry *ExpectedCall, calls []*Call, accounted []bool) {
	nearest, fewest := -1, []mismatch(nil)
	for i, call := range calls {
		if accounted[i] || !entry.names(call) {
			continue
		}
		if found := entry.diff(call); nearest < 0 || len(found) < len(fewest) {
			nearest, fewest = i, found
		}
	}
	if nearest < 0 {
		message := diag.T("%s was not called", "没有调用 %s", entry.Name)
		if slices.ContainsFunc(calls, entry.names) {
			message = diag.T("%s was called fewer times than expected", "%s 的调用次数少于期望", entry.Name)
		}
		p.fail(entry.At, diag.T("%s\n  the calls were: %s", "%s\n  实际的调用：%s", message, calledNames(calls)))
		return
	}
	accounted[nearest] = true
	if call := calls[nearest]; turnedAway(call) && !entry.asksFor(call) {
		p.failTurnedAway(entry.At, nearest, call)
		return
	}
	p.report(diag.T("call %d, %s", "第 %d 次调用 %s", nearest+1, entry.Name), fewest)
}

func calledNames(calls []*Call) diag.Text {
	if len(calls) == 0 {
		return diag.T("none", "无")
	}
	return listOf(calls, func(c *Call) string { return c.Name })
}

func listOf[T any](items []T, name func(T) string) diag.Text {
	names := make([]string, len(items))
	for i, item := range items {
		names[i] = name(item)
	}
	return diag.List(names, ", ", "、")
}
