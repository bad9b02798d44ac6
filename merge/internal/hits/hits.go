// Package hits has the generated order that package merge's examples use.
package hits

import "cmp"

// In your own module, write "go tool gen-ptx" for "go run ../../../tools/gen-ptx".
//
//go:generate go run ../../../tools/gen-ptx -arch 90 -compare ByScore

// A Hit is a search result.
type Hit struct {
	Score float32
	ID    uint32
}

// ByScore puts the best hits first.
func ByScore(a, b Hit) int { return cmp.Compare(b.Score, a.Score) }
