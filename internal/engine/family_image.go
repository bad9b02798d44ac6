package engine

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/ptxsort/ptxsort/driver"
	"github.com/ptxsort/ptxsort/internal/manifest"
)

// A candidate is an image that a GPU should be able to run.
type candidate struct {
	path   string
	tuning *manifest.Tuning
	isPTX  bool
}

// candidates returns, in order of preference, the closest cubin for d and the
// PTX. A cubin runs on its own major capability, from its minor one up.
func candidates(m *manifest.Manifest, d *Device, forcePTX bool) []candidate {
	var cubin, ptx []candidate
	closest := 0
	for i := range m.Tunings {
		t := &m.Tunings[i]
		if t.Shared > d.SharedBytes {
			continue
		}
		for _, c := range t.Cubins {
			if !forcePTX && c/10 == d.Capability/10 && closest < c && c <= d.Capability {
				closest, cubin = c, []candidate{{m.CubinPath(c), t, false}}
			}
		}
		if t.PTX != 0 && t.PTX <= d.Capability {
			ptx = []candidate{{m.PTXPath(), t, true}}
		}
	}
	return append(cubin, ptx...)
}

// load loads the first candidate that is there, and that the driver accepts. Any
// other failure ends the search: running out of memory once, say, must not leave
// the engine on a slower image for good.
func (f *Family) load(e *Engine, d *Device) (*Kernels, error) {
	m, err := manifest.Parse(f.manifest)
	if err != nil {
		return nil, Invalidf("%w", err)
	}
	name, log := path.Base(m.Path), e.config.Logger

	var failure error
	for _, c := range candidates(m, d, e.config.ForcePTX) {
		k, err := f.loadCandidate(e, m, c)
		if err == nil {
			if failure != nil {
				log.Warn("ptxsort: no cubin loaded, so the portable PTX is used", "family", name, "reason", failure)
			}
			k.image = Image{path.Base(c.path), c.tuning.Name}
			log.Info("ptxsort: kernels loaded", "family", name, "image", k.image.File, "tuning", k.image.Tuning)
			return k, nil
		}
		if c.isPTX && errors.Is(err, driver.UnsupportedPTXVersion) {
			err = fmt.Errorf("%w; update to a driver for CUDA %v or later", err, driver.Version(m.CUDA))
		}
		if failure != nil {
			// Only the last failure is wrapped, so that callers see one CUDA code.
			err = fmt.Errorf("%w (and before that, %s)", err, failure.Error())
		}
		if failure = err; !unsuitable(err) {
			break
		}
	}
	if failure == nil {
		failure = fmt.Errorf("%w: there is no image for compute capability %d.%d with %d KiB of shared memory a block",
			ErrNoGPU, d.Capability/10, d.Capability%10, d.SharedBytes>>10)
	}
	return nil, fmt.Errorf("loading the kernels %s: %w", name, failure)
}

// unsuitable reports whether err rules out one image, but says nothing of others.
func unsuitable(err error) bool {
	const invalidSource, notSupported = 300, 801
	switch code, _ := errors.AsType[driver.Code](err); code {
	case driver.InvalidImage, driver.NoBinaryForGPU, driver.InvalidPTX, driver.UnsupportedPTXVersion,
		driver.CallRequiresNewerDriver, invalidSource, notSupported:
		return true
	}
	return errors.Is(err, fs.ErrNotExist)
}

func (f *Family) loadCandidate(e *Engine, m *manifest.Manifest, c candidate) (*Kernels, error) {
	image, where, err := f.read(&e.config, c.path)
	if err != nil {
		return nil, err
	}
	if err := checkMarker(image, path.Base(m.Path), c.tuning); err != nil {
		return nil, Invalidf("%s: %w", where, err)
	}
	module, err := e.Load(image)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", where, err)
	}
	k, err := f.newKernels(module, m, c.tuning)
	if err != nil {
		_ = module.Close() // if this fails, the engine's Close tries again
		return nil, fmt.Errorf("%s: %w", where, err)
	}
	return k, nil
}

// read returns the image that is embedded as name, or the file that replaces it
// in the kernel directory, and says where it was.
func (f *Family) read(config *Config, name string) (image []byte, where string, err error) {
	dir := config.KernelDir
	if !f.builtin || dir == "" {
		image, err = f.embedded(name, config.KeepImages)
		return image, name, err
	}
	plain := strings.TrimSuffix(path.Base(name), ".zst")
	for _, name := range []string{plain, plain + ".zst"} {
		image, err = manifest.ReadImage(os.DirFS(dir), name)
		if err == nil {
			return image, filepath.Join(dir, name), nil
		}
		if !errors.Is(err, fs.ErrNotExist) {
			return nil, "", Invalidf("kernel directory %s: %w", dir, err)
		}
	}
	return nil, "", Invalidf("kernel directory %s: %s, with or without .zst: %w", dir, plain, fs.ErrNotExist)
}

func (f *Family) embedded(name string, keep bool) ([]byte, error) {
	if image, kept := f.kept.Load(name); kept {
		return image.([]byte), nil
	}
	image, err := manifest.ReadImage(f.images, name)
	if err != nil {
		return nil, Invalidf("%w: run go generate", err)
	}
	if keep {
		f.kept.Store(name, image)
	}
	return image, nil
}

// checkMarker refuses an image that the launchers would call wrongly.
func checkMarker(image []byte, family string, t *manifest.Tuning) error {
	const remedy = "use the images that go generate wrote for this version"
	switch marker, ok := manifest.FindMarker(image); {
	case !ok:
		return fmt.Errorf("it is damaged or was not built by gen-ptx: %s", remedy)
	case marker.Family != family || marker.Tuning != t.Name:
		return fmt.Errorf("it holds %s in the %s tuning, not %s in the %s one: %s", marker.Family, marker.Tuning, family, t.Name, remedy)
	case marker.Hash != t.Hash:
		return fmt.Errorf("it is from another version, with other parameters or tuning (hash %s, not %s): %s", marker.Hash, t.Hash, remedy)
	}
	return nil
}
