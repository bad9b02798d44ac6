package testkit

import (
	"context"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/ptxsort/ptxsort/driver"
	"github.com/ptxsort/ptxsort/internal/call"
	"github.com/ptxsort/ptxsort/internal/engine"
	"github.com/ptxsort/ptxsort/internal/gpu/kernels"
	"github.com/ptxsort/ptxsort/internal/op"
	"github.com/ptxsort/ptxsort/internal/test/standin"
	"github.com/ptxsort/ptxsort/module"
)

// reverse is the smallest operation that launches one of our kernels.
func reverse(t *testing.T) Operation {
	return func(e *module.Engine) Outcome {
		from, index, to := []byte("abc"), []uint32{2, 1, 0}, make([]byte, 3)
		c := (&op.Operation{
			CPU: func(context.Context, *call.Args) error {
				copy(to, from)
				slices.Reverse(to)
				return nil
			},
			Plan: Planned(func(s *engine.Stream, _ driver.DevicePtr, a *call.Args) error {
				k, err := kernels.LoadGather(s.Engine())
				if err != nil {
					return err
				}
				return k.Gather(s, 1, kernels.GatherArrays{
					To: a.Result.Addr, From: a.Keys.Addr, Index: kernels.GatherIntegers{At: a.Index.Addr, Size: 4},
					Count: kernels.GatherLength{Most: 3}, Size: 1, Limit: 3,
				})
			}),
		}).Begin("reverse")
		c.Keys, c.Result, c.Index = op.In("from", op.Slice(from)), op.Out("to", op.Slice(to)), op.In("index", op.Slice(index))
		c.Apply(&op.Option{Kind: op.On, Engine: e})
		err := c.Run(t.Context())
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
