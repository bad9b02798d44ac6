package engine_test

import (
	"context"
	"encoding/json"
	"log/slog"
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

func automatic(t *testing.T, config engine.Config) (*module.Engine, *standin.Driver) {
	d := standin.New(t, standin.Config{SourceDirs: []string{sampleDir}})
	config.Backend, config.DriverPath = engine.Automatic, d.Path()
	return testkit.Open(t, config), d
}

func TestACallWaitsForCUDAOnlyIfThatSavesTime(t *testing.T) {
	e, d := automatic(t, engine.Config{})
	x := on(e)
	x.Threshold, x.Saving = 1, 1000
	require.NoError(t, x.fresh(t.Context(), t, 1000))
	assert.Empty(t, d.Calls(), "a millisecond is not worth it")

	x.Saving = 1e9
	require.NoError(t, x.fresh(t.Context(), t, 1000))
	assert.EqualValues(t, 1, e.Stats().GPUCalls)
}

// blocking is a log handler that stops at the first record until it is released.
type blocking struct {
	slog.Handler
	reached, release chan struct{}
}

func (blocking) Enabled(_ context.Context, level slog.Level) bool { return level == slog.LevelInfo }

func (b blocking) Handle(context.Context, slog.Record) error {
	select {
	case b.reached <- struct{}{}:
		<-b.release
	case <-b.release:
	}
	return nil
}

func TestCallsGoOnWhileCUDAStarts(t *testing.T) {
	log := blocking{reached: make(chan struct{}), release: make(chan struct{})}
	e, d := automatic(t, engine.Config{Logger: slog.New(log)})
	require.NoError(t, on(e).fresh(t.Context(), t, 1<<22))
	<-log.reached // in the middle of the start
	require.NoError(t, on(e).fresh(t.Context(), t, 1<<22))
	assert.EqualValues(t, 2, e.Stats().CPUCalls)

	closed := make(chan error)
	go func() { closed <- e.Close() }()
	close(log.release)
	require.NoError(t, <-closed)
	assert.Zero(t, d.Usage())
}

func TestAStartThatFailsInTheBackgroundIsTriedAgain(t *testing.T) {
	e, d := automatic(t, engine.Config{})
	d.Fail(standin.Failure{Call: "cuDevicePrimaryCtxRetain", Code: 46})
	require.Eventually(t, func() bool {
		return assert.NoError(t, on(e).fresh(t.Context(), t, 1<<22)) && e.Stats().GPU != ""
	}, time.Minute, time.Millisecond)
	assert.ErrorIs(t, e.Stats().LastGPUError, driver.Code(46))
}

func TestAnEngineThatFoundNoGPUSaysSo(t *testing.T) {
	var reason string
	e := testkit.Open(t, engine.Config{
		Backend: engine.Automatic, DriverPath: "no such driver",
		Observer: func(_ context.Context, call engine.Call) { reason = call.Reason },
	})
	require.NoError(t, e.Warm(t.Context()))
	require.NoError(t, on(e).fresh(t.Context(), t, 1<<20))
	assert.Equal(t, "no GPU", reason)
	assert.Zero(t, e.Stats().SmallCalls)

	text, err := json.Marshal(e.Stats())
	require.NoError(t, err)
	assert.Contains(t, string(text), `"LastGPUError":"no usable GPU: no CUDA driver`)
}

func TestAnEngineThatIsNotOpenStartsNothing(t *testing.T) {
	e := new(engine.Engine)
	e.Forgo(1 << 30)
	assert.Equal(t, 250*time.Millisecond, e.StartDelay(), "a start has begun")
}
