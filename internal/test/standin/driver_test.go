package standin_test

import (
	"bytes"
	"os"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ptxsort/ptxsort/driver"
	"github.com/ptxsort/ptxsort/internal/manifest"
	"github.com/ptxsort/ptxsort/internal/test/standin"
)

const (
	notInitialized driver.Code = 3
	invalidContext driver.Code = 201
	invalidHandle  driver.Code = 400
	launchFailed   driver.Code = 719
)

func failure[T any](_ T, err error) error { return err }

func TestCallsNeedInitAndTheirOwnThreadsContext(t *testing.T) {
	fresh := must(driver.LoadFrom(standin.New(t, standin.Config{}).Path()))
	assert.ErrorIs(t, failure(fresh.DeviceCount()), notInitialized)

	r := newRig(t, standin.Config{})
	elsewhere := make(chan error)
	go func() {
		runtime.LockOSThread()
		elsewhere <- failure(r.Alloc(1))
	}()
	assert.ErrorIs(t, <-elsewhere, invalidContext)
	assert.NoError(t, failure(r.Alloc(1)))
}

func TestLaunchLimits(t *testing.T) {
	r := newRig(t, standin.Config{Capability: 75})
	assert.NoError(t, r.launch("bounded", shape(1, 64, 48<<10), 0))
	for _, c := range []driver.LaunchConfig{
		shape(0, 1, 0), shape(1<<31, 1, 0), shape(1, 0, 0), shape(1, 65, 0), shape(1, 1, 48<<10+1),
		{Grid: [3]uint32{1, 1 << 16, 1}, Block: [3]uint32{1, 1, 1}},
	} {
		assert.ErrorIs(t, r.launch("bounded", c, 0), driver.InvalidValue, "%v", c)
	}
	assert.ErrorIs(t, r.launch("count", shape(1, 1025, 0), 0), driver.InvalidValue)

	bounded := must(r.Function(r.module, "bounded"))
	assert.ErrorIs(t, r.SetFunctionAttribute(bounded, driver.MaxDynamicSharedBytes, 64<<10+1), driver.InvalidValue)
	require.NoError(t, r.SetFunctionAttribute(bounded, driver.MaxDynamicSharedBytes, 64<<10))
	assert.NoError(t, r.launch("bounded", shape(1, 1, 64<<10), 0))
	assert.Equal(t, []string{"test.bounded", "test.bounded"}, r.standIn.Launches())
}

func TestArgumentSizes(t *testing.T) {
	r := newRig(t, standin.Config{})
	padded := must(r.Function(r.module, "padded"))
	offset, size, err := r.Param(padded, 2)
	require.NoError(t, err)
	assert.Equal(t, [2]int{16, 2}, [2]int{offset, size})
	assert.NoError(t, r.Launch(padded, shape(1, 1, 0), r.stream, make([]byte, 18)))
	for _, size := range []int{0, 11, 24} {
		assert.ErrorIs(t, r.Launch(padded, shape(1, 1, 0), r.stream, make([]byte, size)), driver.LaunchOutOfResources)
	}
	assert.ErrorIs(t, failure(r.Function(r.module, "memset")), driver.NotFound)
}

func TestMemoryIsPoisonedBoundedAndCounted(t *testing.T) {
	r := newRig(t, standin.Config{Memory: 1000})
	before := r.standIn.Usage()
	data, pinned := must(r.Alloc(600)), must(r.AllocPinned(700))
	assert.Zero(t, data%256)
	assert.ErrorIs(t, failure(r.Alloc(401)), driver.OutOfMemory)
	assert.Equal(t, standin.Usage{
		Contexts: 1, Pushes: 1, Allocations: 2, DeviceBytes: 600, PinnedBytes: 700, Streams: 1, Modules: 1,
	}, r.standIn.Usage())

	got := make([]byte, 600)
	require.NoError(t, r.CopyToHost(got, data, r.stream))
	require.NoError(t, r.SyncStream(r.stream))
	assert.Equal(t, bytes.Repeat([]byte{0xA5}, 600), got)

	assert.ErrorIs(t, r.CopyToHost(got, data+1, r.stream), driver.InvalidValue)
	assert.ErrorIs(t, r.CopyToDevice(data, pinned, r.stream), driver.InvalidValue)
	assert.ErrorIs(t, r.Memset(data-1, 0, 2, r.stream), driver.InvalidValue)
	assert.ErrorIs(t, r.CopyOnDevice(data, data+9, 10, r.stream), driver.InvalidValue)
	assert.ErrorIs(t, r.Free(data+1), driver.InvalidValue)

	require.NoError(t, r.Free(data))
	require.NoError(t, r.FreePinned(pinned))
	assert.ErrorIs(t, r.Free(data), driver.InvalidValue)
	assert.Equal(t, before, r.standIn.Usage())
}

func TestLeaksOutliveTheContext(t *testing.T) {
	r := newRig(t, standin.Config{})
	must(r.Alloc(5))
	require.NoError(t, r.ReleaseContext(0))
	assert.Equal(t, standin.Usage{Pushes: 1, Allocations: 1, DeviceBytes: 5, Streams: 1, Modules: 1}, r.standIn.Usage())
}

