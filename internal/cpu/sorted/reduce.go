package cpusorted

import (
	"context"
	"math"
	"sort"

	"github.com/ptxsort/ptxsort/internal/call"
	"github.com/ptxsort/ptxsort/internal/cpu/segments"
	"github.com/ptxsort/ptxsort/internal/keybits"
	"github.com/ptxsort/ptxsort/internal/parallel"
)

// These decide the order in which floats are added, as they do in ptx/reduce/tuning.cuh.
const (
	serialBelow = 32   // a shorter list is added from left to right
	chunk       = 1024 // and a longer one than this in chunks
)

// Reduce writes the call's Reduction of each segment of its Keys.
func Reduce(ctx context.Context, a *call.Args) error {
	return reducers[a.Order.Kind][a.Order.Bytes](ctx, a)
}

// reducers has an instance for each kind and size of value.
var reducers = [...][9]func(context.Context, *call.Args) error{
	keybits.Unsigned: {1: reduce[uint8], 2: reduce[uint16], 4: reduce[uint32], 8: reduce[uint64]},
	keybits.Signed:   {1: reduce[int8], 2: reduce[int16], 4: reduce[int32], 8: reduce[int64]},
	keybits.Float:    {4: reduce[float32], 8: reduce[float64]},
}

// A fold sets results[i] from the values between offsets[i] and offsets[i+1].
type fold[V keybits.Number] func(results, values []V, offsets []int)

func reduce[V keybits.Number](ctx context.Context, a *call.Args) error {
	values, results, offsets := call.Elements[V](a.Keys.Array), call.Elements[V](a.Result.Array), segments.Of(a)
	f := [...]fold[V]{call.Sum: sums[V], call.Min: minima[V], call.Max: maxima[V]}[a.Reduction]

	// Parts have equal shares of the values and the segments together.
	weight := func(segment int) int { return segment + offsets.At(segment) - offsets.At(0) }
	total := weight(offsets.Count())
	s := share(total, scanGrain)
	defer s.Close()
	long := make([]int, s.parts) // 1 + a part's last segment, if that is worth all the workers
	err := s.each(ctx, func(part int) {
		lo, hi := parallel.Part(total, s.parts, part)
		first := sort.Search(offsets.Count(), func(i int) bool { return weight(i) >= lo })
		end := sort.Search(offsets.Count(), func(i int) bool { return weight(i) >= hi })
		if first < end && offsets.Length(end-1) > max(2*(hi-lo), 4*scanGrain) {
			long[part] = end
			end--
		}
		var room [batch + 1]int
		for ; first < end; first += batch {
			n := min(batch, end-first)
			f(results[first:first+n], values, offsets.Load(room[:n+1], first))
		}
	})
	for _, end := range long {
		if end > 0 && err == nil {
			err = f.together(ctx, s, results[end-1:end], values[offsets.At(end-1):offsets.At(end)])
		}
	}
	return err
}

// together folds one long segment on all cores: its chunks, and then their results.
func (f fold[V]) together(ctx context.Context, s sharing, result, values []V) error {
	partials := make([]V, (len(values)+chunk-1)/chunk)
	err := s.each(ctx, func(part int) {
		var offsets [2]int
		for i, end := parallel.Part(len(partials), s.parts, part); i < end; i++ {
			offsets = [2]int{i * chunk, min((i+1)*chunk, len(values))}
			f(partials[i:i+1], values, offsets[:])
		}
	})
	f(result, partials, []int{0, len(partials)})
	return err
}

func sums[V keybits.Number](results, values []V, offsets []int) {
	for i := range results {
		var total V
		if segment := values[offsets[i]:offsets[i+1]]; len(segment) < serialBelow {
			for _, x := range segment {
				total += x
			}
		} else {
			total = sum(segment)
		}
		results[i] = canonical(total)
	}
}

// sum adds in the order that sorted.Sum documents.
func sum[V keybits.Number](values []V) V {
	if len(values) > chunk {
		return sumChunks(values)
	}
	var a, b, c, d, e, f, g, h V
	if len(values) < serialBelow {
		for _, x := range values {
			a += x
		}
		return a
	}
	for ; len(values) >= 8; values = values[8:] {
		a, b, c, d, e, f, g, h = a+values[0], b+values[1], c+values[2], d+values[3], e+values[4], f+values[5], g+values[6], h+values[7]
	}
	s := [8]V{a, b, c, d, e, f, g, h}
	for i, x := range values {
		s[i] += x
	}
	return ((s[0] + s[1]) + (s[2] + s[3])) + ((s[4] + s[5]) + (s[6] + s[7]))
}

// sumChunks takes the last level of chunks first, so that it needs no list of all their sums.
func sumChunks[V keybits.Number](values []V) V {
	span := chunk
	for span <= (len(values)-1)/chunk {
		span *= chunk
	}
	var partials [chunk]V
	n := 0
	for ; len(values) > 0; n++ {
		some := values[:min(span, len(values))]
		partials[n], values = sum(some), values[len(some):]
	}
	return sum(partials[:n])
}

func minima[V keybits.Number](results, values []V, offsets []int) {
	_, greatest := extremes[V]()
	for i := range results {
		a, b, rest := greatest, greatest, values[offsets[i]:offsets[i+1]]
		for ; len(rest) >= 4; rest = rest[4:] {
			a, b = min(a, min(rest[0], rest[1])), min(b, min(rest[2], rest[3]))
		}
		for _, x := range rest {
			a = min(a, x)
		}
		results[i] = canonical(min(a, b))
	}
}

func maxima[V keybits.Number](results, values []V, offsets []int) {
	least, _ := extremes[V]()
	for i := range results {
		a, b, rest := least, least, values[offsets[i]:offsets[i+1]]
		for ; len(rest) >= 4; rest = rest[4:] {
			a, b = max(a, max(rest[0], rest[1])), max(b, max(rest[2], rest[3]))
		}
		for _, x := range rest {
			a = max(a, x)
		}
		results[i] = canonical(max(a, b))
	}
}

// extremes returns the ends of a type's range, which for floats are the infinities.
func extremes[V keybits.Number]() (least, greatest V) {
	switch o := keybits.Of[V](); o.Kind {
	case keybits.Unsigned:
		return 0, V(o.Mask())
	case keybits.Signed:
		return V(o.Sign()), V(o.Sign() - 1)
	default:
		return V(math.Inf(-1)), V(math.Inf(1))
	}
}

// canonical replaces any NaN with the quiet one that has no payload.
func canonical[V keybits.Number](x V) V {
	if x != x { //nolint:gocritic // the test for a NaN, which compiles to nothing for integers
		return V(math.Float64frombits(0x7FF8 << 48))
	}
	return x
}
