// Package standin is a CUDA driver for tests on machines without a GPU. The
// real driver package loads it, and it runs the real kernel sources, which it
// compiles for the host with the system's C++ compiler. docs/testing.md lists
// what it checks.
//
// The C++ in cxx/ has three layers: builtins.h is CUDA's device language,
// device.cc runs a kernel, and libcuda.cc is the driver API.
package standin

import (
	"cmp"
	"errors"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ptxsort/ptxsort/driver"
)

// A Config describes the device and its driver. The zero value is a small H100.
type Config struct {
	Memory          int            // bytes; 1 GiB by default
	Capability      int            // 90 for 9.0, the default
	SharedBytes     int            // the most that a block may opt in to; by default what the capability has
	Multiprocessors int            // 2 by default, which keeps grids small
	Version         driver.Version // 12.8 by default
	ComputeMode     int            // as CUDA numbers them
	Seed            uint64         // orders blocks, warps and lanes; by default PTXSORT_TEST_SEED, or 0

	// SourceDirs are searched, before ptx/, for the source that an image from
	// gen-ptx names, and for what that includes.
	SourceDirs []string
	// Sources maps the content of any other image, such as hand-written PTX, to
	// the CUDA source text that runs in its place.
	Sources map[string]string

	Path string   // where to put the library; by default in a temporary folder
	Omit []string // calls that the library does not export
}

// A Driver is one instance of the stand-in, which shares no state with others.
// It lasts until its test ends.
type Driver struct {
	config Config
	native *native

	mu       sync.Mutex
	journals [journalCount][]string
}

var (
	instances    sync.Map // settings.instance → *Driver
	lastInstance atomic.Int64
)

// New starts an instance. It skips the test where the stand-in cannot be built,
// and if the test fails, logs the instance's complaints.
func New(t testing.TB, config Config) *Driver {
	t.Helper()
	tools, err := sharedToolchain()
	if errors.Is(err, errors.ErrUnsupported) {
		t.Skipf("no stand-in driver: %v", err)
	}
	require.NoError(t, err)
	require.NoError(t, config.complete())

	d, instance := &Driver{config: config, native: takeNative(t, tools.libcuda, &config)}, lastInstance.Add(1)
	d.native.reset(&settings{
		instance, int64(config.Memory), int64(config.Capability), int64(config.SharedBytes),
		int64(config.Multiprocessors), int64(config.Version), int64(config.ComputeMode), config.Seed << 32,
	})
	instances.Store(instance, d)
	t.Cleanup(func() {
		noteLaunches(d.Launches())
		if complaints := d.Complaints(); t.Failed() && len(complaints) > 0 {
			t.Logf("the stand-in driver (seed %d) complained:\n%s", config.Seed, strings.Join(complaints, "\n"))
		}
		instances.Delete(instance)
	})
	return d
}

func (c *Config) complete() (err error) {
	c.Memory = cmp.Or(c.Memory, 1<<30)
	c.Capability = cmp.Or(c.Capability, 90)
	sharedKiB := map[int]int{75: 64, 80: 163, 90: 227, 100: 227, 103: 227, 110: 227}
	c.SharedBytes = cmp.Or(c.SharedBytes, sharedKiB[c.Capability]<<10, 99<<10)
	c.Multiprocessors = cmp.Or(c.Multiprocessors, 2)
	c.Version = cmp.Or(c.Version, 12080)
	if c.Version < 12040 {
		c.Omit = append([]string{"cuFuncGetParamInfo"}, c.Omit...)
	}
	if c.Seed == 0 {
		c.Seed, err = strconv.ParseUint(cmp.Or(os.Getenv("PTXSORT_TEST_SEED"), "0"), 10, 32)
	}
	return err
}

// Path names the library for driver.LoadFrom, in this process.
func (d *Driver) Path() string { return d.native.path }

// Always is a Failure's Times for one that lasts until Heal.
const Always = math.MaxInt

// A Failure makes driver calls return an error and do nothing, bar those that
// pop or release the context, which still do. A sticky code also fails every
// later call that needs the context.
type Failure struct {
	Call  string // the exported name, such as "cuMemAlloc_v2"; empty for any call
	After int    // how many such calls succeed first
	Times int    // how many then fail; 0 means 1
	Code  driver.Code
	Log   string // the JIT compiler's, if the call loads a module
}

// Fail adds a failure. It counts calls from now.
func (d *Driver) Fail(f Failure) {
	d.native.fail(f.Call, f.Log, int64(f.After), int64(max(f.Times, 1)), uint32(f.Code), f.Code.Sticky())
}

// Heal withdraws all failures. A context that is lost stays lost.
func (d *Driver) Heal() { d.native.heal() }

// Usage counts what callers hold. What they still held when the last release
// destroyed the context stays counted, so zero means that nothing leaked.
type Usage struct {
	Contexts    int64 // retains not yet released
	Pushes      int64 // pushes of the context not yet popped, on all threads
	Allocations int64 // on the device and pinned
	DeviceBytes int64
	PinnedBytes int64
	Streams     int64
	Events      int64
	Modules     int64
	Queued      int64 // copies, memsets and launches that have not run
}

// Usage returns the present counts.
func (d *Driver) Usage() (u Usage) {
	d.native.usage(&u)
	return u
}

type journal int32

const (
	calls journal = iota
	launches
	complaints
	journalCount
)

// Calls returns the name of every driver call so far, in order.
func (d *Driver) Calls() []string { return d.read(calls) }

// Launches returns every kernel launched so far, in order, as "family.kernel".
// An image from Config.Sources has the family "test".
func (d *Driver) Launches() []string { return d.read(launches) }

// Complaints describes every misuse of the driver, and every fault of a kernel,
// so far. The call in which it arose also returned an error.
func (d *Driver) Complaints() []string { return d.read(complaints) }

func (d *Driver) read(j journal) []string {
	d.mu.Lock()
	defer d.mu.Unlock()
	for line := range strings.Lines(d.native.take(j)) {
		d.journals[j] = append(d.journals[j], strings.TrimSuffix(line, "\n"))
	}
	return slices.Clip(d.journals[j])
}
