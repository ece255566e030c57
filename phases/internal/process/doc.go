// Package process runs other programs so that none of their children outlives them.
package process
