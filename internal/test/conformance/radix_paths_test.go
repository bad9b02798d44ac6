package conformance_test

import (
	"fmt"
	"testing"

	"github.com/ptxsort/ptxsort/internal/engine"
	"github.com/ptxsort/ptxsort/internal/test/sortcase"
	"github.com/ptxsort/ptxsort/internal/test/standin"
	"github.com/ptxsort/ptxsort/internal/test/testkit"
)

// TestRadixPlannerPaths shrinks the planner's thresholds, so that small inputs
// take the paths of huge ones.
func TestRadixPlannerPaths(t *testing.T) {
	const never = 1 << 62
	paths := []struct {
		name   string
		limits engine.Limits
		n      int
	}{
		{"every run", engine.Limits{Job: 50, Runs: 16}, 1599},
		{"two levels, small jobs", engine.Limits{Job: 100, Runs: 1, Bins: 16, PassesFrom: 1}, 5401},
		{"two levels, large jobs", engine.Limits{Job: 24, Runs: 1, Bins: 16, PassesFrom: 1}, 2601},
		{"three levels", engine.Limits{Job: 12, Runs: 1, Bins: 16, PassesFrom: 1}, 1501},
		{"drain alone", engine.Limits{Job: 100, Runs: 1, Bins: 16, PassesFrom: never}, 5401},
		{"one level, huge jobs", engine.Limits{Job: 50, Runs: 1, Bins: 16, PassesFrom: 1}, 2601},
		{"one level, jobs in parts", engine.Limits{Job: 100, Runs: 1, Bins: 16, PassesFrom: never}, 2201},
	}
	types := []trialMaker{trialOf[uint32], trialOf[float64], trialOf[int16], trialOf[int64], trialOf[float32], trialOf[uint8], trialOf[uint64]}
	testkit.Devices(t, standin.Config{}, func(t *testing.T, b testkit.Backend) {
		for i, path := range paths {
			b.Config.Limits = path.limits
			b.Config.Limits.Seed = uint32(1 + i)
			b.Engine = testkit.Open(t, b.Config)
			for j, shape := range sortcase.Shapes {
				trial := types[(i+j)%len(types)](nthCall(i+j), shape, path.n)
				t.Run(fmt.Sprint(path.name, ",", trial.name), func(t *testing.T) { trial.run(t, b) })
			}
			requireRanOnBackend(t, b)
		}
	})
}

// TestRadixUnevenShares has buckets of the second level that span several blocks' shares,
// beside many that fit one.
func TestRadixUnevenShares(t *testing.T) {
	const n = 60_001
	testkit.Devices(t, standin.Config{}, func(t *testing.T, b testkit.Backend) {
		b.Config.Limits = engine.Limits{Job: 400, Runs: 1, Bins: 16, PassesFrom: 1, Seed: 1}
		b.Engine = testkit.Open(t, b.Config)
		keys := sortcase.Keys[uint32](sortcase.Uniform, n, 1)
		for i := 0; i < n; i += 7 {
			keys[i] = 1<<31 + keys[i]>>12 // just too few for the first level to take splitters
		}
		for _, op := range radixOps {
			call := radixCall{op: op, form: formBuffers}
			checkCall(t, b, call, keys, sortcase.Argsort(keys, orderOf[uint32](call)))
		}
	})
}

// TestRadixTwoDigits sorts by ranges of bits that two levels cover. A level
// whose digit is in order already only copies.
func TestRadixTwoDigits(t *testing.T) {
	testkit.Devices(t, standin.Config{}, func(t *testing.T, b testkit.Backend) {
		b.Config.Limits = engine.Limits{Job: 100, Runs: 1, Bins: 16}
		b.Engine = testkit.Open(t, b.Config)
		for i, shape := range []sortcase.Shape{sortcase.Uniform, sortcase.Zipf, sortcase.Sorted, sortcase.Equal} {
			for j, bits := range [][]int{{0, 8}, {3, 10}, {11, 16}} {
				call := nthCall(4*i + j)
				call.bits = bits
				trial := trialOf[uint16](call, shape, 2501)
				t.Run(trial.name, func(t *testing.T) { trial.run(t, b) })
			}
		}
		requireRanOnBackend(t, b)
	})
}

// TestRadixCounts sorts short keys alone, at lengths that leave odd keys beside the whole
// vectors, and with so many equal keys that several blocks write them.
func TestRadixCounts(t *testing.T) {
	types := []trialMaker{trialOf[uint8], trialOf[int16], trialOf[int8], trialOf[uint16]}
	testkit.Devices(t, standin.Config{}, func(t *testing.T, b testkit.Backend) {
		b.Config.Limits.CountFrom = 1
		b.Engine = testkit.Open(t, b.Config)
		var trials []radixTrial
		for i, shape := range sortcase.Shapes {
			for j, n := range []int{2 + 3*i, 35_003 + i} {
				trials = append(trials, types[(i+j)%4](radixCall{op: opSort, form: callForms[i/4], descending: i%3 == 0}, shape, n))
			}
		}
		runTrials(t, b, trials, false)
	})
}

// TestRadixStraysBesideEvenKeys puts a few keys just outside an even range, where
// the sample may miss them, at widths on both sides of a bin for each key. A
// frequent key overflows its counter in the census.
func TestRadixStraysBesideEvenKeys(t *testing.T) {
	const n, least = 6001, 1 << 20
	testkit.Devices(t, standin.Config{}, func(t *testing.T, b testkit.Backend) {
		b.Config.Limits = engine.Limits{Job: 50, Runs: 1, Bins: 32, PassesFrom: 1, Seed: 1}
		b.Engine = testkit.Open(t, b.Config)
		for i, width := range []uint32{150, 333, 490, 530, 1000, 1100, 1 << 19} {
			keys := sortcase.Keys[uint32](sortcase.Uniform, n, uint64(i))
			for j := range keys {
				keys[j] = least + keys[j]%width
				if i%3 == 2 && j < n/4 && j%4 == 0 {
					keys[j] = least + width/2
				}
			}
			edge := width + width/64
			copy(keys[n/2:], []uint32{least + edge + 3, least + edge + 2, least + edge + 1, least - edge/32 - 2, least - edge/32 - 3})
			call := radixCall{op: radixOps[i%3], form: formBuffers}
			checkCall(t, b, call, keys, sortcase.Argsort(keys, orderOf[uint32](call)))
		}
	})
}

// TestRadixFindsASingleInversion hides the only pair that is out of order where
// warps, tiles and chunks meet, so that sorted input is not taken on trust.
func TestRadixFindsASingleInversion(t *testing.T) {
	const n = 3*8192 + 1
	testkit.Devices(t, standin.Config{}, func(t *testing.T, b testkit.Backend) {
		b.Config.Limits.Runs = 1
		b.Engine = testkit.Open(t, b.Config)
		for _, at := range []int{1, 32, 2048, 6144, 8192, 2 * 6144, 2 * 8192, n - 1} {
			keys, want := sortcase.Iota[uint32](n), sortcase.Iota[int](n)
			keys[at-1], keys[at] = keys[at], keys[at-1]
			want[at-1], want[at] = at, at-1
			checkCall(t, b, radixCall{op: opSort, form: formBuffers}, keys, want)
		}
	})
}
