package bench

import (
	"os/exec"
	"strings"
	"testing"
	"time"

	"tct/internal/app"
	"tct/internal/document"
	"tct/internal/process"
	"tct/internal/sandbox"
	"tct/internal/testenv"
)

// BenchmarkPlugin calls a VCP plugin through the sandbox and starts it directly, in turn, so that drift hits both alike.
func BenchmarkPlugin(b *testing.B) {
	testenv.Node(b)
	for name, line := range map[string]string{"node": "node main.js", "shell": "sh main.sh"} {
		b.Run(name, func(b *testing.B) {
			dir := testenv.WriteFiles(b, b.TempDir(), map[string]string{
				"plugin-manifest.json": `{"name": "Echo", "pluginType": "synchronous", "entryPoint": {"command": "` + line + `"}, "communication": {"protocol": "stdio"}}`,
				"main.js":              `console.log('{"status":"success","result":' + require("fs").readFileSync(0) + "}")`,
				"main.sh":              `read -r input; echo "{\"status\":\"success\",\"result\":$input}"`,
			})
			a := newApp(b, app.Config{Tools: []string{dir}})
			arguments := document.NewObject(document.Pair("text", document.NewString("hi")))
			input, argv := arguments.String(), strings.Fields(line)
			var through, direct time.Duration
			for b.Loop() {
				began := time.Now()
				result, err := a.Sandbox.Run(b.Context(), sandbox.Request{Name: "Echo", Arguments: arguments})
				if err != nil || string(result.Data) != input {
					b.Fatalf("through the sandbox: %s, %v", document.Marshal(result), err)
				}
				through, began = through+time.Since(began), time.Now()
				cmd := exec.Command(argv[0], argv[1:]...)
				cmd.Dir, cmd.Env, cmd.Stdin = dir, process.BaseEnv().List(), strings.NewReader(input)
				if output, err := cmd.Output(); err != nil || !strings.Contains(string(output), input) {
					b.Fatalf("directly: %s, %v", output, err)
				}
				direct += time.Since(began)
			}
			for unit, total := range map[string]time.Duration{"sandbox-ms": through, "direct-ms": direct, "added-ms": through - direct} {
				b.ReportMetric(total.Seconds()*1000/float64(b.N), unit)
			}
			b.ReportMetric(0, "ns/op") // it would be the sum of both calls
		})
	}
}
