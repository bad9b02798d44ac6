package cpusorted

import (
	"context"
	"sync/atomic"

	"github.com/ptxsort/ptxsort/internal/call"
	"github.com/ptxsort/ptxsort/internal/keybits"
	"github.com/ptxsort/ptxsort/internal/parallel"
)

// scanGrain is the fewest elements that repay a goroutine that only reads them.
const scanGrain = 1 << 14

// Groups finds the first key of each group of equal keys, and any ResultOffsets.
func Groups(ctx context.Context, a *call.Args) error {
	return instanceFor(a.Order).groups(ctx, a)
}

// stretch is how many keys are examined at a time.
const stretch = 128

func (o order[W, F]) groups(ctx context.Context, a *call.Args) error {
	keys, offsets := call.Elements[W](a.Keys.Array), &a.ResultOffsets
	s := share(len(keys), scanGrain)
	defer s.Close()
	eachStretch := func(part int, visit func(begin int, some []W, last W)) {
		for begin, end := parallel.Part(len(keys), s.parts, part); begin < end; begin += stretch {
			last := ^o.rank(keys[0])
			if begin > 0 {
				last = o.rank(keys[begin-1])
			}
			// Sorted keys that end as they began are all equal.
			if some := keys[begin:min(begin+stretch, end)]; begin == 0 || o.rank(some[len(some)-1]) != last {
				visit(begin, some, last)
			}
		}
	}
	begins, err := s.count(ctx, a, func(part int) (n int) {
		eachStretch(part, func(_ int, some []W, last W) { n += countHeads(some, last, o) })
		return n
	})
	if err != nil {
		return err
	}
	return s.each(ctx, func(part int) {
		var room [stretch]uint8
		at := begins[part]
		eachStretch(part, func(begin int, some []W, last W) {
			heads := room[:findHeads(&room, some, last, o)]
			distinct := call.Elements[W](a.Result.Array)[at:][:len(heads)]
			for i, head := range heads {
				distinct[i] = some[head]
			}
			if offsets.Given() {
				store(offsets, at, begin, heads)
			}
			at += len(heads)
		})
		if offsets.Given() {
			lo, hi := parallel.Part(offsets.Len-a.Result.Len, s.parts, part)
			for i := lo; i < hi; i++ {
				offsets.Set(a.Result.Len+i, len(keys))
			}
		}
	})
}

// countHeads counts the keys whose rank differs from the last one's. Inlined, it would
// compete with its caller for registers.
//
//go:noinline
func countHeads[W keybits.Word, F floatness](keys []W, last W, o order[W, F]) (n int) {
	for _, key := range keys {
		rank := o.rank(key)
		n, last = n+bit(rank != last), rank
	}
	return n
}

// findHeads is countHeads that also lists the positions of those keys.
//
//go:noinline
func findHeads[W keybits.Word, F floatness](heads *[stretch]uint8, keys []W, last W, o order[W, F]) (n int) {
	_ = heads[0] // the one check for nil
	for i, key := range keys {
		rank := o.rank(key)
		heads[uint(n)%stretch] = uint8(i)
		n += bit(rank != last)
		last = rank
	}
	return n
}

// Until sets the Count to the position of the first key that goes before its
// predecessor, or to the number of keys.
func Until(ctx context.Context, a *call.Args) error {
	return instanceFor(a.Order).until(ctx, a)
}

func (o order[W, F]) until(ctx context.Context, a *call.Args) error {
	const glance = 1024 // keys in no order seldom pass so many, and then wake no other core
	keys := call.Elements[W](a.Keys.Array)
	if n := findDescent(keys[:min(len(keys), glance)], o); n < glance {
		return a.Admit(n)
	}
	var first atomic.Int64
	first.Store(int64(len(keys)))
	s := share(len(keys), scanGrain)
	defer s.Close()
	err := s.each(ctx, func(part int) {
		begin, end := parallel.Part(len(keys), s.parts, part)
		if begin = max(begin-1, 0); int64(begin) >= first.Load() {
			return
		}
		if at := begin + findDescent(keys[begin:end], o); at < end {
			for known := first.Load(); int64(at) < known && !first.CompareAndSwap(known, int64(at)); {
				known = first.Load()
			}
		}
	})
	if err != nil {
		return err
	}
	return a.Admit(int(first.Load()))
}

func findDescent[W keybits.Word, F floatness](keys []W, o order[W, F]) int {
	var last W
	i := 0
	for ; i < len(keys)-3; i += 4 {
		four := keys[i : i+4 : i+4]
		w, x, y, z := o.rank(four[0]), o.rank(four[1]), o.rank(four[2]), o.rank(four[3])
		if w < last || x < w || y < x || z < y {
			break
		}
		last = z
	}
	for ; i < len(keys) && o.rank(keys[i]) >= last; i++ {
		last = o.rank(keys[i])
	}
	return i
}
