package vcpplugin

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"tct/internal/document"
	"tct/internal/process"
	"tct/internal/registry"
	"tct/internal/source/sourcetest"
	"tct/internal/testenv"
)

const prelude = `const fs = require("fs"), env = process.env, stdin = fs.readFileSync(0, "utf8");
const print = text => process.stdout.write(text), ok = result => print(JSON.stringify({status: "success", result}));
const hang = () => setInterval(() => {}, 1000), url = env.CALLBACK_BASE_URL + "/" + env.PLUGIN_NAME_FOR_CALLBACK + "/job-1";
const post = (body, to = url) => fetch(to, {method: "POST", body}).then(answer => answer.status);
`

// manifestOf returns a runnable manifest with some keys replaced.
func manifestOf(t *testing.T, keys string) string {
	t.Helper()
	m := valueOf(t, `{"name":"Lab1.0","pluginType":"synchronous","entryPoint":{"command":"node main.js"},"communication":{"protocol":"stdio"},
		"capabilities":{"invocationCommands":[{"commandIdentifier":"run","example":"<<<[TOOL_REQUEST]>>>tool_name:「始」x「末」"},{"command":"Named"}]}}`)
	for _, key := range valueOf(t, "{"+keys+"}").Members {
		m = m.With(key.Key, key.Value)
	}
	return m.Indented()
}

func valueOf(t *testing.T, text string) *document.Value {
	t.Helper()
	value, err := document.ParseJSON(text)
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return value
}

func writePlugin(t *testing.T, keys, script string) string {
	testenv.Node(t)
	return testenv.WriteFiles(t, filepath.Join(t.TempDir(), "Plugin", "folder"), map[string]string{Manifest: manifestOf(t, keys), "main.js": prelude + script})
}

func load(t *testing.T, dir string) *sourcetest.Probe { return sourcetest.Load(t, New(dir, Options{})) }

func TestContract(t *testing.T) {
	sourcetest.Contract(t, func(t *testing.T) (registry.Source, func()) {
		// As any plugin must, this one knows which of its strings stand for other types.
		script := func(version int) string {
			return fmt.Sprintf(`const {command, ...given} = JSON.parse(stdin), texts = ["a", "text", "digits", "long"];
			const pairs = Object.entries(given).map(([k, v]) => JSON.stringify(k) + ":" + (texts.includes(k) ? JSON.stringify(v) : v));
			({echo: () => print('{"status":"success","result":{' + pairs + '}}'), hang: () => (ok("started"), hang()), version: () => ok(%d),
			  fail: () => print('{"status":"error","error":"broken on purpose"}'), pid: () => ok(process.pid)})[command]()`, version)
		}
		dir := writePlugin(t, `"pluginType":"asynchronous","capabilities":{"invocationCommands":[
			{"command":"echo"},{"command":"fail"},{"command":"hang"},{"command":"version"},{"command":"pid"}]}`, script(1))
		return New(dir, Options{}), func() { testenv.WriteFiles(t, dir, map[string]string{"main.js": prelude + script(2)}) }
	})
}

func TestStdin(t *testing.T) {
	p := load(t, writePlugin(t, "", `ok(stdin)`))
	for _, c := range [][3]string{
		{"run", `{}`, ``},
		{"run", `{"n":9007199254740993,"On":true,"list":[1,"a"],"s":"北\n京"}`, `{"n":"9007199254740993","On":"true","list":"[1,\"a\"]","s":"北\n京"}`},
		{"run", `{"ink":"x","river":"x","vref":"1","archery":"x","tool_name":"x","valet":"Ann"}`, `{"valet":"Ann","maid":"Ann"}`},
		{"Named", `{"maid":"Bo","valet":"Ann"}`, `{"command":"Named","maid":"Bo","valet":"Ann"}`},
		{"Named", `{"command":"mine"}`, `{"command":"mine"}`},
		{"Named", `{"command1":"a","command2":"b"}`, `{"command1":"a","command2":"b"}`},
	} {
		out := p.Call(c[0], c[1])
		sourcetest.WantData(t, out, document.NewString(c[2]).String())
		if len(out.Messages) != 2 || out.Messages[0] != (registry.Message{Sent: true, Text: c[2]}) || !strings.HasPrefix(out.Messages[1].Text, `{"status"`) {
			t.Errorf("messages = %+v", out.Messages)
		}
	}
}

