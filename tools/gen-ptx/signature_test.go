package main

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ptxsort/ptxsort/internal/manifest"
)

func TestSignatures(t *testing.T) {
	requireNvcc(t)
	j := &job{dir: "testdata", source: "types.cu", name: "types", pkg: "user"}
	compiler, err := findNvcc(j)
	require.NoError(t, err)
	text, err := compiler.compile(t.Context(), []string{"-ptx", "-w"}, "-arch=compute_75")
	require.NoError(t, err)
	debug, err := compiler.compile(t.Context(), []string{"-cubin", "-G", "-w"}, "-arch=sm_75")
	require.NoError(t, err)
	all, err := readAssembly(text)
	require.NoError(t, err)

	for name, want := range map[string]string{
		"bad_union":     "HoldsUnion.u: Union is or holds a union",
		"bad_bits":      "Bits.low is a bit field",
		"bad_packed":    "Packed.i is packed",
		"bad_virtual":   "Virtual is virtual",
		"bad_wide":      "no Go type",
		"bad_reference": "no Go type",
	} {
		_, err := readSignatures(debug, assembly{params: map[string][]slot{name: all.params[name]}}, true)
		assert.ErrorContains(t, err, "kernel "+name+", parameter x: ")
		assert.ErrorContains(t, err, want)
	}

	maps.DeleteFunc(all.params, func(name string, _ []slot) bool { return strings.HasPrefix(name, "bad_") })
	f := &family{units: []*unit{{}}}
	f.manifest.Kernels, f.manifest.Tunings = all.paramBytes(), []manifest.Tuning{{}}
	f.kernels, err = readSignatures(debug, all, true)
	require.NoError(t, err)
	files, err := writeGo(j, []*family{f}, nil)
	require.NoError(t, err)
	for _, want := range []string{
		"None(stream *module.Stream, blocks, threads int)",
		"stream2 int32, k2 int32, arg3 int32, func2 int32, uint322 int32, typesPair int32, aB int32, aB2 int32, nil2 int32)",
		"arg1 typesEmpty, arg2 typesOnEmpty, arg3 typesPair, arg4 typesPair2, arg5 typesInner, arg6 typesClashing, arg7 typesFloat4)",
		"a driver.DevicePtr, b driver.DevicePtr, c driver.DevicePtr, d *module.Buffer[typesNode], e2 *module.Buffer[driver.DevicePtr], f *module.Buffer[bool])",
	} {
		assert.Contains(t, string(files["ztypes_ptx.go"]), want)
	}

	// Compiling checks the names and the structs' sizes.
	dir := newUserModule(t)
	for name, text := range files {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), text, 0o666))
	}
	goIn(t, dir, "build")
}

func TestUnqualified(t *testing.T) {
	for mangled, want := range map[string]string{
		"_ZN5OuterUt_E":              "",
		"float4":                     "float4",
		"_ZN7ptxsort5OuterE":         "Outer",
		"_ZN7ptxsort4Kind8UnsignedE": "Unsigned",
		"_Z4SpanIfE":                 "Span",
		"_ZN2ns4TileILi256EN1a1BEEE": "Tile",
		"_ZN2ns4TileIN1a1BEEE":       "Tile",
		"_ZN5OuterIcE5InnerE":        "Inner",
		"_ZN5OuterIcE4Kind6SignedE":  "Signed",
		"_ZSt5arrayIiLm3EE":          "array",
		"_ZN99overlongE":             "",
	} {
		assert.Equal(t, want, unqualified(mangled), mangled)
	}
}

func TestAssemblyRefusals(t *testing.T) {
	const shared, threads = ".global .align 8 .u64 ptxsort_constant_k_shared = ", ".global .align 8 .u64 ptxsort_constant_k_threads = "
	for text, want := range map[string]string{
		".visible .entry k(\n\t.param .align 32 .b8 k_param_0[32]\n)\n{":  "aligned to 32 bytes",
		".visible .entry k(\n\t.param .align 4 .b8 k_param_0[4100]\n)\n{": "4100 bytes of parameters",
		shared + "65537;\n.visible .entry k()\n{":                         "65537 bytes of shared memory",
		threads + "2048;\n.visible .entry k()\n{":                         "blocks of 2048 threads",
		threads + "64;\n.visible .entry k()\n.maxntid 128, 1, 1\n{":       "k_threads is 64, but the kernel's __launch_bounds__ says 128",
	} {
		a, err := readAssembly([]byte(text))
		if err == nil {
			err = a.check(portable)
		}
		assert.ErrorContains(t, err, want)
	}
}

func TestMangledKernelsGetNoLauncher(t *testing.T) {
	a, err := readAssembly([]byte(".visible .entry _Z5scalePf()\n{\n}\n.visible .entry k()\n{"))
	require.NoError(t, err)
	assert.Equal(t, []string{"scale"}, a.mangled)
	assert.Equal(t, map[string]int{"k": 0}, a.paramBytes())
}

func TestInstancesShareOneLauncher(t *testing.T) {
	instance := func(define string, param *cType) *family {
		f := &family{define: define, kernels: []kernel{{"k", []member{{"x", 0, param}}}}}
		f.manifest.Tunings = []manifest.Tuning{{}}
		return f
	}
	narrow, wide := &cType{name: "uint8"}, &cType{name: "uint16"}
	to := func(elem *cType) *cType { return &cType{kind: pointerKind, elem: elem} }

	kernels, err := commonKernels([]*family{instance("B=8", to(narrow)), instance("B=16", to(wide))})
	require.NoError(t, err)
	assert.Nil(t, kernels[0].params[0].typ.elem)
	_, err = commonKernels([]*family{instance("B=8", narrow), instance("B=16", wide)})
	assert.ErrorContains(t, err, "kernel k has different parameters with B=8 and B=16")
}
