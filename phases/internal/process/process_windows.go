package process

import (
	"context"
	"os/exec"
	"strconv"
	"syscall"
)

// Run runs a program. Cancelling it ends its children too.
func Run(cmd *exec.Cmd) error {
	cmd.Cancel = func() error { return exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(cmd.Process.Pid)).Run() }
	return cmd.Run()
}

// Shell prepares a command line for the system's shell, which does its own unquoting.
func Shell(ctx context.Context, line string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "cmd")
	cmd.SysProcAttr = &syscall.SysProcAttr{CmdLine: `cmd /d /s /c "` + line + `"`}
	return cmd
}
