package driver

import (
	"errors"
	"runtime"
	"strings"
	"unsafe"
)

// A Module is a CUmodule: a loaded image.
type Module uintptr

// LoadModule loads PTX text, a cubin or a fatbin. If the JIT compiler refuses
// it, the [Error] carries the compiler's log. The driver takes no length: it
// believes the sizes in a binary image's header.
func (l *Library) LoadModule(image []byte) (Module, error) {
	// The driver wants 8-byte alignment, and PTX that ends in NUL.
	words := make([]uint64, len(image)/8+1)
	copy(unsafe.Slice((*byte)(unsafe.Pointer(&words[0])), len(image)), image)

	log := make([]byte, 16<<10)
	var pinner runtime.Pinner
	pinner.Pin(&log[0])
	defer pinner.Unpin()

	const errorLog, errorLogSize = 5, 6
	options := [...]int32{errorLog, errorLogSize}
	values := [...]uintptr{uintptr(unsafe.Pointer(&log[0])), uintptr(len(log))}
	var m Module
	err := l.callPointers(cuModuleLoadDataEx, uintptr(unsafe.Pointer(&m)), uintptr(unsafe.Pointer(&words[0])),
		uintptr(len(options)), uintptr(unsafe.Pointer(&options)), uintptr(unsafe.Pointer(&values)))
	if failure, ok := errors.AsType[*Error](err); ok {
		failure.Log = strings.TrimSpace(goString(log))
	}
	return m, err
}

// UnloadModule unloads m. No queued work may still use its functions.
func (l *Library) UnloadModule(m Module) error { return l.call(cuModuleUnload, uintptr(m)) }

// A Function is a CUfunction: a kernel of a module.
type Function uintptr

// Function returns the kernel of m with the given, possibly mangled, name.
func (l *Library) Function(m Module, name string) (Function, error) {
	if strings.ContainsRune(name, 0) {
		return 0, &Error{Call: symbolNames[cuModuleGetFunction], Code: NotFound}
	}
	text := append([]byte(name), 0)
	var f Function
	err := l.callPointers(cuModuleGetFunction, uintptr(unsafe.Pointer(&f)), uintptr(m), uintptr(unsafe.Pointer(&text[0])))
	return f, err
}

// A FunctionAttribute is a CUfunction_attribute. Any of CUDA's may be converted.
type FunctionAttribute int32

// Attributes of a function.
const (
	MaxThreadsPerBlock    FunctionAttribute = 0
	StaticSharedBytes     FunctionAttribute = 1
	MaxDynamicSharedBytes FunctionAttribute = 8 // must be raised to use more than 48 KiB
)

// FunctionAttribute returns one attribute of f.
func (l *Library) FunctionAttribute(f Function, a FunctionAttribute) (int, error) {
	v, err := l.get(cuFuncGetAttribute, uintptr(a), uintptr(f))
	return int(int32(v)), err
}

// SetFunctionAttribute sets one attribute of f.
func (l *Library) SetFunctionAttribute(f Function, a FunctionAttribute, value int) error {
	return l.call(cuFuncSetAttribute, uintptr(f), uintptr(a), uintptr(value))
}

// Param returns where f's parameter i lies among the packed parameters. It
// fails with [InvalidValue] past the last one, and with [CallRequiresNewerDriver]
// before CUDA 12.4.
func (l *Library) Param(f Function, i int) (offset, size int, err error) {
	err = l.callPointers(cuFuncGetParamInfo, uintptr(f), uintptr(i), uintptr(unsafe.Pointer(&offset)), uintptr(unsafe.Pointer(&size)))
	return offset, size, err
}
