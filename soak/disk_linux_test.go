package soak

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"tct/internal/tasks"
)

const diskFull = "disk is full"

// smallDisk puts the data folder on a tmpfs, and returns functions that fill it and free it.
func smallDisk(p project) (fill, free func()) {
	data, ballast := p.path("data"), p.path("data/ballast")
	const bytes = 8 << 20
	check(p.t, os.Mkdir(data, 0o700))
	if err := unix.Mount("tmpfs", data, "tmpfs", 0, fmt.Sprint("size=", bytes)); err != nil {
		p.t.Skipf("mounting a tmpfs is not allowed here: %v", err)
	}
	p.t.Cleanup(func() { check(p.t, unix.Unmount(data, unix.MNT_DETACH)) })
	fill = func() {
		if err := os.WriteFile(ballast, make([]byte, bytes), 0o600); !errors.Is(err, unix.ENOSPC) {
			p.t.Fatalf("filling the disk: %v", err)
		}
	}
	return fill, func() { check(p.t, os.Remove(ballast)) }
}

func TestAFullDisk(t *testing.T) {
	t.Run("tmpfs", func(t *testing.T) {
		p := newProject(t, nil)
		fill, free := smallDisk(p)
		outlastFullDisk(p.start(), fill, free)
		fill()
		wantRefusal(t, p.command(), diskFull)
		free()
		p.start().settle()
	})
	t.Run("file size limit", func(t *testing.T) {
		s := newProject(t, nil).start()
		var usual unix.Rlimit
		check(t, unix.Getrlimit(unix.RLIMIT_FSIZE, &usual))
		limit := func(bytes uint64) {
			check(t, unix.Prlimit(s.cmd.Process.Pid, unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: bytes, Max: usual.Max}, nil))
		}
		outlastFullDisk(s, func() { limit(1) }, func() { limit(usual.Cur) })
	})
}

func outlastFullDisk(s *server, fill, free func()) {
	t := s.t
	const message = `{"message": "hello"}`
	earlier, done, endless, ending := s.signIn(), s.submit("echo", message), s.sleep(600), s.sleep(1.5)
	s.await(done, tasks.Completed)
	s.await(ending, tasks.Running)
	fill()

	for action, got := range map[string]answer{
		"a task":       s.call("echo", message, true),
		"a keyed call": s.call("echo", message, false, "Idempotency-Key", "refused"),
		"a cancel":     s.send("POST", "/api/tasks/"+endless+"/cancel", ""),
		"a removal":    s.send("DELETE", "/api/tasks/"+done, ""),
	} {
		if got.status < http.StatusBadRequest || !strings.Contains(got.body, diskFull) {
			t.Errorf("%s on a full disk got %v", action, got)
		}
	}
	if got := s.call("echo", message, false); !got.result().Success {
		t.Errorf("a plain call, which needs no row, got %v", got)
	}
	for _, session := range []string{earlier, s.signIn()} {
		for _, path := range []string{"/tools", "/sandbox", "/tasks?task=" + done, "/history", "/suites", "/api/tasks"} {
			s.want("GET", path, s.browser(session)...)
		}
	}
	s.await(ending, tasks.Failed)
	if got := s.task(ending).Message; !strings.Contains(got, diskFull) {
		t.Errorf("a task whose outcome was not stored says %q", got)
	}

	free()
	if got := s.call("echo", message, false, "Idempotency-Key", "refused"); !got.result().Success {
		t.Errorf("the key of a refused call got %v", got)
	}
	s.want("POST", "/api/tasks/"+endless+"/cancel")
	s.await(s.submit("echo", message), tasks.Completed)
	check(t, s.stop(syscall.SIGTERM))
	s.wantIntact()
	if got := fmt.Sprint(s.query(`SELECT status FROM tasks ORDER BY seq`)); got != "[completed cancelled failed completed]" {
		t.Errorf("the stored tasks are %s", got)
	}
}

func TestAnUnwritableFolderIsNamed(t *testing.T) {
	p := newProject(t, nil)
	check(t, os.Mkdir(p.path("data"), 0o555))
	cmd := p.command()
	if os.Getuid() == 0 { // root may write anywhere
		const nobody = 65534
		cmd.SysProcAttr.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
		check(t, errors.Join(os.Chmod(filepath.Dir(program), 0o755), os.Chmod(filepath.Dir(p.dir), 0o755)))
	}
	wantRefusal(t, cmd, p.path("data/tct.lock")+": permission denied")
}
