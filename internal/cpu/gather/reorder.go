package gather

import (
	"context"
	"slices"

	"github.com/ptxsort/ptxsort/internal/call"
	"github.com/ptxsort/ptxsort/internal/cpu/scratch"
	"github.com/ptxsort/ptxsort/internal/engine"
	"github.com/ptxsort/ptxsort/internal/parallel"
)

// Reorder is [Permute] that can be cancelled. It gathers into copies, and stores those
// only if ctx is not done by then. So after an error, which is the context's, nothing has
// moved. But operands with runs, which are outputs, are then partly written.
func Reorder[I Position](ctx context.Context, operands []call.Operand, index []I) (err error) {
	if len(index) < 2*grain {
		if err = ctx.Err(); err == nil {
			Permute(operands, index)
		}
		return err
	}
	var staged []func(store bool)
	for i := 0; i < len(operands) && ctx.Err() == nil; i++ {
		switch o := &operands[i]; index := any(index).(type) {
		case []uint32:
			staged = append(staged, o.Stage32(ctx, o, index))
		case []uint64:
			staged = append(staged, o.Stage64(ctx, o, index))
		}
	}
	err = ctx.Err()
	for _, end := range staged {
		end(err == nil)
	}
	return err
}

// Stage32 is a step of [Reorder].
func (Element[T]) Stage32(ctx context.Context, o *call.Operand, index []uint32) func(bool) {
	return stage[T](ctx, o, index)
}

// Stage64 is a step of [Reorder].
func (Element[T]) Stage64(ctx context.Context, o *call.Operand, index []uint64) func(bool) {
	return stage[T](ctx, o, index)
}

func stage[T any, I Position](ctx context.Context, o *call.Operand, index []I) func(store bool) {
	elements := call.Elements[T](o.Array)
	gathered, memory := scratch.Of[T](o.SourceLen(), o.Pointers)
	if len(o.Runs) > 0 {
		defer memory.Release()
		concatenate(ctx, gathered, o.Runs)
		Into(ctx, elements, gathered, index)
		return func(bool) {}
	}
	Into(ctx, gathered, elements, index)
	return func(store bool) {
		if store {
			Copy(elements, gathered)
		}
		memory.Release()
	}
}

// concatenate lays the runs end to end in dst, unless ctx is done on return.
func concatenate[T any](ctx context.Context, dst []T, runs []engine.Array) {
	const stint = 1 << 20 // elements between looks at the context
	for _, run := range runs {
		for part := range slices.Chunk(call.Elements[T](run), stint) {
			if ctx.Err() != nil {
				return
			}
			Copy(dst, part)
			dst = dst[len(part):]
		}
	}
}

// Into sets each dst[i] to src[index[i]], unless ctx is done on return.
func Into[T any, I Position](ctx context.Context, dst, src []T, index []I) {
	n := len(index)
	if n < 2*grain {
		take(dst, src, index)
		return
	}
	tasks := n / (grain / 4)
	parallel.Tasks(parallel.Workers(n, grain), tasks, func(_, task int) {
		if lo, hi := parallel.Part(n, tasks, task); ctx.Err() == nil {
			take(dst[lo:hi], src, index[lo:hi])
		}
	})
}

// maxCycled is the most elements that are permuted without a copy. Beyond the cache,
// each step of a cycle would wait for memory.
const maxCycled = 1 << 14

// followCycles sets each s[i] to what was at index[i].
func followCycles[T any, I Position](s []T, index []I) {
	done, memory := scratch.Get[bool](len(s))
	defer memory.Release()
	clear(done)
	for first := range s {
		if done[first] {
			continue
		}
		held, at := s[first], first
		for from := int(index[at]); from != first; at, from = from, int(index[from]) {
			s[at], done[from] = s[from], true
		}
		s[at] = held
	}
}
