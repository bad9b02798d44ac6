package driver

import "unsafe"

// A DevicePtr is an address in a GPU's memory: a CUdeviceptr.
type DevicePtr uint64

// Alloc allocates size bytes on the device, aligned to at least 256.
func (l *Library) Alloc(size int) (DevicePtr, error) {
	p, err := l.get(cuMemAlloc, uintptr(size))
	return DevicePtr(p), err
}

// Free frees what Alloc returned. No queued work may still use it.
func (l *Library) Free(p DevicePtr) error { return l.call(cuMemFree, uintptr(p)) }

// MemoryInfo returns the device's free and total memory in bytes.
func (l *Library) MemoryInfo() (free, total int, err error) {
	err = l.callPointers(cuMemGetInfo, uintptr(unsafe.Pointer(&free)), uintptr(unsafe.Pointer(&total)))
	return free, total, err
}

// AllocPinned allocates size bytes of page-locked host memory, which every
// context may copy to and from without staging. It must not hold Go pointers.
func (l *Library) AllocPinned(size int) ([]byte, error) {
	const portable = 1
	var p *byte
	if err := l.callPointers(cuMemHostAlloc, uintptr(unsafe.Pointer(&p)), uintptr(size), portable); err != nil {
		return nil, err
	}
	return unsafe.Slice(p, size), nil
}

// FreePinned frees what AllocPinned returned. No queued work may still use it.
func (l *Library) FreePinned(memory []byte) error {
	return l.call(cuMemFreeHost, uintptr(unsafe.Pointer(unsafe.SliceData(memory))))
}

// CopyToDevice enqueues a copy of src to dst. The caller must keep src alive
// and unchanged until the stream has finished the copy.
func (l *Library) CopyToDevice(dst DevicePtr, src []byte, s Stream) error {
	return l.callPointers(cuMemcpyHtoDAsync, uintptr(dst), uintptr(unsafe.Pointer(unsafe.SliceData(src))), uintptr(len(src)), uintptr(s))
}

// CopyToHost enqueues a copy from src that fills dst. The caller must keep dst
// alive and untouched until the stream has finished the copy.
func (l *Library) CopyToHost(dst []byte, src DevicePtr, s Stream) error {
	return l.callPointers(cuMemcpyDtoHAsync, uintptr(unsafe.Pointer(unsafe.SliceData(dst))), uintptr(src), uintptr(len(dst)), uintptr(s))
}

// CopyOnDevice enqueues a copy of size bytes between ranges that do not overlap.
func (l *Library) CopyOnDevice(dst, src DevicePtr, size int, s Stream) error {
	return l.call(cuMemcpyDtoDAsync, uintptr(dst), uintptr(src), uintptr(size), uintptr(s))
}

// Memset enqueues setting size bytes at dst to value.
func (l *Library) Memset(dst DevicePtr, value byte, size int, s Stream) error {
	return l.call(cuMemsetD8Async, uintptr(dst), uintptr(value), uintptr(size), uintptr(s))
}
