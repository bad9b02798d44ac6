//go:build linux && !nocuda && !android && (amd64 || arm64)

package driver

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// mock compiles a library to path. It exports the given C definitions, bar the
// empty ones, and every other symbol as a function that returns code.
func mock(t *testing.T, path string, code Code, definitions map[string]string) string {
	t.Helper()
	cc, err := exec.LookPath("cc")
	if err != nil {
		t.Skip("skipped: no C compiler for the mock driver")
	}
	var source strings.Builder
	for _, name := range symbolNames {
		if _, given := definitions[name]; !given {
			fmt.Fprintf(&source, "int %s() { return %d; }\n", name, code)
		}
	}
	for name, definition := range definitions {
		if definition != "" {
			fmt.Fprintf(&source, "long %s%s\n", name, definition)
		}
	}
	compile := exec.CommandContext(t.Context(), cc, "-shared", "-fPIC", "-o", path, "-x", "c", "-")
	compile.Stdin = strings.NewReader(source.String())
	output, err := compile.CombinedOutput()
	require.NoError(t, err, "%s", output)
	return path
}

func loadMock(t *testing.T, code Code, definitions map[string]string) *Library {
	t.Helper()
	lib, err := LoadFrom(mock(t, filepath.Join(t.TempDir(), "mock driver.so"), code, definitions))
	require.NoError(t, err)
	return lib
}

func TestLoadTriesEachPathAndListsThem(t *testing.T) {
	dir := t.TempDir()
	first, second := filepath.Join(dir, "first.so"), filepath.Join(dir, "second.so")
	_, err := load([]string{first, second})
	require.ErrorIs(t, err, ErrNoDriver)
	assert.ErrorContains(t, err, first)
	assert.ErrorContains(t, err, second)

	lib, err := load([]string{first, mock(t, second, 0, nil)})
	require.NoError(t, err)
	assert.NoError(t, lib.Init())
	assert.Contains(t, systemPaths, "/usr/lib/wsl/lib/libcuda.so.1")
}

func TestLoadIsLazyAndPassesOverTheStub(t *testing.T) {
	const child = "DRIVER_TEST_CHILD"
	if os.Getenv(child) != "" {
		maps, err := os.ReadFile("/proc/self/maps")
		require.NoError(t, err)
		require.NotContains(t, string(maps), "libcuda", "importing must not load the driver")
		lib, err := Load()
		require.NoError(t, err)
		require.ErrorIs(t, lib.Init(), Code(12345))
		return
	}
	dir := t.TempDir()
	mock(t, filepath.Join(dir, "libcuda.so"), StubLibrary, nil)
	mock(t, filepath.Join(dir, "libcuda.so.1"), 12345, nil)
	cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.v", "-test.run=^"+t.Name()+"$")
	cmd.Env = append(os.Environ(), child+"=1", "LD_LIBRARY_PATH="+dir)
	output, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", output)
	assert.Contains(t, string(output), "--- PASS")
}

func TestStubIsNamed(t *testing.T) {
	err := loadMock(t, StubLibrary, nil).Init()
	assert.ErrorContains(t, err, "stub")
	var failure *Error
	require.ErrorAs(t, err, &failure)
	assert.Equal(t, &Error{Call: "cuInit", Code: 34}, failure)
}

func TestMissingSymbols(t *testing.T) {
	legacy := map[string]string{"cuMemAlloc_v2": "", "cuMemAlloc": "() { return 0; }"}
	_, err := LoadFrom(mock(t, filepath.Join(t.TempDir(), "old.so"), 0, legacy))
	require.ErrorIs(t, err, ErrNoDriver)
	assert.ErrorContains(t, err, "cuMemAlloc_v2")

	_, _, err = loadMock(t, 0, map[string]string{"cuFuncGetParamInfo": ""}).Param(1, 0)
	assert.ErrorIs(t, err, CallRequiresNewerDriver)
}

