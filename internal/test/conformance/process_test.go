package conformance_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ptxsort/ptxsort/internal/engine"
	"github.com/ptxsort/ptxsort/internal/test/standin"
	"github.com/ptxsort/ptxsort/internal/test/testkit"
	"github.com/ptxsort/ptxsort/radix"
)

// childVariable is set in the processes of startChildren.
const childVariable = "PTXSORT_TEST_CHILD"

func isChild() bool { return os.Getenv(childVariable) != "" }

// startChildren runs this very subtest in count more processes, with env added to
// their environment, unless this is one of them. The returned function requires that
// they pass.
func startChildren(t *testing.T, count int, env ...string) (wait func()) {
	var wg sync.WaitGroup
	if isChild() {
		return wg.Wait
	}
	for range count {
		child := exec.CommandContext(t.Context(), os.Args[0], "-test.v", "-test.run=^"+strings.ReplaceAll(t.Name(), "/", "$/^")+"$")
		child.Env = slices.Concat(os.Environ(), env, []string{childVariable + "=1"})
		wg.Go(func() {
			output, err := child.CombinedOutput()
			assert.NoError(t, err, "%s", output)
			assert.Contains(t, string(output), "--- PASS: "+t.Name())
		})
	}
	return wg.Wait
}

func TestRadixChildProcess(t *testing.T) {
	if runtime.GOOS == "linux" && isChild() {
		require.NoError(t, radix.Sort(t.Context(), []int{2, 1}, radix.On(testkit.Open(t, engine.Config{Backend: engine.Automatic}))))
		maps, err := os.ReadFile("/proc/self/maps")
		require.NoError(t, err)
		require.NotContains(t, string(maps), "libcuda", "neither importing nor a small sort loads the driver")
	}
	testkit.Backends(t, func(t *testing.T, b testkit.Backend) {
		checkCall(t, b, radixCall{op: opSort, form: formSlices}, []int{2, 1}, []int{1, 0})
		startChildren(t, 1)()
		checkCall(t, b, radixCall{op: opSort, form: formSlices}, []int{2, 1}, []int{1, 0})
	})
}

// The child finds its driver as a user's program does, by name.
func TestAChildProcessSortsBesideItsParent(t *testing.T) {
	if isChild() {
		d := standin.New(t, standin.Config{Path: filepath.Join(os.Getenv("LD_LIBRARY_PATH"), "libcuda.so.1")})
		require.NoError(t, sortThree(t, testkit.Open(t, engine.Config{Backend: engine.Automatic})))
		require.Empty(t, d.Calls(), "a small sort must not start CUDA")
		require.NoError(t, sortThree(t, testkit.Open(t, engine.Config{Backend: engine.GPU})))
		require.NotEmpty(t, d.Launches())
		return
	}
	e := testkit.StandIn(t, standin.Config{}, engine.Config{}).Engine
	require.NoError(t, sortThree(t, e))
	startChildren(t, 1, "LD_LIBRARY_PATH="+t.TempDir())()
	assert.NoError(t, sortThree(t, e))
}