func TestARecycledLibraryIsAsNew(t *testing.T) {
	t.Run("spoil", func(t *testing.T) {
		r := newRig(t, standin.Config{})
		r.standIn.Fail(standin.Failure{Call: "cuMemAlloc_v2", Times: standin.Always, Code: driver.IllegalAddress})
		require.Error(t, failure(r.Alloc(1)))
		require.NoError(t, r.ReleaseContext(0))
	})
	for range 20 { // more than there are spares
		r := newRig(t, standin.Config{})
		assert.NoError(t, failure(r.Alloc(1)))
		assert.Len(t, r.standIn.Calls(), 6)
		assert.EqualValues(t, 1, r.standIn.Usage().Streams)
	}
}

func TestWorkRunsOnlyWhenWaitedFor(t *testing.T) {
	r := newRig(t, standin.Config{})
	data, other, event, got := must(r.Alloc(1)), must(r.CreateStream()), must(r.CreateEvent(0)), must(r.AllocPinned(1))
	read := func() byte {
		got[0] = 0
		require.NoError(t, r.CopyToHost(got, data, other))
		assert.Zero(t, got[0], "before the wait")
		require.NoError(t, r.SyncStream(other))
		return got[0]
	}
	require.NoError(t, r.Memset(data, 1, 1, r.stream))
	require.NoError(t, r.RecordEvent(event, r.stream))
	require.NoError(t, r.Memset(data, 2, 1, r.stream))
	assert.EqualValues(t, 0xA5, read(), "nothing waits for the first stream")

	require.NoError(t, r.WaitEvent(other, event))
	require.NoError(t, r.RecordEvent(event, r.stream))
	assert.EqualValues(t, 1, read(), "a wait is for the recording before it, and no further")

	polls := 1
	for !must(r.EventDone(event)) {
		polls++
	}
	assert.Greater(t, polls, 1)
	assert.EqualValues(t, 2, read())

	require.NoError(t, r.Memset(data, 3, 1, r.stream))
	require.NoError(t, r.DestroyStream(r.stream))
	assert.ErrorIs(t, r.SyncStream(r.stream), invalidHandle)
	require.NoError(t, r.SyncContext())
	assert.EqualValues(t, 3, read(), "a destroyed stream's work still runs")
}

func TestReleasingWhatQueuedWorkUsesIsAFault(t *testing.T) {
	r := newRig(t, standin.Config{})
	data := must(r.Alloc(4))
	require.NoError(t, r.Memset(data, 0, 4, r.stream))
	require.NoError(t, r.Free(data))
	assert.ErrorIs(t, r.SyncStream(r.stream), driver.IllegalAddress)

	r = newRig(t, standin.Config{})
	require.NoError(t, r.launch("bounded", shape(1, 1, 0), 0))
	require.NoError(t, r.UnloadModule(r.module))
	assert.ErrorIs(t, r.SyncStream(r.stream), launchFailed)
}

func TestScriptedFailures(t *testing.T) {
	r, bystander := newRig(t, standin.Config{}), newRig(t, standin.Config{})
	r.standIn.Fail(standin.Failure{Call: "cuMemAlloc_v2", After: 1, Times: 2, Code: 123})
	assert.NoError(t, r.SyncStream(r.stream))
	for _, want := range []error{nil, driver.Code(123), driver.Code(123), nil} {
		assert.ErrorIs(t, failure(r.Alloc(1)), want)
		assert.NoError(t, failure(bystander.Alloc(1)))
	}

	r.standIn.Fail(standin.Failure{Times: standin.Always, Code: driver.InvalidPTX, Log: "line 7"})
	assert.ErrorContains(t, failure(r.LoadModule([]byte(image))), "line 7")
	assert.ErrorIs(t, r.SyncStream(r.stream), driver.InvalidPTX)
	r.standIn.Heal()
	assert.NoError(t, r.SyncStream(r.stream))

	r.standIn.Fail(standin.Failure{Code: driver.IllegalAddress})
	assert.ErrorIs(t, r.SyncStream(r.stream), driver.IllegalAddress)
	r.standIn.Heal()
	assert.ErrorIs(t, failure(r.Alloc(1)), driver.IllegalAddress)
	assert.Empty(t, r.standIn.Complaints())
}

func TestImagesMustSuitTheDevice(t *testing.T) {
	r := newRig(t, standin.Config{Capability: 86, Version: 12020})
	for text, want := range map[string]driver.Code{
		"not PTX":                       driver.InvalidPTX,
		".version 8.3\n.target sm_75\n": driver.UnsupportedPTXVersion,
		".version 8.2\n.target sm_90\n": driver.InvalidPTX,
		".version 8.2\n.target sm_80\n": driver.InvalidImage, // suits, but has no source
	} {
		assert.ErrorIs(t, failure(r.LoadModule([]byte(text))), want, text)
	}

	cubin := func(arch string) []byte {
		return must(manifest.ReadImage(os.DirFS(standin.SourceDir()), "images/gather."+arch+".cubin.zst"))
	}
	assert.NoError(t, failure(r.LoadModule(cubin("sm_80"))))
	assert.ErrorIs(t, failure(r.LoadModule(cubin("sm_75"))), driver.NoBinaryForGPU)
	assert.ErrorIs(t, failure(r.LoadModule(cubin("sm_120"))), driver.NoBinaryForGPU)

	_, _, err := r.Param(must(r.Function(r.module, "padded")), 0)
	assert.ErrorIs(t, err, driver.CallRequiresNewerDriver)
}
