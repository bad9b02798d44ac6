package radix

import (
	"context"
	"math"
	"slices"

	cpuradix "github.com/ptxsort/ptxsort/internal/cpu/radix"
	"github.com/ptxsort/ptxsort/internal/engine"
	"github.com/ptxsort/ptxsort/internal/keybits"
	"github.com/ptxsort/ptxsort/internal/progress"
	"github.com/ptxsort/ptxsort/module"
)

// The fewest host keys that an automatic engine sends to the GPU. They are about
// where an H100 overtakes its host, as the benchmark's gpu cases show.
const (
	sortThreshold    = 7_000
	argsortThreshold = 2_700
)

// usualColumns is how many value arrays a call can have without allocating.
const usualColumns = 4

// A request is one call, without its type parameters. Its value arrays are
// passed beside it, so that they can stay on the stack.
type request struct {
	op      engine.Op
	order   keybits.Order
	keys    *engine.Buffer
	index   *engine.Buffer  // of an argsort
	offsets offsetArray     // of Segments
	report  func(float64)   // of Progress
	meter   *progress.Meter // what report is told of
}

// A column is an array of values.
type column struct {
	buffer *engine.Buffer
	mover  cpuradix.Mover
}

func newRequest[K Key](name string, keys *module.Buffer[K]) request {
	return request{
		op:    engine.Op{Name: name, N: keys.Len(), Threshold: sortThreshold},
		order: keybits.Of[K](),
		keys:  engine.Untyped(keys),
	}
}

func columnOf[V any](values *module.Buffer[V]) column {
	return column{engine.Untyped(values), cpuradix.MoverOf[V]()}
}

func (c column) hasPointers() bool { return c.buffer.HasPointers() }

// sort checks and runs a sort in place.
func (r *request) sort(ctx context.Context, options []Option, values ...column) error {
	columns, err := r.apply(options, append(make([]column, 0, usualColumns), values...))
	if err != nil {
		return err
	}
	for i, c := range columns {
		if err := r.checkLength(columnName(i), c.buffer); err != nil {
			return err
		}
	}
	r.order.ByBits = r.order.Kind == keybits.Float && len(columns) == 0
	if r.order.Lo == r.order.Hi {
		r.op.N = 0 // nothing moves
	}
	if r.report != nil {
		return r.watch(ctx, slices.Clone(columns))
	}
	return r.dispatch(ctx, columns)
}

// watch is dispatch with reports of progress. It takes a copy of the request,
// which would otherwise move to the heap in every call.
func (r request) watch(ctx context.Context, columns []column) error {
	if err := engine.Check(r.op, r.operands(nil, columns)); err != nil {
		return err
	}
	if ctx == nil {
		return r.invalid("the context is nil")
	}
	return progress.Watch(ctx, 2*r.op.N, r.report, func(ctx context.Context, meter *progress.Meter) error {
		r.meter = meter
		return r.dispatch(ctx, columns)
	})
}

// dispatch runs a request whose options and lengths are checked.
func (r *request) dispatch(ctx context.Context, columns []column) error {
	switch {
	case !slices.ContainsFunc(columns, column.hasPointers):
		return r.run(ctx, columns)
	case uint64(r.op.N) <= math.MaxUint32:
		return sortWithPointers[uint32](ctx, r, columns)
	default:
		return sortWithPointers[uint64](ctx, r, columns)
	}
}

// argsort checks and runs an argsort into an index of the given type.
func (r *request) argsort(ctx context.Context, options []Option, index *engine.Buffer, indexType keybits.Order) error {
	columns, err := r.apply(options, nil)
	switch {
	case err != nil:
		return err
	case len(columns) > 0:
		return r.invalid("option Values does not apply, because an argsort moves nothing")
	case index == nil:
		return r.invalid("index is nil")
	}
	if err := r.checkLength("index", index); err != nil {
		return err
	}
	if err := r.checkIndexType(index, indexType); err != nil {
		return err
	}
	r.index, r.op.Threshold = index, argsortThreshold
	if r.report != nil {
		return r.watch(ctx, nil)
	}
	return r.run(ctx, nil)
}

func (r *request) checkIndexType(index *engine.Buffer, indexType keybits.Order) error {
	greatest := indexType.Mask()
	if indexType.Kind == keybits.Signed {
		greatest /= 2
	}
	if r.op.N > 0 && uint64(r.op.N-1) > greatest {
		return r.invalid("an index of %v cannot hold the positions of %d keys", index.Type(), r.op.N)
	}
	return nil
}

// checkLength leaves nil buffers for the engine to refuse.
func (r *request) checkLength(name string, b *engine.Buffer) error {
	if b == nil || r.keys == nil || b.Len() == r.keys.Len() {
		return nil
	}
	return r.invalid("lengths differ: keys has %d elements, and %s has %d", r.keys.Len(), name, b.Len())
}

func (r *request) invalid(format string, args ...any) error {
	return engine.Named(r.op.Name, engine.Invalidf(format, args...))
}
