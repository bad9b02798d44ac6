package module_test

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ptxsort/ptxsort/driver"
	"github.com/ptxsort/ptxsort/internal/engine"
	"github.com/ptxsort/ptxsort/internal/test/standin"
	"github.com/ptxsort/ptxsort/internal/test/testkit"
	"github.com/ptxsort/ptxsort/module"
)

func TestEventsOrderAndTimeStreams(t *testing.T) {
	testkit.Backends(t, func(t *testing.T, b testkit.Backend) {
		e := b.Engine
		up, down := made(e.NewStream()), made(e.NewStream())
		start, uploaded := made(e.NewEvent()), made(e.NewEvent())
		in, buf, out := made(module.Pinned[int](t.Context(), e, 1000)), made(module.Alloc[int](t.Context(), e, 1000)), made(module.Pinned[int](t.Context(), e, 1000))
		assertFails(t, errOf(uploaded.Since(t.Context(), start)), module.ErrInvalid, "never recorded")

		for round, ctx := range []context.Context{t.Context(), context.Background()} { // a polled wait, and the driver's
			for i := range in.Elements() {
				in.Elements()[i] = i + round
			}
			for _, err := range []error{
				up.Record(start), module.Copy(up, buf, in), up.Record(uploaded),
				down.Wait(uploaded), module.Copy(down, out, buf), down.Sync(ctx), uploaded.Sync(ctx),
			} {
				require.NoError(t, err)
			}
			assert.Equal(t, in.Elements(), out.Elements())
			assert.GreaterOrEqual(t, made(uploaded.Since(ctx, start)), time.Duration(0))
		}

		assertFails(t, up.Record(made(testkit.Open(t, b.Config).NewEvent())), module.ErrInvalid, "another engine")
		require.NoError(t, start.Close())
		assertFails(t, up.Wait(start), module.ErrClosed, "the event is closed")
		require.NoError(t, up.Close())
		assertFails(t, up.Sync(t.Context()), module.ErrClosed, "the stream is closed")
	})
}

func TestSyncEndsWithItsContext(t *testing.T) {
	b := testkit.StandIn(t, standin.Config{}, engine.Config{})
	stream := made(b.Engine.NewStream())
	b.StandIn.Fail(standin.Failure{Call: "cuEventQuery", Times: standin.Always, Code: driver.NotReady})
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel()
	assert.ErrorIs(t, stream.Sync(ctx), context.DeadlineExceeded)
	b.StandIn.Heal()
	assert.NoError(t, stream.Sync(t.Context()))
	assert.Zero(t, b.StandIn.Usage().Events)
}
