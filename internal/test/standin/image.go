package standin

import (
	"bytes"
	"cmp"
	"debug/elf"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unsafe"

	"github.com/ptxsort/ptxsort/driver"
	"github.com/ptxsort/ptxsort/internal/manifest"
)

// resolve is the heart of cuModuleLoadDataEx: it finds the host build of an
// image, or else returns an error code and a log.
func resolve(instance int64, start *byte, out *resolution) uintptr {
	d, running := instances.Load(instance)
	if !running {
		return uintptr(driver.InvalidImage)
	}
	family, text, err := d.(*Driver).config.hostBuild(imageAt(start))
	code, _ := errors.AsType[driver.Code](err)
	if err != nil {
		code, text = cmp.Or(code, driver.InvalidImage), err.Error()
	}
	copy(out.family[:len(out.family)-1], family)
	copy(out.text[:len(out.text)-1], text)
	return uintptr(code)
}

const elfMagic = "\x7fELF"

// imageAt finds an image's end as the driver does, which is given no length: a
// cubin ends with its header tables, and text with a NUL.
func imageAt(start *byte) []byte {
	size := 0
	for *(*byte)(unsafe.Add(unsafe.Pointer(start), size)) != 0 {
		size++
	}
	if text := unsafe.Slice(start, size); !bytes.HasPrefix(text, []byte(elfMagic)) {
		return text
	}
	h := (*elf.Header64)(unsafe.Pointer(start))
	return unsafe.Slice(start, max(h.Phoff+uint64(h.Phnum)*uint64(h.Phentsize), h.Shoff+uint64(h.Shnum)*uint64(h.Shentsize)))
}

func (c *Config) hostBuild(image []byte) (family, path string, err error) {
	check := c.checkPTX
	if bytes.HasPrefix(image, []byte(elfMagic)) {
		check = c.checkCubin
	}
	if err := check(image); err != nil {
		return "", "", err
	}
	tools, err := sharedToolchain()
	if err != nil {
		return "", "", err
	}
	if text, listed := c.Sources[string(image)]; listed {
		path, err = tools.kernels(text, c.SourceDirs)
		return "test", path, err
	}

	m, marked := manifest.FindMarker(image)
	if !marked {
		return "", "", errors.New("the image has no marker, and is not in the stand-in's Sources")
	}
	text := "#define PTXSORT_LARGE_SHARED 0\n"
	if m.Tuning == "large" {
		text = "#define PTXSORT_LARGE_SHARED 1\n"
	}
	if m.Define != "" {
		text += "#define " + strings.Replace(m.Define, "=", " ", 1) + "\n"
	}
	path, err = tools.kernels(text+`#include "`+m.Source+`"`, append(slices.Clip(c.SourceDirs), SourceDir()))
	return m.Family, path, err
}

// checkCubin refuses a cubin for another GPU.
func (c *Config) checkCubin(image []byte) error {
	h := (*elf.Header64)(unsafe.Pointer(&image[0]))
	arch := int(h.Flags & 0xFF)
	if h.Ident[elf.EI_ABIVERSION] >= 8 {
		arch = int(h.Flags >> 8 & 0xFF)
	}
	if arch/10 != c.Capability/10 || arch > c.Capability {
		return fmt.Errorf("%w: the cubin is for sm_%d", driver.NoBinaryForGPU, arch)
	}
	return nil
}

var ptxHeader = regexp.MustCompile(`(?ms)^\s*\.version\s+(\d+)\.(\d+).*?^\s*\.target\s+sm_(\d+)`)

// checkPTX refuses what is not PTX, or is too new for the driver or the GPU.
func (c *Config) checkPTX(image []byte) error {
	header := ptxHeader.FindSubmatch(image)
	if header == nil {
		return fmt.Errorf("%w: missing .version or .target directive", driver.InvalidPTX)
	}
	var major, minor, target int
	if _, err := fmt.Sscan(string(bytes.Join(header[1:], []byte(" "))), &major, &minor, &target); err != nil {
		return err
	}
	needs := driver.Version(1000*(major+4) + 10*minor) // PTX 8.0 came with CUDA 12.0
	if major == 8 && minor >= 6 {
		needs += 10 // and 8.5 lasted two releases
	}
	switch {
	case needs > c.Version:
		return fmt.Errorf("%w: unsupported .version %d.%d", driver.UnsupportedPTXVersion, major, minor)
	case target > c.Capability:
		return fmt.Errorf("%w: .target sm_%d is newer than the GPU", driver.InvalidPTX, target)
	}
	return nil
}

// SourceDir returns the repository's ptx folder. Tests start in a package's
// folder, so it is found from there.
func SourceDir() string { return sourceDir }

var sourceDir = func() string {
	dir, _ := os.Getwd()
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "ptx", "common")); err == nil {
			break
		}
	}
	return filepath.Join(dir, "ptx")
}()
