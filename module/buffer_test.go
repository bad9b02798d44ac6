package module_test

import (
	"context"
	"math"
	"reflect"
	"runtime"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ptxsort/ptxsort/driver"
	"github.com/ptxsort/ptxsort/internal/engine"
	"github.com/ptxsort/ptxsort/internal/test/standin"
	"github.com/ptxsort/ptxsort/internal/test/testkit"
	"github.com/ptxsort/ptxsort/module"
)

func upload[T any](t *testing.T, e *module.Engine, data []T) *module.Buffer[T] {
	t.Helper()
	buf, err := module.Upload(t.Context(), e, data)
	require.NoError(t, err)
	return buf
}

func download[T any](t *testing.T, buf *module.Buffer[T]) []T {
	t.Helper()
	data, err := module.Download(t.Context(), buf)
	require.NoError(t, err)
	return data
}

func TestBuffersAndViews(t *testing.T) {
	testkit.Backends(t, func(t *testing.T, b testkit.Backend) {
		type odd [3]byte
		buf := upload(t, b.Engine, []odd{{1}, {2}, {3}, {4}})
		assert.Equal(t, b.Device, buf.DevicePtr() != 0)
		assert.Nil(t, buf.Elements())

		view := made(made(buf.Slice(1, 4)).Slice(0, 2))
		require.NoError(t, view.Upload(t.Context(), []odd{{8, 8, 8}, {9, 9, 9}}))
		require.NoError(t, view.Close())
		assert.Equal(t, []odd{{1}, {8, 8, 8}, {9, 9, 9}, {4}}, download(t, buf))
		assert.Empty(t, download(t, made(buf.Slice(4, 4))))

		assert.Empty(t, download(t, upload(t, b.Engine, []int{})))
		assert.Len(t, download(t, upload(t, b.Engine, make([]struct{}, 5))), 5)

		require.NoError(t, buf.Close())
		require.NoError(t, buf.Close())
		assertFails(t, view.Download(t.Context(), make([]odd, 2)), module.ErrClosed, "the source is closed")
		assertFails(t, errOf(module.Download(t.Context(), buf)), module.ErrClosed, "module.Download: ")
		assert.Zero(t, buf.DevicePtr())
		assert.Zero(t, b.Engine.Stats().DeviceBytes)
	})
}

func TestHostBufferIsTheSlice(t *testing.T) {
	words := []string{"a", "b", "c"}
	view := made(module.Host(words).Slice(1, 3))
	require.NoError(t, view.Upload(t.Context(), []string{"x", "y"}))
	assert.Equal(t, []string{"a", "x", "y"}, words)
	assert.Same(t, &words[1], &view.Elements()[0])
}

func TestBufferMisuse(t *testing.T) {
	testkit.Backends(t, func(t *testing.T, b testkit.Backend) {
		e, ctx := b.Engine, t.Context()
		buf, stream := upload(t, e, []int32{1, 2, 3}), made(e.NewStream())
		pinned := made(module.Pinned[int32](ctx, e, 3))
		foreign := made(module.Alloc[int32](ctx, testkit.Open(t, b.Config), 3))
		for cause, err := range map[string]error{
			"length -1":                errOf(module.Alloc[int](ctx, e, -1)),
			"string holds Go pointers": errOf(module.Alloc[string](ctx, e, 1)),
			"} holds Go pointers":      errOf(module.Pinned[struct{ A [2]*int }](ctx, e, 1)),
			"int holds Go pointers":    errOf(module.Upload(ctx, e, []*int{nil})),
			"the source is nil":        errOf(module.Download[int](ctx, nil)),
			"range [2:4]":              errOf(buf.Slice(2, 4)),
			"range [2:1]":              errOf(buf.Slice(2, 1)),
			"range [-1:1]":             errOf(buf.Slice(-1, 1)),
			"source has 2 elements":    buf.Upload(ctx, []int32{7, 7}),
			"destination 4":            buf.Download(ctx, make([]int32, 4)),
			"overlaps":                 module.Copy(stream, made(buf.Slice(0, 2)), made(buf.Slice(1, 3))),
			"a Go slice":               module.Copy(stream, buf, module.Host([]int32{7, 7, 7})),
			"both buffers":             module.Copy(stream, pinned, pinned),
			"another engine":           module.Copy(stream, buf, foreign),
		} {
			assertFails(t, err, module.ErrInvalid, cause)
		}
		assert.ErrorIs(t, errOf(module.Alloc[int64](ctx, e, math.MaxInt)), module.ErrOutOfMemory)
		assert.ErrorIs(t, errOf(module.Alloc[byte](ctx, e, math.MaxInt)), module.ErrOutOfMemory)

		cancelled, cancel := context.WithCancel(ctx)
		cancel()
		assert.ErrorIs(t, buf.Upload(cancelled, []int32{7, 7, 7}), context.Canceled)
		assert.Equal(t, []int32{1, 2, 3}, download(t, buf))
	})
}

