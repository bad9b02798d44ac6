//nolint:unused // the linter does not follow calls through a generic interface
package merge

import (
	cpumerge "github.com/ptxsort/ptxsort/internal/cpu/merge"
	"github.com/ptxsort/ptxsort/internal/engine"
	"github.com/ptxsort/ptxsort/internal/gpu/kernels"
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
	compare func(a, b T) int
	family  *engine.Family // nil for SortFunc
}

// NewOrder is for the code that gen-ptx generates. The family must hold the kernels
// that it built from compare.
func NewOrder[T any](compare func(a, b T) int, family *module.Family) *Order[T] {
	if family == nil {
		return nil // which every call refuses
	}
	return &Order[T]{compare, (*engine.Family)(family)}
}

// An ordering is an Order, or the natural order of numbers.
type ordering[T any] interface {
	valid() bool
	onCPU(descending bool) cpumerge.Order[T]
	onGPU() deviceOrder
}

func (o *Order[T]) valid() bool { return o != nil && o.compare != nil }

func (o *Order[T]) onCPU(descending bool) cpumerge.Order[T] {
	return cpumerge.Func(o.compare, descending)
}

func (o *Order[T]) onGPU() deviceOrder { return deviceOrder{family: o.family} }

type natural[K Key] struct{}

func (natural[K]) valid() bool { return true }

func (natural[K]) onCPU(descending bool) cpumerge.Order[K] { return cpumerge.Natural[K](descending) }

func (natural[K]) onGPU() deviceOrder {
	return deviceOrder{builtin: true, kind: kinds[keybits.Of[K]().Kind]}
}

var kinds = [...]kernels.MergeKind{
	keybits.Unsigned: kernels.MergeKindUnsigned,
	keybits.Signed:   kernels.MergeKindSigned,
	keybits.Float:    kernels.MergeKindFloat,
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
