package suite_test

import (
	"strings"
	"testing"
)

func TestEachAssertionPassesAndFails(t *testing.T) {
	// What follows it is on line 11.
	const head = `mocks:
  weather: {return: {sky: sunny, high: 25}, delay: 2ms}
  clock: {fail: the clock stopped, code: stopped}
cases:
  - model:
      - calls: [{name: weather, arguments: {city: Oslo, days: "2"}}]
      - calls: [{name: clock}, {name: weather, arguments: {city: Paris}}]
      - say: It is ${result}.
    expect:
      # the assertion
      `
	const w, c, oslo = "{name: weather}", "{name: clock}", "{name: weather, arguments: {city: Oslo}}"
	calls := func(entries ...string) string { return "calls: [" + strings.Join(entries, ", ") + "]" }
	first := func(check string) string { return calls("{name: weather, "+check+"}", c, w) }
	clock := func(check string) string { return calls(w, "{name: clock, "+check+"}", w) }
	const anyOrder, extra = "\n      order: any", "\n      extra: true"
	for name, each := range map[string]struct{ passes, fails, message string }{
		"tool":       {calls(w, c, w), calls(w, c, w, "{name: delete_user}"), `delete_user was not called the calls were: "weather", "clock", "weather"`},
		"other name": {calls("{name: api.weather}", "{name: api_clock}", w), calls(w, c, w, w), "weather was called fewer times"},
		"no others":  {calls(w, w) + extra, calls(w, w), "call 2 was not expected: api.clock {}"},
		"none":       {calls(c) + extra, calls(), "call 1 was not expected"},
		"order":      {calls(w, w, c), calls(c, w, w), `the calls came in another order want "clock", "weather", "weather" got "weather", "clock", "weather"`},
		"any order":  {calls(c, w, oslo) + anyOrder, calls(c, oslo, oslo) + anyOrder, `call 3, weather: arguments.city differs want "Oslo" got "Paris"`},
		"extra":      {calls(oslo, c) + extra, calls(c, oslo) + extra, "the calls came in another order"},
		"count":      {"count: 3", "count: {$lt: 3}", `the case: count differs want {"$lt":3} got 3`},
		"never":      {"never: [delete_user]", "never: [clock]", "api.clock must never be called, and call 2 calls it"},
		"never tool": {"never: echo", "never: api", "api.weather must never be called"},
		"answer":     {"answer: {$contains: sunny}", "answer: rain", `the case: answer differs want "rain" got "It is {`},
		"arguments":  {first("arguments: {days: 2}"), first(`arguments: {days: "2"}`), `call 1, weather: arguments.days differs want "2" got 2 They differ in type`},
		"raw":        {first(`raw: {days: "2"}`), first("raw: {days: 2}"), `call 1, weather: raw.days differs want 2 got "2"`},
		"status":     {clock("status: error"), clock("status: success"), `call 2, clock: status differs want "success" got "error" the clock stopped`},
		"code":       {clock("code: stopped"), clock("code: timeout"), `call 2, clock: code differs want "timeout" got "stopped"`},
		"no code":    {first("code: {$absent: true}"), clock("code: null"), `call 2, clock: code differs want null got "stopped"`},
		"error":      {clock("error: {$regex: stopped$}"), clock("error: {$regex: ^stopped}"), `call 2, clock: error differs want {"$regex":"^stopped"} got "the clock stopped"`},
		"any result": {first("result: {$any: true}"), clock("result: {$any: true}"), `call 2, clock: result differs want {"$any":true} got nothing`},
		"mocked":     {clock("mocked: true"), clock("mocked: false"), "call 2, clock: mocked differs want false got true"},
		"result":     {first("result: {high: {$gt: 20}}"), first("result: {sky: sunny, high: 9}"), "call 1, weather: result.high differs want 9 got 25"},
		"within":     {first("within: 1m"), first("within: 1ms"), `call 1, weather: within differs want "1ms" got "`},
	} {
		t.Run(name, func(t *testing.T) {
			mustPass(t, head+each.passes, nil)
			mustFail(t, head+each.fails, "11: "+each.message)
		})
	}
}