func TestAFailedUploadLeavesNoBuffer(t *testing.T) {
	b := testkit.StandIn(t, standin.Config{}, engine.Config{})
	b.StandIn.Fail(standin.Failure{Call: "cuMemcpyHtoDAsync_v2", Code: driver.InvalidValue})
	buf, err := module.Upload(t.Context(), b.Engine, []int32{1, 2, 3})
	assert.ErrorIs(t, err, driver.InvalidValue)
	assert.Nil(t, buf)
	assert.Zero(t, b.Engine.Stats().DeviceBytes)
}

func TestMemoryLimit(t *testing.T) {
	testkit.Devices(t, standin.Config{}, func(t *testing.T, b testkit.Backend) {
		b.Config.MemoryLimit = 1000
		e := testkit.Open(t, b.Config)
		first := made(module.Alloc[byte](t.Context(), e, 600))
		assertFails(t, errOf(module.Alloc[byte](t.Context(), e, 401)), module.ErrOutOfMemory, "600 of the limit of 1000")
		require.NoError(t, first.Close())
		require.NoError(t, errOf(module.Alloc[byte](t.Context(), e, 1000)))
		assert.Equal(t, 1000, e.Stats().PeakDeviceBytes)
	})
}

func TestFullDeviceCarriesItsCode(t *testing.T) {
	b := testkit.StandIn(t, standin.Config{Memory: 4096}, engine.Config{})
	e, neighbour := b.Engine, testkit.Open(t, b.Config)
	made(module.Alloc[byte](t.Context(), e, 1000))
	made(module.Alloc[byte](t.Context(), neighbour, 3000))
	err := errOf(module.Alloc[byte](t.Context(), e, 100))
	assertFails(t, err, module.ErrOutOfMemory, "100 bytes")
	assert.ErrorIs(t, err, driver.OutOfMemory)
	assert.Equal(t, 1000, e.Stats().DeviceBytes)
}

func TestBorrowedThingsOutliveTheBorrower(t *testing.T) {
	testkit.Devices(t, standin.Config{}, func(t *testing.T, b testkit.Backend) {
		owned, ownedStream := upload(t, b.Engine, []int32{1, 2, 0, 0}), made(b.Engine.NewStream())
		e := testkit.Open(t, b.Config)
		buf, stream := made(module.Borrow[int32](e, owned.DevicePtr(), 4)), made(e.BorrowStream(ownedStream.Handle()))
		require.NoError(t, module.Copy(stream, made(buf.Slice(2, 4)), made(buf.Slice(0, 2))))

		assertFails(t, errOf(module.Borrow[int32](e, owned.DevicePtr()+1, 1)), module.ErrInvalid, "not aligned")
		assertFails(t, errOf(module.Borrow[int32](e, 0, 1)), module.ErrInvalid, "null")
		assertFails(t, errOf(e.BorrowStream(2)), module.ErrInvalid, "per-thread")

		for _, err := range []error{buf.Close(), stream.Close(), e.Close(), ownedStream.Sync(t.Context())} {
			require.NoError(t, err)
		}
		assert.Equal(t, []int32{1, 2, 1, 2}, download(t, owned))
	})
}

func TestQueuedWorkOutlivesItsInput(t *testing.T) {
	testkit.Backends(t, func(t *testing.T, b testkit.Backend) {
		stream, dst := made(b.Engine.NewStream()), made(module.Alloc[int32](t.Context(), b.Engine, 4))
		closed := upload(t, b.Engine, []int32{1, 2})
		require.NoError(t, module.Copy(stream, made(dst.Slice(0, 2)), closed))
		require.NoError(t, closed.Close())
		require.NoError(t, module.Copy(stream, made(dst.Slice(2, 4)), upload(t, b.Engine, []int32{3, 4})))
		runtime.GC()
		upload(t, b.Engine, []int32{9, 9})
		require.NoError(t, stream.Sync(t.Context()))
		assert.Equal(t, []int32{1, 2, 3, 4}, download(t, dst))
	})
}

func TestBuffersMoveBetweenGoroutines(t *testing.T) {
	testkit.Backends(t, func(t *testing.T, b testkit.Backend) {
		var wg sync.WaitGroup
		for i := range 64 {
			wg.Go(func() {
				buf := made(module.Alloc[int](t.Context(), b.Engine, 1))
				runtime.Gosched()
				assert.NoError(t, buf.Upload(t.Context(), []int{i}))
				wg.Go(func() {
					got := make([]int, 1)
					assert.NoError(t, buf.Download(t.Context(), got))
					assert.Equal(t, i, got[0])
					assert.NoError(t, buf.Close())
				})
			})
		}
		wg.Wait()
	})
}

func TestBuffersOfDifferentElementsDoNotConvert(t *testing.T) {
	assert.False(t, reflect.TypeFor[*module.Buffer[byte]]().ConvertibleTo(reflect.TypeFor[*module.Buffer[uint64]]()))
}
