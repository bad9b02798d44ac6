package conformance_test

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ptxsort/ptxsort/internal/keybits"
	"github.com/ptxsort/ptxsort/internal/test/sortcase"
	"github.com/ptxsort/ptxsort/internal/test/testkit"
	"github.com/ptxsort/ptxsort/module"
	"github.com/ptxsort/ptxsort/radix"
	"github.com/ptxsort/ptxsort/sorted"
)

// A sortedTrial holds the calls of package sorted to plain loops, in one form and direction.
type sortedTrial[K sorted.Number] struct {
	*radixSession
	name       string
	descending bool
	surplus    int // in the buffer forms, so many keys follow each input, and a length leaves them out
}

func newSortedTrial[K sorted.Number](t *testing.T, b testkit.Backend, variant int) *sortedTrial[K] {
	s := &sortedTrial[K]{radixSession: &radixSession{t: t, backend: b, form: callForms[variant%4]}, descending: variant/4%2 == 1}
	if s.form != formSlices {
		s.surplus = []int{0, 5, 9000}[variant/8%3]
	}
	s.name = fmt.Sprintf("%T, %s, descending %v, surplus %d", K(0), s.form, s.descending, s.surplus)
	return s
}

func (s *sortedTrial[K]) compare() func(a, b K) int {
	order := keybits.Of[K]()
	order.Descending = s.descending
	return sortcase.Compare[K](order)
}

// sort returns the keys in the trial's order, with ties as they came.
func (s *sortedTrial[K]) sort(keys []K) []K {
	options := []radix.Option{radix.On(referenceEngine())}
	if s.descending {
		options = append(options, radix.Descending())
	}
	keys = slices.Clone(keys)
	require.NoError(s.t, radix.SortPairs(background, keys, make([]struct{}, len(keys)), options...))
	return keys
}

// drawKeys returns n keys in no order, from a stock of so many.
func drawKeys[K sorted.Number](random *rand.Rand, shape sortcase.Shape, n, stock int) []K {
	keys, at := make([]K, n), sortcase.At[K](shape, stock, 1)
	for i := range keys {
		keys[i] = at(random.IntN(stock))
	}
	return keys
}

// input places an input and its surplus, and adds any option that leaves that out.
func (s *sortedTrial[K]) input(keys []K, options *[]sorted.Option, bound func(*module.Buffer[int]) sorted.Option) guardedArray[K] {
	if s.surplus > 0 {
		*options = append(*options, bound(placeArray(s.radixSession, []int{len(keys)}).buffer))
	}
	return placeArray(s.radixSession, slices.Concat(keys, sortcase.Keys[K](sortcase.RandomBits, s.surplus, 2)))
}

func (s *sortedTrial[K]) options() []sorted.Option {
	if s.descending {
		return []sorted.Option{sorted.Descending()}
	}
	return nil
}

// run is [radixSession.call] for package sorted. It reports whether the form has buffers.
func (s *sortedTrial[K]) run(options []sorted.Option, onSlices, onBuffers func(...sorted.Option) error) bool {
	options = slices.Clip(options)
	switch s.form {
	case formSlices:
		require.NoError(s.t, onSlices(append(options, sorted.On(s.backend.Engine))...), s.name)
	case formBuffers:
		require.NoError(s.t, onBuffers(options...), s.name)
	case formAsync:
		stream, err := s.backend.Engine.NewStream()
		require.NoError(s.t, err)
		s.open = append(s.open, stream)
		require.NoError(s.t, onBuffers(append(options, sorted.Async(stream))...), s.name)
		require.NoError(s.t, stream.Sync(background), s.name)
	case formScratch:
		size := -1
		require.NoError(s.t, onBuffers(append(options, sorted.MeasureScratch(&size))...), s.name)
		scratch := placeArray(s.radixSession, bytes.Repeat([]byte{0xFF}, size))
		require.NoError(s.t, onBuffers(append(options, sorted.Scratch(scratch.buffer))...), s.name)
		scratch.read()
	}
	return s.form != formSlices
}

// notWritten is what a result's elements hold before a call.
const notWritten = 77

// A resultArray has room for a result, and for some elements more that must stay notWritten.
type resultArray[T sorted.Number] struct{ guardedArray[T] }

func placeResult[T sorted.Number](s *radixSession, room int) resultArray[T] {
	return resultArray[T]{placeArray(s, slices.Repeat([]T{notWritten}, room))}
}

