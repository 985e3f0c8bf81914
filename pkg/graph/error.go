package graph

import "fmt"

// Error describes an expression that cannot be built, such as a sum of mismatched shapes.
type Error struct{ error }

func (e *Error) Unwrap() error { return e.error }

// Refuse panics with an [*Error]. A function that builds expressions calls it on bad arguments.
func Refuse(format string, args ...any) {
	panic(&Error{fmt.Errorf(format, args...)})
}

// Catch turns a panic with an [*Error] into the error *err. It must be deferred. Other panics continue.
func Catch(err *error) {
	switch cause := recover().(type) {
	case nil:
	case *Error:
		*err = cause
	default:
		panic(cause)
	}
}
