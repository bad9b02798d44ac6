package driver

import "unsafe"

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

	var extra uintptr
	if len(params) > 0 {
		const end, bufferPointer, bufferSize = 0, 1, 2
		fr.size = uintptr(copy(fr.params[:], params))
		fr.extra = [...]uintptr{bufferPointer, uintptr(unsafe.Pointer(&fr.params)), bufferSize, uintptr(unsafe.Pointer(&fr.size)), end}
		extra = uintptr(unsafe.Pointer(&fr.extra))
	}
	fr.args = [...]uintptr{
		uintptr(f),
		uintptr(c.Grid[0]), uintptr(c.Grid[1]), uintptr(c.Grid[2]),
		uintptr(c.Block[0]), uintptr(c.Block[1]), uintptr(c.Block[2]),
		uintptr(c.SharedBytes), uintptr(s), 0, extra,
	}
	return l.invoke(cuLaunchKernel, fr.args[:])
}
