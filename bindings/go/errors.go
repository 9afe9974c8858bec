// Package chnative is a ClickHouse client on libchnative, and the database/sql driver "chnative".
//
// Select and InsertRows move structs. Beneath them a result is blocks, whose columns lend typed slices of the
// library's own memory. A call that waits parks its goroutine in Go's poller, so it holds no OS thread.
package chnative

// #cgo pkg-config: chnative
// #include <chnative/chnative.h>
import "C"

import (
	"fmt"
	"strings"
	"unsafe"
)

// Error is a failure in the library or on the server.
type Error struct {
	// Status is the name of a CHN_ERR_ constant, such as "CHN_ERR_TIMEOUT".
	Status string
	// Message names the cause, and holds no secret.
	Message string
	// Code is the server's error code, or 0 if it sent no exception.
	Code int
	// CodeName is that code's name, such as "UNKNOWN_TABLE", if it is known.
	CodeName string
	// ConnectionAlive says that the connection can take another operation.
	ConnectionAlive bool
	// RetrySafe says that the operation is known to have had no effect.
	RetrySafe bool
	// Transient says that the cause tends to pass, so that a later attempt may succeed.
	Transient bool

	ended error // the context's, if that cancelled the operation
}

func (e *Error) Error() string { return e.Message }

// Unwrap returns the context's error if the end of the context is the cause.
func (e *Error) Unwrap() error { return e.ended }

type errorOut = **C.chn_error

// call makes one call to the library, and takes over its error.
func call(function func(errorOut) C.chn_status) (C.chn_status, error) {
	var failure *C.chn_error
	status := function(&failure)
	if failure == nil {
		return status, nil
	}
	defer C.chn_error_free(failure)
	codeName := ""
	if C.chn_error_exception_count(failure) != 0 {
		codeName = C.GoString(C.chn_exception_code_name(C.chn_error_exception_code(failure, 0)))
	}
	return status, &Error{
		Status:          C.GoString(C.chn_status_name(status)),
		Message:         C.GoString(C.chn_error_message(failure)),
		Code:            int(C.chn_error_exception_code(failure, 0)),
		CodeName:        codeName,
		ConnectionAlive: C.chn_error_connection_alive(failure) != 0,
		RetrySafe:       C.chn_error_retry_safe(failure) != 0,
		Transient:       C.chn_error_transient(failure) != 0,
	}
}

func check(function func(errorOut) C.chn_status) error {
	_, err := call(function)
	return err
}

// textData is for text that goes with its size.
func textData(text string) *C.char {
	return (*C.char)(unsafe.Pointer(unsafe.StringData(text)))
}

// terminated is for text that ends at a NUL.
func terminated(text, what string) (*C.char, error) {
	if strings.IndexByte(text, 0) >= 0 {
		return nil, fmt.Errorf("%s holds a NUL", what)
	}
	return textData(text + "\x00"), nil
}

func sizedText(get func(size *C.size_t) *C.char) string {
	var size C.size_t
	text := get(&size)
	return string(unsafe.Slice((*byte)(unsafe.Pointer(text)), size))
}
