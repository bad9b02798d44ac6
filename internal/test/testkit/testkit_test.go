package testkit

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/ptxsort/ptxsort/internal/engine"
	"github.com/ptxsort/ptxsort/internal/gpu/kernels"
	"github.com/ptxsort/ptxsort/internal/test/standin"
	"github.com/ptxsort/ptxsort/module"
)

// reverse is the smallest operation that launches one of our kernels.
func reverse(t *testing.T) Operation {
	return func(e *module.Engine) Outcome {
		from, index, to := []byte("abc"), []uint32{2, 1, 0}, make([]byte, 3)
		err := engine.Run(t.Context(), engine.Op{Name: "reverse", Engine: (*engine.Engine)(e), N: len(from)},
			[]engine.Operand{
				{Name: "to", Buffer: engine.Host(to), Access: engine.Write},
				{Name: "from", Buffer: engine.Host(from), Access: engine.Read},
				{Name: "index", Buffer: engine.Host(index), Access: engine.Read},
			},
			func() error {
				copy(to, from)
				slices.Reverse(to)
				return nil
			},
			func(c *engine.Call) error {
				k, err := kernels.LoadGather(c.Engine)
				if err != nil {
					return err
				}
				return k.Gather(c.Stream, 1, c.Addr(0), c.Addr(1), c.Addr(2), 4, 3, 1)
			})
		return Outcome{Err: err, Right: string(to) == "cba", Whole: string(from) == "abc"}
	}
}

func TestBackendsRunWhereTheySay(t *testing.T) {
	Backends(t, func(t *testing.T, b Backend) {
		requireRight(t, reverse(t)(b.Engine))
		assert.Equal(t, "TestBackendsRunWhereTheySay/"+b.Name, t.Name())
		assert.Equal(t, b.Device, b.Engine.Stats().GPUCalls == 1)
		if b.StandIn != nil {
			assert.Equal(t, []string{"gather.gather"}, b.StandIn.Launches())
		}
	})
}

func TestCoverageNamesKernelsNeverLaunched(t *testing.T) {
	if !standin.Available() {
		t.Skip("no stand-in driver")
	}
	t.Run("launch", func(t *testing.T) {
		requireRight(t, reverse(t)(StandIn(t, standin.Config{}, engine.Config{}).Engine))
	})
	assert.NoError(t, checkLaunched("gather"))
	assert.ErrorContains(t, checkLaunched("radix*"), "no test launched radix16.")
	assert.ErrorContains(t, checkLaunched("absent"), "no kernel family")
}

func TestSweep(t *testing.T) { Sweep(t, reverse(t)) }
