package engine

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"

	"github.com/ptxsort/ptxsort/driver"
)

// What the oldest kernel image needs.
const (
	minCapability                = 75
	minDriver     driver.Version = 12000
)

// A GPU's compute mode says who may use it. These are CUDA's numbers.
const (
	computeMode       driver.DeviceAttribute = 20
	deviceUnavailable driver.Code            = 46

	modeProhibited, modeExclusive = 2, 3
)

// These tell apart the causes of ErrNoGPU that have no code of CUDA's.
var (
	ErrOldDriver  = fmt.Errorf("%w", ErrNoGPU)
	ErrOldGPU     = fmt.Errorf("%w", ErrNoGPU)
	ErrProhibited = fmt.Errorf("%w", ErrNoGPU)
)

// A Device describes a GPU.
type Device struct {
	Name            string
	Capability      int // compute capability: 90 for 9.0
	Multiprocessors int
	SharedBytes     int // the most shared memory that a block may opt in to
	Memory          int
	Driver          driver.Version

	mode int
}

// A gpu is an engine's hold on a device's primary context.
type gpu struct {
	Device
	engine  *Engine
	lib     *driver.Library
	device  driver.Device
	context driver.Context
	log     *slog.Logger

	lost  atomic.Pointer[error] // the first sticky error
	owned sync.Map              // *resource → the func() error that frees it

	pool    pool
	line    line
	stagers stagerPool
	pinned  pinnings
	sweeper sweeper
	queued  queued

	// These bound the threads that are in the driver.
	turns, fillers, pollers semaphore
	freeing                 sync.Mutex
	waiting                 atomic.Int32 // calls, for a turn or for memory

	mu   sync.Mutex
	idle []*Stream // the streams of synchronous calls
}

func newGPU(e *Engine) *gpu {
	config := &e.config
	g := &gpu{engine: e, log: config.Logger, turns: make(semaphore, maxTurns), fillers: make(semaphore, maxFillers), pollers: make(semaphore, maxPollers)}
	g.pool = pool{gpu: g, limit: config.MemoryLimit, tight: config.TightScratch}
	g.line = line{head: make(semaphore, 1), left: make(chan struct{}, 1)}
	g.stagers = stagerPool{gpu: g, chunk: cmp.Or(config.ChunkBytes, chunkBytes), places: make(semaphore, stagersPerEngine)}
	g.queued = queued{gpu: g, own: map[*resource]driver.Stream{}}
	g.pinned.sizes = map[uintptr]int{}
	g.sweeper.init(cmp.Or(config.IdlePeriod, idlePeriod), g.sweep)
	return g
}

func startGPU(e *Engine) (*gpu, error) {
	g, config := newGPU(e), &e.config
	var err error
	if config.DriverPath == "" {
		g.lib, err = driver.Load()
	} else {
		g.lib, err = driver.LoadFrom(config.DriverPath)
	}
	if err == nil {
		err = g.lib.Init()
	}
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrNoGPU, err)
	}
	if err = g.describe(config.Device); err == nil {
		g.context, err = g.lib.RetainContext(g.device)
	}
	if g.mode == modeExclusive && errors.Is(err, deviceUnavailable) {
		err = fmt.Errorf("%s is in the compute mode EXCLUSIVE_PROCESS, and another process has it: %w", g.Name, err)
	}
	if err != nil {
		return nil, g.classify(err)
	}
	return g, nil
}

