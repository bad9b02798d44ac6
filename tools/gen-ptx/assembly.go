package main

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/ptxsort/ptxsort/driver"
	"github.com/ptxsort/ptxsort/internal/manifest"
)

// An assembly is what one PTX text says of its kernels.
type assembly struct {
	params    map[string][]slot // by kernel
	constants map[string]int    // the exported ones, and each kernel's block size
	mangled   []string          // the kernels that are not extern "C", such as a library's
}

// A slot is one parameter's place in a kernel's packed parameters.
type slot struct{ offset, size int }

// maxAlign is the alignment of the parameter block on every architecture.
const maxAlign = 16

var (
	ptxEntry    = regexp.MustCompile(`(?m)^(?:\.\w+ )*\.entry (\S+)\(([^)]*)\)([^{]*)\{`)
	ptxParam    = regexp.MustCompile(`\.param (?:\.align (\d+) )?\.[a-z]+(\d+) [^\[\n]*(?:\[(\d+)\])?`)
	ptxThreads  = regexp.MustCompile(`\.maxntid (\d+)`)
	ptxConstant = regexp.MustCompile(`(?m)^(?:\.visible )?\.global \.align 8 \.u64 ptxsort_constant_(\w+)(?: = (-?\d+))?;\r?\n`)
)

func readAssembly(text []byte) (assembly, error) {
	a := assembly{params: map[string][]slot{}, constants: map[string]int{}}
	for _, m := range ptxConstant.FindAllSubmatch(text, -1) {
		a.constants[string(m[1])] = number(m[2], 0)
	}
	for _, entry := range ptxEntry.FindAllSubmatch(text, -1) {
		name := string(entry[1])
		if strings.HasPrefix(name, "_Z") {
			a.mangled = append(a.mangled, unqualified(name))
			continue
		}
		slots, end := []slot{}, 0
		for _, param := range ptxParam.FindAllSubmatch(entry[2], -1) {
			size := number(param[2], 0) / 8 * number(param[3], 1)
			align := number(param[1], size)
			if align > maxAlign {
				return a, fmt.Errorf("kernel %s: a parameter is aligned to %d bytes, and the most is %d", name, align, maxAlign)
			}
			offset := (end + align - 1) / align * align
			slots, end = append(slots, slot{offset, size}), offset+size
		}
		a.params[name] = slots

		if m := ptxThreads.FindSubmatch(entry[3]); m != nil {
			constant, threads := name+manifest.ThreadsSuffix, number(m[1], 0)
			if other, ok := a.constants[constant]; ok && other != threads {
				return a, fmt.Errorf("the constant %s is %d, but the kernel's __launch_bounds__ says %d", constant, other, threads)
			}
			a.constants[constant] = threads
		}
	}
	return a, nil
}

// number reads digits that a pattern matched, if it matched any.
func number(digits []byte, absent int) int {
	if n, err := strconv.Atoi(string(digits)); err == nil {
		return n
	}
	return absent
}

// paramBytes returns the size of each kernel's packed parameters.
func (a assembly) paramBytes() map[string]int {
	sizes := map[string]int{}
	for name, slots := range a.params {
		sizes[name] = 0
		for _, s := range slots {
			sizes[name] = s.offset + s.size
		}
	}
	return sizes
}

// check refuses launches that some GPU of the tuning could never make.
func (a assembly) check(t tuning) error {
	sizes := a.paramBytes()
	for _, name := range slices.Sorted(maps.Keys(sizes)) {
		threads, fixed := a.constants[name+manifest.ThreadsSuffix]
		switch shared := a.constants[name+manifest.SharedSuffix]; {
		case sizes[name] > driver.MaxParamBytes:
			return fmt.Errorf("kernel %s has %d bytes of parameters, and the most is %d", name, sizes[name], driver.MaxParamBytes)
		case fixed && (threads < 1 || threads > 1024):
			return fmt.Errorf("kernel %s has blocks of %d threads, and the range is 1 to 1024", name, threads)
		case shared < 0 || shared > t.sharedBytes:
			return fmt.Errorf("kernel %s asks for %d bytes of shared memory, and the most with PTXSORT_LARGE_SHARED=%d is %d",
				name, shared, t.largeShared, t.sharedBytes)
		}
	}
	return nil
}

// stamp removes the exported constants from PTX, and adds the marker: as a
// comment, to be found in this text, and as data, to be found in its cubin.
func stamp(text []byte, marker manifest.Marker) []byte {
	line := marker.String()
	codes := strings.ReplaceAll(strings.Trim(fmt.Sprintf("%d", []byte(line)), "[]"), " ", ", ")
	return fmt.Appendf(nil, "// %s\n%s\n.visible .global .align 1 .b8 ptxsort_marker[%d] = {%s};\n",
		line, ptxConstant.ReplaceAll(text, nil), len(line)+1, codes)
}
