// Package orders holds the comparators of the mergesort cases. The Makefile generates their
// orders, which are not committed, so that they always have the current kernels.
package orders

import "cmp"

//go:generate go tool gen-ptx -compare Uint32
//go:generate go tool gen-ptx -compare Rows

// Uint32 is the ordinary order, which the merge sort knows only as a function.
func Uint32(a, b uint32) int { return cmp.Compare(a, b) }

// A Row is the type row16.
type Row struct{ Major, Minor uint64 }

// Rows orders by Major, and then by Minor.
func Rows(a, b Row) int { return cmp.Or(cmp.Compare(a.Major, b.Major), cmp.Compare(a.Minor, b.Minor)) }
