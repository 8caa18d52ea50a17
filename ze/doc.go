// Package ze is a thin binding to oneAPI Level Zero.
//
// It opens libze_loader.so.1 on first use, so a program starts on a machine
// without it, and [Devices] returns an error that says what is missing.
//
// # Lifetimes
//
// Everything made from a [Context] belongs to it, and closing an object closes
// what was made from it, so one deferred [Context.Close] is enough. Close is safe
// on nil and safe twice. Using a closed object, or submitting a list that
// refers to one, returns [ErrClosed]. The garbage collector frees nothing.
// Level Zero does not track work in flight: wait for it before closing, resetting or
// submitting again anything that it uses.
//
// # Ordering
//
// Commands in a list only start in order. Put a [Recorder.Barrier] or an [Event]
// between a command and one that needs its result, or ask for an in-order list.
//
// # Old and new stacks
//
// A program built on any headers from 1.8 on uses whatever the loader and the driver have when it runs.
// What an old stack may lack is a [Feature]: using it there returns [ErrUnsupportedFeature].
//
// # Raw handles
//
// Each object's Handle method serves calls that the binding does not wrap. Make those from cgo, linked
// with -lze_loader, which is the library that the binding opens. The binding still owns the handle, and does not
// see what such a call refers to or changes.
//
// # Concurrency
//
// A [List] serves one goroutine at a time, and nothing may be closed while
// another goroutine uses it. All else is safe for concurrent use.
//
// # Signals
//
// Some drivers install signal handlers without SA_ONSTACK, which turns a Go nil
// dereference into a fatal error. The binding adds the flag after each call known to do that.
package ze
