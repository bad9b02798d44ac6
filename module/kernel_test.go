package module_test

import (
	"bytes"
	"debug/elf"
	_ "embed"
	"encoding/binary"
	"runtime/debug"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ptxsort/ptxsort/driver"
	"github.com/ptxsort/ptxsort/internal/engine"
	"github.com/ptxsort/ptxsort/internal/test/standin"
	"github.com/ptxsort/ptxsort/internal/test/testkit"
	"github.com/ptxsort/ptxsort/module"
)

var (
	//go:embed testdata/affine.ptx
	affinePTX []byte
	//go:embed testdata/affine.cu
	affineSource string

	affineCRLF   = bytes.ReplaceAll(affinePTX, []byte("\n"), []byte("\r\n"))
	affineDevice = standin.Config{Sources: map[string]string{string(affinePTX): affineSource, string(affineCRLF): affineSource}}
	oneBlock     = module.Grid{Blocks: 1, Threads: 32}
)

// scale is the kernel's Scale.
type scale struct {
	Shift uint32
	Mul   uint64
}

func TestLaunch(t *testing.T) {
	testkit.Devices(t, affineDevice, func(t *testing.T, b testkit.Backend) {
		for _, image := range [][]byte{affinePTX, append([]byte("\ufeff"), affineCRLF...)} {
			mod, stream := made(b.Engine.Load(image)), made(b.Engine.NewStream())
			kernel, buf := made(mod.Kernel("affine")), upload(t, b.Engine, []uint64{1, 2, 3, 4})
			grid := module.Grid{Blocks: 2, Threads: 2, SharedBytes: 60 << 10} // more than a kernel gets unasked
			require.NoError(t, kernel.Launch(stream, grid, made(buf.Slice(1, 4)), uint8(200), scale{1, 1 << 40}, uint32(3)))
			require.NoError(t, kernel.Launch(stream, module.Grid{Threads: 2}, buf, uint8(1), scale{}, uint32(4)))
			require.NoError(t, mod.Close()) // waits for the launch
			assert.Equal(t, []uint64{1, 3<<40 + 200, 4<<40 + 200, 5<<40 + 200}, download(t, buf))
			assertFails(t, kernel.Launch(stream, grid), module.ErrClosed, "the module is closed")
		}
	})
}

func TestLaunchOnADriverThatDescribesNoParameters(t *testing.T) {
	device := affineDevice
	device.Version = 12000
	e := testkit.StandIn(t, device, engine.Config{}).Engine
	stream, buf := made(e.NewStream()), upload(t, e, []uint64{1})
	require.NoError(t, made(made(e.Load(affinePTX)).Kernel("affine")).Launch(stream, oneBlock, buf, uint8(4), scale{1, 10}, uint32(1)))
	require.NoError(t, stream.Sync(t.Context()))
	assert.Equal(t, []uint64{24}, download(t, buf))
}

func TestArgumentsSurviveTheCollector(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(1))
	testkit.Devices(t, affineDevice, func(t *testing.T, b testkit.Backend) {
		kernel := made(made(b.Engine.Load(affinePTX)).Kernel("affine"))
		stream, buf := made(b.Engine.NewStream()), upload(t, b.Engine, []uint64{0})
		var wg sync.WaitGroup
		for i := range 200 {
			wg.Go(func() { assert.NoError(t, kernel.Launch(stream, oneBlock, buf, uint8(i), scale{0, 1}, uint32(1))) })
		}
		wg.Wait()
		require.NoError(t, stream.Sync(t.Context()))
		assert.Equal(t, []uint64{199 * 200 / 2}, download(t, buf))
	})
}

