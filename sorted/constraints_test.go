package sorted_test

import (
	"github.com/ptxsort/ptxsort/radix"
	"github.com/ptxsort/ptxsort/sorted"
)

// Integer and Number are promised, and apidiff does not see a type leave one. This file
// compiles only while they have the types of radix's, which that package's tests hold.
func _[I radix.Integer, K radix.Key]()      { _ = sorted.Sum[I, K] }
func _[I sorted.Integer, K sorted.Number]() { _ = radix.Argsort[I, K] }
