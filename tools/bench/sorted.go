package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/ptxsort/ptxsort/driver"
	"github.com/ptxsort/ptxsort/module"
	"github.com/ptxsort/ptxsort/sorted"
	"github.com/ptxsort/ptxsort/tools/bench/peer"
)

// A sortedCase is what a case on sorted keys adds to a sort, which prepares its inputs.
// The zero one adds nothing.
type sortedCase struct {
	on            bool
	call          peer.SortedCall
	repeats       int // n keys are drawn from n/repeats values
	sortedNeedles bool
}

var sortedCalls = map[string]peer.SortedCall{
	"unique": peer.Unique, "groups": peer.RunLengths, "sum": peer.SumByKey, "bounds": peer.LowerBound,
	"intersection": peer.Intersection, "union": peer.Union, "difference": peer.Difference, "join": peer.Join,
}

func (c *benchCase) setSorted(op, types string) error {
	c.key, c.sorted = numbers["u32"], sortedCase{on: true, call: sortedCalls[op], repeats: 1}
	want := "u32"
	if c.sorted.call == peer.SumByKey {
		want = "u32+f32"
	}
	if types != want {
		return fmt.Errorf("%s takes %s, not %q", op, want, types)
	}
	return nil
}

func (s *sortedCase) setInput(name string) error {
	digits, isRepeats := strings.CutPrefix(name, "repeats")
	switch repeats, err := strconv.Atoi(digits); {
	case name == "uniform":
	case s.call == peer.LowerBound && name == "sorted":
		s.sortedNeedles = true
	case s.call != peer.LowerBound && isRepeats && err == nil && repeats > 0:
		s.repeats = repeats
	default:
		return fmt.Errorf("input %q: want uniform, or sorted for bounds, or repeatsN for the others", name)
	}
	return nil
}

// sizes returns the lengths of the inputs, the number of values that keys are drawn from,
// and the room for a result.
func (s sortedCase) sizes(n int) (a, b, stock, room int) {
	stock = max(n/s.repeats, 1)
	switch s.call {
	case peer.Unique, peer.RunLengths:
		return n, 0, stock, stock
	case peer.SumByKey:
		return n, n, stock, stock
	case peer.LowerBound:
		return n, max(n/4, 1), math.MaxUint32, max(n/4, 1)
	case peer.Join: // twice the pairs that are expected
		return n - n/2, n / 2, stock, min(n*min(s.repeats, n)/2+1024, 1<<maxLog2)
	}
	return n - n/2, n / 2, stock, n
}

// A sortedRace is the memory of one such case. Both sides read the same inputs.
type sortedRace struct {
	*workspace
	sortedCase
	stock   int
	a, b    *module.Buffer[uint32]
	results [2][2]*module.Buffer[uint32] // ours, then the peer's
	offsets *module.Buffer[uint32]       // of the groups of a sum
	count   *module.Buffer[int]
	job     peer.SortedJob
}

func (r *rig) measureSorted(c benchCase, trials int) (result, error) {
	a, b, stock, room := c.sorted.sizes(c.n)
	w := &workspace{rig: r}
	defer w.close()
	s := &sortedRace{workspace: w, sortedCase: c.sorted, stock: stock}
	s.a, s.b, s.offsets, s.count = alloc[uint32](w, a), alloc[uint32](w, b), alloc[uint32](w, room+1), alloc[int](w, 1)
	for side := range s.results {
		s.results[side] = [2]*module.Buffer[uint32]{alloc[uint32](w, room), alloc[uint32](w, room+1)}
	}
	const tempPerKey, leastTemp = 8, 1 << 20
	theirCount, temp := alloc[int32](w, 1), alloc[byte](w, tempPerKey*c.n+leastTemp)
	ours, err := s.bind()
	if err := errors.Join(s.err, err); err != nil {
		return result{}, err
	}
	s.job = peer.SortedJob{
		Call: s.call, A: words(s.a), B: words(s.b), First: s.results[1][0].DevicePtr(), Second: s.results[1][1].DevicePtr(), Room: room,
		Count: theirCount.DevicePtr(), Temp: peer.Array{Addr: temp.DevicePtr(), N: temp.Len()},
	}
	theirs, thrustCount := s.job.Bind(r.cub)
	prepare := func(seed int) error { return s.prepare(c, seed) }
	return race{ours: side{prepare, ours}, peer: side{prepare, theirs}, time: r.time, compare: func() error {
		fromCUB := []int32{0}
		if err := errors.Join(r.stream.Sync(context.Background()), fetch(&fromCUB, theirCount)); err != nil {
			return err
		} else if s.call <= peer.SumByKey {
			return s.compare(int(fromCUB[0]))
		}
		return s.compare(thrustCount())
	}}.measure(trials)
}

