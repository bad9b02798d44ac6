package op

import (
	"reflect"
	"unsafe"

	"github.com/ptxsort/ptxsort/internal/call"
	"github.com/ptxsort/ptxsort/internal/cpu/gather"
	"github.com/ptxsort/ptxsort/internal/engine"
	"github.com/ptxsort/ptxsort/module"
)

// Slice returns a slice as an operand, which still needs a name and an access.
func Slice[T any](s []T) call.Operand { return operandOf[T](engine.ArrayOf(s)) }

// New returns a result of n elements as an operand. [Call.Run] allocates *result, but
// not for a call that it refuses, or that is already cancelled.
func New[T any](result *[]T, n int) call.Operand {
	o := operandOf[T](engine.Array{Len: n})
	o.Into = unsafe.Pointer(result)
	return o
}

// Buffer is [Slice] for a buffer. [Call.Run] refuses a nil one.
func Buffer[T any](b *module.Buffer[T]) call.Operand { return operandOf[T](engine.Untyped(b).Array()) }

func operandOf[T any](a engine.Array) call.Operand {
	t := reflect.TypeFor[T]()
	return call.Operand{Operand: engine.Operand{Array: a, Size: int(t.Size())}, Element: gather.Element[T]{}, Pointers: engine.HasPointers(t)}
}

// Count returns an operand that says only how many elements o has, and where.
func Count(o call.Operand) call.Operand {
	o.Size, o.Pointers = 0, false
	return In(o.Name, o)
}

// In names an operand that is only read.
func In(name string, o call.Operand) call.Operand { return as(name, engine.Read, o) }

// Out names an operand that is only written.
func Out(name string, o call.Operand) call.Operand { return as(name, engine.Write, o) }

// InOut names an operand that is changed in place.
func InOut(name string, o call.Operand) call.Operand { return as(name, engine.ReadWrite, o) }

func as(name string, access engine.Access, o call.Operand) call.Operand {
	o.Name, o.Access = name, access
	return o
}
