package radix_test

import (
	"time"

	"github.com/ptxsort/ptxsort/radix"
)

// The package's constraints are promised, and apidiff does not see a type leave
// one. So they stand here again, and this file compiles only while they agree.
type (
	promisedInteger interface {
		~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~uintptr
	}
	promisedKey interface {
		promisedInteger | ~float32 | ~float64
	}
	promisedField interface {
		promisedKey | ~bool | ~string | ~[]byte | time.Time
	}
)

// No type may leave a constraint.
func _[I promisedInteger, K promisedKey, F promisedField, S ~string | ~[]byte]() {
	_, _, _, _ = radix.Segments[I], radix.Sort[K], radix.Asc[struct{}, F], radix.SortStrings[S]
}

// Nor may one join, since users' generic code may convert or compare what it admits.
func _[I radix.Integer, K radix.Key, F radix.Field]() { _ = arePromised[I, K, F] }

func arePromised[I promisedInteger, K promisedKey, F promisedField]() {}
