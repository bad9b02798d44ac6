package engine_test

import (
	"context"
	"errors"
	"log/slog"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ptxsort/ptxsort/driver"
	"github.com/ptxsort/ptxsort/internal/call"
	"github.com/ptxsort/ptxsort/internal/engine"
	"github.com/ptxsort/ptxsort/internal/op"
	"github.com/ptxsort/ptxsort/internal/op/pieces"
	"github.com/ptxsort/ptxsort/internal/test/standin"
	"github.com/ptxsort/ptxsort/internal/test/testkit"
	"github.com/ptxsort/ptxsort/module"
)

// exchange is an operation that needs no kernel: it swaps two arrays of equal
// size through scratch. If set, midway runs once part of that is enqueued.
type exchange struct {
	Engine    *engine.Engine
	Stream    *engine.Stream
	Scratch   *engine.Buffer
	Measure   *int
	Threshold int
	Saving    float64
	Pieces    func(context.Context, pieces.Device, *call.Args) error
	midway    func()
}

func (x exchange) operation() *op.Operation {
	return &op.Operation{
		Options:   op.ForBuffers,
		Threshold: func(*call.Args) int { return x.Threshold },
		Saving:    func(*call.Args) float64 { return x.Saving },
		Pieces:    x.Pieces,
		Plan: testkit.Planned(func(s *engine.Stream, spare driver.DevicePtr, a *call.Args) error {
			size := a.Keys.Len * a.Keys.Size
			err := errors.Join(s.CopyOnDevice(spare, a.Keys.Addr, size), s.CopyOnDevice(a.Keys.Addr, a.Result.Addr, size))
			if x.midway != nil {
				x.midway()
			}
			return errors.Join(err, s.CopyOnDevice(a.Result.Addr, spare, size))
		}),
		CPU: func(_ context.Context, args *call.Args) error {
			a, b := args.Keys.Bytes(args.Keys.Size), args.Result.Bytes(args.Result.Size)
			spare := slices.Clone(a)
			copy(a, b)
			copy(b, spare)
			return nil
		},
	}
}

var plainExchange = exchange{}.operation()

func (x exchange) run(ctx context.Context, a, b *engine.Buffer) error {
	operation := plainExchange
	if x.Threshold != 0 || x.Pieces != nil || x.midway != nil {
		operation = x.operation()
	}
	c := operation.Begin("exchange")
	c.Keys, c.Result = op.InOut("a", operand(a)), op.InOut("b", operand(b))
	for _, o := range []op.Option{
		{Kind: op.On, Nil: x.Engine == nil, Engine: (*module.Engine)(x.Engine)},
		{Kind: op.Async, Nil: x.Stream == nil, Stream: (*module.Stream)(x.Stream)},
		{Kind: op.Scratch, Nil: x.Scratch == nil, Scratch: (*module.Buffer[byte])(engine.AsTyped[byte](x.Scratch))},
		{Kind: op.MeasureScratch, Nil: x.Measure == nil, Bytes: x.Measure},
	} {
		if !o.Nil {
			c.Apply(&o)
		}
	}
	return c.Run(ctx)
}

func operand(b *engine.Buffer) call.Operand {
	o := op.Slice[byte](nil)
	o.Array, o.Size, o.Pointers = b.Array(), b.ElemSize(), engine.HasPointers(b.Type())
	return o
}

// fresh exchanges two fresh slices, and checks that they end up swapped, or
// after an error as they were.
func (x exchange) fresh(ctx context.Context, t *testing.T, n int) error {
	t.Helper()
	a, b := slices.Repeat([]byte{1}, n), slices.Repeat([]byte{2}, n)
	want := slices.Concat(a, b)
	err := x.run(ctx, engine.Host(a), engine.Host(b))
	if err == nil {
		slices.Reverse(want)
	}
	assert.True(t, slices.Equal(want, slices.Concat(a, b)), "wrong contents after: %v", err)
	return err
}

func on(e *module.Engine) exchange { return exchange{Engine: (*engine.Engine)(e)} }

