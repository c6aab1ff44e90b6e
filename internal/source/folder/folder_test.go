package folder

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"tct/internal/registry"
	"tct/internal/source/sourcetest"
	"tct/internal/testenv"
)

type files = map[string]string

// load makes a tool folder, whose method is "run" unless it has a tool.json of its own.
func load(t testing.TB, o Options, content files) (probe *sourcetest.Probe, dir string) {
	t.Helper()
	testenv.Node(t)
	dir = testenv.WriteFiles(t, filepath.Join(t.TempDir(), "my 工具"), files{Manifest: `{"name": "run"}`})
	return sourcetest.Load(t, New(testenv.WriteFiles(t, dir, content), o)), dir
}

func handler(body string) files {
	return files{"handler.js": "module.exports = async (args, context) => {\n" + body + "\n}"}
}

func running(t testing.TB, body string) *sourcetest.Probe {
	t.Helper()
	p, _ := load(t, Options{}, handler(body))
	return p
}

func wantLines(t *testing.T, got *sourcetest.Recorder, want ...string) {
	t.Helper()
	if !slices.Equal(got.Lines(), want) {
		t.Errorf("lines = %q, want %q", got.Lines(), want)
	}
}

func TestContract(t *testing.T) {
	testenv.Node(t)
	sourcetest.Contract(t, func(t *testing.T) (registry.Source, func()) {
		dir := testenv.WriteFiles(t, t.TempDir(), files{
			Manifest:     `{"methods": [{"name":"echo"}, {"name":"fail"}, {"name":"hang"}, {"name":"version"}, {"name":"pid"}]}`,
			"version.js": `module.exports = 1`,
			"handler.js": `const version = require("./version");
				module.exports = {echo: (a) => a, version: () => version, pid: () => process.pid,
					fail() { throw new Error("broken on purpose") }, hang(_, c) { c.progress(1); return new Promise(() => {}) }}`,
		})
		return New(dir, Options{Workers: 3}), func() { testenv.WriteFiles(t, dir, files{"version.js": `module.exports = 2`}) }
	})
}

func TestResults(t *testing.T) {
	p := running(t, `return eval(args.code)`)
	for _, c := range []struct{ code, data, failure, message string }{
		{code: `undefined`},
		{code: `null`, data: `null`},
		{code: `({n: 2n ** 70n, s: new Set([1]), m: new Map([["a", 1]])})`, data: `{"n":1180591620717411303424,"s":[1],"m":{"a":1}}`},
		{code: `"😀".slice(0, 1)`, data: "\"\uFFFD\""},
		{code: `({error: "", success: true})`, data: `{"error":"","success":true}`},
		{code: `({error: []})`, data: `{"error":[]}`},
		{`({error: "no city", code: 404})`, `{"error":"no city","code":404}`, "404", "no city"},
		{`({error: {message: "slow down", code: "busy"}})`, `{"error":{"message":"slow down","code":"busy"}}`, "busy", "slow down"},
		{`({success: false, message: "no"})`, `{"success":false,"message":"no"}`, "tool_error", "no"},
		{`({success: false})`, `{"success":false}`, "tool_error", "gave no reason"},
		{`throw Object.assign(new Error("gone", {cause: new Error("why")}), {code: "E_GONE"})`, "", "E_GONE", "gone: why"},
		{`throw "text"`, "", "tool_error", "text"},
		{`throw null`, "", "tool_error", "null"},
		{`throw new Error("\x01".repeat(1e6))`, "", "tool_error", "\x01"},
		{`const a = {}; a.a = a; a`, "", "tool_error", "circular"},
		{`process.exit(3)`, "", "tool_error", "exit status 3"},
		{`Promise.reject(new Error("stray")); 1`, "", "tool_error", "unhandled: stray"},
		{`new Promise(() => setTimeout(() => { throw new Error("timer") }))`, "", "tool_error", "unhandled: timer"},
		{code: `typeof send + typeof globalThis.module`, data: `"undefinedundefined"`},
	} {
		t.Run(c.code, func(t *testing.T) {
			out := p.Call("run", fmt.Sprintf(`{"code": %q}`, c.code))
			if c.failure != "" {
				sourcetest.WantFailure(t, out, c.failure, c.message)
				out.Failure = nil
			}
			sourcetest.WantData(t, out, c.data)
		})
	}
	if out := p.Call("run", `{"code": "({error: 'x', retryable: true})"}`); out.Failure == nil || !out.Failure.Retryable {
		t.Errorf("retryable did not carry over: %+v", out.Failure)
	}
	for _, code := range []string{`({error: 'x', retryAfter: 2})`, `throw Object.assign(new Error('x'), {retryAfter: '2s'})`} {
		if f := p.Call("run", fmt.Sprintf(`{"code": %q}`, code)).Failure; f == nil || !f.Retryable || f.RetryAfter != 2*time.Second {
			t.Errorf("%s: retryAfter did not carry over: %+v", code, f)
		}
	}
}

