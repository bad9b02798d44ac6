// Package peer calls CUB, and the kernels that make inputs and compare outputs, on the first
// GPU's primary context. Its code comes from nvcc and is linked in by the Makefile; in any other
// build, Open fails.
package peer

/*
#include "inputs.h"

static int linked(void) { return peer_open != 0; }
*/
import "C"

import (
	"errors"
	"fmt"
	"runtime"
	"strings"
	"unsafe"

	"github.com/ptxsort/ptxsort/driver"
)

// Type is the type of an array's elements.
type Type C.peer_type

// The element types. Row16 is two uint64 words, ordered by the first and then by the second.
const (
	U8    Type = C.PEER_U8
	U16   Type = C.PEER_U16
	U32   Type = C.PEER_U32
	U64   Type = C.PEER_U64
	I8    Type = C.PEER_I8
	I16   Type = C.PEER_I16
	I32   Type = C.PEER_I32
	I64   Type = C.PEER_I64
	F32   Type = C.PEER_F32
	F64   Type = C.PEER_F64
	BF16  Type = C.PEER_BF16
	Row16 Type = C.PEER_ROW16
)

// Input is a distribution of keys.
type Input C.peer_input

// Inputs holds the distributions by name.
var Inputs = func() map[string]Input {
	inputs := map[string]Input{}
	for i, name := range strings.Fields(C.PEER_INPUT_NAMES) {
		inputs[name] = Input(i)
	}
	return inputs
}()

// MinText is the fewest bytes of text that [Stream.Generate] takes.
const MinText = C.PEER_EXCERPT + 2

// Open binds the calling thread to the GPU, and returns the GPU's name and CUB's version.
// Nothing else in the package may be called unless it has succeeded.
func Open() (string, error) {
	if C.linked() == 0 {
		return "", errors.New("this binary has no CUB in it: build it with make (see tools/bench/README.md)")
	}
	var description [320]C.char
	if err := check("opening the GPU", C.peer_open(&description[0], C.size_t(len(description)))); err != nil {
		return "", err
	}
	return C.GoString(&description[0]), nil
}

// Stream is a CUDA stream's handle. Its methods only enqueue, unless they say otherwise.
type Stream uintptr

// Array is N elements in device memory.
type Array struct {
	Addr driver.DevicePtr
	Type Type
	N    int
}

// Generate fills a from a distribution, which may draw on text. Equal seeds give equal keys.
func (s Stream) Generate(a Array, input Input, seed int, text Array) error {
	return check("generating keys", C.peer_generate(C.uintptr_t(s), C.uint64_t(a.Addr), C.peer_type(a.Type), C.int(a.N), C.peer_input(input), C.uint64_t(seed), C.uint64_t(text.Addr), C.size_t(text.N)))
}

// Iota fills a with 0, 1, 2, ...
func (s Stream) Iota(a Array) error {
	return check("numbering values", C.peer_iota(C.uintptr_t(s), C.uint64_t(a.Addr), C.peer_type(a.Type), C.int(a.N)))
}

// Copy copies within the device.
func (s Stream) Copy(dst, src driver.DevicePtr, bytes int) error {
	return check("copying keys", C.peer_copy(C.uintptr_t(s), C.uint64_t(dst), C.uint64_t(src), C.size_t(bytes)))
}

// Upload hands src straight to CUDA's runtime, which has read it on return.
func (s Stream) Upload(dst driver.DevicePtr, src []byte) error {
	return withAddress(src, func(addr driver.DevicePtr) error { return s.Copy(dst, addr, len(src)) })
}

// Download hands dst straight to CUDA's runtime, which waits for the stream and then fills it.
func (s Stream) Download(dst []byte, src driver.DevicePtr) error {
	return withAddress(dst, func(addr driver.DevicePtr) error { return s.Copy(addr, src, len(dst)) })
}

// withAddress gives f the place of host memory in the address space that it shares with the device.
func withAddress(host []byte, f func(driver.DevicePtr) error) error {
	if len(host) == 0 {
		return nil
	}
	var pinner runtime.Pinner
	pinner.Pin(&host[0])
	defer pinner.Unpin()
	return f(driver.DevicePtr(uintptr(unsafe.Pointer(&host[0]))))
}