func TestOutcomes(t *testing.T) {
	const sync, async = ``, `"pluginType":"asynchronous"`
	const failed, quick = registry.CodeToolError, async + `,"communication":{"protocol":"stdio","timeout":50}`
	for name, c := range map[string]struct{ keys, script, code, want string }{
		"the reply beats the exit code": {sync, `print('{\n "status": "success", "result": {"b": 1.0, "a": 2}, "x": 1}\n'); process.exitCode = 3`, "", `{"b":1.0,"a":2}`},
		"a string stays a string":       {sync, `console.error("noise"); ok('{"a":1}')`, "", `"{\"a\":1}"`},
		"a log line beside the reply":   {sync, `console.log("starting"); ok(1)`, failed, "Logs belong on stderr"},
		"an unknown status":             {sync, `print('{"status":"ok"}')`, failed, `stdout: {"status":"ok"}`},
		"a crash":                       {sync, `console.error("boom"); process.exit(4)`, failed, "exit status 4"},
		"a missing package":             {sync, `require("no-such-package")`, failed, "install them"},
		"the error is in result":        {sync, `print('{"status":"error","result":"no such thing"}')`, failed, "no such thing"},
		"result has its own status":     {sync, `ok('{"status":"error","error":"inner"}')`, failed, "inner"},
		"endless output":                {sync, `setInterval(() => print("x".repeat(9000)))`, registry.CodeTooLarge, "5000"},
		"a missing program":             {`"entryPoint":{"command":"no-such-program x"}`, ``, registry.CodeUnavailable, "no-such-program"},

		"a callback completes":        {async, `ok("queued"); post('{"status":"Succeed", "n":1.0}')`, "", `{"status":"Succeed","n":1.0}`},
		"a callback fails":            {async, `ok("queued"); post('{"status":"PollingTimeout","message":"gave up","reason":"slow"}'); hang()`, failed, "gave up (slow)"},
		"a callback comes first":      {async, `post('{"n":1}').then(() => ok("queued"))`, "", `{"n":1}`},
		"only the first one counts":   {async, `ok("queued"); post('{"n":1}').then(() => post('{"n":2}'))`, "", `{"n":1}`},
		"a callback past the limit":   {async, `ok("queued"); post(JSON.stringify("x".repeat(6000))); hang()`, registry.CodeTooLarge, "5000"},
		"an exit with no callback":    {async, `print('log {oops} {"level":1}\n{"status":\n"success","result":{"a":"}} "}} later')`, "", `{"a":"}} "}`},
		"the first reply is an error": {async, `print('{"status":"error","error":"no key"}'); hang()`, failed, "no key"},
		"no first reply":              {async, `print('{"status":'); process.exitCode = 2`, failed, "exit status 2"},
		"no first reply in time":      {quick, `hang()`, registry.CodeTimeout, "50ms"},
		"wrong callbacks are refused": {async, `Promise.all([post("{}", url.replace(/\/[A-Z2-7]{26}\//, "/WRONG/")), post("{}", url.replace("Lab1", "Other")), post("{")]).then(ok)`,
			"", `[404,404,400]`},
	} {
		t.Run(name, func(t *testing.T) {
			p := load(t, writePlugin(t, c.keys, c.script))
			p.MaxOutput = 5000
			if out := p.Call("run", `{}`); c.code == "" {
				sourcetest.WantData(t, out, c.want)
			} else {
				sourcetest.WantFailure(t, out, c.code, c.want)
			}
		})
	}
}

