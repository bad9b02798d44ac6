package peer

// #include "segments.h"
import "C"

import "github.com/ptxsort/ptxsort/driver"

// Segments cuts the keys of a radix sort, and says which of CUB's sorts takes them.
type Segments struct {
	Offsets driver.DevicePtr // Count+1 of type int32
	Count   int              // 0 leaves the keys whole
	Radix   bool             // DeviceSegmentedRadixSort, rather than DeviceSegmentedSort
}

func (s Segments) call(job *C.peer_job) error {
	return check("CUB's segmented sort", C.peer_segmented_sort(job, C.uint64_t(s.Offsets), C.int(s.Count), flag(s.Radix)))
}
