package cli

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){
		"tct": func() { os.Exit(Run(context.Background(), os.Args[1:], os.Stdin, os.Stdout, os.Stderr)) },
	})
}

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(env *testscript.Env) error {
			env.Setenv("GORACE", "atexit_sleep_ms=0")
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits},
	})
}

// exits is the script command "exits CODE PROGRAM ARGS...".
func exits(ts *testscript.TestScript, _ bool, args []string) {
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); !ok || strconv.Itoa(exit.ExitCode()) != args[0] {
		ts.Fatalf("got %v, want exit status %s", err, args[0])
	}
}

func TestServeIsTheDefaultAndPrintsItsURL(t *testing.T) {
	t.Chdir(t.TempDir())
	t.Setenv("TCT_TOKEN", "a b")
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	printed, stdout := io.Pipe()
	code := make(chan int, 1)
	go func() {
		defer stdout.Close()
		code <- Run(ctx, []string{"--listen", "127.0.0.1:0"}, nil, stdout, t.Output())
	}()
	line, err := bufio.NewReader(printed).ReadString('\n')
	if !regexp.MustCompile(`http://127\.0\.0\.1:\d+/\?token=a\+b\n`).MatchString(line) {
		t.Errorf("printed %q, %v", line, err)
	}
	stop()
	if got := <-code; got != exitOK {
		t.Errorf("exit status %d", got)
	}
	if _, err := os.Stat(".tct/.gitignore"); err != nil {
		t.Error(err)
	}
}