func TestOnlyIntegersThatWouldRoundAreBigInts(t *testing.T) {
	out := running(t, `return args.n.map((n) => typeof n)`).Call("run", `{"n": [9007199254740991, 1000000000000000000, 1e30, 9007199254740993]}`)
	sourcetest.WantData(t, out, `["number","number","number","bigint"]`)
}

func TestModuleKinds(t *testing.T) {
	common := files{"handler.js": `const n = require("./lib/n.js"); module.exports = () => n`, "lib/n.js": `module.exports = 7`}
	module := files{"handler.js": `import n from "./n.js"; import m from "./m.js"; await 0; export default () => n + m`,
		"n.js": `export default 3`, "m.js": `module.exports = 4`}
	for name, c := range map[string][]files{
		"CommonJS":                   {common},
		"CommonJS under type module": {common, {"../package.json": `{"type": "module"}`}},
		"module":                     {module},
		"module under type commonjs": {module, {"package.json": `{"type": "commonjs"}`}},
		"named export":               {{"handler.mjs": `export const run = () => 7`}},
		"compiled default export":    {{"handler.cjs": `exports.default = () => 7`}},
		"context.method":             {handler(`return context.method === "run" && 7`)},
	} {
		t.Run(name, func(t *testing.T) {
			p, dir := load(t, Options{}, c[0])
			testenv.WriteFiles(t, dir, c[len(c)-1])
			sourcetest.WantData(t, p.Call("run", `{}`), `7`)
			wantLines(t, &p.Logs)
		})
	}
}

func TestBrokenHandlers(t *testing.T) {
	for _, c := range []struct{ source, code, message string }{
		{"\n\nmodule.exports = (;", "unavailable", "handler.js:3: SyntaxError"},
		{"import 'node:fs';\n\n\nexport default (;", "unavailable", "handler.js:4: SyntaxError"},
		{"\nmissing();", "unavailable", "handler.js:2: ReferenceError"},
		{"export default 1;\nmissing();", "unavailable", "handler.js:2: ReferenceError"},
		{"require('not-installed')", "unavailable", "not-installed"},
		{"module.exports = {}", "no_handler", `no function for "run"`},
	} {
		t.Run(c.source, func(t *testing.T) {
			p, _ := load(t, Options{}, files{"handler.js": c.source})
			for range 2 {
				sourcetest.WantFailure(t, p.Call("run", `{}`), c.code, c.message)
			}
		})
	}
}

func TestNothingToRunOn(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	dir := testenv.WriteFiles(t, t.TempDir(), files{Manifest: `{"name": "run"}`})
	p := sourcetest.Load(t, New(dir, Options{}))
	sourcetest.WantFailure(t, p.Call("run", `{}`), registry.CodeNoHandler, "handler.js")
	testenv.WriteFiles(t, dir, handler(""))
	p.Reload()
	sourcetest.WantFailure(t, p.Call("run", `{}`), registry.CodeUnavailable, "Node.js")
	if p.Tool.Unavailable.IsZero() {
		t.Error("the tool does not say that Node is missing")
	}
}

func TestPrintingIsALog(t *testing.T) {
	p := running(t, `
		console.log("one"); console.error("two"); process.stdout.write('{"type":"done"}\n');
		require("child_process").execSync("echo child", {stdio: "inherit"});
		context.progress(150, "nearly"); process.stdout.write("no line end"); return 1`)
	sourcetest.WantData(t, p.Call("run", `{}`), `1`)
	wantLines(t, &p.Logs, "one", "two", `{"type":"done"}`, "child", "no line end")
	wantLines(t, &p.Progress, "100 nearly")
}

