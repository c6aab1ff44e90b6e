package bench

import (
	"os/exec"
	"strings"
	"testing"

	"tct/internal/process"
	"tct/internal/testenv"
)

// BenchmarkPlugin calls a VCP plugin through the sandbox and starts it directly.
func BenchmarkPlugin(b *testing.B) {
	const arguments = `{"text":"hi"}`
	testenv.Node(b)
	for name, line := range map[string]string{"node": "node main.js", "shell": "sh main.sh"} {
		b.Run(name, func(b *testing.B) {
			dir := testenv.WriteFiles(b, b.TempDir(), map[string]string{
				"plugin-manifest.json": `{"name": "mirror", "pluginType": "synchronous", "entryPoint": {"command": "` + line + `"}, "communication": {"protocol": "stdio"}}`,
				"main.js":              `console.log('{"status":"success","result":' + require("fs").readFileSync(0) + "}")`,
				"main.sh":              `read -r input; echo "{\"status\":\"success\",\"result\":$input}"`,
			})
			argv := strings.Fields(line)
			besideFolder(b, dir, arguments, func() (string, error) {
				cmd := exec.Command(argv[0], argv[1:]...)
				cmd.Dir, cmd.Env, cmd.Stdin = dir, process.BaseEnv().List(), strings.NewReader(arguments)
				output, err := cmd.Output()
				return string(output), err
			})
		})
	}
}
