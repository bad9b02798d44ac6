//go:build race

package engine_test

// The race detector makes sync.Pool drop objects at random.
const heapAllowance = 10.0