func TestEnvironmentAndSecrets(t *testing.T) {
	for _, name := range []string{"LISTED", "DOTTED", "INDEXED", "BOUND", "UNNAMED", "TCT_TOKEN", "WEATHER_PASS"} {
		t.Setenv(name, "from-"+name)
	}
	content := handler(`
		const {BOUND: bound} = process.env;
		const named = [process.env.DOTTED, process.env['INDEXED'], bound, process.env.TCT_TOKEN];
		return [...named, ...args.names.map((n) => process.env[n]), await openclaw.secrets.get("weather_pass"), await openclaw.secrets.get(args.names[1])]`)
	content[Manifest] = `{"name": "run", "env": ["LISTED", "TCT_TOKEN"]}`
	content[".env"] = "API_KEY=pa$SWORD-1\nDOTTED=overridden\nTCT_TOKEN=no\nSHORT_KEY=abc"
	p, _ := load(t, Options{}, content)
	sourcetest.WantData(t, p.Call("run", `{"names": ["LISTED", "UNNAMED", "API_KEY"]}`),
		`["from-DOTTED","from-INDEXED","from-BOUND",null,"from-LISTED",null,"pa$SWORD-1","from-WEATHER_PASS",null]`)
	wantLines(t, &p.Host.Secrets, "pa$SWORD-1", "pa$SWORD-1", "from-WEATHER_PASS") // at loading, at the start of the worker, and by secrets.get
}

func TestCancel(t *testing.T) {
	for name, c := range map[string]struct {
		wait string
		logs []string
	}{
		"raises the signal": {`await new Promise((r) => context.signal.onabort = r); console.log(context.signal.reason.name)`, []string{"AbortError"}},
		"ends a busy loop":  {`for (;;);`, nil},
	} {
		t.Run(name, func(t *testing.T) {
			p := running(t, `const child = require("child_process").spawn(process.execPath, ["-e", "setInterval(() => {}, 1e3)"]);
				context.progress(0, process.pid + " " + child.pid);`+c.wait)
			ctx, cancel := context.WithCancel(t.Context())
			call := p.Start(ctx, "run", `{}`)
			sourcetest.Eventually(t, "the call starts", func() bool { return len(p.Progress.Lines()) > 0 })
			cancel()
			sourcetest.WantFailure(t, sourcetest.Await(t, call), registry.CodeCancelled, "")
			wantLines(t, &p.Logs, c.logs...)
			for _, pid := range strings.Fields(p.Progress.Lines()[0])[1:] {
				sourcetest.WantEnded(t, pid)
			}
		})
	}
}

func TestWorkersAreWarmLimitedAndEnded(t *testing.T) {
	p, _ := load(t, Options{Workers: 1, WorkerIdle: 500 * time.Millisecond}, handler(`return process.pid`))
	first, second := p.Start(t.Context(), "run", `{}`), p.Start(t.Context(), "run", `{}`)
	a, b := sourcetest.Await(t, first), sourcetest.Await(t, second)
	sourcetest.WantData(t, b, string(a.Data))
	if (a.Startup == 0) == (b.Startup == 0) {
		t.Errorf("start-up took %v and %v; want it for one call only", a.Startup, b.Startup)
	}
	sourcetest.WantEnded(t, string(a.Data))
	if next := p.Call("run", `{}`); next.Failure != nil || next.Startup == 0 {
		t.Errorf("after the idle end: %+v", next)
	}
}

func TestRunningCallFinishesOnOldCode(t *testing.T) {
	p, dir := load(t, Options{}, handler(`context.progress(0);
		while (!require("fs").existsSync("go")) await new Promise((r) => setTimeout(r, 5));
		return process.pid`))
	old := p.Start(t.Context(), "run", `{}`)
	sourcetest.Eventually(t, "the call starts", func() bool { return len(p.Progress.Lines()) > 0 })
	testenv.WriteFiles(t, dir, handler(`return "new"`))
	p.Reload()
	testenv.WriteFiles(t, dir, files{"go": ""})
	sourcetest.WantEnded(t, string(sourcetest.Await(t, old).Data))
	sourcetest.WantData(t, p.Call("run", `{}`), `"new"`)
}

