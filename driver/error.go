package driver

import "fmt"

// An Error is a failed CUDA call. It wraps its [Code], so that both
// errors.Is(err, driver.OutOfMemory) and errors.As(err, &code) work.
type Error struct {
	Call string // the exported name, such as "cuMemAlloc_v2"
	Code Code
	Log  string // what the JIT compiler said, if a module failed to load
}

func (e *Error) Error() string {
	if e.Log != "" {
		return fmt.Sprintf("%s: %v: %s", e.Call, e.Code, e.Log)
	}
	return fmt.Sprintf("%s: %v", e.Call, e.Code)
}

// Unwrap returns the code.
func (e *Error) Unwrap() error { return e.Code }

// A Code is a CUresult other than success.
type Code uint32

// The codes that programs commonly act on. Any other is written Code(n).
const (
	InvalidValue            Code = 1
	OutOfMemory             Code = 2
	StubLibrary             Code = 34
	CallRequiresNewerDriver Code = 36
	NoDevice                Code = 100
	InvalidImage            Code = 200
	NoBinaryForGPU          Code = 209
	InvalidPTX              Code = 218
	UnsupportedPTXVersion   Code = 222
	NotFound                Code = 500
	NotReady                Code = 600
	IllegalAddress          Code = 700
	LaunchOutOfResources    Code = 701
)

// Error returns CUDA's name for the code, and its number.
func (c Code) Error() string {
	info, known := codes[c]
	switch {
	case !known:
		return fmt.Sprintf("CUDA error %d", uint32(c))
	case info.meaning == "":
		return fmt.Sprintf("CUDA_ERROR_%s (%d)", info.name, uint32(c))
	}
	return fmt.Sprintf("CUDA_ERROR_%s (%d: %s)", info.name, uint32(c), info.meaning)
}

// Sticky reports whether the code leaves the context unusable, for every user
// of CUDA in the process, until the process ends.
func (c Code) Sticky() bool { return codes[c].sticky }

// The names are kept here because the stub library fails cuGetErrorName too.
var codes = map[Code]struct {
	name, meaning string
	sticky        bool
}{
	1:   {name: "INVALID_VALUE"},
	2:   {name: "OUT_OF_MEMORY"},
	3:   {name: "NOT_INITIALIZED"},
	4:   {name: "DEINITIALIZED", meaning: "the driver is shutting down"},
	34:  {name: "STUB_LIBRARY", meaning: "the library loaded is the toolkit's stub, not a driver"},
	36:  {name: "CALL_REQUIRES_NEWER_DRIVER"},
	46:  {name: "DEVICE_UNAVAILABLE", meaning: "the device is busy, or its compute mode forbids its use"},
	100: {name: "NO_DEVICE", meaning: "the driver sees no GPU"},
	101: {name: "INVALID_DEVICE"},
	200: {name: "INVALID_IMAGE"},
	201: {name: "INVALID_CONTEXT"},
	209: {name: "NO_BINARY_FOR_GPU"},
	214: {name: "ECC_UNCORRECTABLE", sticky: true},
	218: {name: "INVALID_PTX"},
	221: {name: "JIT_COMPILER_NOT_FOUND"},
	222: {name: "UNSUPPORTED_PTX_VERSION", meaning: "the PTX is newer than the driver"},
	223: {name: "JIT_COMPILATION_DISABLED"},
	226: {name: "CONTAINED", sticky: true},
	300: {name: "INVALID_SOURCE"},
	304: {name: "OPERATING_SYSTEM"},
	400: {name: "INVALID_HANDLE"},
	500: {name: "NOT_FOUND"},
	600: {name: "NOT_READY"},
	700: {name: "ILLEGAL_ADDRESS", sticky: true},
	701: {name: "LAUNCH_OUT_OF_RESOURCES"},
	702: {name: "LAUNCH_TIMEOUT", meaning: "the display watchdog ended a kernel", sticky: true},
	709: {name: "CONTEXT_IS_DESTROYED", sticky: true},
	710: {name: "ASSERT", sticky: true},
	714: {name: "HARDWARE_STACK_ERROR", sticky: true},
	715: {name: "ILLEGAL_INSTRUCTION", sticky: true},
	716: {name: "MISALIGNED_ADDRESS", sticky: true},
	717: {name: "INVALID_ADDRESS_SPACE", sticky: true},
	718: {name: "INVALID_PC", sticky: true},
	719: {name: "LAUNCH_FAILED", sticky: true},
	721: {name: "TENSOR_MEMORY_LEAK", sticky: true},
	800: {name: "NOT_PERMITTED"},
	801: {name: "NOT_SUPPORTED"},
	802: {name: "SYSTEM_NOT_READY"},
	803: {name: "SYSTEM_DRIVER_MISMATCH", meaning: "the library and the kernel module differ in version"},
	804: {name: "COMPAT_NOT_SUPPORTED_ON_DEVICE"},
	810: {name: "MPS_CLIENT_TERMINATED", sticky: true},
	900: {name: "STREAM_CAPTURE_UNSUPPORTED", meaning: "a stream in this process is being captured"},
	911: {name: "EXTERNAL_DEVICE", sticky: true},
	999: {name: "UNKNOWN", sticky: true},
}
