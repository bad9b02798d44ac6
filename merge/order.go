package merge

import (
	"github.com/ptxsort/ptxsort/internal/call"
	cpumerge "github.com/ptxsort/ptxsort/internal/cpu/merge"
	"github.com/ptxsort/ptxsort/internal/engine"
	"github.com/ptxsort/ptxsort/internal/keybits"
	"github.com/ptxsort/ptxsort/module"
)

// An Order is a comparison function together with its GPU kernels. The directive
//
//	//go:generate go tool gen-ptx -compare byScore
//
// declares byScoreOrder, for a func byScore(a, b T) int. T holds no pointers, and
// has at most 1024 bytes. Goroutines and engines share an Order freely.
type Order[T any] struct {
	compare func(a, b T) int
	family  *engine.Family
}

// NewOrder is for the code that gen-ptx generates. The family must hold the kernels
// that it built from compare.
func NewOrder[T any](compare func(a, b T) int, family *module.Family) *Order[T] {
	if family == nil {
		return nil // which every call refuses
	}
	return &Order[T]{compare, (*engine.Family)(family)}
}

// An ordering is an Order, or the natural order of numbers, without its type. The
// zero one stands for a nil Order.
type ordering struct {
	comparison call.Comparison
	family     *engine.Family
	bits       keybits.Order // of numbers
}

func (o *Order[T]) untyped() ordering {
	if o == nil || o.compare == nil {
		return ordering{}
	}
	return ordering{comparison: cpumerge.Func[T](o.compare), family: o.family}
}

func byFunc[T any](compare func(a, b T) int) ordering { return (&Order[T]{compare: compare}).untyped() }

func natural[K Key]() ordering {
	return ordering{comparison: cpumerge.Natural[K]{}, bits: keybits.Of[K]()}
}
