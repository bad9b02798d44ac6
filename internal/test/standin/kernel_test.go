package standin_test

import (
	"encoding/binary"
	"os"
	"slices"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ptxsort/ptxsort/driver"
	"github.com/ptxsort/ptxsort/internal/test/standin"
)

// image stands for testdata/kernels.cu, whose kernels all take (u32* data).
const image = ".version 8.0\n.target sm_75\n"

// A rig is a stand-in with its context current, and the test kernels loaded.
type rig struct {
	*testing.T
	*driver.Library
	standIn *standin.Driver
	context driver.Context
	module  driver.Module
	stream  driver.Stream
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newRig(t *testing.T, config standin.Config) *rig {
	config.SourceDirs = []string{"testdata"}
	config.Sources = map[string]string{image: `#include "kernels.cu"`}
	r := &rig{T: t, standIn: standin.New(t, config)}
	r.Library = must(driver.LoadFrom(r.standIn.Path()))
	require.NoError(t, r.Init())
	r.context = must(r.RetainContext(0))
	require.NoError(t, r.Enter(r.context))
	t.Cleanup(func() { _ = r.Leave() })
	r.module = must(r.LoadModule([]byte(image)))
	r.stream = must(r.CreateStream())
	return r
}

func shape(blocks, threads, shared uint32) driver.LaunchConfig {
	return driver.LaunchConfig{Grid: [3]uint32{blocks, 1, 1}, Block: [3]uint32{threads, 1, 1}, SharedBytes: shared}
}

func (r *rig) launch(kernel string, c driver.LaunchConfig, data driver.DevicePtr) error {
	return r.Launch(must(r.Function(r.module, kernel)), c, r.stream, binary.LittleEndian.AppendUint64(nil, uint64(data)))
}

// run launches a kernel on n zeros, and returns what became of them.
func (r *rig) run(kernel string, c driver.LaunchConfig, n int) ([]uint32, error) {
	data, result := must(r.Alloc(4*n)), make([]uint32, n)
	require.NoError(r, r.Memset(data, 0, 4*n, r.stream))
	require.NoError(r, r.launch(kernel, c, data))
	require.NoError(r, r.CopyToHost(unsafe.Slice((*byte)(unsafe.Pointer(&result[0])), 4*n), data, r.stream))
	return result, r.SyncStream(r.stream)
}

const poison = 0xA5A5A5A5

func TestWarpCollectives(t *testing.T) {
	// The order is that of the kernel's results.
	want := []struct {
		name string
		of   func(lane uint32) uint32
	}{
		{"shuffle", func(uint32) uint32 { return 105 }},
		{"shuffle in groups of 8", func(l uint32) uint32 { return 100 + l/8*8 + 1 }},
		{"up", func(l uint32) uint32 { return 100 + pick(l < 3, l, l-3) }},
		{"down in groups of 16", func(l uint32) uint32 { return 100 + pick(l%16 >= 14, l, l+2) }},
		{"xor of 64 bits", func(l uint32) uint32 { return l ^ 5 }},
		{"ballot", func(uint32) uint32 { return 0xAAAAAAAA }},
		{"any and all", func(uint32) uint32 { return 0b1001 }},
		{"match", func(l uint32) uint32 { return 0xF << (l / 4 * 4) }},
		{"sum", func(uint32) uint32 { return 3200 + 31*16 }},
		{"signed minimum", func(uint32) uint32 { return 0xFFFFFFFD }},
		{"unsigned maximum", func(uint32) uint32 { return 0xFFFFFFFF }},
		{"sums of diverged halves", func(l uint32) uint32 { return pick(l < 16, 120, 376) }},
		{"shuffle from outside the mask", func(l uint32) uint32 { return pick(l < 16, poison, 131) }},
		{"ballot after lanes have ended", func(l uint32) uint32 { return pick(l < 4, 0xF, 0) }},
	}
	got, err := newRig(t, standin.Config{}).run("collectives", shape(1, 32, 0), 32*len(want))
	require.NoError(t, err)
	for i, w := range want {
		for lane := range uint32(32) {
			assert.Equal(t, w.of(lane), got[32*i+int(lane)], "%s, lane %d", w.name, lane)
		}
	}
}

func pick(first bool, a, b uint32) uint32 {
	if first {
		return a
	}
	return b
}

func TestBarriersCountVotes(t *testing.T) {
	r := newRig(t, standin.Config{})
	for _, threads := range []uint32{3, 33, 1024} {
		got, err := r.run("votes", shape(2, threads, 0), 5)
		require.NoError(t, err)
		assert.Equal(t, []uint32{(threads + 2) / 3, 1, 0, 1, 0}, got)
	}
}

func TestEveryThreadRunsOnceInThreeDimensions(t *testing.T) {
	got, err := newRig(t, standin.Config{}).run("count", driver.LaunchConfig{Grid: [3]uint32{2, 3, 4}, Block: [3]uint32{5, 6, 7}}, 5040)
	require.NoError(t, err)
	assert.Equal(t, slices.Repeat([]uint32{1}, 5040), got)
}

func TestOrderFollowsTheSeed(t *testing.T) {
	arrivals := func(seed uint64, blocks, threads uint32) []uint32 {
		return must(newRig(t, standin.Config{Seed: seed}).run("arrive", shape(blocks, threads, 0), int(1+blocks*threads)))
	}
	for _, c := range [][2]uint32{{64, 1}, {1, 32}, {1, 1024}} {
		first := arrivals(1, c[0], c[1])
		assert.Equal(t, first, arrivals(1, c[0], c[1]))
		assert.NotEqual(t, first, arrivals(2, c[0], c[1]))
	}
}

func TestMissingSynchronisationShows(t *testing.T) {
	r := newRig(t, standin.Config{})
	assert.NotContains(t, must(r.run("swap_with_barrier", shape(1, 64, 256), 64)), uint32(poison))
	assert.Contains(t, must(r.run("swap_with_warp_sync", shape(1, 64, 256), 64)), uint32(poison))
	assert.NotContains(t, must(r.run("swap_with_warp_sync", shape(1, 32, 256), 32)), uint32(poison))
	assert.Contains(t, must(r.run("swap_without_sync", shape(1, 32, 256), 32)), uint32(poison))
}

func TestSharedMemoryIsPoisonedForEachBlock(t *testing.T) {
	got := must(newRig(t, standin.Config{}).run("fresh_shared", shape(3, 1, 4), 6))
	assert.Equal(t, slices.Repeat([]uint32{poison}, 6), got)
}

func TestSleepingLetsOtherWarpsRun(t *testing.T) {
	assert.Equal(t, []uint32{128}, must(newRig(t, standin.Config{}).run("relay", shape(1, 128, 0), 1)))
}

func TestKernelFaultsAreSticky(t *testing.T) {
	for _, c := range []struct {
		kernel    string
		words     int
		code      driver.Code
		complaint string
	}{
		{"write_64", 64, 700, "illegal address"},
		{"read_64", 64, 700, "illegal address"},
		{"write_1", 1, 700, "write just outside the 4 bytes"},
		{"write_before", 1, 700, "write just outside the 4 bytes"},
		{"overrun_dynamic_shared", 1, 700, "write outside dynamic shared memory"},
		{"overrun_static_shared", 1, 700, "out of bounds at testdata/kernels.cu"},
		{"misalign", 8, 716, "misaligned address"},
		{"diverge", 1, 719, "divergent barriers"},
		{"deadlock", 1, 719, "deadlock at testdata/kernels.cu"},
		{"wrong_mask", 1, 719, "leaves out its caller"},
		{"trap", 1, 719, "trap at testdata/kernels.cu"},
		{"wait_for_ever", 1, 702, "endless wait"},
	} {
		t.Run(c.kernel, func(t *testing.T) {
			if os.Getenv("PTXSORT_TEST_UBSAN") == "1" && (c.kernel == "misalign" || c.kernel == "overrun_static_shared") {
				t.Skip("the sanitizer would end the process")
			}
			r := newRig(t, standin.Config{})
			_, err := r.run(c.kernel, shape(2, 64, 4), c.words)
			assert.ErrorIs(t, err, c.code)
			require.Len(t, r.standIn.Complaints(), 1)
			assert.Contains(t, r.standIn.Complaints()[0], c.complaint)
			_, err = r.Alloc(1)
			assert.ErrorIs(t, err, c.code)
		})
	}
}

func TestGoStillRecoversFromItsOwnFaults(t *testing.T) {
	must(newRig(t, standin.Config{}).run("count", shape(1, 1, 0), 1))
	var nowhere *int
	assert.Panics(t, func() { *nowhere = 1 })
}
