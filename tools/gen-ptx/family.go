package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/ptxsort/ptxsort/internal/manifest"
)

// A family is one instance of a source.
type family struct {
	value    int    // of the job's macro
	define   string // MACRO=value, or empty
	debug    []byte // a -G cubin, for its debug information
	units    []*unit
	kernels  []kernel
	manifest manifest.Manifest
}

// A unit is a family compiled for one capability.
type unit struct {
	tuning     tuning
	capability int
	ptx        []byte // as nvcc wrote it
	ptxImage   []byte // or nil
	cubin      []byte // or nil
}

// images returns the family's images, by path.
func (f *family) images() map[string][]byte {
	images := map[string][]byte{}
	for _, u := range f.units {
		if u.ptxImage != nil {
			images[f.manifest.PTXPath()] = u.ptxImage
		}
		if u.cubin != nil {
			images[f.manifest.CubinPath(u.capability)] = u.cubin
		}
	}
	return images
}

// buildFamilies compiles every instance of the job. An image's marker holds a hash
// of what the compiler found, so there are two rounds: from C++ to PTX, which is
// read and stamped, and from there to the images.
func buildFamilies(c *nvcc) ([]*family, error) {
	families := planFamilies(c)
	var tasks []task
	for _, f := range families {
		for _, u := range f.units {
			tasks = append(tasks, func(ctx context.Context) (err error) {
				u.ptx, err = c.compile(ctx, []string{"-ptx"}, f.flags(u.tuning, "compute", u.capability)...)
				return err
			})
		}
		tasks = append(tasks, func(ctx context.Context) (err error) {
			f.debug, err = c.compile(ctx, []string{"-cubin", "-G", "-w"}, f.flags(portable, "sm", portable.ptx)...)
			return err
		})
	}
	if err := inParallel(tasks); err != nil {
		return nil, err
	}

	tasks = nil
	for _, f := range families {
		if err := f.describe(c); err != nil {
			return nil, err
		}
		for _, u := range f.units {
			if u.capability == u.tuning.ptx {
				tasks = append(tasks, func(ctx context.Context) error {
					u.ptxImage, f.manifest.CUDA = c.backdate(ctx, u.ptx, u.capability)
					return nil
				})
			}
			if slices.Contains(u.tuning.cubins, u.capability) {
				tasks = append(tasks, func(ctx context.Context) (err error) {
					u.cubin, err = c.assemble(ctx, u.ptx, u.capability)
					return err
				})
			}
		}
	}
	return families, inParallel(tasks)
}

// planFamilies returns the job's families, each with the portable PTX as its first unit.
func planFamilies(c *nvcc) []*family {
	j := c.job
	var families []*family
	for _, value := range j.values {
		families = append(families, &family{value: value, define: fmt.Sprint(j.macro, "=", value)})
	}
	if j.macro == "" {
		families = []*family{{}}
	}
	for _, f := range families {
		f.manifest = manifest.Manifest{Format: manifest.Format, Path: path.Join(j.imageDir(), j.stem())}
		if f.define != "" {
			f.manifest.Path += fmt.Sprint(f.value)
		}
		for _, t := range j.tunings() {
			for _, capability := range slices.Compact(append([]int{t.ptx}, t.cubins...)) {
				if capability != 0 {
					f.units = append(f.units, &unit{tuning: t, capability: capability})
				}
			}
		}
	}
	return families
}

func (f *family) flags(t tuning, target string, capability int) []string {
	flags := []string{fmt.Sprintf("-arch=%s_%d", target, capability), fmt.Sprint("-DPTXSORT_LARGE_SHARED=", t.largeShared)}
	if f.define != "" {
		flags = append(flags, "-D"+f.define)
	}
	return flags
}

// describe fills in the kernels and the manifest from the compiler's output, and
// stamps each unit's PTX.
func (f *family) describe(c *nvcc) error {
	j := c.job
	first, err := readAssembly(f.units[0].ptx)
	if err != nil {
		return err
	}
	for _, name := range first.mangled {
		c.warn(fmt.Sprintf("gen-ptx: kernel %s gets no launcher, because it is not extern \"C\"\n", name))
	}
	if len(first.params) == 0 {
		return errors.New(`there is no extern "C" __global__ function`)
	}
	if f.kernels, err = readSignatures(f.debug, first, !j.builtin); err != nil {
		return err
	}
	m := &f.manifest
	m.Kernels = first.paramBytes()

	for _, u := range f.units {
		a, err := readAssembly(u.ptx)
		if err != nil {
			return err
		}
		if err := a.check(u.tuning); err != nil {
			return err
		}
		if !maps.EqualFunc(a.params, first.params, slices.Equal) || !sameKeys(a.constants, first.constants) {
			return fmt.Errorf("sm_%d and sm_%d differ in their kernels, parameters or constants' names, and must share one launcher",
				portable.ptx, u.capability)
		}
		if len(m.Tunings) == 0 || m.Tunings[len(m.Tunings)-1].Name != u.tuning.name {
			m.Tunings = append(m.Tunings, manifest.Tuning{
				Name: u.tuning.name, Shared: u.tuning.sharedBytes, Cubins: u.tuning.cubins, PTX: u.tuning.ptx,
				Constants: a.constants, Hash: manifest.Digest(fmt.Append(nil, f.define, f.kernels, a.constants)),
			})
		}
		t := m.Tunings[len(m.Tunings)-1]
		if !maps.Equal(a.constants, t.Constants) {
			return fmt.Errorf("sm_%d has constants or block sizes of its own: let them depend on PTXSORT_LARGE_SHARED, not on __CUDA_ARCH__", u.capability)
		}
		u.ptx = stamp(u.ptx, manifest.Marker{
			Family: path.Base(m.Path), Source: filepath.Base(j.source), Define: f.define, Tuning: t.Name, Hash: t.Hash,
		})
	}
	return nil
}

func sameKeys(a, b map[string]int) bool {
	return maps.EqualFunc(a, b, func(int, int) bool { return true })
}

type task func(context.Context) error

// inParallel runs one task to a core, and returns the first error.
func inParallel(tasks []task) error {
	group, ctx := errgroup.WithContext(context.Background())
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, t := range tasks {
		group.Go(func() error { return t(ctx) })
	}
	return group.Wait()
}
