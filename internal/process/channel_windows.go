package process

import (
	"crypto/rand"
	"net"
	"os/exec"

	"github.com/Microsoft/go-winio"
)

// StartWithChannel is [Start] with a private two-way channel: a pipe, named in the child's last argument.
// It waits until the child has connected or ended.
func StartWithChannel(cmd *exec.Cmd, c *Confinement) (*Process, net.Conn, error) {
	name := `\\.\pipe\tct-` + rand.Text()
	listener, err := winio.ListenPipe(name, nil)
	if err != nil {
		return nil, nil, err
	}
	defer listener.Close()
	cmd.Args = append(cmd.Args, name)
	p, err := Start(cmd, c)
	if err != nil {
		return nil, nil, err
	}
	go func() {
		<-p.Done()
		listener.Close()
	}()
	channel, err := listener.Accept()
	if err != nil {
		p.Kill()
		return nil, nil, err
	}
	return p, channel, nil
}