func (r resultArray[T]) diff(want []T) error {
	got := r.read()
	return sortcase.Diff(slices.Concat(want, slices.Repeat([]T{notWritten}, len(got)-len(want))), got)
}

func (s *sortedTrial[K]) checkGroups(keys []K) {
	var want []K
	var wantOffsets []int
	for i, compare := 0, s.compare(); i < len(keys); i++ {
		if i == 0 || compare(keys[i-1], keys[i]) != 0 {
			want, wantOffsets = append(want, keys[i]), append(wantOffsets, i)
		}
	}
	wantOffsets = append(wantOffsets, len(keys))

	options, spare := s.options(), len(keys)%3*5000
	in := s.input(keys, &options, sorted.Length)
	unique, distinct := placeResult[K](s.radixSession, len(want)+spare), placeResult[K](s.radixSession, len(want)+spare)
	offsets, counts := placeResult[int32](s.radixSession, len(want)+spare+1), placeResult[int](s.radixSession, 2)
	s.run(options, func(o ...sorted.Option) error {
		got, err := sorted.Unique(background, in.slice, o...)
		require.NoError(s.t, sortcase.Diff(want, got), s.name)
		return err
	}, func(o ...sorted.Option) error {
		return sorted.UniqueBuffer(background, unique.buffer, must(counts.buffer.Slice(0, 1)), in.buffer, o...)
	})
	if s.run(options, func(o ...sorted.Option) error {
		got, gotOffsets, err := sorted.Groups(background, in.slice, o...)
		require.NoError(s.t, sortcase.Diff(want, got), s.name)
		require.NoError(s.t, sortcase.Diff(wantOffsets, gotOffsets), s.name)
		return err
	}, func(o ...sorted.Option) error {
		return sorted.GroupsBuffer(background, distinct.buffer, offsets.buffer, must(counts.buffer.Slice(1, 2)), in.buffer, o...)
	}) {
		require.NoError(s.t, counts.diff([]int{len(want), len(want)}), s.name)
		require.NoError(s.t, unique.diff(want), s.name)
		require.NoError(s.t, distinct.diff(want), s.name)
		require.NoError(s.t, offsets.diff(convert[int32](slices.Concat(wantOffsets, slices.Repeat([]int{len(keys)}, spare)))), s.name)
	}
}

func (s *sortedTrial[K]) checkUntil(keys []K) {
	want := min(1, len(keys))
	for compare := s.compare(); want < len(keys) && compare(keys[want-1], keys[want]) <= 0; {
		want++
	}
	options := s.options()
	in, count := s.input(keys, &options, sorted.Length), placeResult[int](s.radixSession, 1)
	s.run(options, func(o ...sorted.Option) (err error) {
		count.slice[0], err = sorted.Until(background, in.slice, o...)
		return err
	}, func(o ...sorted.Option) error { return sorted.UntilBuffer(background, count.buffer, in.buffer, o...) })
	require.NoError(s.t, count.diff([]int{want}), s.name)
}

func (s *sortedTrial[K]) checkBounds(keys, needles []K) {
	options, compare := s.options(), s.compare()
	in, sought := s.input(keys, &options, sorted.Length), s.input(needles, &options, sorted.SecondLength)
	for upper, onSlices := range []func(_ context.Context, _, _ []K, _ ...sorted.Option) ([]int, error){sorted.LowerBound[K], sorted.UpperBound[K]} {
		want := make([]int, len(needles))
		for i, needle := range needles {
			want[i], _ = slices.BinarySearchFunc(keys, needle, func(key, needle K) int { return 2*compare(key, needle) - upper })
		}
		onBuffers, at := sorted.LowerBoundBuffer[uint32, K], placeResult[uint32](s.radixSession, len(sought.slice))
		if upper == 1 {
			onBuffers = sorted.UpperBoundBuffer[uint32, K]
		}
		if s.run(options, func(o ...sorted.Option) error {
			got, err := onSlices(background, in.slice, sought.slice, o...)
			require.NoError(s.t, sortcase.Diff(want, got), "%s, upper %d", s.name, upper)
			return err
		}, func(o ...sorted.Option) error {
			return onBuffers(background, at.buffer, in.buffer, sought.buffer, o...)
		}) {
			require.NoError(s.t, at.diff(convert[uint32](want)), "%s, upper %d", s.name, upper)
		}
	}
}

