// Package fault sorts errors into the classes that a door turns into an exit
// code or a status, so that no caller has to read an error's text.
package fault

import (
	"errors"
	"fmt"
)

// A Class says who has to act on an error.
type Class int

const (
	// ClassOutside means that something dojo relies on failed: git, an agent,
	// a model, the database. An error with no class counts as one of these.
	ClassOutside Class = iota
	// ClassInput means bad usage, input, id or configuration.
	ClassInput
	// ClassRefused means that the request was understood and the answer is no.
	ClassRefused
)

// An Error has a class, and a one-word code that scripts may depend on.
type Error struct {
	Class Class
	Code  string
	Err   error
}

func (e *Error) Error() string { return e.Err.Error() }
func (e *Error) Unwrap() error { return e.Err }

// Input reports bad usage, input or configuration. It formats like [fmt.Errorf].
func Input(code, format string, args ...any) error {
	return &Error{ClassInput, code, fmt.Errorf(format, args...)}
}

// Outside reports the failure of something that dojo relies on.
func Outside(code, format string, args ...any) error {
	return &Error{ClassOutside, code, fmt.Errorf(format, args...)}
}

// Refused reports that the answer is no.
func Refused(code, format string, args ...any) error {
	return &Error{ClassRefused, code, fmt.Errorf(format, args...)}
}

// Of returns the class and code of err.
func Of(err error) (Class, string) {
	if e, ok := errors.AsType[*Error](err); ok {
		return e.Class, e.Code
	}
	return ClassOutside, "failed"
}

// HasCode reports whether err is an [Error] with the given code.
func HasCode(err error, code string) bool {
	e, ok := errors.AsType[*Error](err)
	return ok && e.Code == code
}

// HasClass reports whether err is an [Error] of the given class.
func HasClass(err error, class Class) bool {
	e, ok := errors.AsType[*Error](err)
	return ok && e.Class == class
}
