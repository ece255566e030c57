// Package schema holds the types that cross phases, the replies that models
// must give, and the JSON schemas generated from both. It does no I/O.
//
// Like every package of this module it is not an API: only the command line,
// the JSON it prints and the files it stores are kept compatible.
package schema

//go:generate go run ./generate json