// A setCall is an operation on sets, and which keys it keeps.
type setCall[K sorted.Number] struct {
	name                 string
	paired, onlyA, onlyB bool
	onSlices             func(_ context.Context, a, b []K, _ ...sorted.Option) ([]K, error)
	onBuffers            func(_ context.Context, dst *module.Buffer[K], count *module.Buffer[int], a, b *module.Buffer[K], _ ...sorted.Option) error
}

func setCalls[K sorted.Number]() []setCall[K] {
	return []setCall[K]{
		{"intersection", true, false, false, sorted.Intersection[K], sorted.IntersectionBuffer[K]},
		{"union", true, true, true, sorted.Union[K], sorted.UnionBuffer[K]},
		{"difference", false, true, false, sorted.Difference[K], sorted.DifferenceBuffer[K]},
		{"symmetric difference", false, true, true, sorted.SymmetricDifference[K], sorted.SymmetricDifferenceBuffer[K]},
	}
}

// sources returns where the result's keys come from, with b's positions counted from firstOfB.
func (c setCall[K]) sources(a, b []K, firstOfB int, compare func(a, b K) int) (from []int) {
	for i, j := 0, 0; i < len(a) || j < len(b); {
		switch {
		case j == len(b) || i < len(a) && compare(a[i], b[j]) < 0:
			if c.onlyA {
				from = append(from, i)
			}
			i++
		case i == len(a) || compare(b[j], a[i]) < 0:
			if c.onlyB {
				from = append(from, firstOfB+j)
			}
			j++
		default:
			if c.paired {
				from = append(from, i)
			}
			i, j = i+1, j+1
		}
	}
	return from
}

// checkSet carries each key's position as a value, in as many arrays as it is told.
func (s *sortedTrial[K]) checkSet(c setCall[K], a, b []K, valueArrays int) {
	options, name := s.options(), s.name+", "+c.name
	inA, inB := s.input(a, &options, sorted.Length), s.input(b, &options, sorted.SecondLength)
	firstOfB, inputs := len(inA.slice), 1
	if c.onlyB {
		inputs = 2
	}
	from := c.sources(a, b, firstOfB, s.compare())
	want, room := sortcase.Gather(slices.Concat(inA.slice, inB.slice), from), len(from)+len(a)%2*100

	positions := sortcase.Iota[uint32](firstOfB + len(inB.slice))
	words, triples := placeResult[uint32](s.radixSession, room), placeArray(s.radixSession, make([][3]uint16, room))
	wide := make([][3]uint16, len(positions))
	for i := range wide {
		wide[i] = [3]uint16{uint16(i), 1, uint16(i >> 16)}
	}
	if valueArrays > 0 {
		options = append(options, sorted.Values(words.buffer, placeHalves(s.radixSession, positions, firstOfB)[:inputs]...))
	}
	if valueArrays > 1 {
		options = append(options, sorted.Values(triples.buffer, placeHalves(s.radixSession, wide, firstOfB)[:inputs]...))
	}

	dst, count := placeResult[K](s.radixSession, room), placeResult[int](s.radixSession, 1)
	if s.run(options, func(o ...sorted.Option) error {
		got, err := c.onSlices(background, inA.slice, inB.slice, o...)
		require.NoError(s.t, sortcase.Diff(want, got), name)
		return err
	}, func(o ...sorted.Option) error {
		return c.onBuffers(background, dst.buffer, count.buffer, inA.buffer, inB.buffer, o...)
	}) {
		require.NoError(s.t, count.diff([]int{len(want)}), name)
		require.NoError(s.t, dst.diff(want), name)
	}
	if valueArrays > 0 {
		require.NoError(s.t, words.diff(convert[uint32](from)), name)
	}
	if valueArrays > 1 {
		require.NoError(s.t, sortcase.DiffValues(sortcase.Gather(wide, from), triples.read()[:len(from)]), name)
	}
}

func placeHalves[V any](s *radixSession, values []V, cut int) []*module.Buffer[V] {
	return []*module.Buffer[V]{placeArray(s, values[:cut]).buffer, placeArray(s, values[cut:]).buffer}
}

