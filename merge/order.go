package merge

import (
	"github.com/ptxsort/ptxsort/internal/cpumerge"
	"github.com/ptxsort/ptxsort/internal/engine"
	"github.com/ptxsort/ptxsort/internal/kernels"
	"github.com/ptxsort/ptxsort/internal/keybits"
	"github.com/ptxsort/ptxsort/module"
)

func init() { engine.WarmWith(kernels.MergeFamilies...) }

// An Order is a comparison function together with its GPU kernels. The directive
//
//	//go:generate go tool gen-ptx -compare byScore
//
// declares byScoreOrder, for a func byScore(a, b T) int. T holds no pointers, and
// has at most 1024 bytes. Goroutines and engines share an Order freely.
type Order[T any] struct {
	cpu func(descending bool) cpumerge.Order[T] // nil if there is no comparison
	gpu deviceOrder
}

// NewOrder is for the code that gen-ptx generates. The family must hold the kernels
// that it built from compare.
func NewOrder[T any](compare func(a, b T) int, family *module.Family) *Order[T] {
	if family == nil {
		return nil // which every call refuses
	}
	order := cpuOrder(compare)
	order.gpu.family = (*engine.Family)(family)
	return order
}

func cpuOrder[T any](compare func(a, b T) int) *Order[T] {
	if compare == nil {
		return &Order[T]{}
	}
	return &Order[T]{cpu: func(descending bool) cpumerge.Order[T] { return cpumerge.Func(compare, descending) }}
}

var kinds = [...]kernels.MergeKind{
	keybits.Unsigned: kernels.MergeKindUnsigned,
	keybits.Signed:   kernels.MergeKindSigned,
	keybits.Float:    kernels.MergeKindFloat,
}

func natural[K Key]() *Order[K] {
	return &Order[K]{cpumerge.Natural[K], deviceOrder{builtin: true, kind: kinds[keybits.Of[K]().Kind]}}
}

// A deviceOrder names an order's kernels. The zero value is an order without any.
type deviceOrder struct {
	family  *engine.Family // generated
	builtin bool
	kind    kernels.MergeKind // of a built-in order's keys
}

// kernelFormat is the newest formatVersion of ptx/merge/pass.cuh that the plan can launch.
const kernelFormat = 1

func (o deviceOrder) load(e *engine.Engine, elementBytes int) (*kernels.Merge, error) {
	if o.builtin {
		return kernels.LoadMerge(e, 8*elementBytes)
	}
	loaded, err := o.family.Load(e)
	switch k := (*kernels.Merge)(loaded); {
	case err != nil:
		return nil, err
	case k.Format() > kernelFormat:
		return nil, engine.Invalidf("the order's kernels have format %d, and this library knows only up to %d: "+
			"update ptxsort, or run go generate with this version", k.Format(), kernelFormat)
	case k.Format() < 1 || k.ElementBytes() != elementBytes:
		return nil, engine.Invalidf("the order's kernels do not compare elements of %d bytes: run go generate", elementBytes)
	default:
		return k, nil
	}
}