func words(b *module.Buffer[uint32]) peer.Array {
	return peer.Array{Addr: b.DevicePtr(), Type: peer.U32, N: b.Len()}
}

// prepare enqueues the making of both inputs. Values are whole numbers below 256, whose
// sums are exact in any order.
func (s *sortedRace) prepare(c benchCase, seed int) (err error) {
	for i, input := range []peer.Array{words(s.a), words(s.b)} {
		if input.N == 0 {
			continue
		}
		err = errors.Join(err, s.cub.Generate(input, peer.Inputs["uniform"], 2*seed+i, peer.Array{}))
		if i == 1 && s.call == peer.SumByKey {
			input.Type = peer.F32
			return errors.Join(err, s.cub.Scale(input, 256))
		}
		err = errors.Join(err, s.cub.Scale(input, uint32(s.stock)))
		if i == 0 || s.call != peer.LowerBound || s.sortedNeedles {
			sort := s.rig.job(c)
			sort.Keys = input
			err = errors.Join(err, sort.Bind(s.cub)())
		}
	}
	return err
}

// bind returns our side.
func (s *sortedRace) bind() (func() error, error) {
	ctx, async, first, second := context.Background(), sorted.Async(s.stream), s.results[0][0], s.results[0][1]
	switch s.call {
	case peer.Unique:
		return func() error { return sorted.UniqueBuffer(ctx, first, s.count, s.a, async) }, nil
	case peer.RunLengths:
		return func() error { return sorted.GroupsBuffer(ctx, first, second, s.count, s.a, async) }, nil
	case peer.SumByKey:
		values, errValues := module.Borrow[float32](s.engine, s.b.DevicePtr(), s.b.Len())
		sums, errSums := module.Borrow[float32](s.engine, second.DevicePtr(), first.Len())
		return func() error {
			return errors.Join(
				sorted.GroupsBuffer(ctx, first, s.offsets, s.count, s.a, async),
				sorted.SumBuffer(ctx, sums, values, s.offsets, sorted.Length(s.count), async))
		}, errors.Join(errValues, errSums)
	case peer.LowerBound:
		return func() error { return sorted.LowerBoundBuffer(ctx, first, s.a, s.b, async) }, s.count.Upload(ctx, []int{s.b.Len()})
	case peer.Intersection:
		return func() error { return sorted.IntersectionBuffer(ctx, first, s.count, s.a, s.b, async) }, nil
	case peer.Union:
		return func() error { return sorted.UnionBuffer(ctx, first, s.count, s.a, s.b, async) }, nil
	case peer.Difference:
		return func() error { return sorted.DifferenceBuffer(ctx, first, s.count, s.a, s.b, async) }, nil
	default:
		return func() error { return sorted.JoinBuffer(ctx, first, second, s.count, s.a, s.b, async) }, nil
	}
}

// compare holds our results to the peer's, which have n elements.
func (s *sortedRace) compare(n int) error {
	var count []int
	if err := fetch(&count, s.count); err != nil {
		return err
	} else if count[0] != n {
		return fmt.Errorf("our result has %d elements, and the peer's has %d", count[0], n)
	}
	lengths := []int{n}
	switch s.call {
	case peer.RunLengths:
		scan := peer.SortedJob{Call: peer.RunOffsets, A: peer.Array{Addr: s.job.Second, N: n}, Temp: s.job.Temp}
		run, _ := scan.Bind(s.cub)
		if err := run(); err != nil {
			return err
		}
		lengths = append(lengths, n+1)
	case peer.SumByKey, peer.Join:
		lengths = append(lengths, n)
	}
	for i, length := range lengths {
		if err := s.same(peer.Array{Addr: s.results[0][i].DevicePtr(), Type: peer.U32, N: length}, s.results[1][i].DevicePtr()); err != nil {
			return fmt.Errorf("result %d: %w", i+1, err)
		}
	}
	return nil
}

func (r *rig) same(ours peer.Array, theirs driver.DevicePtr) error {
	if ours.N == 0 {
		return nil
	}
	at, err := r.cub.FirstDifference(ours, theirs)
	if err == nil && at != ours.N {
		return fmt.Errorf("ours differs from the peer's, first at index %d of %d", at, ours.N)
	}
	return err
}
