package conformance_test

import (
	"bytes"
	"cmp"
	"context"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ptxsort/ptxsort/internal/op"
	"github.com/ptxsort/ptxsort/internal/test/conformance/rows"
	"github.com/ptxsort/ptxsort/internal/test/sortcase"
	"github.com/ptxsort/ptxsort/internal/test/standin"
	"github.com/ptxsort/ptxsort/internal/test/testkit"
	"github.com/ptxsort/ptxsort/merge"
	"github.com/ptxsort/ptxsort/module"
)

const rowSources = "rows"

// mergeBackends is testkit.Backends, with a stand-in that finds the rows' kernels.
// It fails a test on a device that fell back to the CPU.
func mergeBackends(t *testing.T, test func(t *testing.T, b testkit.Backend)) {
	checked := func(t *testing.T, b testkit.Backend) {
		test(t, b)
		requireRanOnBackend(t, b)
	}
	t.Run("cpu", func(t *testing.T) { checked(t, testkit.CPU(t)) })
	testkit.Devices(t, standin.Config{SourceDirs: []string{rowSources}}, checked)
}

// A mergeAPI is the calls of package merge for one order.
type mergeAPI[T any] struct {
	compare    func(a, b T) int
	order      *merge.Order[T] // nil for numbers, which only merge
	slices     func(ctx context.Context, dst, a, b []T, o ...merge.Option) error
	buffers    func(ctx context.Context, dst, a, b *module.Buffer[T], o ...merge.Option) error
	runs       func(ctx context.Context, dst []T, runs [][]T, o ...merge.Option) error
	runBuffers func(ctx context.Context, dst *module.Buffer[T], runs []*module.Buffer[T], o ...merge.Option) error
}

func numberAPI[K merge.Key]() mergeAPI[K] {
	return mergeAPI[K]{cmp.Compare[K], nil, merge.Slices[K], merge.Buffers[K], merge.Runs[[]K], merge.RunBuffers[K]}
}

func rowAPI[R rows.Row](order *merge.Order[R]) mergeAPI[R] {
	return mergeAPI[R]{
		rows.Compare[R], order,
		func(ctx context.Context, dst, a, b []R, o ...merge.Option) error {
			return merge.SlicesBy(ctx, dst, a, b, order, o...)
		},
		func(ctx context.Context, dst, a, b *module.Buffer[R], o ...merge.Option) error {
			return merge.BuffersBy(ctx, dst, a, b, order, o...)
		},
		func(ctx context.Context, dst []R, runs [][]R, o ...merge.Option) error {
			return merge.RunsBy(ctx, dst, runs, order, o...)
		},
		func(ctx context.Context, dst *module.Buffer[R], runs []*module.Buffer[R], o ...merge.Option) error {
			return merge.RunBuffersBy(ctx, dst, runs, order, o...)
		},
	}
}

// randomRows has about four rows for each key.
func randomRows[R rows.Row](rule rows.Rule, n int) []R {
	random, all := rand.New(rand.NewPCG(uint64(n), 1)), make([]R, n)
	for i := range all {
		all[i] = rows.New[R](rule, uint16(sortcase.Mix(random.Uint64N(uint64(n/4+1)))), i)
	}
	return all
}

// A mergeCall is how a call is made.
type mergeCall struct {
	descending bool
	place      mergePlace
	values     mergeValues
	offset     int // of the first array from an aligned address, in elements
	dropped    int // how many of a merge's last elements a limit leaves out
}

type mergePlace int

const (
	inSlices  mergePlace = iota
	inBuffers            // from Alloc
	onAStream            // likewise, with dirty scratch of the measured size
	mergePlaces
)

type mergeValues int

const (
	noValues   mergeValues = iota
	oneValue               // uint32
	manyValues             // that, and values of 0, 3 and 24 bytes, and strings where they may be
)

// nthMergeCall goes through every combination in 24 turns, half of them without values.
func nthMergeCall(i int) mergeCall {
	return mergeCall{i/4%2 == 1, mergePlace(i) % mergePlaces, []mergeValues{noValues, oneValue, noValues, manyValues}[i%4], i % 5, 0}
}

// A mergeTrial is one call being made.
type mergeTrial struct {
	mergeCall
	t       require.TestingT
	engine  *module.Engine
	lengths []int // of the runs; nil in a sort
	options []merge.Option
	cleanup []func() error
}

