package process

import (
	"os/exec"
	"path/filepath"
	"strings"

	"tct/internal/diag"
)

// Command prepares argv, which is not empty, to run in dir with env; nil means [BaseEnv]. The program is
// found by the child's own PATH, or from dir if its name holds a slash. If it is missing, [Start] says so.
func Command(dir string, argv []string, env Env) *exec.Cmd {
	cmd := prepare(dir, argv, env)
	if cmd.Path, cmd.Err = findProgram(dir, argv[0], orBase(env)); cmd.Err == nil {
		adaptScript(cmd)
	}
	return cmd
}

func prepare(dir string, argv []string, env Env) *exec.Cmd {
	return &exec.Cmd{Path: argv[0], Args: append([]string(nil), argv...), Dir: dir, Env: orBase(env).List()}
}

func orBase(env Env) Env {
	if env == nil {
		return BaseEnv()
	}
	return env
}

func findProgram(dir, name string, env Env) (string, error) {
	if filepath.Base(name) != name {
		return runnable(dir, name)
	}
	path, _ := env.Lookup("PATH")
	for _, folder := range filepath.SplitList(path) {
		if found, err := runnable(dir, filepath.Join(folder, name)); err == nil {
			return found, nil
		}
	}
	if found, err := runnable(dir, name); err == nil {
		return found, nil
	}
	return "", diag.T("there is no program %q on PATH", "PATH 中没有程序 %q", strings.TrimSpace(name))
}

// runnable returns the absolute path of a program, with the extension that PATHEXT gives it on Windows.
func runnable(dir, path string) (string, error) {
	if !filepath.IsAbs(path) {
		var err error
		if path, err = filepath.Abs(filepath.Join(dir, path)); err != nil {
			return "", err
		}
	}
	return exec.LookPath(path)
}