func async(t *testing.T, e *module.Engine) exchange {
	s, err := e.NewStream()
	require.NoError(t, err)
	return exchange{Stream: (*engine.Stream)(s)}
}

func filled(t *testing.T, e *module.Engine, n int, value byte) *engine.Buffer {
	t.Helper()
	buf, err := module.Alloc[byte](t.Context(), e, n)
	require.NoError(t, err)
	require.NoError(t, buf.Upload(t.Context(), slices.Repeat([]byte{value}, n)))
	return engine.Untyped(buf)
}

func assertFilled(t *testing.T, buf *engine.Buffer, value byte) {
	t.Helper()
	got := make([]byte, buf.Len())
	require.NoError(t, engine.Transfer(t.Context(), engine.Host(got), buf))
	assert.Equal(t, []byte{value}, slices.Compact(got))
}

func view(t *testing.T, buf *engine.Buffer, lo, hi int) *engine.Buffer {
	v, err := buf.Slice(lo, hi)
	require.NoError(t, err)
	return v
}

func TestRunOnEveryMixOfOperands(t *testing.T) {
	testkit.Backends(t, func(t *testing.T, b testkit.Backend) {
		e, ctx := b.Engine, t.Context()
		require.NoError(t, on(e).fresh(ctx, t, 100))
		require.NoError(t, on(e).fresh(ctx, t, 0))

		one, two, host := filled(t, e, 100, 1), filled(t, e, 100, 2), engine.Host(slices.Repeat([]byte{3}, 100))
		x := async(t, e)
		require.NoError(t, x.run(ctx, one, two))
		require.NoError(t, x.Stream.Sync(ctx))
		require.NoError(t, exchange{}.run(ctx, host, two))
		assertFilled(t, one, 2)
		assertFilled(t, two, 3)
		assertFilled(t, host, 1)

		calls := map[bool]int64{true: e.Stats().GPUCalls, false: e.Stats().CPUCalls}
		assert.Equal(t, map[bool]int64{b.Device: 3, !b.Device: 0}, calls)
	})
}

func TestRunChecksBeforeWriting(t *testing.T) {
	testkit.Backends(t, func(t *testing.T, b testkit.Backend) {
		e, other, ctx := b.Engine, testkit.Open(t, b.Config), t.Context()
		one, two, host := filled(t, e, 4, 1), filled(t, e, 4, 2), make([]byte, 7)
		scratch := func(s *engine.Buffer) exchange { return exchange{Scratch: s} }
		for cause, err := range map[string]error{
			"b is nil":                       on(e).run(ctx, one, nil),
			"a and b overlap":                on(e).run(ctx, engine.Host(host[:4]), engine.Host(host[3:])),
			"argument: a and b overlap":      on(e).run(ctx, view(t, one, 1, 3), view(t, one, 0, 2)),
			"b and scratch overlap":          scratch(two).run(ctx, one, two),
			"scratch is a host buffer":       scratch(engine.Host(host)).run(ctx, one, two),
			"a belongs to another engine":    on(other).run(ctx, one, two),
			"b belongs to another engine":    exchange{}.run(ctx, one, filled(t, other, 4, 0)),
			"asynchronous call needs b in a": async(t, e).run(ctx, one, engine.Host(host[:4])),
		} {
			assert.ErrorIs(t, err, engine.ErrInvalid)
			assert.ErrorContains(t, err, cause)
		}
		require.NoError(t, on(e).run(ctx, view(t, one, 0, 2), view(t, one, 2, 4)), "neighbours do not overlap")
		require.NoError(t, two.Close())
		assert.EqualError(t, on(e).run(ctx, one, two), "exchange: b is closed")
		assertFilled(t, one, 1)
	})
}

func TestGoPointersNeverReachTheDevice(t *testing.T) {
	b := testkit.StandIn(t, standin.Config{}, engine.Config{})
	assert.ErrorIs(t, on(b.Engine).run(t.Context(), engine.Host([]string{"a"}), engine.Host([]string{"b"})), engine.ErrInvalid)
	assert.NotContains(t, b.StandIn.Calls(), "cuMemcpyHtoDAsync_v2")
}

