package conformance_test

import (
	"testing"

	"github.com/ptxsort/ptxsort/internal/engine"
	"github.com/ptxsort/ptxsort/internal/test/sortcase"
	"github.com/ptxsort/ptxsort/internal/test/standin"
	"github.com/ptxsort/ptxsort/internal/test/testkit"
)

// TestPortableTuning is a sample of what the standin-ptx subtests do, for the runs
// that skip those.
func TestPortableTuning(t *testing.T) {
	t.Run("standin", func(t *testing.T) {
		b := testkit.StandIn(t, standin.Config{}, engine.Config{ForcePTX: true})
		for i, n := range []int{777, severalTiles, manyTiles} {
			for j, shape := range []sortcase.Shape{sortcase.Uniform, sortcase.Zipf} {
				for _, op := range radixOps {
					trial := trialOf[uint32](radixCall{op: op, form: callForms[i+j], descending: j == 1}, shape, n)
					t.Run(trial.name, func(t *testing.T) { trial.run(t, b) })
				}
			}
		}
		requireRanOnBackend(t, b)
	})
}
