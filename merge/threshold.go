package merge

import "math"

// The fewest host elements that an automatic engine sends to the GPU. They are about
// where an H100 overtakes its 16-core host, for elements of 4 to 16 bytes.
const (
	sortThreshold  = 300
	mergeThreshold = 2_300
	pairThreshold  = 4_500 // of a merge that the CPU does in one pass
)

// That one pass copies an element once, and the trip to the GPU copies it twice.
// So wider elements than this do not repay it.
const widestPair = 16

func (r *request) threshold() int {
	switch {
	case r.sorting:
		return sortThreshold
	case len(r.keys().runs) > 2 || len(r.columns) > 1:
		return mergeThreshold
	case len(r.keys().runs) == 2 && r.keys().dst.ElemSize() <= widestPair:
		return pairThreshold
	}
	return math.MaxInt
}
