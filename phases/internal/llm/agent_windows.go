package llm

import (
	"os/exec"
	"strconv"
)

// runTree runs a program. Cancelling it ends its children too.
func runTree(cmd *exec.Cmd) error {
	cmd.Cancel = func() error { return exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(cmd.Process.Pid)).Run() }
	return cmd.Run()
}
