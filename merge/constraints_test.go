package merge_test

import (
	"github.com/ptxsort/ptxsort/merge"
	"github.com/ptxsort/ptxsort/radix"
)

// Key is promised, and apidiff does not see a type leave it. This file compiles only
// while it has the types of radix.Key, which that package's tests hold.
func _[K radix.Key]() { _, _ = merge.Slices[K], merge.Runs[[]K] }
func _[K merge.Key]() { _ = radix.Sort[K] }