func TestLateErrorSparesTheNextCall(t *testing.T) {
	p := running(t, `
		if (args.first) return void new Promise((r) => globalThis.trip = r).then(() => { throw new Error("late") });
		trip(); await new Promise((r) => setTimeout(r, 20)); return 2`)
	sourcetest.WantData(t, p.Call("run", `{"first": true}`), ``)
	sourcetest.WantData(t, p.Call("run", `{}`), `2`)
}

func TestManifest(t *testing.T) {
	p, _ := load(t, Options{}, files{Manifest: `{"name": "Kit", "timeout": "30s", "async": true, "displayName": "x", "author": "y",
		"parameter": {},
		"methods": [{"name": "a", "aliases": {"x": "y"}}, {"name": "b", "async": false, "agentCallable": false},
			{"name": "c", "timeout": 5}]}`})
	var got []string
	for _, m := range p.Tool.Methods {
		got = append(got, fmt.Sprintln(m.Method, m.Async, m.PeopleOnly, m.Timeout, m.Aliases))
	}
	if want := []string{"a true false 30s map[x:y]\n", "b false true 30s map[]\n"}; !slices.Equal(got, want) || p.Tool.Title != "Kit" {
		t.Errorf("%s has %q, want %q", p.Tool.Title, got, want)
	}
	logs := p.Host.Logs.Lines()
	if len(logs) != 2 || !strings.Contains(logs[0], `Did you mean "parameters"`) || !strings.Contains(logs[1], "tool.json:4:") {
		t.Errorf("log = %q", logs)
	}
	for _, manifest := range []string{"\n[]", "{\n\"async\": 1}", "{\n\"methods\": {}}", "{\n\"name\" 1}"} {
		_, err := New(testenv.WriteFiles(t, t.TempDir(), files{Manifest: manifest}), Options{}).Load(t.Context(), &p.Host)
		if err == nil || !strings.Contains(err.Error(), "tool.json:2:") {
			t.Errorf("%q: error = %v, want one at line 2", manifest, err)
		}
	}
}

func example(t testing.TB, name string) *Source {
	t.Helper()
	testenv.Node(t)
	here, err := os.Getwd()
	if err != nil {
		t.Fatal(err)
	}
	return New(filepath.Join(here, "../../../examples/tools", name), Options{})
}

func TestExamples(t *testing.T) {
	weather := sourcetest.Load(t, example(t, "weather"))
	out := weather.Call("fetch_weather_data", `{"city": "北京", "days": 2}`)
	if data := string(out.Data); strings.Count(data, `"high"`) != 2 || !strings.Contains(data, "虚构") {
		t.Errorf("forecast = %s, failure = %+v", data, out.Failure)
	}
	sourcetest.WantData(t, weather.Call("fetch_weather_data", `{"city": "北京市", "days": 2}`), string(out.Data))
	sourcetest.WantFailure(t, weather.Call("fetch_weather_data", `{"city": "Atlantis"}`), "unknown_city", "Oslo")

	report := sourcetest.Load(t, example(t, "report"))
	sourcetest.WantData(t, report.Call("build_report", `{"title": "T", "sections": ["A"], "delayMs": 0}`), `"# T\n\n## 1. A"`)
	wantLines(t, &report.Progress, `0 Writing "A"`, "100 Done")
}

func BenchmarkWarmCall(b *testing.B) {
	p := running(b, `return args`)
	p.Call("run", `{}`)
	for b.Loop() {
		sourcetest.WantData(b, p.Call("run", `{"city":"北京"}`), `{"city":"北京"}`)
	}
}

func BenchmarkColdCall(b *testing.B) {
	p := running(b, `return args`)
	for b.Loop() {
		p.Reload()
		sourcetest.WantData(b, p.Call("run", `{}`), `{}`)
	}
}

func BenchmarkLoad(b *testing.B) {
	p := sourcetest.Load(b, example(b, "weather"))
	for b.Loop() {
		p.Reload()
	}
}
