package conformance_test

import (
	"fmt"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ptxsort/ptxsort/internal/keybits"
	"github.com/ptxsort/ptxsort/internal/test/sortcase"
	"github.com/ptxsort/ptxsort/internal/test/testkit"
	"github.com/ptxsort/ptxsort/radix"
)

// radixOp is one of the three operations.
type radixOp string

const (
	opSort    radixOp = "sort"
	opPairs   radixOp = "pairs" // the values are the keys' first positions
	opArgsort radixOp = "argsort"
)

var radixOps = []radixOp{opSort, opPairs, opArgsort}

// radixCall is one way to call radix, whatever the keys.
type radixCall struct {
	op         radixOp
	form       callForm
	descending bool
	bits       []int // lo and hi, or nil
	values     []valueArray
}

// nthCall cycles through the 24 combinations of operation, form and direction.
func nthCall(i int) radixCall {
	return radixCall{op: radixOps[i%3], form: callForms[i%4], descending: (i+i/12)%2 == 1}
}

func (c radixCall) String() string {
	s := fmt.Sprintf("%s,%s", c.op, c.form)
	if c.descending {
		s += ",descending"
	}
	if c.bits != nil {
		s += fmt.Sprintf(",bits=%d-%d", c.bits[0], c.bits[1])
	}
	for _, v := range c.values {
		s += "," + v.name
	}
	return s
}

// orderOf returns the order that the contracts promise for c.
func orderOf[K radix.Key](c radixCall) keybits.Order {
	o := keybits.Of[K]()
	o.Descending, o.ByBits = c.descending, c.op == opSort && len(c.values) == 0
	if c.bits != nil {
		o.Lo, o.Hi = c.bits[0], c.bits[1]
	}
	return o
}

func (c radixCall) options() []radix.Option {
	var options []radix.Option
	if c.descending {
		options = append(options, radix.Descending())
	}
	if c.bits != nil {
		options = append(options, radix.Bits(c.bits[0], c.bits[1]))
	}
	return options
}

// checkCall makes the call on a copy of input, and requires of every array that
// it is in the order want, and that nothing around it changed.
func checkCall[K radix.Key](t require.TestingT, b testkit.Backend, c radixCall, input []K, want []int) {
	s := &radixSession{t: t, backend: b, form: c.form}
	defer s.close()
	n, options := len(input), c.options()
	keys := placeArray(s, input)
	var checks []func()
	for _, v := range c.values {
		option, check := v.place(s, want)
		options, checks = append(options, option), append(checks, check)
	}

	wantKeys := sortcase.Gather(input, want)
	switch c.op {
	case opSort:
		s.call(options,
			func(o ...radix.Option) error { return radix.Sort(background, keys.slice, o...) },
			func(o ...radix.Option) error { return radix.SortBuffer(background, keys.buffer, o...) })
	case opPairs:
		values := placeArray(s, sortcase.Iota[uint32](n))
		s.call(options,
			func(o ...radix.Option) error { return radix.SortPairs(background, keys.slice, values.slice, o...) },
			func(o ...radix.Option) error {
				return radix.SortPairsBuffer(background, keys.buffer, values.buffer, o...)
			})
		require.NoError(t, sortcase.Diff(sortcase.Gather(sortcase.Iota[uint32](n), want), values.read()), "values")
	case opArgsort:
		index := placeArray(s, slices.Repeat([]int{-1}, n))
		s.call(options,
			func(o ...radix.Option) error { return radix.Argsort(background, index.slice, keys.slice, o...) },
			func(o ...radix.Option) error {
				return radix.ArgsortBuffer(background, index.buffer, keys.buffer, o...)
			})
		require.NoError(t, sortcase.Diff(want, index.read()), "index")
		wantKeys = input
	}
	require.NoError(t, sortcase.Diff(wantKeys, keys.read()), "keys")
	for _, check := range checks {
		check()
	}
}

// A radixTrial is a call on certain keys. The back ends share its answer, which
// takes longer to find than most of them do.
type radixTrial struct {
	name string
	n    int
	run  func(t *testing.T, b testkit.Backend)
}

func trialOf[K radix.Key](c radixCall, shape sortcase.Shape, n int) radixTrial {
	input := func() []K { return sortcase.Keys[K](shape, n, uint64(n)) }
	want := sync.OnceValue(func() []int { return sortcase.Argsort(input(), orderOf[K](c)) })
	return radixTrial{
		name: fmt.Sprintf("%T,%s,n=%d,%v", K(0), shape, n, c),
		n:    n,
		run:  func(t *testing.T, b testkit.Backend) { checkCall(t, b, c, input(), want()) },
	}
}

type trialMaker func(radixCall, sortcase.Shape, int) radixTrial

// Named types must sort as their underlying ones do.
type (
	userID  int32
	celsius float64
)

var (
	integerTrials = []trialMaker{
		trialOf[uint32], trialOf[int64], trialOf[uint8], trialOf[int16],
		trialOf[int32], trialOf[uint64], trialOf[int8], trialOf[uint16],
	}
	floatTrials = []trialMaker{trialOf[float32], trialOf[float64]}
	otherTrials = []trialMaker{trialOf[int], trialOf[uint], trialOf[uintptr], trialOf[userID], trialOf[celsius]}
)

func runRadixTrials(t *testing.T, trials []radixTrial) {
	testkit.Backends(t, func(t *testing.T, b testkit.Backend) { runTrials(t, b, trials, false) })
}

// runTrials runs those within b's limit, and skips the test if there are none.
func runTrials(t *testing.T, b testkit.Backend, trials []radixTrial, inParallel bool) {
	trials = slices.DeleteFunc(slices.Clone(trials), func(trial radixTrial) bool { return trial.n > b.MaxN })
	if len(trials) == 0 {
		t.Skipf("every trial has more than %d keys", b.MaxN)
	}
	t.Cleanup(func() { requireRanOnBackend(t, b) })
	for _, trial := range trials {
		t.Run(trial.name, func(t *testing.T) {
			if inParallel {
				t.Parallel()
			}
			trial.run(t, b)
		})
	}
}
