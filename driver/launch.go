package driver

import (
	"structs"
	"unsafe"
)

// MaxParamBytes is the most that a kernel's packed parameters may take.
const MaxParamBytes = 4096

// A LaunchConfig is the shape of a launch. Every dimension is at least 1.
type LaunchConfig struct {
	Grid        [3]uint32 // blocks in x, y and z
	Block       [3]uint32 // threads of a block in x, y and z
	SharedBytes uint32    // dynamic shared memory of a block
}

// Launch enqueues f on s. params holds the arguments, each at its natural
// alignment, with no padding after the last. It is copied before Launch
// returns, and Launch allocates nothing.
func (l *Library) Launch(f Function, c LaunchConfig, s Stream, params []byte) error {
	if len(params) > MaxParamBytes {
		return &Error{Call: symbolNames[cuLaunchKernel], Code: InvalidValue}
	}
	fr := frames.Get().(*frame)
	defer frames.Put(fr)

	fr.args = [...]uintptr{
		uintptr(f),
		uintptr(c.Grid[0]), uintptr(c.Grid[1]), uintptr(c.Grid[2]),
		uintptr(c.Block[0]), uintptr(c.Block[1]), uintptr(c.Block[2]),
		uintptr(c.SharedBytes), uintptr(s), 0, fr.pack(params),
	}
	return l.invoke(cuLaunchKernel, fr.args[:])
}

// An extendedConfig is a CUlaunchConfig, followed by its one CUlaunchAttribute.
type extendedConfig struct {
	_ structs.HostLayout
	LaunchConfig
	stream     Stream
	attributes uintptr
	count      uint64
	attribute  struct {
		id    uint64
		value [8]uint64
	}
}

// LaunchDependent is [Library.Launch] as a programmatic dependent launch, for compute
// capability 9.0 and later. f may start before the kernel ahead of it on s has ended,
// so it must execute griddepcontrol.wait before it touches global memory.
func (l *Library) LaunchDependent(f Function, c LaunchConfig, s Stream, params []byte) error {
	if len(params) > MaxParamBytes {
		return &Error{Call: symbolNames[cuLaunchKernelEx], Code: InvalidValue}
	}
	fr := frames.Get().(*frame)
	defer frames.Put(fr)

	const programmaticStreamSerialization = 6
	fr.config = extendedConfig{LaunchConfig: c, stream: s, attributes: uintptr(unsafe.Pointer(&fr.config.attribute)), count: 1}
	fr.config.attribute.id, fr.config.attribute.value[0] = programmaticStreamSerialization, 1
	args := append(fr.args[:0], uintptr(unsafe.Pointer(&fr.config)), uintptr(f), 0, fr.pack(params))
	return l.invoke(cuLaunchKernelEx, args)
}

// pack copies a kernel's parameters into the frame, and returns the launch's extra argument.
func (fr *frame) pack(params []byte) uintptr {
	if len(params) == 0 {
		return 0
	}
	const end, bufferPointer, bufferSize = 0, 1, 2
	fr.size = uintptr(copy(fr.params[:], params))
	fr.extra = [...]uintptr{bufferPointer, uintptr(unsafe.Pointer(&fr.params)), bufferSize, uintptr(unsafe.Pointer(&fr.size)), end}
	return uintptr(unsafe.Pointer(&fr.extra))
}
