package driver

import (
	"bytes"
	"runtime"
	"unsafe"
)

// A Device is a CUdevice.
type Device int32

// A DeviceAttribute is a CUdevice_attribute. Any of CUDA's may be converted.
type DeviceAttribute int32

// Attributes of a device.
const (
	MultiprocessorCount          DeviceAttribute = 16
	ComputeCapabilityMajor       DeviceAttribute = 75
	ComputeCapabilityMinor       DeviceAttribute = 76
	MaxSharedMemoryPerBlockOptIn DeviceAttribute = 97
)

// DeviceCount returns the number of visible GPUs.
func (l *Library) DeviceCount() (int, error) {
	n, err := l.get(cuDeviceGetCount)
	return int(n), err
}

// Device returns the GPU with the given ordinal, counted from 0.
func (l *Library) Device(ordinal int) (Device, error) {
	d, err := l.get(cuDeviceGet, uintptr(ordinal))
	return Device(d), err
}

// DeviceName returns the product name of d.
func (l *Library) DeviceName(d Device) (string, error) {
	var name [256]byte
	err := l.callPointers(cuDeviceGetName, uintptr(unsafe.Pointer(&name)), uintptr(len(name)), uintptr(d))
	return goString(name[:]), err
}

// DeviceAttribute returns one attribute of d.
func (l *Library) DeviceAttribute(d Device, a DeviceAttribute) (int, error) {
	v, err := l.get(cuDeviceGetAttribute, uintptr(a), uintptr(d))
	return int(int32(v)), err
}

// DeviceMemory returns the size of d's memory in bytes.
func (l *Library) DeviceMemory(d Device) (int, error) {
	n, err := l.get(cuDeviceTotalMem, uintptr(d))
	return int(n), err
}

// A Context is a CUcontext.
type Context uintptr

// RetainContext returns d's primary context, which every user of CUDA in the
// process shares. It does not make the context current.
func (l *Library) RetainContext(d Device) (Context, error) {
	c, err := l.get(cuDevicePrimaryCtxRetain, uintptr(d))
	return Context(c), err
}

// ReleaseContext undoes one RetainContext. The last release in the process
// destroys everything in the context.
func (l *Library) ReleaseContext(d Device) error {
	return l.call(cuDevicePrimaryCtxRelease, uintptr(d))
}

// Enter locks the goroutine to its thread and makes c current there. If it
// succeeds, the same goroutine must call Leave. Calls may nest.
func (l *Library) Enter(c Context) error {
	runtime.LockOSThread()
	err := l.call(cuCtxPushCurrent, uintptr(c))
	if err != nil {
		runtime.UnlockOSThread()
	}
	return err
}

// Leave undoes Enter: whatever context the thread had before is current again.
func (l *Library) Leave() error {
	defer runtime.UnlockOSThread()
	_, err := l.get(cuCtxPopCurrent)
	return err
}

// CurrentContext returns the calling thread's context, or 0 if it has none.
func (l *Library) CurrentContext() (Context, error) {
	c, err := l.get(cuCtxGetCurrent)
	return Context(c), err
}

// SyncContext waits for all work in the current context, whoever queued it.
func (l *Library) SyncContext() error { return l.call(cuCtxSynchronize) }

func goString(c []byte) string {
	text, _, _ := bytes.Cut(c, []byte{0})
	return string(text)
}
