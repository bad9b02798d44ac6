// Package geo is called from another package's comparators.
package geo

const scale = 2

var Origin Point

type Point struct{ x, y int32 }

func (p Point) Manhattan() int32 { return scale * (abs(p.x) + abs(p.y)) }

func abs(x int32) int32 { return max(x, -x) }
