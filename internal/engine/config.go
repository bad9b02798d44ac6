package engine

import (
	"cmp"
	"context"
	"log/slog"
	"os"
	"path/filepath"
	"strconv"
	"time"
)

// A Backend says where an engine runs its operations.
type Backend int

// The back ends.
const (
	Unspecified Backend = iota // whatever PTXSORT_BACKEND says
	Automatic
	GPU
	CPU
)

// A Config holds an engine's settings. The zero value gives the defaults.
type Config struct {
	Backend     Backend
	Device      int
	MemoryLimit int // bytes on the device; 0 is no limit
	KernelDir   string
	Logger      *slog.Logger
	Observer    func(context.Context, Call)

	// The rest is for tests.

	DriverPath       string // the library to use instead of the system's
	ForcePTX         bool   // as PTXSORT_FORCE_PTX=1
	IgnoreThresholds bool   // an automatic engine sends small inputs to the GPU too
	TightScratch     bool   // pooled blocks have no spare bytes that could hide an overrun
	KeepImages       bool   // engines share decompressed images, so that opening hundreds is quick
	SmallMergeTiles  bool   // small inputs reach every path of package merge
	Limits           Limits

	ChunkBytes int           // of a staged copy, so that small inputs are staged
	IdlePeriod time.Duration // between the sweeps that free idle memory
}

// Limits overrides the thresholds of the radix planner, so that tests reach
// every path with small inputs. A zero field overrides nothing.
type Limits struct {
	Job         int    // the most keys that a small block finishes; a large one takes twice that, and a huge one four times
	Runs        int    // the most jobs that are interleaved rather than partitioned
	Bins        int    // the most bins of a level
	PassesFrom  int    // the fewest keys for which each pass is a launch of its own
	CountFrom   int    // the fewest short keys that are sorted by counting
	FewSegments int    // the most segments that one block lists; negative for none
	Seed        uint32 // of the samples, which are otherwise drawn anew each time
	SmallTopK   bool   // small inputs reach every method of top-k, of selection and of searches
	Reckless    bool   // what top-k and selection guess from a sample has no margin, and often fails
}

// resolve checks c, and completes it from the environment.
func (c *Config) resolve() error {
	if c.Backend == Unspecified {
		switch name := os.Getenv("PTXSORT_BACKEND"); name {
		case "", "auto":
			c.Backend = Automatic
		case "gpu":
			c.Backend = GPU
		case "cpu":
			c.Backend = CPU
		default:
			return Invalidf("PTXSORT_BACKEND is %q, not auto, gpu or cpu", name)
		}
	}
	text := cmp.Or(os.Getenv("PTXSORT_FORCE_PTX"), "0")
	force, err := strconv.ParseBool(text)
	if err != nil {
		return Invalidf("PTXSORT_FORCE_PTX is %q, not 0 or 1", text)
	}
	c.ForcePTX = c.ForcePTX || force

	if c.Device < 0 {
		return Invalidf("GPU number %d is negative", c.Device)
	}
	if c.MemoryLimit < 0 {
		return Invalidf("memory limit %d is negative", c.MemoryLimit)
	}
	if c.Logger == nil {
		c.Logger = slog.New(slog.DiscardHandler)
	}
	if c.KernelDir == "" {
		return nil
	}
	// Kernels load lazily, perhaps after the program has changed directory.
	if c.KernelDir, err = filepath.Abs(c.KernelDir); err == nil {
		_, err = os.ReadDir(c.KernelDir)
	}
	if err != nil {
		return Invalidf("kernel directory: %w", err)
	}
	return nil
}
