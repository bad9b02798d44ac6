package table

import (
	"errors"
	"fmt"
	"io/fs"

	"github.com/ptxsort/ptxsort/internal/engine"
)

// A refusal matches engine.ErrInvalid without saying so: a file is no argument.
type refusal struct{ error }

func (r refusal) Unwrap() []error { return []error{r.error, engine.ErrInvalid} }

// Refusef returns an error about an input that no second try would mend.
func Refusef(format string, args ...any) error { return refusal{fmt.Errorf(format, args...)} }

// Damagedf refuses an input that breaks its format.
func Damagedf(format string, args ...any) error { return Refusef("damaged: "+format, args...) }

// Damage takes a decoder's error for damage, unless it is nil or says what it is.
func Damage(err error) error {
	if _, system := errors.AsType[*fs.PathError](err); err == nil || system || errors.Is(err, engine.ErrInvalid) || errors.Is(err, engine.ErrOutOfMemory) {
		return err
	}
	return Damagedf("%w", err)
}

// Recover turns a panic into an error, when deferred. Decoders panic on some damage.
func Recover(err *error) {
	if cause := recover(); cause != nil {
		*err = Damagedf("%v", cause)
	}
}

// An InputError says which input, counting from 0, an error is about.
type InputError struct {
	Input int
	Err   error
}

func (e *InputError) Error() string { return e.Err.Error() }
func (e *InputError) Unwrap() error { return e.Err }