// A mergeColumn is the keys, or one array of values, laid out between guards.
type mergeColumn[T any] struct {
	dst    *module.Buffer[T]
	runs   []*module.Buffer[T]
	result func() []T // checks that nothing but dst has changed
}

func layOut[T any](tr *mergeTrial, input []T) (c mergeColumn[T]) {
	// The guards are also what a kernel would show the order if it read past a run.
	var guard [1]T
	plain := !op.Slice(input).Pointers
	if plain {
		copy(rawBytes(guard[:]), bytes.Repeat([]byte{0xEE}, len(rawBytes(guard[:]))))
	}
	var image []T
	var bounds [][2]int
	add := func(part []T) {
		image = append(image, slices.Repeat(guard[:], 1+(tr.offset+len(bounds))%4)...)
		bounds = append(bounds, [2]int{len(image), len(image) + len(part)})
		image = append(image, part...)
	}
	if tr.lengths == nil {
		add(input)
	} else {
		add(slices.Repeat(guard[:], len(input)-tr.dropped))
	}
	for _, n := range tr.lengths {
		add(input[:n])
		input = input[n:]
	}
	add(nil)

	now := slices.Clone(image)
	whole := module.Host(now)
	if tr.place != inSlices && plain {
		var err error
		whole, err = module.Alloc[T](context.Background(), tr.engine, len(image))
		require.NoError(tr.t, err)
		tr.cleanup = append(tr.cleanup, whole.Close)
		require.NoError(tr.t, whole.Upload(background, image))
	}
	for _, b := range bounds[:len(bounds)-1] {
		view, err := whole.Slice(b[0], b[1])
		require.NoError(tr.t, err)
		c.runs = append(c.runs, view)
	}
	c.dst, c.runs = c.runs[0], c.runs[1:]
	c.result = func() []T {
		if tr.place != inSlices && plain {
			require.NoError(tr.t, whole.Download(background, now))
		}
		lo, hi := bounds[0][0], bounds[0][1]
		untouched := bytes.Equal(rawBytes(image[:lo]), rawBytes(now[:lo])) && bytes.Equal(rawBytes(image[hi:]), rawBytes(now[hi:]))
		require.True(tr.t, untouched, "a write outside the output of %T", guard[0])
		return now[lo:hi]
	}
	return c
}

// carry adds an array of values, and returns the check that it ends in a given order.
func carry[V comparable](tr *mergeTrial, n int, value func(i int) V) func(origins []int) error {
	input := make([]V, n)
	for i := range input {
		input[i] = value(i)
	}
	c := layOut(tr, input)
	tr.options = append(tr.options, merge.Values(c.dst, c.runs...))
	return func(origins []int) error { return sortcase.DiffValues(sortcase.Gather(input, origins), c.result()) }
}

// run merges the runs of the given lengths, or sorts if there are none. It returns
// the result and, if the call has values, where each element came from, having
// checked that every value stayed beside its key.
func (api mergeAPI[T]) run(t require.TestingT, b testkit.Backend, c mergeCall, input []T, lengths []int) (got []T, origins []int) {
	tr := &mergeTrial{mergeCall: c, t: t, engine: b.Engine, lengths: lengths, options: []merge.Option{merge.On(b.Engine)}}
	defer func() {
		for _, release := range tr.cleanup {
			require.NoError(t, release())
		}
	}()
	if c.descending {
		tr.options = append(tr.options, merge.Descending())
	}
	n, keys := len(input), layOut(tr, input)
	if c.dropped > 0 {
		tr.options = append(tr.options, merge.Limit(n-c.dropped))
	}
	var checks []func([]int) error
	if c.values == manyValues {
		checks = append(checks,
			carry(tr, n, func(int) struct{} { return struct{}{} }),
			carry(tr, n, func(i int) [3]byte { return [3]byte{byte(i), byte(i >> 8), byte(i >> 16)} }),
			carry(tr, n, func(i int) [3]int64 { return [3]int64{int64(i), 7, -int64(i)} }))
		if c.place != onAStream {
			checks = append(checks, carry(tr, n, strconv.Itoa))
		}
	}
	var positions mergeColumn[uint32]
	if c.values != noValues {
		positions = layOut(tr, sortcase.Iota[uint32](n))
		tr.options = append(tr.options, merge.Values(positions.dst, positions.runs...))
	}

	tr.enqueueAndWait(func(o ...merge.Option) error { return api.call(tr, keys, o) })

	if got = keys.result(); c.values == noValues {
		return got, nil
	}
	for _, at := range positions.result() {
		origins = append(origins, int(at))
	}
	seen := make([]bool, n)
	require.False(t, slices.ContainsFunc(origins, func(at int) bool {
		if at >= n || seen[at] {
			return true
		}
		seen[at] = true
		return false
	}), "values were lost")
	require.NoError(t, diffBits(sortcase.Gather(input, origins), got), "keys and values parted")
	for _, check := range checks {
		require.NoError(t, check(origins))
	}
	return got, origins
}