func TestLaunchMisuse(t *testing.T) {
	testkit.Devices(t, affineDevice, func(t *testing.T, b testkit.Backend) {
		mod, stream := made(b.Engine.Load(affinePTX)), made(b.Engine.NewStream())
		kernel, buf := made(mod.Kernel("affine")), upload(t, b.Engine, []uint64{7})
		other := testkit.Open(t, b.Config)
		shaped := func(grid module.Grid) error { return kernel.Launch(stream, grid, buf, uint8(1), scale{}, uint32(1)) }
		with := func(data, n any) error { return kernel.Launch(stream, oneBlock, data, uint8(1), scale{}, n) }
		for cause, err := range map[string]error{
			`no kernel "afine"`:             errOf(mod.Kernel("afine")),
			`no kernel "affine\x00"`:        errOf(mod.Kernel("affine\x00")),
			"Grid.Blocks is -1":             shaped(module.Grid{Blocks: -1, Threads: 1}),
			"Grid.Threads is 0":             shaped(module.Grid{Blocks: 1}),
			"Grid.BlocksY is 65536":         shaped(module.Grid{Blocks: 1, BlocksY: 1 << 16, Threads: 1}),
			"2048 threads":                  shaped(module.Grid{Blocks: 1, Threads: 1024, ThreadsY: 2}),
			"Grid.SharedBytes":              shaped(module.Grid{Blocks: 1, Threads: 1, SharedBytes: 1 << 20}),
			"1 arguments for 4":             kernel.Launch(stream, oneBlock, buf),
			"argument 4 has 8 bytes":        with(buf, uint64(1)),
			"Go's int is not C's":           with(buf, 1),
			"nil has no type":               with(nil, uint32(1)),
			"[]uint64 holds Go pointers":    with([]uint64{1}, uint32(1)),
			"in host memory":                with(module.Host([]uint64{1}), uint32(1)),
			"the buffer belongs to another": with(upload(t, other, []uint64{1}), uint32(1)),
			"the stream belongs to another": kernel.Launch(made(other.NewStream()), oneBlock),
			"the stream is nil":             kernel.Launch(nil, oneBlock),
		} {
			assertFails(t, err, module.ErrInvalid, cause)
		}
		require.NoError(t, stream.Sync(t.Context()))
		assert.Equal(t, []uint64{7}, download(t, buf))
		require.NoError(t, buf.Close())
		assertFails(t, with(buf, uint32(1)), module.ErrClosed, "argument 1: the buffer is closed")
	})
}

func TestLoadErrors(t *testing.T) {
	testkit.Devices(t, affineDevice, func(t *testing.T, b testkit.Backend) {
		header := elf.Header64{Ident: [16]byte{0x7f, 'E', 'L', 'F'}, Shoff: 1 << 30, Shnum: 1, Shentsize: 64}
		for _, bad := range []struct{ cause, image string }{
			{"empty", ""},
			{"cubin is truncated", elf.ELFMAG},
			{"cubin is truncated", string(made(binary.Append(nil, binary.LittleEndian, header)))},
			{"fatbin is truncated", "\x50\xed\x55\xba\x01\x00\x10\x00\x01\x00\x00\x00\x00\x00\x00\x00"},
			{"UTF-16", "\xff\xfe/\x00/\x00"},
		} {
			assertFails(t, errOf(b.Engine.Load([]byte(bad.image))), module.ErrInvalid, bad.cause)
		}

		err := errOf(b.Engine.Load([]byte(".version 7.0\n.target sm_999\n.address_size 64\n")))
		var failure *driver.Error
		require.ErrorAs(t, err, &failure)
		assert.ErrorContains(t, err, "sm_999", "the compiler's log")

		err = errOf(b.Engine.Load(bytes.Replace(affinePTX, []byte(".version 7.0"), []byte(".version 9.9"), 1)))
		assertFails(t, err, driver.UnsupportedPTXVersion, "PTX version 9.9 is too new for a driver for CUDA 1")
	})
}

// Generated launchers and the schedulers take this path.
func TestPackedLaunch(t *testing.T) {
	testkit.Devices(t, affineDevice, func(t *testing.T, b testkit.Backend) {
		kernel := (*engine.Kernel)(made(made(b.Engine.Load(affinePTX)).Kernel("affine")))
		stream, buf := (*engine.Stream)(made(b.Engine.NewStream())), upload(t, b.Engine, []uint64{0})

		params := made(binary.Append(nil, binary.LittleEndian, []uint64{uint64(buf.DevicePtr()), 5, 0, 2, 1}))[:36]
		config := driver.LaunchConfig{Grid: [3]uint32{1, 1, 1}, Block: [3]uint32{1, 1, 1}}
		require.NoError(t, stream.Memset(buf.DevicePtr(), 3, 2))
		require.NoError(t, kernel.LaunchPacked(stream, config, params))
		require.NoError(t, stream.Sync(t.Context()))
		assert.Equal(t, []uint64{0x0303*2 + 5}, download(t, buf))
	})
}
