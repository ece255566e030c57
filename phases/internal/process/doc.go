// Package process runs other programs so that none of their children outlives them
// (on Windows, only when they are cancelled).
package process
