package process

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"

	"tct/internal/diag"
)

// Shell prepares a command line for cmd.exe. The line must come from a file, never from a call.
func Shell(dir, line string, env Env) *exec.Cmd {
	cmd := prepare(dir, []string{"cmd.exe"}, env)
	interpret(cmd, line)
	return cmd
}

func interpret(cmd *exec.Cmd, line string) {
	cmd.Path = cmp.Or(os.Getenv("ComSpec"), filepath.Join(os.Getenv("SystemRoot"), "System32", "cmd.exe"))
	cmd.SysProcAttr = &syscall.SysProcAttr{CmdLine: `cmd.exe /d /e:on /v:off /s /c "` + line + `"`}
}

// adaptScript runs a batch file such as npx.cmd, whose arguments cmd.exe would otherwise read as commands.
func adaptScript(cmd *exec.Cmd) {
	if extension := strings.ToLower(filepath.Ext(cmd.Path)); extension != ".cmd" && extension != ".bat" {
		return
	}
	words := []string{batchWord(cmd.Path)}
	for _, argument := range cmd.Args[1:] {
		if strings.ContainsAny(argument, "\r\n") {
			cmd.Err = diag.T("an argument of the batch file %s cannot hold a line break", "批处理文件 %s 的参数不能包含换行", cmd.Path)
		}
		words = append(words, batchWord(argument))
	}
	interpret(cmd, strings.Join(words, " "))
}

// batchWord quotes a word. A quote is doubled, so that cmd.exe never leaves the quoted state, and
// a percent sign is followed by an empty expansion, so that it starts no variable.
func batchWord(word string) string {
	if word != "" && !strings.ContainsAny(word, " \t\"%!^&|<>(),;=") {
		return word
	}
	pieces := strings.Split(strings.ReplaceAll(word, "%", "%%cd:~,%"), `"`)
	for i, piece := range pieces {
		pieces[i] += piece[len(strings.TrimRight(piece, `\`)):] // backslashes before a quote are doubled
	}
	return `"` + strings.Join(pieces, `""`) + `"`
}