func (g *gpu) describe(ordinal int) (err error) {
	if g.Driver, err = g.lib.Version(); err != nil {
		return err
	} else if g.Driver < minDriver {
		return fmt.Errorf("%w: the driver is for CUDA %v, and the minimum is %v", ErrOldDriver, g.Driver, minDriver)
	}
	count, err := g.lib.DeviceCount()
	if err != nil {
		return err
	}
	if ordinal >= count {
		return fmt.Errorf("%w: GPU %d was asked for, and the driver sees %d", ErrNoGPU, ordinal, count)
	}
	if g.device, err = g.lib.Device(ordinal); err != nil {
		return err
	}
	var major, minor int
	var errs [7]error
	g.mode, errs[0] = g.lib.DeviceAttribute(g.device, computeMode)
	g.Name, errs[1] = g.lib.DeviceName(g.device)
	g.Memory, errs[2] = g.lib.DeviceMemory(g.device)
	g.Multiprocessors, errs[3] = g.lib.DeviceAttribute(g.device, driver.MultiprocessorCount)
	g.SharedBytes, errs[4] = g.lib.DeviceAttribute(g.device, driver.MaxSharedMemoryPerBlockOptIn)
	major, errs[5] = g.lib.DeviceAttribute(g.device, driver.ComputeCapabilityMajor)
	minor, errs[6] = g.lib.DeviceAttribute(g.device, driver.ComputeCapabilityMinor)
	if err := errors.Join(errs[:]...); err != nil {
		return err
	}
	if g.Capability = 10*major + minor; g.Capability < minCapability {
		return fmt.Errorf("%w: %s has compute capability %d.%d, and the minimum is %d.%d",
			ErrOldGPU, g.Name, major, minor, minCapability/10, minCapability%10)
	}
	if g.mode == modeProhibited { // retaining its context would fail as if the device were lost
		return fmt.Errorf("%w: %s is in the compute mode PROHIBITED", ErrProhibited, g.Name)
	}
	return nil
}

// stop frees everything, and lets go of the context without resetting it. No
// call may be running. A lost device fails all of this, which is not news.
func (g *gpu) stop() error {
	defer g.sweeper.timer.Stop()
	wasLost := g.lost.Load() != nil
	err := g.bracket(func() error {
		exposed := false
		for r := range g.owned.Range {
			exposed = exposed || r.(*resource).exposed.Load()
		}
		errs := []error{g.queued.stop(exposed), g.pool.trim(), g.stagers.trim()}
		for _, free := range g.owned.Range {
			errs = append(errs, free.(func() error)())
		}
		g.owned.Clear()
		return errors.Join(errs...)
	})
	err = errors.Join(err, g.classify(g.lib.ReleaseContext(g.device)))
	if wasLost {
		return nil
	}
	return err
}

// do calls f in the GPU's context, unless the device is lost.
func (g *gpu) do(f func() error) error {
	if lost := g.lost.Load(); lost != nil {
		return *lost
	}
	return g.bracket(f)
}

func (g *gpu) bracket(f func() error) error {
	if err := g.lib.Enter(g.context); err != nil {
		return g.classify(err)
	}
	defer func() { g.note(g.lib.Leave()) }()
	return g.classify(f())
}

// classify gives a driver error its sentinel, once, and latches a sticky one.
func (g *gpu) classify(err error) error {
	code, fromDriver := errors.AsType[driver.Code](err)
	switch {
	case !fromDriver, errors.Is(err, ErrDeviceLost), errors.Is(err, ErrOutOfMemory):
		return err
	case code == driver.OutOfMemory:
		return fmt.Errorf("%w: %w", ErrOutOfMemory, err)
	case !code.Sticky():
		return err
	}
	lost := fmt.Errorf("%w: %w", ErrDeviceLost, err)
	if g.lost.CompareAndSwap(nil, &lost) {
		g.log.Error("ptxsort: GPU lost", "reason", err)
	}
	return *g.lost.Load()
}

// note logs a failure in tidying up, which does not change a call's outcome.
func (g *gpu) note(err error) {
	if err != nil {
		g.log.Warn("ptxsort: cleaning up failed", "reason", g.classify(err))
	}
}

// persist calls f until it succeeds, fails for good, or has failed three times.
func persist(f func() error) (err error) {
	for range 3 {
		err = f()
		if code, _ := errors.AsType[driver.Code](err); err == nil || code.Sticky() {
			break
		}
	}
	return err
}
