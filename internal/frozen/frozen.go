// Package frozen is a user's package as the first release's gen-ptx left it: one
// comparator and one source of kernels. Every later version must build and run it,
// so it is never edited or regenerated, and has no go:generate line. A new format
// gets a package of its own.
//
// The stand-in driver runs sources rather than images. So testdata holds each .cu
// file with the headers of its day pasted in.
package frozen

import "cmp"

// A Hit is a search result.
type Hit struct {
	Score float32
	ID    uint32
}

// ByScore puts the best hits first.
func ByScore(a, b Hit) int { return cmp.Compare(b.Score, a.Score) }
