package engine_test

import (
	"bytes"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ptxsort/ptxsort/driver"
	"github.com/ptxsort/ptxsort/internal/engine"
	"github.com/ptxsort/ptxsort/internal/manifest"
	"github.com/ptxsort/ptxsort/internal/test/standin"
	"github.com/ptxsort/ptxsort/internal/test/testkit"
)

// These tests load sample1, a small family whose constant "tile" tells its tunings apart.
const (
	sampleDir               = "../../tools/gen-ptx/internal/sample"
	portableTile, largeTile = 15000, 40000
	loadCall                = "cuModuleLoadDataEx"
)

func sampleManifest(t *testing.T) string {
	source, err := os.ReadFile(filepath.Join(sampleDir, "zsample_ptx.go"))
	require.NoError(t, err)
	return strings.Split(string(source), "`")[1]
}

func sampleImage(t *testing.T, name string) []byte {
	image, err := manifest.ReadImage(os.DirFS(sampleDir), "ptximages/"+name+".zst")
	require.NoError(t, err)
	return image
}

// A loader is the sample family, as if it were the library's, with an engine on a stand-in.
type loader struct {
	testkit.Backend
	family *engine.Family
	log    bytes.Buffer
}

func newLoader(t *testing.T, device standin.Config, config engine.Config) *loader {
	l := &loader{family: engine.NewBuiltinFamily(os.DirFS(sampleDir), sampleManifest(t))}
	device.SourceDirs, config.Logger = []string{sampleDir}, slog.New(slog.NewTextHandler(&l.log, nil))
	l.Backend = testkit.StandIn(t, device, config)
	return l
}

func (l *loader) load() (*engine.Kernels, error) { return l.family.Load((*engine.Engine)(l.Engine)) }

func (l *loader) requireLoads(t *testing.T, image string, tile int) {
	t.Helper()
	k, err := l.load()
	require.NoError(t, err)
	assert.Equal(t, tile, k.Constant("tile"))
	assert.Contains(t, l.log.String(), "image=sample1."+image)
	assert.EqualValues(t, 1, l.StandIn.Usage().Modules)
}

func TestFamilyChoosesImage(t *testing.T) {
	for _, c := range []struct {
		capability, sharedKiB int
		forcePTX              bool
		image                 string
		tile                  int
	}{
		{75, 64, false, "sm_75", portableTile},
		{80, 163, false, "sm_80", portableTile},
		{89, 99, false, "sm_80", portableTile},
		{90, 227, false, "sm_90", largeTile},
		{103, 227, false, "sm_100", largeTile},
		{121, 99, false, "sm_120", portableTile},
		{110, 227, false, "ptx", portableTile},
		{150, 227, false, "ptx", portableTile},
		{90, 99, false, "ptx", portableTile},
		{90, 227, true, "ptx", portableTile},
	} {
		t.Run(fmt.Sprint(c), func(t *testing.T) {
			device := standin.Config{Capability: c.capability, SharedBytes: c.sharedKiB << 10}
			newLoader(t, device, engine.Config{ForcePTX: c.forcePTX}).requireLoads(t, c.image, c.tile)
		})
	}

	_, err := newLoader(t, standin.Config{Capability: 150, SharedBytes: 48 << 10}, engine.Config{}).load()
	assert.ErrorIs(t, err, engine.ErrNoGPU)
	assert.ErrorContains(t, err, "no image for compute capability 15.0 with 48 KiB")

	_, err = newLoader(t, standin.Config{Capability: 30}, engine.Config{Backend: engine.Automatic}).load()
	assert.ErrorIs(t, err, engine.ErrNoGPU)
	assert.Regexp(t, `3\.0.*7\.5`, err)
}

func TestFamilyLoadsOncePerEngine(t *testing.T) {
	l := newLoader(t, standin.Config{}, engine.Config{})
	assert.NotContains(t, l.StandIn.Calls(), loadCall)
	var loaded [8]*engine.Kernels
	var group sync.WaitGroup
	for i := range loaded {
		group.Go(func() { loaded[i], _ = l.load() })
	}
	group.Wait()
	for _, k := range loaded {
		require.NotNil(t, k)
		assert.Same(t, loaded[0], k)
	}
	assert.EqualValues(t, 1, l.StandIn.Usage().Modules)

	second := newLoader(t, standin.Config{Capability: 80}, engine.Config{})
	second.family = l.family
	second.requireLoads(t, "sm_80", portableTile)

	require.NoError(t, l.Engine.Close())
	_, err := l.load()
	assert.ErrorIs(t, err, engine.ErrClosed)
}

func TestFamilyFallsBackToPTX(t *testing.T) {
	// With lazy loading, the driver may refuse an image only when asked for a kernel.
	for _, call := range []string{loadCall, "cuModuleGetFunction"} {
		for _, code := range []driver.Code{driver.InvalidImage, driver.NoBinaryForGPU} {
			l := newLoader(t, standin.Config{}, engine.Config{})
			l.StandIn.Fail(standin.Failure{Call: call, Code: code})
			l.requireLoads(t, "ptx", portableTile)
			assert.Contains(t, l.log.String(), code.Error())
		}
	}
}