func TestAStoppedCallLeavesNoProcess(t *testing.T) {
	for _, kind := range []string{"synchronous", "asynchronous"} {
		p := load(t, writePlugin(t, `"pluginType":"`+kind+`"`, `const child = require("child_process").spawn(process.execPath, ["-e", "setInterval(() => {}, 1000)"]);
			console.error(process.pid + "\n" + child.pid); ok("queued"); hang()`))
		ctx, cancel := context.WithCancel(t.Context())
		running := p.Start(ctx, "run", `{}`)
		sourcetest.Eventually(t, "both processes run", func() bool { return len(p.Logs.Lines()) == 2 })
		cancel()
		sourcetest.WantFailure(t, sourcetest.Await(t, running), registry.CodeCancelled, "")
		for _, pid := range p.Logs.Lines() {
			sourcetest.WantEnded(t, pid)
		}
	}
}

func TestMedia(t *testing.T) {
	const result = `{content: [{type: "text", text: "a"}, {type: "image_url", image_url: {url: "data:image/png;base64,AAAA"}}]}`
	for script, want := range map[string]registry.Media{
		`ok(` + result + `)`:                 {Type: "image", MIMEType: "image/png", Pointer: "/content/1/image_url/url"},
		`ok({data: ` + result + `})`:         {Type: "image", MIMEType: "image/png", Pointer: "/data/content/1/image_url/url"},
		`ok(JSON.stringify(` + result + `))`: {Type: "image", MIMEType: "image/png", Base64: "AAAA"},
	} {
		if out := load(t, writePlugin(t, "", script)).Call("run", `{}`); !slices.Equal(out.Media, []registry.Media{want}) {
			t.Errorf("%s: media = %+v", script, out.Media)
		}
	}
}

func TestEnvironment(t *testing.T) {
	t.Setenv("FROM_HOST", "host")
	t.Setenv("HOST_ONLY", "host")
	dir := writePlugin(t, `"configSchema":{"SIZE":{"type":"integer"},"BAD":"integer","ON":"boolean","OFF":"boolean","API_KEY":"a key, in prose",
		"DIR":"string","LINES":"string","RAW":"string","EMPTY":"string","FROM_HOST":"string","FROM_ROOT":"string","UNSET":{"default":"x"}}`, `ok(env)`)
	root := serverRoot(dir)
	testenv.WriteFiles(t, root, map[string]string{ConfigFile: "FROM_ROOT=root\nROOT_ONLY=root\nSIZE=1\nPORT=6005"})
	testenv.WriteFiles(t, dir, map[string]string{ConfigFile: "\ufeffSIZE=12px\r\nBAD=abc\nexport ON=TRUE\nOFF=yes\na stray line\nEMPTY=\nAPI_KEY=s3cret-$HOME#comment\n" +
		`DIR="C:\data" # comment` + "\nLINES=\"a\\nb\nc\"\nRAW='a\\n#b'\nOWN_TOKEN=undeclared\n"})
	p := load(t, dir)
	env := valueOf(t, string(p.Call("run", `{}`).Data))
	for name, want := range map[string]string{
		"SIZE": "12", "ON": "true", "OFF": "false", "API_KEY": "s3cret-$HOME", "DIR": `C:\data`, "LINES": "a\nb\nc", "RAW": `a\n#b`, "EMPTY": "",
		"FROM_HOST": "host", "FROM_ROOT": "root", "DebugMode": "false", "PROJECT_BASE_PATH": root, "PYTHONIOENCODING": "utf-8", "SERVER_PORT": "6005",
	} {
		if got := env.Get(name); got == nil || got.Str() != want {
			t.Errorf("%s = %s, want %q", name, got, want)
		}
	}
	for _, name := range []string{"BAD", "UNSET", "OWN_TOKEN", "HOST_ONLY", "ROOT_ONLY", "CALLBACK_BASE_URL"} {
		if env.Get(name) != nil {
			t.Errorf("%s was passed", name)
		}
	}
	if secrets := p.Host.Secrets.Lines(); !slices.Contains(secrets, "s3cret-$HOME") || !slices.Contains(secrets, "undeclared") {
		t.Errorf("secrets = %q", secrets)
	}
}

