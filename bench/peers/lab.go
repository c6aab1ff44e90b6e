//go:build unix

package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"
)

const (
	token = "bench-token"
	// patience is how long one group may take.
	patience = 5 * time.Minute
)

// peerSettings turn off what a peer does besides the work: reporting usage, opening a browser, asking the keychain and logging.
var peerSettings = []string{
	"MCP_AUTO_OPEN_ENABLED=false", "MCP_INSPECTOR_SECRET_STORE=memory", "MCP_INSPECTOR_API_TOKEN=" + token,
	"PROMPTFOO_DISABLE_TELEMETRY=1", "PROMPTFOO_DISABLE_UPDATE=1", "PROMPTFOO_DISABLE_DEBUG_LOG=1", "PROMPTFOO_DISABLE_ERROR_LOG=1",
}

// A lab is a scratch folder, which is home and working directory to the programs that one group runs.
type lab struct {
	ctx             context.Context
	dir, tct, peers string
	running         sync.WaitGroup
}

func inLab(ctx context.Context, tct, peers string, measure func(*lab) ([]row, error)) ([]row, error) {
	dir, err := os.MkdirTemp("", "tct-peers-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	ctx, cancel := context.WithTimeout(ctx, patience)
	l := &lab{ctx: ctx, dir: dir, tct: tct, peers: peers}
	defer l.running.Wait()
	defer cancel()
	return measure(l)
}

func (l *lab) write(files map[string]string) error {
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(l.dir, name), []byte(content), 0o644); err != nil {
			return err
		}
	}
	return nil
}

// peer returns the path of a peer's program.
func (l *lab) peer(folder, program string) string {
	return filepath.Join(l.peers, folder, "node_modules", ".bin", program)
}

// command prepares a program that is killed, with its children, when the lab closes.
// Arguments before the program set variables, as in a shell.
func (l *lab) command(argv ...string) *exec.Cmd {
	program := slices.IndexFunc(argv, func(arg string) bool { return filepath.IsAbs(arg) || !strings.Contains(arg, "=") })
	cmd := exec.CommandContext(l.ctx, argv[program], argv[program+1:]...)
	cmd.Dir = l.dir
	cmd.Env = slices.Concat([]string{"PATH=" + os.Getenv("PATH"), "HOME=" + l.dir}, peerSettings, argv[:program])
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	cmd.WaitDelay = time.Second
	return cmd
}

// timed runs a program, which must succeed and print a match of want. It gives milliseconds and peak MiB.
func (l *lab) timed(want string, argv ...string) trial {
	pattern := regexp.MustCompile(want)
	return func() ([]float64, error) {
		cmd, start := l.command(argv...), time.Now()
		output, err := cmd.CombinedOutput()
		elapsed := millisecondsSince(start)
		if err != nil || !pattern.Match(output) {
			return nil, errors.Join(fmt.Errorf("%s should print %s, and printed:\n%.2000s", cmd, want, output), err)
		}
		peak := float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) / 1024
		if runtime.GOOS == "darwin" {
			peak /= 1024 // it counts bytes
		}
		return []float64{elapsed, peak}, nil
	}
}

// A server is a program that listens on a loopback port.
type server struct {
	url  string
	pid  int
	stop func()
	// launch is the milliseconds from its start to its first answer.
	launch float64
}

// serve starts a program with a free port in place of {port}, and waits until a GET of path answers with want.
func (l *lab) serve(path, want string, argv ...string) (*server, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	address, port := listener.Addr().String(), strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
	_ = listener.Close()
	for i := range argv {
		argv[i] = strings.ReplaceAll(argv[i], "{port}", port)
	}
	var output strings.Builder
	cmd, ended, start := l.command(argv...), make(chan struct{}), time.Now()
	cmd.Stderr = &output
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	l.running.Go(func() {
		_ = cmd.Wait()
		close(ended)
	})
	s := &server{url: "http://" + address, pid: cmd.Process.Pid, stop: func() {
		_ = cmd.Cancel()
		<-ended
	}}
	for {
		_, err := s.ask(l.ctx, path, "", want)
		if !errors.Is(err, syscall.ECONNREFUSED) {
			s.launch = millisecondsSince(start)
			return s, err
		}
		select {
		case <-ended:
			return nil, fmt.Errorf("%s ended:\n%s", cmd, &output)
		case <-time.After(time.Millisecond):
		}
	}
}

// ask gets path, or posts body to it if there is one, and checks that the answer is 200 and holds want.
func (s *server) ask(ctx context.Context, path, body, want string) ([]byte, error) {
	method := http.MethodGet
	if body != "" {
		method = http.MethodPost
	}
	request, err := http.NewRequestWithContext(ctx, method, s.url+path, strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+token)
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if err == nil && (response.StatusCode != http.StatusOK || !strings.Contains(string(answer), want)) {
		err = fmt.Errorf("%s %s should answer %s, and answered %s: %.300s", method, request.URL, want, response.Status, answer)
	}
	return answer, err
}

func (l *lab) dashboard(flags ...string) (*server, error) {
	return l.serve("/tools", "data-tool", append([]string{l.tct, "serve", "--listen", "127.0.0.1:{port}", "--token", token}, flags...)...)
}