func (tr *mergeTrial) enqueueAndWait(call func(...merge.Option) error) {
	if tr.place != onAStream {
		require.NoError(tr.t, call(tr.options...))
		return
	}
	var size int
	require.NoError(tr.t, call(append(tr.options, merge.MeasureScratch(&size))...))
	stream, err := tr.engine.NewStream()
	require.NoError(tr.t, err)
	room, err := module.Alloc[byte](context.Background(), tr.engine, 1+size)
	require.NoError(tr.t, err)
	tr.cleanup = append(tr.cleanup, stream.Close, room.Close)
	require.NoError(tr.t, room.Upload(background, bytes.Repeat([]byte{0xEE}, 1+size)))
	scratch, err := room.Slice(1, 1+size)
	require.NoError(tr.t, err)
	require.NoError(tr.t, call(append(tr.options, merge.Async(stream), merge.Scratch(scratch))...))
	require.NoError(tr.t, stream.Sync(background))
}

func (api mergeAPI[T]) call(tr *mergeTrial, keys mergeColumn[T], o []merge.Option) error {
	if tr.place != inSlices {
		switch {
		case tr.lengths == nil:
			return merge.SortBuffer(background, keys.dst, api.order, o...)
		case len(keys.runs) == 2:
			return api.buffers(background, keys.dst, keys.runs[0], keys.runs[1], o...)
		}
		return api.runBuffers(background, keys.dst, keys.runs, o...)
	}
	var runs [][]T
	for _, run := range keys.runs {
		runs = append(runs, run.Elements())
	}
	switch {
	case tr.lengths == nil:
		return merge.Sort(background, keys.dst.Elements(), api.order, o...)
	case len(runs) == 2:
		return api.slices(background, keys.dst.Elements(), runs[0], runs[1], o...)
	}
	return api.runs(background, keys.dst.Elements(), runs, o...)
}

// check sorts each run of input, and holds the call to the standard library's stable sort.
func (api mergeAPI[T]) check(t require.TestingT, b testkit.Backend, c mergeCall, input []T, lengths []int) {
	var sorted []T
	for _, n := range lengths {
		run := input[len(sorted):][:n]
		sorted = append(sorted, sortcase.Gather(run, stableOrder(run, api.compare, c.descending))...)
	}
	if lengths != nil {
		input = sorted
	}
	want := stableOrder(input, api.compare, c.descending)[:len(input)-c.dropped]
	got, origins := api.run(t, b, c, input, lengths)
	require.NoError(t, diffBits(sortcase.Gather(input, want), got), "%d of %T in runs %v, %+v", len(input), input, lengths, c)
	if origins != nil {
		require.NoError(t, sortcase.Diff(want, origins), "%d of %T in runs %v, %+v", len(input), input, lengths, c)
	}
}

// checkWhole holds a call to keeping every element, whatever their order.
func (api mergeAPI[T]) checkWhole(t require.TestingT, b testkit.Backend, c mergeCall, input []T, lengths []int) {
	got, _ := api.run(t, b, c, input, lengths)
	require.True(t, isPermutation(input, got), "elements were lost: %d of %T in runs %v, %+v", len(input), input, lengths, c)
}

// unevenRuns cuts n elements into k runs at random.
func unevenRuns(n, k int) []int {
	random, cuts := rand.New(rand.NewPCG(uint64(n), uint64(k))), []int{0, n}
	for range k - 1 {
		cuts = append(cuts, random.IntN(n+1))
	}
	slices.Sort(cuts)
	for i := range k {
		cuts[i] = cuts[i+1] - cuts[i]
	}
	return cuts[:k]
}
