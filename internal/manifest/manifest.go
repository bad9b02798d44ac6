// Package manifest is the format in which gen-ptx describes a family of kernels
// to the loader. Manifests are stored in users' generated files, so every format
// ever written must stay readable.
package manifest

import (
	"encoding/json"
	"errors"
	"fmt"
)

// Format is the newest format that this version reads, and the one it writes.
const Format = 1

// A Manifest describes one family: the images built from one CUDA source with
// one set of macros.
type Manifest struct {
	Format  int            `json:"format"`
	Path    string         `json:"path"`    // of the images, up to their suffix; its last element names the family
	CUDA    int            `json:"cuda"`    // the version that its PTX needs of the driver, as that counts: 12000
	Kernels map[string]int `json:"kernels"` // the bytes of each one's packed parameters
	Tunings []Tuning       `json:"tunings"`
}

// A Tuning is one choice of constants, and the images built with it.
type Tuning struct {
	Name      string         `json:"name"`
	Hash      string         `json:"hash"`          // of the parameters and constants; each image's marker repeats it
	Shared    int            `json:"shared"`        // the bytes of shared memory that a GPU must allow a block
	Cubins    []int          `json:"cubins"`        // their compute capabilities, as in sm_90, rising
	PTX       int            `json:"ptx,omitempty"` // the least capability that its PTX runs on, if it has one
	Constants map[string]int `json:"constants"`
}

// A kernel's name with one of these suffixes names the constant that shapes its
// launches. Without them, the caller gives the block size and there is no
// dynamic shared memory.
const (
	ThreadsSuffix = "_threads"
	SharedSuffix  = "_shared"
)

// Parse reads a manifest. It looks at the format first, since a later one may
// give the other fields any shape.
func Parse(text string) (*Manifest, error) {
	var version struct{ Format int }
	if err := json.Unmarshal([]byte(text), &version); err != nil || version.Format < 1 {
		return nil, errDamaged
	}
	if version.Format > Format {
		return nil, fmt.Errorf("the kernels were generated in format %d, and this ptxsort reads up to format %d: "+
			"upgrade it, or run go generate with this version", version.Format, Format)
	}
	m := new(Manifest)
	if err := json.Unmarshal([]byte(text), m); err != nil || len(m.Tunings) == 0 {
		return nil, errDamaged
	}
	return m, nil
}

var errDamaged = errors.New("the generated description of the kernels is damaged: run go generate")

// CubinPath returns the path of the cubin for a compute capability.
func (m *Manifest) CubinPath(capability int) string {
	return fmt.Sprintf("%s.sm_%d.cubin.zst", m.Path, capability)
}

// PTXPath returns the path of the PTX.
func (m *Manifest) PTXPath() string { return m.Path + ".ptx.zst" }
