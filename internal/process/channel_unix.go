//go:build unix

package process

import (
	"net"
	"os"
	"os/exec"
	"strconv"
	"syscall"
)

// StartWithChannel is [Start] with a private two-way channel, apart from the standard streams that
// the child's own children share. The child's last argument says where to find it: the number of a
// file descriptor or, on Windows, the name of a pipe.
func StartWithChannel(cmd *exec.Cmd, c *Confinement) (*Process, net.Conn, error) {
	ours, theirs, err := socketPair()
	if err != nil {
		return nil, nil, err
	}
	defer ours.Close()
	defer theirs.Close()
	channel, err := net.FileConn(ours)
	if err != nil {
		return nil, nil, err
	}
	cmd.Args = append(cmd.Args, strconv.Itoa(3+len(cmd.ExtraFiles)))
	cmd.ExtraFiles = append(cmd.ExtraFiles, theirs)
	p, err := Start(cmd, c)
	if err != nil {
		channel.Close()
		return nil, nil, err
	}
	return p, channel, nil
}

func socketPair() (ours, theirs *os.File, err error) {
	// The lock keeps a concurrent fork from inheriting the pair.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	pair, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err != nil {
		return nil, nil, os.NewSyscallError("socketpair", err)
	}
	syscall.CloseOnExec(pair[0])
	syscall.CloseOnExec(pair[1])
	return os.NewFile(uintptr(pair[0]), "channel"), os.NewFile(uintptr(pair[1]), "channel"), nil
}
