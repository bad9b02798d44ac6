// Package cpusorted is the CPU back end of package sorted. A result of unknown length
// takes two passes on all cores: the first counts each part's share, so that the second
// can write it in its place. Keys arrive untyped.
package cpusorted

import (
	"context"
	"math"
	"unsafe"

	"github.com/ptxsort/ptxsort/internal/call"
	"github.com/ptxsort/ptxsort/internal/keybits"
	"github.com/ptxsort/ptxsort/internal/parallel"
)

// An instance is the calls on keys of one width, which are floats or are not.
type instance interface {
	groups(context.Context, *call.Args) error
	until(context.Context, *call.Args) error
	combine(context.Context, *call.Args) error
	search(context.Context, *call.Args) error
	join(context.Context, *call.Args) error
}

func instanceFor(o keybits.Order) instance {
	switch isFloat := o.Kind.IsFloat(); {
	case o.Bytes == 1:
		return orderOf[uint8, integer](o)
	case o.Bytes == 2 && isFloat:
		return orderOf[uint16, float](o)
	case o.Bytes == 2:
		return orderOf[uint16, integer](o)
	case o.Bytes == 4 && isFloat:
		return orderOf[uint32, float](o)
	case o.Bytes == 4:
		return orderOf[uint32, integer](o)
	case isFloat:
		return orderOf[uint64, float](o)
	default:
		return orderOf[uint64, integer](o)
	}
}

// These differ in size, so that the compiler makes an instance for each, and no loop
// tests which it has.
type (
	floatness interface{ integer | float }
	integer   [0]byte
	float     [1]byte
)

// An order ranks keys as [keybits.Ranker] does, but gives keys that tie one rank.
type order[W keybits.Word, F floatness] struct{ flip, infinity W }

func orderOf[W keybits.Word, F floatness](o keybits.Order) order[W, F] {
	r := order[W, F]{infinity: W(o.Sign() - 1 - o.Mantissa())}
	if o.Kind != keybits.Unsigned {
		r.flip = W(o.Sign())
	}
	if o.Descending {
		r.flip = ^r.flip
	}
	return r
}

// rank turns a float into a signed integer, by negating the magnitude of a negative one.
func (o order[W, F]) rank(key W) W {
	if unsafe.Sizeof(*new(F)) > 0 {
		magnitude, negative := key<<1>>1, -(key >> (8*unsafe.Sizeof(key) - 1))
		if key = magnitude ^ negative - negative; magnitude > o.infinity {
			key = ^(^W(0) >> 1)
		}
	}
	return key ^ o.flip
}

// bit compiles to no branch.
func bit(b bool) int {
	if b {
		return 1
	}
	return 0
}

// A sharing cuts work into parts, which its team takes in turn. It must be closed.
type sharing struct {
	*parallel.Team
	parts int
}

// share gives each worker at least grain of n elements. Several parts for each even out
// their speeds, and bound the wait for a cancellation.
func share(n, grain int) sharing {
	const partsPerWorker, longestPart = 3, 1 << 22
	workers := parallel.Workers(n, grain)
	if workers == 1 {
		return sharing{nil, 1 + n/longestPart}
	}
	return sharing{parallel.NewTeam(workers), max(partsPerWorker*workers, n/longestPart)}
}

// each calls work for each part, unless ctx is done.
func (s sharing) each(ctx context.Context, work func(part int)) error {
	s.Tasks(s.parts, func(_, part int) {
		if ctx.Err() == nil {
			work(part)
		}
	})
	return ctx.Err()
}

// count is the first pass. It gives the results their length and their memory, and
// returns where each part's begin, and then where the last one's end.
func (s sharing) count(ctx context.Context, a *call.Args, count func(part int) int) ([]int, error) {
	begins := make([]int, s.parts+1)
	if err := s.each(ctx, func(part int) { begins[part+1] = count(part) }); err != nil {
		return nil, err
	}
	for part := range s.parts {
		begins[part+1] = addSaturating(begins[part], begins[part+1])
	}
	if err := a.Admit(begins[s.parts]); err != nil {
		return nil, err
	}
	a.Allocate()
	return begins, nil
}

func addSaturating(a, b int) int { return a + min(b, math.MaxInt-a) }

// batch is how many integers are converted at a time, to or from an operand's type.
const batch = 256

// store writes base + from[i] to element at + i of an operand of any integers.
func store[T uint8 | int](to *call.Operand, at, base int, from []T) {
	switch to.Size {
	case 1:
		storeAs(call.Elements[uint8](to.Array)[at:], base, from)
	case 2:
		storeAs(call.Elements[uint16](to.Array)[at:], base, from)
	case 4:
		storeAs(call.Elements[uint32](to.Array)[at:], base, from)
	default:
		storeAs(call.Elements[uint64](to.Array)[at:], base, from)
	}
}

func storeAs[W keybits.Word, T uint8 | int](to []W, base int, from []T) {
	to = to[:len(from)]
	for i, x := range from {
		to[i] = W(base + int(x))
	}
}
