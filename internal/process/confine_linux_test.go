package process

import (
	"context"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"testing"

	"tct/internal/source/sourcetest"
	"tct/internal/testenv"
)

// project makes a tool that may write to the whole of a project, in which the tester's own files lie.
func project(t *testing.T) (c *Confinement, root string) {
	t.Helper()
	root = testenv.WriteFiles(t, t.TempDir(), map[string]string{
		"outside/file": "old", "app/tct.yaml": "old", "app/.tct/db": "old", "app/notes": "old", "app/tool/a/file": "old",
	})
	app := filepath.Join(root, "app")
	if err := os.Symlink("../outside", filepath.Join(app, "link")); err != nil {
		t.Fatal(err)
	}
	c = &Confinement{Tool: "mine", Write: []string{app}, Protect: []string{app + "/tct.yaml", app + "/.tct", app + "/later.json"}}
	if text, confined := c.Describe(); !confined {
		t.Skip(text)
	}
	return c, root
}

func shell(t *testing.T, c *Confinement, dir, line string) Result {
	t.Helper()
	result, err := Run(t.Context(), Shell(dir, line, nil), Job{Confinement: c})
	if err != nil {
		t.Error(err)
	}
	return result
}

func TestWrites(t *testing.T) {
	for line, allowed := range map[string]bool{
		`echo x >new && mkdir b && mv a/file b/ && ln b/file a/again && rm -r a b`: true,
		`echo x >/dev/null && echo x >/dev/stdout && echo x >/dev/stderr`:          true,
		`f=$(mktemp) && echo x >"$f" && mv "$f" here`:                              true,
		`echo x >../notes && cat ../tct.yaml ../../outside/file`:                   true,
		`echo x >../../outside/new`:                                                false,
		`sh -c 'rm ../../outside/file'`:                                            false,
		`echo x >../link/file`:                                                     false,
		`echo x >>../tct.yaml`:                                                     false,
		`echo x >new && mv new ../tct.yaml`:                                        false,
		`ln ../tct.yaml alias`:                                                     false,
		`ln -s ../tct.yaml alias && echo x >alias`:                                 false,
		`echo x >../.tct/db`:                                                       false,
		`mv ../.tct here`:                                                          false,
		`echo x >../later.json`:                                                    false,
	} {
		c, root := project(t)
		result := shell(t, c, root+"/app/tool", line)
		if result.Success != allowed || c.Explain(result.Stderr).IsZero() != allowed {
			t.Errorf("%s: %s, %q; want allowed = %t", line, result.State, result.Stderr, allowed)
		}
	}
}

func TestExplain(t *testing.T) {
	c, root := project(t)
	for output, want := range map[string]string{
		"EACCES: permission denied, open '" + root + "/outside/a/b'":        "`policy: {mine: {write: [" + root + "/outside]}}`",
		"sh: 1: cannot create " + root + "/app/tct.yaml: Permission denied": "no tool may change it",
		"PermissionError: [Errno 13] Permission denied: '../new'":           "directly in " + root + "/app;",
	} {
		if got := c.Explain(output).EN; !strings.Contains(got, want) {
			t.Errorf("%q gave %q, want %q", output, got, want)
		}
	}
}

func TestTempFolderIsPrivateAndRemoved(t *testing.T) {
	c, root := project(t)
	temp := string(shell(t, c, root, `touch "$TMPDIR/x" && printf %s "$TMPDIR"`).Stdout)
	if temp == "" || exists(temp) {
		t.Errorf("the temp folder %q was not usable, or is left", temp)
	}
}

func TestTesterStaysUnrestricted(t *testing.T) {
	c, root := project(t)
	var working sync.WaitGroup
	for i := range 40 {
		working.Go(func() {
			if shell(t, c, root, "echo x >outside/file").Success || !shell(t, nil, root, "echo x >outside/free").Success {
				t.Error("a child had the confinement of another")
			}
			runtime.LockOSThread() // so that many threads are tried
			if err := os.WriteFile(root+"/outside/"+strconv.Itoa(i), nil, 0o600); err != nil {
				t.Error(err)
			}
		})
	}
	working.Wait()
	// A restricted thread has given up new privileges, which shows in its status.
	parent, _ := os.ReadFile("/proc/" + strconv.Itoa(os.Getppid()) + "/status")
	if !strings.Contains(string(parent), "NoNewPrivs:\t0") {
		return
	}
	sourcetest.Eventually(t, "no restricted thread is left", func() bool {
		threads, _ := filepath.Glob("/proc/self/task/*/status")
		for _, thread := range threads {
			if status, _ := os.ReadFile(thread); strings.Contains(string(status), "NoNewPrivs:\t1") {
				return false
			}
		}
		return len(threads) > 0
	})
}

func TestDetachedDescendantsEnd(t *testing.T) {
	const detach = `setsid sleep 100 >/dev/null 2>&1 & echo $! >&2; `
	for range 20 {
		sourcetest.WantEnded(t, shell(t, nil, "", detach+"sleep 0.001").Stderr)
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	result, _ := Run(ctx, Shell("", `setsid sh -c 'echo $$ >&2; exec sleep 100' & wait`, nil), Job{Log: func(string) { cancel() }})
	sourcetest.WantEnded(t, result.Stderr)
}

func TestProgramIsFoundByTheChildsPath(t *testing.T) {
	dir := testenv.WriteFiles(t, t.TempDir(), map[string]string{"bin/mine": "#!/bin/sh\necho $1"})
	if err := os.Chmod(dir+"/bin/mine", 0o700); err != nil {
		t.Fatal(err)
	}
	for name, found := range map[string]bool{"mine": true, "./bin/mine": true, "sh": false} {
		result, err := Run(t.Context(), Command(dir, []string{name, "$HOME;"}, Env{"PATH": "bin"}), Job{})
		if (err == nil) != found || found && string(result.Stdout) != "$HOME;\n" {
			t.Errorf("%s printed %q, %v", name, result.Stdout, err)
		}
	}
}