func TestAutomaticEngineStartsCUDAOnlyWhenItPays(t *testing.T) {
	d := standin.New(t, standin.Config{})
	var log strings.Builder
	logger := slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelDebug}))
	e := testkit.Open(t, engine.Config{Backend: engine.Automatic, DriverPath: d.Path(), Logger: logger})
	x := on(e)
	x.Threshold = 10

	require.NoError(t, x.fresh(t.Context(), t, 9))
	assert.Empty(t, d.Calls())
	assert.Equal(t, module.Stats{CPUCalls: 1, SmallCalls: 1}, e.Stats())
	assert.Contains(t, log.String(), `op=exchange n=9 on=cpu reason="small input"`)

	require.NoError(t, x.fresh(t.Context(), t, 10))
	assert.Empty(t, d.Calls(), "one call that repays the trip does not repay the start")

	require.NoError(t, x.run(t.Context(), filled(t, e, 1, 1), filled(t, e, 1, 2)))
	require.NoError(t, x.fresh(t.Context(), t, 10))
	assert.EqualValues(t, 2, e.Stats().GPUCalls)
}

func TestEachDriverCallFailing(t *testing.T) {
	d := standin.New(t, standin.Config{})
	for _, backend := range []engine.Backend{engine.GPU, engine.Automatic} {
		for _, code := range []driver.Code{driver.OutOfMemory, 304} {
			for i, reached := 0, true; reached; i++ {
				var log strings.Builder
				logger := slog.New(slog.NewTextHandler(&log, nil))
				e := testkit.Open(t, engine.Config{Backend: backend, DriverPath: d.Path(), IgnoreThresholds: true, Logger: logger})
				before := len(d.Calls())
				d.Fail(standin.Failure{After: i, Code: code})
				err := on(e).fresh(t.Context(), t, 100)
				d.Heal()
				reached = len(d.Calls())-before > i

				if backend == engine.GPU {
					assert.Zero(t, e.Stats().CPUCalls)
					assert.True(t, err == nil || errors.Is(err, code), "call %d: %v", i, err)
				} else if assert.NoError(t, err, "call %d", i) && e.Stats().CPUCalls > 0 {
					assert.ErrorIs(t, e.Stats().LastGPUError, code)
					assert.Contains(t, log.String(), code.Error())
				}
				assert.NoError(t, on(e).fresh(t.Context(), t, 100), "after call %d", i)
				require.NoError(t, e.Close())
				require.Zero(t, d.Usage(), "call %d", i)
			}
		}
	}
	assert.Empty(t, d.Complaints())
}

func TestAutomaticEngineOutlivesItsGPU(t *testing.T) {
	b := testkit.StandIn(t, standin.Config{}, engine.Config{Backend: engine.Automatic})
	one, two := filled(t, b.Engine, 1, 1), filled(t, b.Engine, 1, 2)
	b.StandIn.Fail(standin.Failure{Call: "cuStreamSynchronize", Code: driver.IllegalAddress})
	require.NoError(t, on(b.Engine).fresh(t.Context(), t, 100))
	require.NoError(t, on(b.Engine).fresh(t.Context(), t, 100))
	assert.EqualValues(t, 2, b.Engine.Stats().Fallbacks)
	assert.ErrorIs(t, b.Engine.Stats().LastGPUError, engine.ErrDeviceLost)
	assert.ErrorIs(t, on(b.Engine).run(t.Context(), one, two), engine.ErrDeviceLost)
}

