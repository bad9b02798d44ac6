package orders

import (
	"bytes"
	"encoding/binary"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ptxsort/ptxsort/tools/gen-ptx/internal/translate"
)

const (
	harnessHead = `
#include <stdio.h>
#define __host__
#define __device__
#define __forceinline__ inline
#include "golang/operators.cuh"
namespace ptxsort::golang {
`
	harnessTail = `
}
int main() {
  using namespace ptxsort::golang;
  for (Element pair[2]; fread(pair, sizeof pair, 1, stdin) == 1;) {
    i64 order = compare(pair[0], pair[1]);
    fwrite(&order, sizeof order, 1, stdout);
  }
}`
)

var loadPackage = sync.OnceValues(func() (*translate.Package, error) { return translate.Load(".") })

// onHost returns what a fresh translation of a comparator makes of rows 0 and 1, 2
// and 3, and so on. Any undefined behaviour fails the test.
func onHost[T any](t *testing.T, comparator string, rows []T) []int64 {
	for _, tool := range []string{"go", "g++"} {
		if _, err := exec.LookPath(tool); err != nil {
			t.Skipf("needs %s on PATH", tool)
		}
	}
	pkg, err := loadPackage()
	require.NoError(t, err)
	c, err := pkg.Translate(comparator)
	require.NoError(t, err)

	program := filepath.Join(t.TempDir(), "compare")
	compile := exec.Command("g++", "-std=c++17", "-fsanitize=undefined,float-cast-overflow", "-fno-sanitize-recover=all",
		"-I", "../../../../ptx", "-o", program, "-x", "c++", "-")
	compile.Stdin = strings.NewReader(harnessHead + c.Source + harnessTail)
	messages, err := compile.CombinedOutput()
	require.NoError(t, err, "%s", messages)

	var complaints strings.Builder
	run := exec.Command(program)
	run.Stdin, run.Stderr = bytes.NewReader(bytesOf(rows)), &complaints
	output, err := run.Output()
	require.NoError(t, err, "%s", &complaints)
	orders := make([]int64, len(rows)/2)
	require.NoError(t, binary.Read(bytes.NewReader(output), binary.NativeEndian, orders))
	return orders
}

// documented is what the GPU makes of a and b: Go's result, or a tie if Go has none.
func documented(a, b Row) (order int, failed bool) {
	if a.Case == loopsForever && a.U8 == 1 && b.U8 == 1 {
		return 0, true
	}
	defer func() { failed = recover() != nil }()
	return byCase(a, b), false
}

func TestTranslationGivesGosResults(t *testing.T) {
	var rows []Row
	for selector := range loopsForever + 1 {
		rows = append(rows, randomRows(4000, selector)...)
	}
	var wrong, ordered, failed [loopsForever + 1]bool
	for i, got := range onHost(t, "byCase", rows) {
		a, b := rows[2*i], rows[2*i+1]
		want, fails := documented(a, b)
		if got != int64(want) && !wrong[a.Case] {
			wrong[a.Case] = true
			t.Errorf("case %d gives %d, and %d in Go, for\n%+v\n%+v", a.Case, got, want, a, b)
		}
		ordered[a.Case] = ordered[a.Case] || want != 0
		failed[a.Case] = failed[a.Case] || fails
	}
	for selector := range ordered {
		assert.True(t, ordered[selector], "case %d gives only ties", selector)
		assert.Equal(t, selector >= cases, failed[selector], "whether case %d ever fails", selector)
	}
}

func TestGenericConstantsAreRoundedAsInGo(t *testing.T) {
	for i, got := range onHost(t, "byRounding", []int{0, 0, 1, 0, 2, 0, 3, 0}) {
		assert.EqualValues(t, byRounding(i, 0), got, "constant %d", i)
	}
}
