package peer

// #include "sorted.h"
import "C"

import "github.com/ptxsort/ptxsort/driver"

// SortedCall is one of CUB's or Thrust's calls on sorted uint32 keys. sorted.h describes them.
type SortedCall C.peer_call

// The calls.
const (
	Unique       SortedCall = C.PEER_UNIQUE
	RunLengths   SortedCall = C.PEER_RUN_LENGTHS
	RunOffsets   SortedCall = C.PEER_RUN_OFFSETS
	SumByKey     SortedCall = C.PEER_SUM_BY_KEY
	LowerBound   SortedCall = C.PEER_LOWER_BOUND
	Intersection SortedCall = C.PEER_INTERSECTION
	Union        SortedCall = C.PEER_UNION
	Difference   SortedCall = C.PEER_DIFFERENCE
	Join         SortedCall = C.PEER_JOIN
)

// A SortedJob is the operands of such a call. Its elements all have 4 bytes.
type SortedJob struct {
	Call          SortedCall
	A, B          Array
	First, Second driver.DevicePtr // the results
	Room          int              // in each
	Count         driver.DevicePtr // gets the length of a result of CUB's, as an int32
	Temp          Array            // of bytes
}

// Bind returns a function that enqueues j on s, and one that then returns the length of
// a result of Thrust's.
func (j SortedJob) Bind(s Stream) (run func() error, thrustCount func() int) {
	job := &C.peer_sorted_job{
		stream: C.uintptr_t(s),
		a:      C.uint64_t(j.A.Addr), a_count: C.int(j.A.N), b: C.uint64_t(j.B.Addr), b_count: C.int(j.B.N),
		first: C.uint64_t(j.First), second: C.uint64_t(j.Second), room: C.int(j.Room), count: C.uint64_t(j.Count),
		temp: C.uint64_t(j.Temp.Addr), temp_bytes: C.size_t(j.Temp.N),
	}
	return func() error { return check("the peer's call", C.peer_sorted(C.peer_call(j.Call), job)) }, func() int { return int(job.thrust_count) }
}

// Scale turns uniform uint32 keys into whole numbers below bound, of a's type: U32 or F32.
func (s Stream) Scale(a Array, bound uint32) error {
	return check("scaling keys", C.peer_scale(C.uintptr_t(s), C.uint64_t(a.Addr), C.int(a.N), C.uint32_t(bound), flag(a.Type == F32)))
}