func TestWriteBack(t *testing.T) {
	b := testkit.StandIn(t, standin.Config{}, engine.Config{Backend: engine.Automatic})
	const copyCall = "cuMemcpyDtoHAsync_v2"
	b.StandIn.Fail(standin.Failure{Call: copyCall, After: 1, Times: 2, Code: 304})
	require.NoError(t, on(b.Engine).fresh(t.Context(), t, 100), "a failed copy is tried again")

	for _, code := range []driver.Code{304, driver.IllegalAddress} {
		b.StandIn.Heal()
		b.StandIn.Fail(standin.Failure{Call: copyCall, After: 1, Times: standin.Always, Code: code})
		err := on(b.Engine).run(t.Context(), engine.Host([]byte{1}), engine.Host([]byte{2}))
		assert.ErrorIs(t, err, engine.ErrWriteBack)
		assert.ErrorIs(t, err, code)
		assert.Equal(t, code.Sticky(), errors.Is(err, engine.ErrDeviceLost))
	}
	assert.Zero(t, b.Engine.Stats().CPUCalls, "the CPU must not take over damaged operands")
}

func TestCancellationKeepsOperandsTogether(t *testing.T) {
	testkit.Devices(t, standin.Config{}, func(t *testing.T, b testkit.Backend) {
		x := on(b.Engine)
		var ctx context.Context
		ctx, x.midway = context.WithCancel(t.Context())
		assert.ErrorIs(t, x.fresh(ctx, t, 100), context.Canceled)

		// Once one operand has changed on the device, the other must follow.
		device, host := filled(t, b.Engine, 100, 1), engine.Host(slices.Repeat([]byte{2}, 100))
		assert.ErrorIs(t, x.run(ctx, device, host), context.Canceled)
		ctx, x.midway = context.WithCancel(t.Context())
		assert.NoError(t, x.run(ctx, device, host))
		assertFilled(t, device, 2)
		assertFilled(t, host, 1)
	})
}

func TestCloseUnderLoad(t *testing.T) {
	testkit.Backends(t, func(t *testing.T, b testkit.Backend) {
		var warm, done sync.WaitGroup
		closers := []func() error{b.Engine.Close, b.Engine.Close}
		for i := range 16 {
			x, one, two := async(t, b.Engine), filled(t, b.Engine, 100+i, 1), filled(t, b.Engine, 100+i, 2)
			step := func() error {
				return errors.Join(x.run(t.Context(), one, two), on(b.Engine).fresh(t.Context(), t, 100+i))
			}
			warm.Add(1)
			done.Go(func() {
				err := step()
				warm.Done()
				for err == nil {
					err = step()
				}
				assert.ErrorIs(t, err, engine.ErrClosed)
			})
			if i%2 == 0 {
				closers = append(closers, one.Close, x.Stream.Close)
			}
		}
		warm.Wait()
		for _, closer := range slices.Backward(closers) {
			done.Go(func() { assert.NoError(t, closer()) })
		}
		done.Wait()
	})
}

func TestCallersContextIsRestored(t *testing.T) {
	testkit.Devices(t, standin.Config{}, func(t *testing.T, b testkit.Backend) {
		lib, err := driver.Load()
		if b.StandIn != nil {
			lib, err = driver.LoadFrom(b.StandIn.Path())
		}
		require.NoError(t, err)
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()

		x := on(b.Engine)
		require.NoError(t, x.fresh(t.Context(), t, 10))
		x.midway = func() { panic("in the operation") }
		assert.Panics(t, func() { _ = x.run(t.Context(), filled(t, b.Engine, 1, 1), filled(t, b.Engine, 1, 2)) })

		current, err := lib.CurrentContext()
		require.NoError(t, err)
		assert.Zero(t, current)
	})
}

func TestMeasuringCountsScratchAndRunsNothing(t *testing.T) {
	const n = 1000
	testkit.Backends(t, func(t *testing.T, b testkit.Backend) {
		device, err := module.Alloc[byte](t.Context(), b.Engine, n)
		require.NoError(t, err)
		host, size, want := slices.Repeat([]byte{7}, n), -1, 0
		if b.Device {
			want = n + 255 // enough at any address, and without the copy of host
		}
		require.NoError(t, exchange{Measure: &size}.run(t.Context(), engine.Untyped(device), engine.Host(host)))
		assert.Equal(t, want, size)
		assert.Equal(t, slices.Repeat([]byte{7}, n), host)
		assert.Zero(t, b.Engine.Stats().GPUCalls+b.Engine.Stats().CPUCalls)
	})
}