// FirstDifference waits for the stream, and returns the first index at which a differs from the
// like array at b, or a.N. Floats are compared by value.
func (s Stream) FirstDifference(a Array, b driver.DevicePtr) (int, error) {
	var first C.int
	err := check("comparing outputs", C.peer_compare(C.uintptr_t(s), C.uint64_t(a.Addr), C.uint64_t(b), C.peer_type(a.Type), C.int(a.N), &first))
	return int(first), err
}

// Algorithm is one of CUB's operations.
type Algorithm int

// The algorithms.
const (
	RadixSort Algorithm = iota // sorts Keys and Values in place, using both spares
	MergeSort                  // sorts Keys of type U32 or Row16 in place, by a comparator
	Merge                      // merges the runs of Keys into Out, using SpareKeys if there are more than two
)

// Order is how a radix sort orders its keys.
type Order struct {
	Lo, Hi     int  // the bits that count
	Descending bool // only for U32, U64 and F32
	Argsort    bool // the keys are only read, and Values gets their order
}

// Job is one call of CUB.
type Job struct {
	Algorithm  Algorithm
	Keys       Array
	Values     driver.DevicePtr
	ValueBytes int // 0, 4 or 8
	Runs       int // a power of two; run r starts at N*r/Runs
	Out        driver.DevicePtr
	Order      Order
	Segments   Segments
	Table      TableCall // if not 0, it takes the place of the algorithm
	K          int       // without segments, if not 0: only the K greatest keys go to Out, in any order

	SpareKeys, SpareValues driver.DevicePtr
	Temp                   driver.DevicePtr
	TempBytes              int
}

// TempNeeded returns the least TempBytes that j can run with. It ignores j's addresses.
func (j Job) TempNeeded() (int, error) {
	j.Temp = 0
	job := j.inC(0)
	err := j.call(job)
	return int(job.temp_bytes), err
}

// Bind returns a function that enqueues j on s, and does no other work that could count against CUB.
func (j Job) Bind(s Stream) func() error {
	job := j.inC(s)
	return func() error { return j.call(job) }
}

func (j Job) inC(s Stream) *C.peer_job {
	return &C.peer_job{
		stream:       C.uintptr_t(s),
		_type:        C.peer_type(j.Keys.Type),
		n:            C.int(j.Keys.N),
		value_bytes:  C.int(j.ValueBytes),
		runs:         C.int(j.Runs),
		keys:         C.uint64_t(j.Keys.Addr),
		values:       C.uint64_t(j.Values),
		out:          C.uint64_t(j.Out),
		spare_keys:   C.uint64_t(j.SpareKeys),
		spare_values: C.uint64_t(j.SpareValues),
		temp:         C.uint64_t(j.Temp),
		temp_bytes:   C.size_t(j.TempBytes),
		lo_bit:       C.int(j.Order.Lo),
		hi_bit:       C.int(j.Order.Hi),
		descending:   flag(j.Order.Descending),
		argsort:      flag(j.Order.Argsort),
	}
}

func flag(set bool) C.int {
	if set {
		return 1
	}
	return 0
}

func (j *Job) call(job *C.peer_job) error {
	if j.Table != 0 {
		return j.Table.call(job)
	}
	if j.Segments.Count > 0 {
		return j.Segments.call(job)
	}
	if j.K > 0 {
		return topK(job, j.K)
	}
	switch j.Algorithm {
	case MergeSort:
		return check("CUB's merge sort", C.peer_merge_sort(job))
	case Merge:
		return check("CUB's merge", C.peer_merge(job))
	default:
		return check("CUB's radix sort", C.peer_radix_sort(job))
	}
}

func check(doing string, code C.int) error {
	if code == 0 {
		return nil
	}
	return fmt.Errorf("%s: %s (CUDA error %d)", doing, C.GoString(C.peer_error(code)), code)
}
