package engine

import (
	"errors"
	"fmt"
)

// The sentinels of package module, which documents them.
var (
	ErrInvalid     = errors.New("invalid argument")
	ErrNoGPU       = errors.New("no usable GPU")
	ErrOutOfMemory = errors.New("out of memory")
	ErrDeviceLost  = errors.New("GPU lost until the process restarts")
	ErrClosed      = errors.New("closed")
	ErrWriteBack   = errors.New("write-back failed, so the output is incomplete")
)

// ErrTooLarge marks the ErrOutOfMemory of a call that would not fit on the device
// even alone. Its operands are untouched.
var ErrTooLarge = errors.New("too large for the GPU")

// tooLarge makes a lack of memory match ErrTooLarge too.
func tooLarge(err error) error {
	if errors.Is(err, ErrOutOfMemory) {
		return fmt.Errorf("%w: %w", ErrTooLarge, err)
	}
	return err
}

// Invalidf returns an error that matches ErrInvalid.
func Invalidf(format string, args ...any) error {
	return fmt.Errorf("%w: %w", ErrInvalid, fmt.Errorf(format, args...))
}

// Named puts the name of the failed operation before err, unless that is nil.
func Named(operation string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", operation, err)
}

func closedError(what string) error { return fmt.Errorf("%s is %w", what, ErrClosed) }
