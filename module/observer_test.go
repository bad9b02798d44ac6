package module_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ptxsort/ptxsort/merge"
	"github.com/ptxsort/ptxsort/module"
	"github.com/ptxsort/ptxsort/radix"
)

func TestTheDefaultEngineCanBeReplacedAndObserved(t *testing.T) {
	type key struct{}
	var seen []module.Call
	builtin := made(module.Default())
	e := made(module.Open(module.CPU(), module.Observer(func(ctx context.Context, call module.Call) {
		assert.Equal(t, "request", ctx.Value(key{}))
		assert.GreaterOrEqual(t, call.Duration, time.Duration(0))
		call.Duration = 0
		seen = append(seen, call)
	})))
	require.NoError(t, module.SetDefault(e))
	defer func() { assert.NoError(t, module.SetDefault(nil)) }()
	assert.Same(t, e, made(module.Default()))
	require.NoError(t, errors.Join(e.Close(), builtin.Close()), "neither closes")

	ctx := context.WithValue(t.Context(), key{}, "request")
	require.NoError(t, radix.Sort(ctx, []int{3, 1, 2}))
	require.NoError(t, merge.Slices(ctx, []int{0, 0}, []int{2}, []int{1}))
	refused := radix.Sort(ctx, []int{3, 1}, radix.Bits(2, 1))
	assert.Equal(t, []module.Call{
		{Operation: "radix.Sort", Count: 3, Backend: "cpu", Reason: "CPU engine"},
		{Operation: "merge.Slices", Count: 2, Backend: "cpu", Reason: "CPU engine"},
		{Operation: "radix.Sort", Count: 2, Err: refused},
	}, seen)

	require.NoError(t, errors.Join(module.SetDefault(nil), e.Close()))
	assert.ErrorIs(t, module.SetDefault(e), module.ErrClosed)
	assert.ErrorIs(t, module.SetDefault(new(module.Engine)), module.ErrInvalid)
	assert.Same(t, builtin, made(module.Default()))
	assert.NoError(t, radix.Sort(t.Context(), []int{2, 1}))
}
