//go:build !cgo

package chnative

// The compiler's complaint about this line is the message.
const _ int = "chnative needs cgo: install a C compiler, and set CGO_ENABLED=1"