// checkJoin leaves out a join of more than so many pairs.
func (s *sortedTrial[K]) checkJoin(a, b []K, most int) {
	var wantLeft, wantRight []int
	compare := s.compare()
	for i, first := 0, 0; i < len(a) && len(wantLeft) <= most; i++ {
		for first < len(b) && compare(b[first], a[i]) < 0 {
			first++
		}
		for j := first; j < len(b) && compare(b[j], a[i]) == 0; j++ {
			wantLeft, wantRight = append(wantLeft, i), append(wantRight, j)
		}
	}
	if len(wantLeft) > most {
		return
	}
	options, room := s.options(), len(wantLeft)+len(a)%2*100
	inA, inB := s.input(a, &options, sorted.Length), s.input(b, &options, sorted.SecondLength)
	left, right, count := placeResult[int32](s.radixSession, room), placeResult[int32](s.radixSession, room), placeResult[int](s.radixSession, 1)
	if s.run(options, func(o ...sorted.Option) error {
		gotLeft, gotRight, err := sorted.Join(background, inA.slice, inB.slice, o...)
		require.NoError(s.t, sortcase.Diff(wantLeft, gotLeft), s.name)
		require.NoError(s.t, sortcase.Diff(wantRight, gotRight), s.name)
		return err
	}, func(o ...sorted.Option) error {
		return sorted.JoinBuffer(background, left.buffer, right.buffer, count.buffer, inA.buffer, inB.buffer, o...)
	}) {
		require.NoError(s.t, count.diff([]int{len(wantLeft)}), s.name)
		require.NoError(s.t, left.diff(convert[int32](wantLeft)), s.name)
		require.NoError(s.t, right.diff(convert[int32](wantRight)), s.name)
	}
}

// documentedSum follows the words of sorted.Sum.
func documentedSum[V sorted.Number](values []V) (sum V) {
	switch {
	case len(values) < 32:
		for _, x := range values {
			sum += x
		}
		return sum
	case len(values) <= 1024:
		var s [8]V
		for i, x := range values {
			s[i%8] += x
		}
		return ((s[0] + s[1]) + (s[2] + s[3])) + ((s[4] + s[5]) + (s[6] + s[7]))
	}
	var sums []V
	for chunk := range slices.Chunk(values, 1024) {
		sums = append(sums, documentedSum(chunk))
	}
	return documentedSum(sums)
}

// checkReductions takes the trial's surplus as further segments, which are all empty.
func checkReductions[O sorted.Integer, V sorted.Number](s *sortedTrial[V], values []V, offsets []int) {
	t := keybits.Of[V]()
	least, greatest := map[keybits.Kind]V{keybits.Signed: V(t.Sign()), keybits.Float: V(math.Inf(-1))}[t.Kind], V(math.Inf(1))
	if t.Kind != keybits.Float {
		greatest = least - 1
	}
	segments, options := len(offsets)-1, []sorted.Option(nil)
	if s.surplus > 0 {
		options = append(options, sorted.Length(placeArray(s.radixSession, []int{segments}).buffer))
	}
	in, cuts := placeArray(s.radixSession, values), placeArray(s.radixSession, convert[O](slices.Concat(offsets, slices.Repeat(offsets[segments:], s.surplus))))
	for _, r := range []struct {
		name      string
		loop      func([]V) V
		onSlices  func(context.Context, []V, []O, ...sorted.Option) ([]V, error)
		onBuffers func(_ context.Context, dst, values *module.Buffer[V], offsets *module.Buffer[O], _ ...sorted.Option) error
	}{
		{"sum", documentedSum[V], sorted.Sum[O, V], sorted.SumBuffer[O, V]},
		{"min", func(v []V) V { return slices.Min(append(slices.Clip(v), greatest)) }, sorted.Min[O, V], sorted.MinBuffer[O, V]},
		{"max", func(v []V) V { return slices.Max(append(slices.Clip(v), least)) }, sorted.Max[O, V], sorted.MaxBuffer[O, V]},
	} {
		want, dst := make([]V, segments), placeResult[V](s.radixSession, segments+s.surplus)
		for i := range want {
			if want[i] = r.loop(values[offsets[i]:offsets[i+1]]); math.IsNaN(float64(want[i])) {
				want[i] = sortcase.FromBits[V](map[int]uint64{4: 0x7FC0 << 16, 8: 0x7FF8 << 48}[t.Bytes])
			}
		}
		if s.run(options, func(o ...sorted.Option) error {
			got, err := r.onSlices(background, in.slice, cuts.slice, o...)
			require.NoError(s.t, sortcase.Diff(want, got), "%s, %s", s.name, r.name)
			return err
		}, func(o ...sorted.Option) error {
			return r.onBuffers(background, dst.buffer, in.buffer, cuts.buffer, o...)
		}) {
			require.NoError(s.t, dst.diff(want), "%s, %s", s.name, r.name)
		}
	}
}