func TestCallingConventions(t *testing.T) {
	lib := loadMock(t, 0, map[string]string{
		"cuInit":               "() { return 0x7700000000; }", // rubbish above the result
		"cuMemAlloc":           "() { return 999; }",
		"cuMemAlloc_v2":        "(long* p, long size) { *p = size + 1; return 0; }",
		"cuStreamQuery":        "(long s) { return s; }",
		"cuDeviceGetAttribute": "(int* v) { *v = -1; return 0; }",
		"cuEventElapsedTime":   "(float* ms) { *ms = 1.5; return 0; }",
		"cuModuleLoadDataEx": `(long* m, char* image, int n, int* options, char** values) {
			if ((long)image % 8 || n != 2 || options[0] != 5 || options[1] != 6) return 1;
			for (char* log = values[0]; (*log++ = *image++);) {}
			return 218; }`,
		"cuLaunchKernel": `(long f, int gx, int gy, int gz, int bx, int by, int bz, int shared, long s, void* params, long* extra) {
			if (f != 1 || gx != 2 || gy != 3 || gz != 4 || bx != 5 || by != 6 || bz != 7 || shared != 8 || s != 9 || params) return 1;
			return extra[0] != 1 || extra[1] % 8 || *(char*)extra[1] != 42 || extra[2] != 2 || *(long*)extra[3] != 3 || extra[4]; }`,
		"cuLaunchKernelEx": `(int* config, long f, void* params, long* extra) {
			for (int i = 0; i < 7; i++) if (config[i] != i + 2) return 1;
			int* attribute = ((int**)config)[5];
			if (f != 1 || ((long*)config)[4] != 9 || config[12] != 1 || attribute[0] != 6 || attribute[2] != 1 || params) return 1;
			return *(char*)extra[1] != 42; }`,
	})
	assert.NoError(t, lib.Init())

	addr, err := lib.Alloc(1 << 40)
	require.NoError(t, err)
	assert.Equal(t, DevicePtr(1<<40+1), addr)

	attribute, err := lib.DeviceAttribute(0, MultiprocessorCount)
	require.NoError(t, err)
	assert.Equal(t, -1, attribute)

	elapsed, err := lib.Elapsed(1, 2)
	require.NoError(t, err)
	assert.Equal(t, "1.5ms", elapsed.String())

	for code, want := range map[Code]bool{0: true, NotReady: false} {
		done, err := lib.StreamDone(Stream(code))
		require.NoError(t, err)
		assert.Equal(t, want, done)
	}

	_, err = lib.LoadModule([]byte("-8 bytes.-")[1:9]) // misaligned, and no NUL after it
	assert.Equal(t, &Error{Call: "cuModuleLoadDataEx", Code: InvalidPTX, Log: "8 bytes."}, err)

	config := LaunchConfig{Grid: [3]uint32{2, 3, 4}, Block: [3]uint32{5, 6, 7}, SharedBytes: 8}
	params := []byte{42, 0, 0}
	for _, launch := range []func(Function, LaunchConfig, Stream, []byte) error{lib.Launch, lib.LaunchDependent} {
		assert.Zero(t, testing.AllocsPerRun(100, func() { err = launch(1, config, 9, params) }))
		assert.NoError(t, err)
		assert.ErrorIs(t, launch(1, config, 9, make([]byte, MaxParamBytes+1)), InvalidValue)
	}
}

func TestEnterHoldsItsThreadAndRestoresItsContext(t *testing.T) {
	lib := loadMock(t, 0, map[string]string{
		"cuCtxPushCurrent_v2": "(long c) { extern __thread long stack; stack = stack << 16 | c; return 0; } __thread long stack;",
		"cuCtxPopCurrent_v2":  "() { extern __thread long stack; stack >>= 16; return 0; }",
		"cuCtxGetCurrent":     "(long* c) { extern __thread long stack; *c = stack & 0xffff; return 0; }",
	})
	expect := func(want Context) {
		runtime.Gosched()
		got, err := lib.CurrentContext()
		assert.NoError(t, err)
		assert.Equal(t, want, got)
	}
	var wg sync.WaitGroup
	for i := range Context(64) {
		wg.Go(func() {
			for range 20 {
				assert.NoError(t, lib.Enter(100+i))
				assert.NoError(t, lib.Enter(200+i))
				expect(200 + i)
				assert.NoError(t, lib.Leave())
				expect(100 + i)
				assert.NoError(t, lib.Leave())
				expect(0)
			}
		})
	}
	wg.Wait()
}
