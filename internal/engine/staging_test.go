package engine_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ptxsort/ptxsort/driver"
	"github.com/ptxsort/ptxsort/internal/call"
	"github.com/ptxsort/ptxsort/internal/engine"
	"github.com/ptxsort/ptxsort/internal/op"
	"github.com/ptxsort/ptxsort/internal/test/standin"
	"github.com/ptxsort/ptxsort/internal/test/testkit"
	"github.com/ptxsort/ptxsort/module"
)

// smallChunk makes a copy of some thousand bytes go through several stagers.
const smallChunk = 1024

func noise(n int, seed byte) []byte {
	bytes := make([]byte, n)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(bytes) // which never fails
	return bytes
}

// noisy is exchange.fresh with contents that show a misplaced chunk.
func (x exchange) noisy(ctx context.Context, t *testing.T, n int) error {
	t.Helper()
	a, b := noise(n, 1), noise(n, 2)
	err := x.run(ctx, engine.Host(a), engine.Host(b))
	if err == nil {
		a, b = b, a
	}
	assert.True(t, slices.Equal(a, noise(n, 1)) && slices.Equal(b, noise(n, 2)), "%d bytes: wrong contents after: %v", n, err)
	return err
}

func calls(d *standin.Driver, name string) int {
	return len(slices.DeleteFunc(slices.Clone(d.Calls()), func(call string) bool { return call != name }))
}

func TestStagedCopiesOfEverySize(t *testing.T) {
	testkit.Devices(t, standin.Config{}, func(t *testing.T, b testkit.Backend) {
		chunk := 2 << 20
		if !b.RealGPU {
			chunk, b.Config.ChunkBytes = smallChunk, smallChunk
		}
		e, ctx := testkit.Open(t, b.Config), t.Context()
		require.NoError(t, on(e).noisy(ctx, t, chunk-1))
		assert.Zero(t, e.Stats().PinnedBytes, "a small copy needs no stager")

		for _, n := range []int{chunk, chunk + 1, 3*chunk + 1, 17*chunk - 1, 49 * chunk} {
			require.NoError(t, on(e).noisy(ctx, t, n))

			buf, err := module.Alloc[byte](ctx, e, n)
			require.NoError(t, err)
			want, got := noise(n, 3), make([]byte, n+2)
			require.NoError(t, buf.Upload(ctx, want))
			require.NoError(t, buf.Download(ctx, got[1:n+1]))
			assert.True(t, slices.Equal(slices.Concat([]byte{0}, want, []byte{0}), got), "%d bytes", n)
		}
		assert.Positive(t, e.Stats().PinnedBytes)
		assert.LessOrEqual(t, e.Stats().PinnedBytes, 32*chunk)
	})
}

func TestPinnedMemoryIsNotStaged(t *testing.T) {
	const n = 100 * smallChunk
	b := testkit.StandIn(t, standin.Config{}, engine.Config{ChunkBytes: smallChunk})
	pinned, err := module.Pinned[byte](t.Context(), b.Engine, 2*n)
	require.NoError(t, err)
	one, two := noise(n, 1), noise(n, 2)
	copy(pinned.Elements(), slices.Concat(one, two))

	asBuffer, asSlice := view(t, engine.Untyped(pinned), 0, n), engine.Host(pinned.Elements()[n:])
	require.NoError(t, on(b.Engine).run(t.Context(), asBuffer, asSlice))
	assert.True(t, slices.Equal(slices.Concat(two, one), pinned.Elements()))
	assert.Equal(t, 2, calls(b.StandIn, "cuMemcpyHtoDAsync_v2"))
	assert.Equal(t, 2, calls(b.StandIn, "cuMemcpyDtoHAsync_v2"))
	assert.Equal(t, 2*n, b.Engine.Stats().PinnedBytes)
	require.NoError(t, pinned.Close())
	assert.Zero(t, b.Engine.Stats().PinnedBytes)
}

// Lanes race for chunks, so the order of the calls varies. The sweep goes on
// until a run no longer reaches the one that is to fail.
func TestEachDriverCallOfAStagedCopyFailing(t *testing.T) {
	const n = smallChunk + 1
	for _, code := range []driver.Code{304, driver.IllegalAddress} {
		for i, reached := 0, true; reached; i++ {
			reached = false
			t.Run(fmt.Sprintf("%d=%d", i, code), func(t *testing.T) {
				b := testkit.StandIn(t, standin.Config{}, engine.Config{ChunkBytes: smallChunk})
				before := len(b.StandIn.Calls())
				b.StandIn.Fail(standin.Failure{After: i, Code: code})
				one, two := noise(n, 1), noise(n, 2)
				err := on(b.Engine).run(t.Context(), engine.Host(one), engine.Host(two))
				b.StandIn.Heal()
				reached = len(b.StandIn.Calls())-before > i

				if err == nil {
					one, two = two, one
				} else {
					require.ErrorIs(t, err, code)
				}
				if !code.Sticky() || !errors.Is(err, engine.ErrWriteBack) {
					assert.True(t, slices.Equal(one, noise(n, 1)) && slices.Equal(two, noise(n, 2)), "wrong contents after: %v", err)
				}
				if !code.Sticky() {
					assert.Zero(t, b.StandIn.Usage().Queued)
					assert.NoError(t, on(b.Engine).noisy(t.Context(), t, n))
					require.NoError(t, b.Engine.Close())
					assert.Zero(t, b.StandIn.Usage())
				}
				assert.Empty(t, b.StandIn.Complaints())
			})
		}
	}
}

func TestCopiesGoOnWithoutPinnedMemory(t *testing.T) {
	var log strings.Builder
	b := testkit.StandIn(t, standin.Config{}, engine.Config{ChunkBytes: smallChunk, Logger: slog.New(slog.NewTextHandler(&log, nil))})
	b.StandIn.Fail(standin.Failure{Call: "cuMemHostAlloc", After: 1, Times: standin.Always, Code: driver.OutOfMemory})
	require.NoError(t, on(b.Engine).noisy(t.Context(), t, 10*smallChunk))
	assert.Contains(t, log.String(), "pinning 1024 bytes")
	assert.Zero(t, b.StandIn.Usage().PinnedBytes)
}

func TestOnlyWhatIsReadGoesUpAndWhatIsWrittenComesDown(t *testing.T) {
	b := testkit.StandIn(t, standin.Config{}, engine.Config{})
	src, dst := noise(100, 1), make([]byte, 100)
	c := (&op.Operation{Plan: testkit.Planned(func(s *engine.Stream, _ driver.DevicePtr, a *call.Args) error {
		return s.CopyOnDevice(a.Result.Addr, a.Keys.Addr, 100)
	})}).Begin("copy")
	c.Keys, c.Result = op.In("src", op.Slice(src)), op.Out("dst", op.Slice(dst))
	c.Apply(&op.Option{Kind: op.On, Engine: b.Engine})
	require.NoError(t, c.Run(t.Context()))
	assert.Equal(t, src, dst)
	assert.Equal(t, 1, calls(b.StandIn, "cuMemcpyHtoDAsync_v2"))
	assert.Equal(t, 1, calls(b.StandIn, "cuMemcpyDtoHAsync_v2"))
}
