package engine

import (
	"context"
	"io/fs"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/ptxsort/ptxsort/driver"
	"github.com/ptxsort/ptxsort/internal/manifest"
)

// A Family is the images that gen-ptx built from one CUDA source, of which an
// engine loads the one that suits its GPU.
type Family struct {
	images   fs.FS
	manifest string   // parsed only for a load, so that importing costs nothing
	builtin  bool     // KernelDir replaces its images
	kept     sync.Map // path → image, for Config.KeepImages
}

// NewFamily returns a user's family.
func NewFamily(images fs.FS, manifest string) *Family {
	return &Family{images: images, manifest: manifest}
}

// NewBuiltinFamily returns one of the library's own families.
func NewBuiltinFamily(images fs.FS, manifest string) *Family {
	return &Family{images: images, manifest: manifest, builtin: true}
}

// A familyCache holds what an engine has loaded. Its modules close with the engine.
type familyCache struct {
	loaded  sync.Map // *Family → *Kernels
	loading sync.Map // *Family → *sync.Mutex, so that one family's JIT holds up no other
}

// Load returns the family's kernels on e, loading them on the first call. A
// failure is not remembered.
func (f *Family) Load(e *Engine) (*Kernels, error) {
	if f == nil || f.images == nil {
		return nil, Invalidf("the kernel family is nil or was not generated")
	}
	g, err := e.enterGPU()
	if err != nil {
		return nil, err
	}
	defer e.leave()
	if k, ok := e.families.loaded.Load(f); ok {
		return k.(*Kernels), nil
	}

	entry, _ := e.families.loading.LoadOrStore(f, new(sync.Mutex))
	turn := entry.(*sync.Mutex)
	turn.Lock()
	defer turn.Unlock()
	if k, ok := e.families.loaded.Load(f); ok {
		return k.(*Kernels), nil
	}
	k, err := f.load(e, &g.Device)
	if err != nil {
		return nil, err
	}
	e.families.loaded.Store(f, k)
	return k, nil
}

// Kernels is a family as loaded on one engine, in one tuning.
type Kernels struct {
	entries   map[string]entry
	constants map[string]int
	image     Image
}

// An Image says which of a family's images was loaded.
type Image struct{ File, Tuning string }

// Images lists what the engine has loaded so far, by file name.
func (e *Engine) Images() (images []Image) {
	for _, k := range e.families.loaded.Range {
		images = append(images, k.(*Kernels).image)
	}
	slices.SortFunc(images, func(a, b Image) int { return strings.Compare(a.File, b.File) })
	return images
}

// An entry is a kernel with the shape of its launches.
type entry struct {
	kernel     *Kernel
	paramBytes int
	threads    int // 0 if the caller chooses
	shared     int
}

func (f *Family) newKernels(module *Module, m *manifest.Manifest, t *manifest.Tuning) (*Kernels, error) {
	k := &Kernels{entries: map[string]entry{}, constants: t.Constants}
	for name, paramBytes := range m.Kernels {
		kernel, err := module.Kernel(name)
		if err != nil {
			return nil, err
		}
		kernel.dependent = f.builtin && t.Constants["dependent_launch"] != 0
		k.entries[name] = entry{kernel, paramBytes, t.Constants[name+manifest.ThreadsSuffix], t.Constants[name+manifest.SharedSuffix]}
	}
	return k, nil
}

// Constant returns an exported constant, or 0 if the family has none of that name.
func (k *Kernels) Constant(name string) int {
	if k == nil {
		return 0
	}
	return k.constants[name]
}

// Launch enqueues a kernel with its packed parameters, which it copies. threads
// is 0 for a kernel whose source fixes its block size.
func (k *Kernels) Launch(s *Stream, name string, blocks, threads int, params []byte) error {
	if k == nil {
		return Invalidf("kernel %s: its family is not loaded", name)
	}
	e, ok := k.entries[name]
	if threads == 0 {
		threads = e.threads
	}
	const maxThreads = 1024
	switch {
	case !ok:
		return Invalidf("the family has no kernel %q: run go generate", name)
	case len(params) != e.paramBytes:
		return Invalidf("kernel %s takes %d bytes of parameters, not %d: run go generate", name, e.paramBytes, len(params))
	case blocks < 0 || blocks > math.MaxInt32:
		return Invalidf("kernel %s: %d blocks is outside [0, %d]", name, blocks, math.MaxInt32)
	case threads < 1 || threads > maxThreads:
		return Invalidf("kernel %s: %d threads a block is outside [1, %d]", name, threads, maxThreads)
	case e.threads != 0 && threads != e.threads:
		return Invalidf("kernel %s was built for blocks of %d threads, not %d", name, e.threads, threads)
	}
	return e.kernel.LaunchPacked(s, driver.LaunchConfig{
		Grid:        [3]uint32{uint32(blocks), 1, 1},
		Block:       [3]uint32{uint32(threads), 1, 1},
		SharedBytes: uint32(e.shared),
	}, params)
}

var warm struct {
	sync.Mutex
	families []*Family
}

// WarmWith adds families to those that [Engine.Warm] loads. A package calls it
// as it is initialized, so a program warms only what it imports.
func WarmWith(families ...*Family) {
	warm.Lock()
	defer warm.Unlock()
	warm.families = append(warm.families, families...)
}

func (e *Engine) warmFamilies(ctx context.Context) error {
	warm.Lock()
	families := slices.Clone(warm.families)
	warm.Unlock()
	for _, f := range families {
		if err := ctx.Err(); err != nil {
			return err
		}
		if _, err := f.Load(e); err != nil {
			return err
		}
	}
	return nil
}
