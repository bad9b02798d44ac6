package module_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ptxsort/ptxsort/driver"
	"github.com/ptxsort/ptxsort/internal/engine"
	"github.com/ptxsort/ptxsort/internal/test/standin"
	"github.com/ptxsort/ptxsort/internal/test/testkit"
	"github.com/ptxsort/ptxsort/module"
)

// made unwraps a constructor's results.
func made[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// errOf keeps only a constructor's error.
func errOf[T any](_ T, err error) error { return err }

func assertFails(t *testing.T, err, sentinel error, cause string) {
	t.Helper()
	assert.ErrorIs(t, err, sentinel)
	assert.ErrorContains(t, err, cause)
}

func TestOpenRefusesBadSettings(t *testing.T) {
	file := filepath.Join(t.TempDir(), "a file")
	require.NoError(t, os.WriteFile(file, nil, 0o600))
	for cause, options := range map[string][]module.Option{
		"GPU number -1":   {module.GPU(-1)},
		"memory limit -1": {module.MemoryLimit(-1)},
		"more than one":   {module.GPU(0), module.CPU()},
		"no such folder":  {module.CPU(), module.KernelDir("no such folder")},
		"a file":          {module.KernelDir(file)},
	} {
		assertFails(t, errOf(module.Open(options...)), module.ErrInvalid, cause)
	}
	for _, name := range []string{"PTXSORT_FORCE_PTX", "PTXSORT_BACKEND"} {
		t.Setenv(name, "maybe")
		assertFails(t, errOf(module.Open()), module.ErrInvalid, name+` is "maybe"`)
	}
}

func TestEnvironmentChoosesOnlyWithoutAnOption(t *testing.T) {
	backend := func(options ...module.Option) engine.Backend {
		e := made(module.Open(options...))
		defer e.Close()
		return (*engine.Engine)(e).Config().Backend
	}
	for value, want := range map[string]engine.Backend{"": engine.Automatic, "auto": engine.Automatic, "cpu": engine.CPU} {
		t.Setenv("PTXSORT_BACKEND", value)
		assert.Equal(t, want, backend())
	}
	t.Setenv("PTXSORT_BACKEND", "gpu")
	assert.Equal(t, engine.CPU, backend(module.CPU(), module.Logger(nil), module.Option{}))
	assert.ErrorIs(t, errOf(engine.Open(engine.Config{DriverPath: "no such driver"})), module.ErrNoGPU)
}

func TestOpenSaysWhyThereIsNoGPU(t *testing.T) {
	open := func(path string, device int) error {
		return errOf(engine.Open(engine.Config{Backend: engine.GPU, DriverPath: path, Device: device}))
	}
	assertFails(t, open("no such driver", 0), module.ErrNoGPU, "no CUDA driver")
	assertFails(t, open(standin.New(t, standin.Config{Capability: 30}).Path(), 0), module.ErrNoGPU, "capability 3.0, and the minimum is 7.5")

	assertFails(t, open(standin.New(t, standin.Config{Version: 11080}).Path(), 0), module.ErrNoGPU, "for CUDA 11.8, and the minimum is 12.0")
	assertFails(t, open(standin.New(t, standin.Config{ComputeMode: 2}).Path(), 0), module.ErrNoGPU, "compute mode PROHIBITED")

	d := standin.New(t, standin.Config{})
	assertFails(t, open(d.Path(), 3), module.ErrNoGPU, "GPU 3 was asked for, and the driver sees 1")
	d.Fail(standin.Failure{Call: "cuInit", Code: driver.StubLibrary})
	err := open(d.Path(), 0)
	assertFails(t, err, module.ErrNoGPU, "stub")
	assert.ErrorIs(t, err, driver.StubLibrary)
	assert.Zero(t, d.Usage())
}

func TestAutomaticEngineWithoutAGPUUsesHostMemory(t *testing.T) {
	e := testkit.Open(t, engine.Config{Backend: engine.Automatic, DriverPath: "no such driver"})
	require.NoError(t, e.Warm(t.Context()))
	buf := upload(t, e, []int8{3, 1, 2})
	assert.Equal(t, []int8{3, 1, 2}, download(t, buf))
	assert.Zero(t, buf.DevicePtr())
	assert.ErrorIs(t, e.Stats().LastGPUError, module.ErrNoGPU)
	assert.ErrorIs(t, errOf(module.Borrow[int8](e, 256, 1)), module.ErrNoGPU)
	assert.ErrorIs(t, errOf(e.BorrowStream(0)), module.ErrNoGPU)
	assert.ErrorIs(t, errOf(e.Load(affinePTX)), module.ErrNoGPU)
}

func TestABusyExclusiveGPUIsTriedAgain(t *testing.T) {
	d := standin.New(t, standin.Config{ComputeMode: 3})
	d.Fail(standin.Failure{Call: "cuDevicePrimaryCtxRetain", Code: 46})
	e := testkit.Open(t, engine.Config{Backend: engine.Automatic, DriverPath: d.Path()})
	_, err := e.NewStream()
	assertFails(t, err, driver.Code(46), "compute mode EXCLUSIVE_PROCESS")
	assert.NotErrorIs(t, err, module.ErrNoGPU)
	assert.NotZero(t, made(e.NewStream()).Handle())
}

func TestDefaultEngineStaysOpen(t *testing.T) {
	e := made(module.Default())
	require.NoError(t, e.Close())
	assert.Same(t, e, made(module.Default()))
	assert.NoError(t, made(e.NewStream()).Close())
}

func TestCloseFreesEverythingTheEngineMade(t *testing.T) {
	testkit.Backends(t, func(t *testing.T, b testkit.Backend) {
		e, ctx := b.Engine, t.Context()
		buf, pinned := made(module.Alloc[int32](ctx, e, 100)), made(module.Pinned[int32](ctx, e, 100))
		stream, event := made(e.NewStream()), made(e.NewEvent())
		require.NoError(t, module.Copy(stream, buf, pinned))
		require.NoError(t, e.Close())
		require.NoError(t, e.Close())

		assert.Zero(t, e.Stats().DeviceBytes)
		assert.Nil(t, pinned.Elements())
		for _, err := range []error{
			e.Warm(ctx), errOf(e.NewStream()), errOf(e.NewEvent()), errOf(e.Load(affinePTX)), errOf(module.Alloc[int](ctx, e, 1)),
			buf.Upload(ctx, make([]int32, 100)), stream.Sync(ctx), event.Sync(ctx),
		} {
			assertFails(t, err, module.ErrClosed, "the engine is closed")
		}
		for _, err := range []error{buf.Close(), pinned.Close(), stream.Close(), event.Close()} {
			assert.NoError(t, err)
		}
	})
}

func TestNilAndZeroValuesAreErrors(t *testing.T) {
	ctx := t.Context()
	for _, v := range []struct {
		engine *module.Engine
		buf    *module.Buffer[int]
		stream *module.Stream
		event  *module.Event
		mod    *module.Module
		kernel *module.Kernel
	}{{}, {new(module.Engine), new(module.Buffer[int]), new(module.Stream), new(module.Event), new(module.Module), new(module.Kernel)}} {
		for i, err := range []error{
			v.engine.Warm(ctx), errOf(v.engine.NewStream()), errOf(v.engine.BorrowStream(0)), errOf(v.engine.NewEvent()),
			errOf(v.engine.Load(affinePTX)), errOf(module.Alloc[int](ctx, v.engine, 1)), errOf(module.Borrow[int](v.engine, 8, 1)),
			v.buf.Upload(ctx, nil), v.buf.Download(ctx, nil), errOf(v.buf.Slice(0, 0)), module.Copy(v.stream, v.buf, v.buf),
			v.stream.Sync(ctx), v.stream.Record(v.event), v.stream.Wait(v.event), v.event.Sync(ctx), errOf(v.event.Since(ctx, v.event)),
			errOf(v.mod.Kernel("k")), v.kernel.Launch(v.stream, module.Grid{}, v.buf),
		} {
			assert.ErrorIs(t, err, module.ErrInvalid, "call %d", i)
		}
		for _, err := range []error{v.engine.Close(), v.buf.Close(), v.stream.Close(), v.event.Close(), v.mod.Close()} {
			assert.NoError(t, err)
		}
		for _, value := range []any{v.engine.Stats(), v.buf.Len(), v.buf.DevicePtr(), v.buf.Elements(), v.stream.Handle()} {
			assert.Zero(t, value)
		}
	}
}

func TestStickyErrorIsLatchedWithItsFirstCause(t *testing.T) {
	b := testkit.StandIn(t, standin.Config{}, engine.Config{})
	e, ctx := b.Engine, t.Context()
	buf, stream := made(module.Alloc[int32](ctx, e, 1)), made(e.NewStream())
	b.StandIn.Fail(standin.Failure{Call: "cuStreamSynchronize", Code: driver.IllegalAddress})
	for _, err := range []error{buf.Upload(ctx, []int32{1}), stream.Sync(ctx), errOf(module.Alloc[int32](ctx, e, 1))} {
		assert.ErrorIs(t, err, module.ErrDeviceLost)
		var cause *driver.Error
		require.ErrorAs(t, err, &cause)
		assert.Equal(t, &driver.Error{Call: "cuStreamSynchronize", Code: 700}, cause)
	}
	assert.NoError(t, buf.Close())
	assert.NoError(t, e.Close())
	assert.Zero(t, b.StandIn.Usage().Contexts)
}

// Whichever call fails, a program gets a driver error or the right answer, and
// closing the engine leaves nothing behind.
func TestEachDriverCallFailing(t *testing.T) {
	d := standin.New(t, affineDevice)
	program := func() (got []uint64, err, closed error) {
		defer func() { err, _ = recover().(error) }()
		check := func(err error) { made(0, err) }
		e := (*module.Engine)(made(engine.Open(engine.Config{Backend: engine.GPU, DriverPath: d.Path()})))
		defer func() { d.Heal(); closed = e.Close() }()
		buf, pinned := made(module.Alloc[uint64](t.Context(), e, 2)), made(module.Pinned[uint64](t.Context(), e, 2))
		stream, start, end := made(e.NewStream()), made(e.NewEvent()), made(e.NewEvent())
		mod := made(e.Load(affinePTX))
		check(buf.Upload(t.Context(), []uint64{1, 2}))
		check(stream.Record(start))
		check(made(mod.Kernel("affine")).Launch(stream, oneBlock, buf, uint8(1), scale{0, 10}, uint32(2)))
		check(module.Copy(stream, pinned, buf))
		check(stream.Record(end))
		made(end.Since(t.Context(), start))
		got = append(got, pinned.Elements()...)
		for _, closer := range []func() error{buf.Close, pinned.Close, stream.Close, start.Close, end.Close, mod.Close} {
			check(closer())
		}
		return got, nil, nil
	}
	_, err, _ := program()
	require.NoError(t, err)
	for i, call := range d.Calls() {
		d.Fail(standin.Failure{After: i, Code: 304})
		got, err, closed := program()
		d.Heal()
		if err == nil {
			assert.Equal(t, []uint64{11, 21}, got, "call %d, %s", i, call)
		} else {
			assert.ErrorIs(t, err, driver.Code(304), "call %d, %s", i, call)
		}
		require.NoError(t, closed)
		require.Zero(t, d.Usage(), "call %d, %s", i, call)
	}
	assert.Empty(t, d.Complaints())
}
