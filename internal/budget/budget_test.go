package budget_test

import (
	"runtime/debug"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/ptxsort/ptxsort/internal/budget"
)

func TestTheDefaultIsAShareOfTheLeastLimit(t *testing.T) {
	assert.Less(t, float64(budget.Available()), 1e15, "the machine's memory is not known")
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(64 << 20))
	assert.Equal(t, 16<<20, budget.Default())
}
