package conformance_test

import (
	"bytes"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ptxsort/ptxsort/internal/test/conformance/rows"
	"github.com/ptxsort/ptxsort/internal/test/sortcase"
	"github.com/ptxsort/ptxsort/internal/test/testkit"
	"github.com/ptxsort/ptxsort/merge"
	"github.com/ptxsort/ptxsort/module"
	"github.com/ptxsort/ptxsort/radix"
)

// TestMergeLarge holds the GPU, with many blocks at once, to the CPU's answer.
func TestMergeLarge(t *testing.T) {
	mergeBackends(t, func(t *testing.T, b testkit.Backend) {
		requireLarge(t, b)
		const n = 5_000_003 // enough for two-way blocks to take several tiles
		cpu := testkit.CPU(t)
		for i, k := range []int{2, 5, 2} {
			c := mergeCall{descending: i == 1, place: onAStream, values: mergeValues(i / 2), offset: i}
			keys, lengths := sortcase.Keys[float32](sortcase.RandomBits, n, 1), unevenRuns(n, k)
			rest := keys
			for _, length := range lengths {
				require.NoError(t, radix.Sort(t.Context(), rest[:length], radix.On(cpu.Engine)))
				if c.descending {
					slices.Reverse(rest[:length])
				}
				rest = rest[length:]
			}
			agree(t, numberAPI[float32](), b, cpu, c, keys, lengths)
		}
		agree(t, smallRows, b, cpu, mergeCall{place: inBuffers}, randomRows[rows.Small](rows.Lawful, n/2), nil)
		agree(t, pairRows, b, cpu, mergeCall{place: inBuffers, descending: true}, randomRows[rows.Pair](rows.Lawful, n/4), nil)
		agree(t, hugeRows, b, cpu, mergeCall{place: inBuffers}, randomRows[rows.Huge](rows.Lawful, 10_000), nil)
	})
}

func agree[T any](t *testing.T, api mergeAPI[T], gpu, cpu testkit.Backend, c mergeCall, input []T, lengths []int) {
	got, gotOrigins := api.run(t, gpu, c, input, lengths)
	want, wantOrigins := api.run(t, cpu, c, input, lengths)
	require.NoError(t, diffBits(want, got), "%T in runs %v, %+v", input, lengths, c)
	require.NoError(t, sortcase.Diff(wantOrigins, gotOrigins))
}

// TestMergeLargeCounts passes the limits of 32-bit counts and offsets. The inputs
// are a window that repeats, so that the right output is long stretches of one key.
func TestMergeLargeCounts(t *testing.T) {
	mergeBackends(t, func(t *testing.T, b testkit.Backend) {
		requireLarge(t, b)
		const window = 1 << 24
		n := (math.MaxInt>>31 + 1) + window // 257 windows
		ctx := t.Context()
		stream, err := b.Engine.NewStream()
		require.NoError(t, err)
		probe := func(buffer *module.Buffer[uint8], at int) []uint8 {
			got := make([]uint8, 64)
			require.NoError(t, viewOf(t, buffer, at, at+len(got)).Download(ctx, got))
			return got
		}

		long, err := module.Alloc[uint8](ctx, b.Engine, n)
		requireRoom(t, n, err)
		dst, err := module.Alloc[uint8](ctx, b.Engine, 3*n)
		requireRoom(t, n, err)
		require.NoError(t, viewOf(t, long, 0, window).Upload(ctx, sortcase.Iota[uint8](window)))
		repeatOnDevice(t, stream, long, window)
		require.NoError(t, radix.SortBuffer(ctx, long))
		for k := 2; k <= 3; k++ {
			require.NoError(t, merge.RunBuffers(ctx, viewOf(t, dst, 0, k*n), slices.Repeat([]*module.Buffer[uint8]{long}, k)))
			for key := 1; key < 256; key++ {
				want := append(bytes.Repeat([]byte{byte(key - 1)}, 32), bytes.Repeat([]byte{byte(key)}, 32)...)
				require.Equal(t, want, probe(dst, key*(k*n/256)-32), "%d runs", k)
			}
			require.Equal(t, bytes.Repeat([]byte{255}, 64), probe(dst, k*n-64))
		}
		require.NoError(t, long.Close())
		require.NoError(t, dst.Close())

		// Row i has the key 255 - i%256, and is tagged with i/256.
		pattern := make([]rows.Small, window)
		for i := range pattern {
			pattern[i] = rows.New[rows.Small](rows.Lawful, uint16(255-i%256)<<8, i/256)
		}
		all, err := module.Alloc[rows.Small](ctx, b.Engine, n)
		requireRoom(t, n, err)
		require.NoError(t, viewOf(t, all, 0, window).Upload(ctx, pattern))
		repeatOnDevice(t, stream, all, window)
		requireRoom(t, n, merge.SortBuffer(ctx, all, rows.SmallOrder))
		got := make([]rows.Small, 20_000)
		for at := n - len(got); at >= 0; at -= n / 256 {
			require.NoError(t, viewOf(t, all, at, at+len(got)).Download(ctx, got))
			for i, row := range got {
				if want := rows.New[rows.Small](rows.Lawful, uint16((at+i)/(n/256))<<8, at+i); row != want {
					t.Fatalf("row %d is %x, not %x", at+i, row, want)
				}
			}
		}
	})
}

// repeatOnDevice fills a buffer with copies of its first window.
func repeatOnDevice[T any](t *testing.T, stream *module.Stream, buffer *module.Buffer[T], window int) {
	for at := window; at < buffer.Len(); at += window {
		require.NoError(t, module.Copy(stream, viewOf(t, buffer, at, at+window), viewOf(t, buffer, 0, window)))
	}
	require.NoError(t, stream.Sync(t.Context()))
}