func TestAFailurePointsAtTheValueThatDiffers(t *testing.T) {
	results, err := playSuite(t, `mocks: {weather: {return: &sky sunny}}
cases:
  - {model: [{say: 晴}], expect: {answer: 雨}}
  - {model: [{say: rain}], expect: {answer: *sky}}
  - model: [{calls: [{name: weather, arguments: {city: Oslo, days: 1}}]}]
    expect:
      calls:
        - name: weather
          arguments:
            city: Oslo
            days: 2`, nil)
	if err != nil {
		t.Fatal(err)
	}
	for i, place := range []string{"s.yaml:3:42: ", "s.yaml:1:27: ", "s.yaml:11:19: "} {
		if details := results[i].Details(); len(results[i].Failures) != 1 || !strings.Contains(details, place) {
			t.Errorf("want one failure at %s: %s", place, details)
		}
	}
}

func TestFailingCases(t *testing.T) {
	for _, each := range []struct{ text, want string }{
		{"{model: [{calls: [{name: delete_user}]}, {say: ok}], expect: {answer: ok}}", "call 1 ended denied: api.delete_user is neither mocked nor listed"},
		{"{model: [{calls: [{name: delete_user}]}], expect: {calls: [{name: delete_user}]}}", "call 1 ended denied"},
		{"{model: [{calls: [{name: delete_user}]}], expect: {never: [delete_user]}}", "api.delete_user must never be called"},
		{"{model: [{calls: [{name: delete_user, arguments: '{'}]}], expect: {never: [delete_user]}}", "api.delete_user must never be called"},
		{"{mocks: {clock: {when: {a: 1}, return: 1}}, model: [{calls: [{name: clock}]}], expect: {count: 1}}", "call 1 ended denied: No mock of api.clock"},
		{"{mocks: {clock: {return: 1}}, model: [{calls: [{name: clock}]}], expect: {answer: {$any: true}}}", "the case: answer differs"},
		{"{steps: [{tool: clock}, {tool: weather}]}", `the step "clock" ended error (no_handler)`},
		{"{steps: [{tool: clock, expect: {code: timeout}}]}", `the step "clock" ended error (no_handler)`},
		{"{steps: [{tool: echo, params: {message: a}, expect: {status: error}}]}", `the step "echo": status differs`},
		{"{steps: [{tool: echo, params: {message: $later.a}}, {id: later, tool: echo}]}", `$later.a leads nowhere: no earlier step has the id "later"`},
		{"{mocks: {clock: {return: [1]}}, steps: [{tool: clock}, {tool: clock, params: {a: [$clock.1]}}]}", `$clock.1 leads nowhere: $clock has no "1". It is [1]`},
	} {
		mustFail(t, "cases:\n  - "+each.text, "2: "+each.want)
	}
}

func TestWrongSuites(t *testing.T) {
	const says = "model: [{say: a}]"
	for text, want := range map[string]string{
		says: "checks nothing",
		says + ", expect: {order: any, never: []}":             "checks nothing",
		says + ", expect: {calls: [], extra: true}":            "checks nothing",
		says + ", expect: {anwser: a}":                         `unknown key "anwser". Did you mean "answer"`,
		says + ", expect: {never: [delete_usr]}":               "delete_user",
		says + ", expect: {count: 0, order: loose}":            `"order" must be`,
		says + ", expect: {calls: [{name: a, status: ok}]}":    `"status" must be`,
		says + ", expect: {calls: [{name: a, within: 5}]}":     "a time with a unit",
		says + ", steps: [{tool: echo}]":                       `either "model" or "steps"`,
		"model: [{say: a, reply: b}], snapshot: true":          `"reply" alone`,
		"model: {replay: absent.json}, snapshot: true":         "absent.json",
		"steps: [{tool: echo}], real: [wether]":                `"wether"`,
		"steps: [{tool: echo}], mocks: {wether: {return: 1}}":  `"wether"`,
		"steps: [{tool: echo}], mocks: {clock: {}}":            "a mock needs just one of",
		"steps: [{id: a, tool: echo}, {id: a, tool: weather}]": `two steps have the id "a"`,
	} {
		_, err := playSuite(t, "cases:\n  - {"+text+"}", nil)
		if err == nil || !strings.Contains(err.Error(), "s.yaml:2:") || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want line 2 and %s", text, err, want)
		}
	}
}
