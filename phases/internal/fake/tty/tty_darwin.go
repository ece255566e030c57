package tty

import "golang.org/x/sys/unix"

const getState = unix.TIOCGETA
