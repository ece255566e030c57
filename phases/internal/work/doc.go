// Package work holds the values that phases hand to each other. Unlike those of
// package schema, none is printed or stored, so a field may be added or removed freely.
package work