func TestPluginsThatCannotRunSayWhy(t *testing.T) {
	for _, c := range [][3]string{
		{BlockedManifest, ``, "blocked"},
		{Manifest, `"pluginType":"static"`, "placeholder"},
		{Manifest, `"pluginType":"hybridservice"`, "only inside"},
		{Manifest, `"communication":{"protocol":"direct"}`, `"direct"`},
		{Manifest, `"entryPoint":{"script":"a.js"}`, "entryPoint.command"},
		{Manifest, `"requiresAdmin":true`, authCodeName},
	} {
		p := load(t, testenv.WriteFiles(t, t.TempDir(), map[string]string{c[0]: manifestOf(t, c[1])}))
		if !strings.Contains(p.Tool.Unavailable.EN, c[2]) || len(p.Tool.Methods) != 2 || p.Source.Identity().ID != "Lab1-0" {
			t.Errorf("%q: tool = %+v", c, p.Tool)
		}
		sourcetest.WantFailure(t, p.Call("run", `{}`), registry.CodeUnavailable, "")
	}
}

func TestManifests(t *testing.T) {
	write := func(text string) string {
		return testenv.WriteFiles(t, t.TempDir(), map[string]string{Manifest: text})
	}
	crlf := strings.ReplaceAll(manifestOf(t, `"communication":{"protocol":"stdio","timeout":1500},"capabilities":{}`), "\n", "\r\n")
	for text, warnings := range map[string]int{crlf: 0, "\ufeff" + crlf: 1} {
		p := load(t, write(text))
		if m := p.Tool.Methods[0]; m.Method != "Lab1.0" || m.Timeout != 1500*time.Millisecond || len(p.Host.Logs.Lines()) != warnings {
			t.Errorf("method = %+v, warnings = %q", m, p.Host.Logs.Lines())
		}
	}
	for text, want := range map[string]string{"{\n\"name\": }": Manifest + ":2", `{"name":"a"}`: "pluginType", ``: Manifest, `[]`: "name"} {
		if _, err := New(write(text), Options{}).Load(t.Context(), &sourcetest.Host{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: error = %v", text, err)
		}
	}
}

func TestPython3StandsInForPython(t *testing.T) {
	dir, bin := writePlugin(t, `"entryPoint":{"command":"python main.js"}`, `ok(1)`), t.TempDir()
	if err := os.Symlink(testenv.Node(t), filepath.Join(bin, "python3")); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", bin)
	p := load(t, dir)
	sourcetest.WantData(t, p.Call("run", `{}`), `1`)
	if warnings := p.Host.Logs.Lines(); len(warnings) != 1 || !strings.Contains(warnings[0], "python3") {
		t.Errorf("warnings = %q", warnings)
	}
}

func TestARefusedWriteSaysHowToAllowIt(t *testing.T) {
	dir := writePlugin(t, "", `fs.writeFileSync("mine", ""); fs.writeFileSync(JSON.parse(stdin).path, ""); ok(1)`)
	p := sourcetest.Load(t, New(dir, Options{Confine: func(id, dir string) *process.Confinement {
		return &process.Confinement{Tool: id, Write: []string{dir}}
	}}))
	if !p.Tool.Confined {
		t.Skip(p.Tool.Isolation)
	}
	sourcetest.WantData(t, p.Call("run", `{"path":"inside"}`), `1`)
	sourcetest.WantFailure(t, p.Call("run", `{"path":"../outside"}`), registry.CodeToolError, "tct.yaml")
}
