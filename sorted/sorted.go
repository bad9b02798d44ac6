package sorted

import (
	"context"
	"math"

	"github.com/ptxsort/ptxsort/internal/call"
	cpusorted "github.com/ptxsort/ptxsort/internal/cpu/sorted"
	"github.com/ptxsort/ptxsort/internal/engine"
	"github.com/ptxsort/ptxsort/internal/keybits"
	"github.com/ptxsort/ptxsort/internal/op"
)

// Integer is any integer type.
type Integer interface {
	~int | ~int8 | ~int16 | ~int32 | ~int64 |
		~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~uintptr
}

// Number is any type that can be a key, or a value to reduce.
type Number interface {
	Integer | ~float32 | ~float64
}

// The options of every call on keys, and of those with two inputs.
const (
	oneInput  = op.Descending | op.Halves | op.Length | op.ForBuffers
	twoInputs = oneInput | op.OtherLength
)

// begin starts a call with its first input.
func begin(o *op.Operation, name, input string, keys call.Operand) *op.Call {
	c := o.Begin(name)
	c.Keys, c.Order, c.K = op.In(input, keys), keybits.OfType(keys.Type()), math.MaxInt
	return c
}

// newCount is the count of a call on slices.
func newCount() call.Operand { return op.Slice(make([]int, 1)) }

// run applies the options to a call that has its operands, and runs it.
func run(ctx context.Context, c *op.Call, options []Option) error {
	for i := range options {
		c.Apply(&options[i].option)
	}
	return c.Run(ctx)
}

// returned returns a slice that a call has made, or nil after an error.
func returned[T any](result *[]T, err error) ([]T, error) {
	if err != nil {
		return nil, err
	}
	return *result, nil
}

// checkHolds requires that an operand of integers can hold a position.
func checkHolds(o *call.Operand, position int) error {
	if position > 0 && uint64(position) > o.Greatest() {
		return engine.Invalidf("%s has the type %v, which cannot hold the position %d", o.Name, o.Type(), position)
	}
	return nil
}

// A shortcut is open to slices with a few keys.
type shortcut[K Number] struct {
	op.Shortcut
	cpusorted.Few[K]
}

// begin reports whether the call, on n keys, may take the shortcut.
func (s *shortcut[K]) begin(ctx context.Context, o *op.Operation, n int, options []Option) bool {
	if n == 0 || n > op.MaxShortcut {
		return false
	}
	for i := range options {
		s.Apply(&options[i].option)
	}
	s.Few.Descending = s.Shortcut.Descending()
	return s.Begin(ctx, o)
}