func TestFamilyKeepsItsCubinAfterPassingFailure(t *testing.T) {
	for _, call := range []string{loadCall, "cuModuleGetFunction"} {
		l := newLoader(t, standin.Config{}, engine.Config{})
		l.StandIn.Fail(standin.Failure{Call: call, Code: driver.OutOfMemory})
		_, err := l.load()
		assert.ErrorIs(t, err, engine.ErrOutOfMemory)
		l.requireLoads(t, "sm_90", largeTile)
	}
}

func TestFamilyLoadsOnTheOldestDriver(t *testing.T) {
	l := newLoader(t, standin.Config{Version: 12000}, engine.Config{})
	l.requireLoads(t, "sm_90", largeTile)

	l = newLoader(t, standin.Config{Version: 12000}, engine.Config{})
	l.StandIn.Fail(standin.Failure{Call: loadCall, Code: driver.NoBinaryForGPU})
	l.requireLoads(t, "ptx", portableTile)
}

func TestFamilyPTXTooNew(t *testing.T) {
	const frozenDir = "../frozen" // its PTX has nvcc's own version
	source, err := os.ReadFile(filepath.Join(frozenDir, "ztiles_ptx.go"))
	require.NoError(t, err)
	l := newLoader(t, standin.Config{Version: 12020}, engine.Config{})
	l.family = engine.NewFamily(os.DirFS(frozenDir), strings.Split(string(source), "`")[1])
	l.StandIn.Fail(standin.Failure{Call: loadCall, Code: driver.NoBinaryForGPU})
	_, err = l.load()
	assert.ErrorIs(t, err, driver.UnsupportedPTXVersion)
	for _, text := range []string{"PTX version 8.7", "CUDA 12.2", "CUDA 12.8 or later", "unsupported .version", "NO_BINARY_FOR_GPU"} {
		assert.ErrorContains(t, err, text)
	}
}

func TestFamilyFormats(t *testing.T) {
	l := newLoader(t, standin.Config{}, engine.Config{})
	for description, text := range map[string]string{
		`{"format": 2, "kernels": ["in another shape"]}`: "format 2, and this ptxsort reads up to format 1: upgrade it",
		`{"format": 1, "kernels": ["in another shape"]}`: "damaged",
		`{"format": 1}`: "damaged",
		``:              "damaged",
		strings.Replace(sampleManifest(t), "sample1", "absent", 1): "run go generate",
	} {
		l.family = engine.NewFamily(os.DirFS(sampleDir), description)
		_, err := l.load()
		assert.ErrorIs(t, err, engine.ErrInvalid)
		assert.ErrorContains(t, err, text)
	}
}

func TestKernelDir(t *testing.T) {
	cubin, ptx := sampleImage(t, "sample1.sm_90.cubin"), sampleImage(t, "sample1.ptx")
	compressed, err := fs.ReadFile(os.DirFS(sampleDir), "ptximages/sample1.sm_90.cubin.zst")
	require.NoError(t, err)
	marker, _ := manifest.FindMarker(cubin)
	const cubinName, ptxName = "sample1.sm_90.cubin", "sample1.ptx"

	type files map[string][]byte
	open := func(t *testing.T, content files) *loader {
		dir := filepath.Join(t.TempDir(), "my kernels")
		require.NoError(t, os.Mkdir(dir, 0o777))
		for name, data := range content {
			require.NoError(t, os.WriteFile(filepath.Join(dir, name), data, 0o666))
		}
		return newLoader(t, standin.Config{}, engine.Config{KernelDir: dir})
	}

	open(t, files{cubinName: cubin, ptxName: ptx}).requireLoads(t, "sm_90", largeTile)
	open(t, files{cubinName + ".zst": compressed}).requireLoads(t, "sm_90", largeTile)
	open(t, files{ptxName: ptx}).requireLoads(t, "ptx", portableTile)
	fromWindows := append([]byte("\uFEFF"), bytes.ReplaceAll(ptx, []byte("\n"), []byte("\r\n"))...)
	open(t, files{ptxName: fromWindows}).requireLoads(t, "ptx", portableTile)

	usersOwn := open(t, nil)
	usersOwn.family = engine.NewFamily(os.DirFS(sampleDir), sampleManifest(t))
	usersOwn.requireLoads(t, "sm_90", largeTile)

	// A wrong file is an error even where the PTX beside it would do.
	for text, content := range map[string]files{
		"sample1.ptx, with or without .zst": nil,
		"from another version":              {ptxName: ptx, cubinName: bytes.ReplaceAll(cubin, []byte(marker.Hash), []byte("0123456789abcdef"))},
		"it holds sample3":                  {ptxName: ptx, cubinName: sampleImage(t, "sample3.sm_90.cubin")},
		"in the portable tuning":            {ptxName: ptx, cubinName: ptx},
		"not built by gen-ptx":              {ptxName: ptx, cubinName: {}},
		"truncated":                         {ptxName: ptx, cubinName: cubin[:len(cubin)-1]},
		"unexpected EOF":                    {ptxName: ptx, cubinName + ".zst": compressed[:len(compressed)/2]},
		"magic number mismatch":             {ptxName: ptx, cubinName + ".zst": cubin},
	} {
		l := open(t, content)
		_, err := l.load()
		assert.ErrorIs(t, err, engine.ErrInvalid, text)
		assert.ErrorContains(t, err, text)
		assert.ErrorContains(t, err, "my kernels")
		assert.NotContains(t, l.StandIn.Calls(), loadCall)
	}
}
