package testkit

import (
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ptxsort/ptxsort/driver"
	"github.com/ptxsort/ptxsort/internal/engine"
	"github.com/ptxsort/ptxsort/internal/test/standin"
	"github.com/ptxsort/ptxsort/module"
)

// An Operation makes one call on e, with fresh host data, and says how it went.
type Operation func(e *module.Engine) Outcome

// An Outcome is what an Operation found after its call.
type Outcome struct {
	Err   error
	Right bool // the result is the right one
	Whole bool // every input element is still there, values beside their keys
}

// Sweep fails each driver call of op in turn, from the start of CUDA to the last
// copy, on a GPU engine and on an automatic one. Each time it checks the
// contracts: a typed error or the right result, no element lost, nothing leaked,
// and a next call that works, or reports that the device is lost. It runs op a
// few hundred times, so keep the input small. Kernels that are not the library's
// have their sources in sourceDirs.
func Sweep(t *testing.T, op Operation, sourceDirs ...string) {
	t.Helper()
	device := standin.Config{SourceDirs: sourceDirs}
	healthy := StandIn(t, device, engine.Config{})
	requireRight(t, op(healthy.Engine))
	require.NotEmpty(t, healthy.StandIn.Launches(), "the operation launched no kernel")
	calls := healthy.StandIn.Calls()
	firstInContext := slices.Index(calls, "cuCtxPushCurrent_v2")

	for i, call := range calls {
		if amidLookups(calls, i) {
			continue
		}
		failures := []standin.Failure{{Code: driver.InvalidValue}}
		if strings.Contains(call, "Alloc") {
			failures = append(failures, standin.Failure{Code: driver.OutOfMemory, Times: standin.Always})
		}
		if i >= firstInContext {
			failures = append(failures, standin.Failure{Code: driver.IllegalAddress})
		}
		for _, f := range failures {
			f.Call, f.After = call, count(calls[:i], call)
			name := fmt.Sprintf("%s.%d=%d", call, f.After, f.Code)
			t.Run("strict/"+name, func(t *testing.T) { newTrial(t, device, op, f, engine.GPU).run() })
			t.Run("automatic/"+name, func(t *testing.T) { newTrial(t, device, op, f, engine.Automatic).run() })
		}
	}
}

// amidLookups reports whether call i serves a kernel of a family other than its
// first or last. One loop looks them all up, in three calls each.
func amidLookups(calls []string, i int) bool {
	const reach = 4
	return i >= reach && i+reach < len(calls) && count(calls[i-reach:i+reach+1], "cuModuleGetFunction") == 3
}

func count(calls []string, call string) (n int) {
	for _, c := range calls {
		if c == call {
			n++
		}
	}
	return n
}

// A trial is one run of an operation into one failure.
type trial struct {
	*testing.T
	op      Operation
	failure standin.Failure
	standIn *standin.Driver
	config  engine.Config
	log     strings.Builder
}

func newTrial(t *testing.T, device standin.Config, op Operation, f standin.Failure, backend engine.Backend) *trial {
	tr := &trial{T: t, op: op, failure: f, standIn: standin.New(t, device)}
	tr.config = forStandIn(tr.standIn, engine.Config{Backend: backend, Logger: slog.New(slog.NewTextHandler(&tr.log, nil))})
	return tr
}

func (t *trial) run() {
	t.standIn.Fail(t.failure)
	opened, err := engine.Open(t.config)
	if err != nil {
		t.checkTyped(err)
		opened, err = engine.Open(t.config)
		require.NoError(t, err, "the next Open")
	}
	e := (*module.Engine)(opened)

	t.checkFailed(e, t.op(e))
	require.Greater(t, count(t.standIn.Calls(), t.failure.Call), t.failure.After, "the call to fail was never made")
	t.standIn.Heal()
	t.checkNext(e)

	assert.NoError(t, e.Close())
	assert.Empty(t, t.standIn.Complaints())
	left := t.standIn.Usage()
	if t.failure.Code.Sticky() { // a lost context frees nothing, but must be let go
		left = standin.Usage{Contexts: left.Contexts, Pushes: left.Pushes}
	}
	assert.Zero(t, left, "leaked")
}

// checkFailed checks the call that met the failure. It may have got over it.
func (t *trial) checkFailed(e *module.Engine, got Outcome) {
	sticky := t.failure.Code.Sticky()
	if !sticky {
		assert.Zero(t, t.standIn.Usage().Queued, "the device could still touch the caller's memory")
	}
	switch {
	case got.Err == nil:
		requireRight(t, got)
		if e.Stats().CPUCalls > 0 {
			assert.Equal(t, engine.Automatic, t.config.Backend, "a GPU engine fell back")
			assert.Contains(t, t.log.String(), t.failure.Code.Error(), "the log should say why the CPU took over")
		}
	case sticky && errors.Is(got.Err, module.ErrWriteBack): // the one way to lose elements
		t.checkTyped(got.Err)
	default:
		t.checkTyped(got.Err)
		assert.True(t, got.Whole, "elements were lost")
		assert.Equal(t, engine.GPU, t.config.Backend, "an automatic engine should finish on the CPU: %v", got.Err)
	}
}

func (t *trial) checkNext(e *module.Engine) {
	before := e.Stats()
	got := t.op(e)
	switch sticky := t.failure.Code.Sticky(); {
	case sticky && t.config.Backend == engine.GPU:
		t.checkTyped(got.Err)
		assert.True(t, got.Whole, "elements were lost")
	case sticky:
		requireRight(t, got)
		t.checkTyped(e.Stats().LastGPUError)
	default:
		requireRight(t, got)
		if !errors.Is(before.LastGPUError, module.ErrNoGPU) { // which is final
			assert.Greater(t, e.Stats().GPUCalls, before.GPUCalls, "the next call should be back on the GPU")
		}
	}
}

func (t *trial) checkTyped(err error) {
	assert.ErrorIs(t, err, t.failure.Code)
	assert.Equal(t, t.failure.Code.Sticky(), errors.Is(err, module.ErrDeviceLost), "is ErrDeviceLost: %v", err)
	assert.Equal(t, t.failure.Code == driver.OutOfMemory, errors.Is(err, module.ErrOutOfMemory), "is ErrOutOfMemory: %v", err)
}

func requireRight(t testing.TB, got Outcome) {
	t.Helper()
	require.NoError(t, got.Err)
	require.True(t, got.Right, "the result is wrong")
}
