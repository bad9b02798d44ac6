package conformance_test

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/ptxsort/ptxsort/internal/keybits"
	"github.com/ptxsort/ptxsort/internal/test/sortcase"
	"github.com/ptxsort/ptxsort/internal/test/standin"
	"github.com/ptxsort/ptxsort/internal/test/testkit"
	"github.com/ptxsort/ptxsort/radix"
)

var (
	randomCalls = flag.Int("calls", 2*len(randomOperations), "how many calls TestRandomCalls draws on each back end")
	firstSeed   = flag.Int("first-seed", 0, "the seed of the first call of TestRandomCalls")
)

// A draw is the choices of one random call. They depend only on its seed and the back end.
type draw struct {
	*rand.Rand
	t       *testing.T
	backend testkit.Backend
	cramped testkit.Backend // like it, but with room for only the smaller calls
	n       int
}

// drawMagnitude returns a size from 1 to most: of every magnitude, but more often a large one.
func drawMagnitude(random *rand.Rand, most int) int {
	return int(math.Pow(float64(most), math.Sqrt(random.Float64())))
}

func oneOf[T any](d *draw, choices ...T) T { return choices[d.IntN(len(choices))] }

// anyOf joins the instances of a call for several types.
func anyOf(instances ...func(*draw)) func(*draw) {
	return func(d *draw) { oneOf(d, instances...)(d) }
}

// backendFor has some calls on slices run in pieces.
func (d *draw) backendFor(onSlices bool) testkit.Backend {
	if onSlices && d.IntN(3) == 0 {
		return d.cramped
	}
	return d.backend
}

// randomKeys joins a few stretches of different shapes, so that no sample describes them all.
func randomKeys[K radix.Key](d *draw, n int) (keys []K) {
	for _, length := range unevenRuns(n, oneOf(d, 1, 1, 2, 4)) {
		keys = append(keys, sortcase.Keys[K](oneOf(d, sortcase.Shapes...), length, d.Uint64())...)
	}
	return keys
}

func randomRadixCall[K radix.Key](d *draw) radixCall {
	c := nthCall(d.IntN(24))
	if o := keybits.Of[K](); o.Kind != keybits.Float && d.IntN(4) == 0 {
		lo := d.IntN(o.Hi + 1)
		c.bits = []int{lo, lo + d.IntN(o.Hi-lo+1)}
	}
	return c
}

// randomCut has segments of one length, or of many.
func (d *draw) randomCut() cut {
	length := drawMagnitude(d.Rand, d.n+1)
	if d.IntN(2) == 0 {
		return evenCut(length, d.n/length)
	}
	return unevenCut(length, d.n)
}

// TestRandomCalls draws calls of every operation, with their types, sizes, options and
// forms. It holds each result to the CPU back end's, or to that of plain Go.
func TestRandomCalls(t *testing.T) {
	t.Parallel()
	testkit.Devices(t, standin.Config{SourceDirs: []string{rowSources}}, func(t *testing.T, b testkit.Backend) {
		most := sizeFor(b, b.MaxN, 40_000)
		cramped := withLimit(t, b, 4*most)
		t.Cleanup(func() {
			requireRanOnBackend(t, b)
			requireRanOnBackend(t, cramped)
			t.Logf("%d draws made %d calls, and %d within a tight limit", *randomCalls, b.Engine.Stats().GPUCalls, cramped.Engine.Stats().GPUCalls)
		})
		for seed := *firstSeed; seed < *firstSeed+*randomCalls; seed++ {
			operation := randomOperations[seed%len(randomOperations)]
			t.Run(fmt.Sprint(operation.name, ",seed=", seed), func(t *testing.T) {
				if b.RealGPU { // which would otherwise idle while the answers are found
					t.Parallel()
				}
				random := rand.New(rand.NewPCG(uint64(seed), 0))
				operation.call(&draw{random, t, b, cramped, drawMagnitude(random, most+1) - 1})
			})
		}
	})
}
