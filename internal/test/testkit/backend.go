// Package testkit runs one test on every back end, and holds the checks that
// several packages apply to their operations. See docs/testing.md.
package testkit

import (
	"cmp"
	"errors"
	"flag"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ptxsort/ptxsort/internal/engine"
	"github.com/ptxsort/ptxsort/internal/test/standin"
	"github.com/ptxsort/ptxsort/module"
)

// A Backend is an open engine, with what a test may need to know about it.
type Backend struct {
	Name    string
	Engine  *module.Engine
	Config  engine.Config   // opens another engine like it
	StandIn *standin.Driver // nil unless the engine runs on the stand-in
	Device  bool            // the engine runs kernels, on the stand-in or a real GPU
	RealGPU bool
	MaxN    int  // the most elements that an ordinary test should use
	Large   bool // a real GPU with PTXSORT_TEST_LARGE=1: cases beyond MaxN should run
}

// Backends runs test as the subtests cpu, standin, standin-ptx, gpu and gpu-ptx,
// and skips those that this machine lacks. The ptx ones use the portable tuning,
// and standin-ptx runs only under -run. Each has a fresh engine, which never falls
// back to the CPU.
func Backends(t *testing.T, test func(t *testing.T, b Backend)) {
	t.Helper()
	t.Run("cpu", func(t *testing.T) { test(t, CPU(t)) })
	Devices(t, standin.Config{}, test)
}

// Devices is Backends without the CPU, and with a stand-in configured as given:
// tests of their own kernels name the sources there.
func Devices(t *testing.T, device standin.Config, test func(t *testing.T, b Backend)) {
	t.Helper()
	t.Run("standin", func(t *testing.T) { test(t, strictStandIn(t, device, false)) })
	t.Run("standin-ptx", func(t *testing.T) {
		if flag.Lookup("test.run").Value.String() == "" {
			t.Skip("the second tuning doubles the time, so it waits for -run, even -run .")
		}
		test(t, strictStandIn(t, device, true))
	})
	t.Run("gpu", func(t *testing.T) { test(t, realGPU(t, false)) })
	t.Run("gpu-ptx", func(t *testing.T) { test(t, realGPU(t, true)) })
}

// Open opens an engine, and closes it when the test ends.
func Open(t testing.TB, config engine.Config) *module.Engine {
	t.Helper()
	e, err := engine.Open(config)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, e.Close()) })
	return (*module.Engine)(e)
}

// CPU opens an engine of the CPU back end.
func CPU(t testing.TB) Backend {
	t.Helper()
	config := engine.Config{Backend: engine.CPU}
	return Backend{Name: "cpu", Engine: Open(t, config), Config: config, MaxN: 1 << 20}
}

// StandIn opens an engine on a new stand-in, for tests that script or inspect
// the driver. Unless config says otherwise, it is a GPU engine. Small inputs
// reach the device, and scratch has no slack to hide an overrun.
func StandIn(t testing.TB, device standin.Config, config engine.Config) Backend {
	t.Helper()
	return onStandIn(t, standin.New(t, device), config)
}

func onStandIn(t testing.TB, d *standin.Driver, config engine.Config) Backend {
	t.Helper()
	config = forStandIn(d, config)
	return Backend{Name: name("standin", config), Engine: Open(t, config), Config: config, StandIn: d, Device: true, MaxN: 1 << 17}
}

func forStandIn(d *standin.Driver, config engine.Config) engine.Config {
	config.Backend = cmp.Or(config.Backend, engine.GPU)
	config.DriverPath, config.IgnoreThresholds, config.TightScratch, config.KeepImages = d.Path(), true, true, true
	// The stand-in is too slow for the sizes at which partitions usually begin.
	config.Limits = cmp.Or(config.Limits, engine.Limits{Runs: 2, PassesFrom: 30_000, SmallTopK: true, Seed: 1})
	return config
}

// strictStandIn also fails the test if it misuses the driver or leaks.
func strictStandIn(t *testing.T, device standin.Config, forcePTX bool) Backend {
	d := standin.New(t, device)
	t.Cleanup(func() {
		assert.Empty(t, d.Complaints())
		assert.Zero(t, d.Usage(), "left behind by the closed engine")
	})
	return onStandIn(t, d, engine.Config{ForcePTX: forcePTX})
}

func realGPU(t *testing.T, forcePTX bool) Backend {
	config := engine.Config{Backend: engine.GPU, ForcePTX: forcePTX}
	e, err := engine.Open(config)
	if errors.Is(err, engine.ErrNoGPU) && os.Getenv("PTXSORT_TEST_GPU") != "required" {
		t.Skipf("set PTXSORT_TEST_GPU=required to make this a failure: %v", err)
	}
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, e.Close()) })
	return Backend{
		Name: name("gpu", config), Engine: (*module.Engine)(e), Config: config,
		Device: true, RealGPU: true, MaxN: 1 << 22, Large: os.Getenv("PTXSORT_TEST_LARGE") == "1",
	}
}

func name(device string, config engine.Config) string {
	if config.ForcePTX {
		return device + "-ptx"
	}
	return device
}
