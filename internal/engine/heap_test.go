//go:build !race

package engine_test

// heapAllowance is how many Go objects a warm call may allocate.
const heapAllowance = 0.0
