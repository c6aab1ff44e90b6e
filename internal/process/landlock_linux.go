package process

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"
)

// The system calls are made here because the Landlock library restricts every thread, and so the tester too.
const (
	fileRights   = unix.LANDLOCK_ACCESS_FS_WRITE_FILE | unix.LANDLOCK_ACCESS_FS_TRUNCATE
	deviceRights = unix.LANDLOCK_ACCESS_FS_MAKE_CHAR | unix.LANDLOCK_ACCESS_FS_MAKE_BLOCK
	folderRights = fileRights | unix.LANDLOCK_ACCESS_FS_REFER |
		unix.LANDLOCK_ACCESS_FS_REMOVE_DIR | unix.LANDLOCK_ACCESS_FS_REMOVE_FILE |
		unix.LANDLOCK_ACCESS_FS_MAKE_DIR | unix.LANDLOCK_ACCESS_FS_MAKE_REG | unix.LANDLOCK_ACCESS_FS_MAKE_SYM |
		unix.LANDLOCK_ACCESS_FS_MAKE_SOCK | unix.LANDLOCK_ACCESS_FS_MAKE_FIFO
)

// landlockVersion is 0 where the kernel has no Landlock, or has it turned off.
var landlockVersion = sync.OnceValue(func() int {
	version, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION)
	if errno != 0 {
		return 0
	}
	return int(version)
})

// launch starts cmd from a thread that has been restricted for it. The child inherits the restriction.
func (c *Confinement) launch(cmd *exec.Cmd, temp string) error {
	if c == nil || landlockVersion() == 0 {
		return cmd.Start()
	}
	rules, err := newRuleset()
	if err != nil {
		return err
	}
	defer unix.Close(rules.fd)
	protected := c.protected()
	for _, path := range slices.Concat(c.Write, []string{temp, os.DevNull}) {
		path = resolve(path)
		if slices.ContainsFunc(protected, func(root string) bool { return within(path, root) }) {
			continue
		}
		if err := rules.allowExcept(path, protected); err != nil {
			return err
		}
	}
	return onDisposableThread(func() error {
		if err := rules.restrictThread(); err != nil {
			return err
		}
		return cmd.Start()
	})
}

// onDisposableThread runs work on a thread that ends with it. Go makes no new thread from a locked one.
func onDisposableThread(work func() error) error {
	result := make(chan error, 1)
	go func() {
		runtime.LockOSThread()
		if unix.Gettid() != os.Getpid() {
			result <- work()
			return
		}
		// The main thread never ends. Holding it sends the work to another.
		defer runtime.UnlockOSThread()
		result <- onDisposableThread(work)
	}()
	return <-result
}

type ruleset struct {
	fd int
	// handled has the rights that are refused unless a rule grants them.
	handled uint64
}

func newRuleset() (ruleset, error) {
	attributes := unix.LandlockRulesetAttr{Handled_access_fs: folderRights | deviceRights}
	if landlockVersion() < landlockTruncate {
		attributes.Handled_access_fs &^= unix.LANDLOCK_ACCESS_FS_TRUNCATE
	}
	if landlockVersion() < landlockRename {
		attributes.Handled_access_fs &^= unix.LANDLOCK_ACCESS_FS_REFER
	}
	fd, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, uintptr(unsafe.Pointer(&attributes)), unsafe.Sizeof(attributes), 0)
	if errno != 0 {
		return ruleset{}, os.NewSyscallError("landlock_create_ruleset", errno)
	}
	return ruleset{int(fd), attributes.Handled_access_fs}, nil
}

// allowExcept allows path. A rule covers all below it and has no exceptions, so a folder
// that holds something protected is allowed entry by entry.
func (r ruleset) allowExcept(path string, protected []string) error {
	if firstWithin(protected, path) == "" {
		return r.allow(path)
	}
	if slices.Contains(protected, path) {
		return nil
	}
	entries, _ := os.ReadDir(path) // what cannot be listed stays read-only
	for _, entry := range entries {
		if err := r.allowExcept(filepath.Join(path, entry.Name()), protected); err != nil {
			return err
		}
	}
	return nil
}

// allow follows no link, and leaves read-only a path that cannot be opened.
func (r ruleset) allow(path string) error {
	fd, err := unix.Open(path, unix.O_PATH|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil
	}
	defer unix.Close(fd)
	var stat unix.Stat_t
	if err := unix.Fstat(fd, &stat); err != nil {
		return os.NewSyscallError("fstat", err)
	}
	rule := unix.LandlockPathBeneathAttr{Allowed_access: fileRights & r.handled, Parent_fd: int32(fd)}
	if stat.Mode&unix.S_IFMT == unix.S_IFDIR {
		rule.Allowed_access = folderRights & r.handled
	}
	if _, _, errno := unix.Syscall6(unix.SYS_LANDLOCK_ADD_RULE, uintptr(r.fd), unix.LANDLOCK_RULE_PATH_BENEATH,
		uintptr(unsafe.Pointer(&rule)), 0, 0, 0); errno != 0 {
		return fmt.Errorf("allow writes to %s: %w", path, errno)
	}
	return nil
}

func (r ruleset) restrictThread() error {
	// Until this thread ends it shares the child's domain, so Landlock alone would let the child trace it.
	if err := unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0); err != nil {
		return os.NewSyscallError("prctl", err)
	}
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return os.NewSyscallError("prctl", err)
	}
	if _, _, errno := unix.Syscall(unix.SYS_LANDLOCK_RESTRICT_SELF, uintptr(r.fd), 0, 0); errno != 0 {
		return os.NewSyscallError("landlock_restrict_self", errno)
	}
	return nil
}
