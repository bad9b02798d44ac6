package driver

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"sync"
	"unsafe"
)

// ErrNoDriver means that no usable CUDA driver library could be loaded.
var ErrNoDriver = errors.New("no CUDA driver")

// A Library is a loaded CUDA driver. It is safe for concurrent use, and stays
// loaded until the process ends.
type Library struct {
	entries [symbolCount]uintptr
}

// Load loads the system's CUDA driver. It makes no CUDA call: [Library.Init]
// comes next. Its error matches [ErrNoDriver], lists the paths tried, and says why
// the first one failed.
func Load() (*Library, error) { return load(systemPaths) }

// LoadFrom is like [Load], for the library at path.
func LoadFrom(path string) (*Library, error) { return load([]string{path}) }

func load(paths []string) (*Library, error) {
	var first error
	for _, path := range paths {
		handle, err := openLibrary(path)
		if err == nil {
			return bind(handle, path)
		}
		first = cmp.Or(first, err)
	}
	return nil, fmt.Errorf("%w at %s: %w", ErrNoDriver, strings.Join(paths, " or "), first)
}

func bind(handle uintptr, path string) (*Library, error) {
	l := new(Library)
	for s, name := range symbolNames {
		entry, err := findSymbol(handle, name)
		if err != nil && symbol(s) != cuFuncGetParamInfo {
			return nil, fmt.Errorf("%w: %s lacks %s; a driver for CUDA 12.0 or later is needed", ErrNoDriver, path, name)
		}
		l.entries[s] = entry
	}
	return l, nil
}

// Init starts the driver. It must precede every other call but Version.
func (l *Library) Init() error { return l.call(cuInit, 0) }

// A Version is a CUDA version: 1000 times the major plus 10 times the minor.
type Version int

// String returns the version in the form "12.8".
func (v Version) String() string { return fmt.Sprintf("%d.%d", v/1000, v%1000/10) }

// Version returns the latest CUDA version that the driver supports.
func (l *Library) Version() (Version, error) {
	v, err := l.get(cuDriverGetVersion)
	return Version(v), err
}

// A frame holds whatever one call shows to C. Frames live on the heap, which
// does not move, and are pooled, so that calls allocate nothing.
type frame struct {
	args   [11]uintptr
	out    uint64
	extra  [5]uintptr
	size   uintptr
	config extendedConfig
	params [MaxParamBytes]byte
}

var frames = sync.Pool{New: func() any { return new(frame) }}

// call calls s. Its arguments must not point to Go memory: see callPointers.
func (l *Library) call(s symbol, args ...uintptr) error {
	f := frames.Get().(*frame)
	defer frames.Put(f)
	return l.invoke(s, f.args[:copy(f.args[:], args)])
}

// get is call for a function whose first parameter receives a result, which
// args leaves out.
func (l *Library) get(s symbol, args ...uintptr) (uint64, error) {
	f := frames.Get().(*frame)
	defer frames.Put(f)
	f.out = 0 // a 32-bit result fills only the low half
	f.args[0] = uintptr(unsafe.Pointer(&f.out))
	if err := l.invoke(s, f.args[:1+copy(f.args[1:], args)]); err != nil {
		return 0, err
	}
	return f.out, nil
}

// callPointers is call for arguments that point to Go memory. The directive
// moves that memory to the heap and keeps it alive, but only if the conversion
// to uintptr is written inside the call expression.
//
//go:uintptrescapes
func (l *Library) callPointers(s symbol, args ...uintptr) error { return l.invoke(s, args) }

// query calls s, which asks whether a handle's work is done. Callers poll, so
// "not yet" allocates no error.
func (l *Library) query(s symbol, handle uintptr) (bool, error) {
	f := frames.Get().(*frame)
	defer frames.Put(f)
	f.args[0] = handle
	code := l.result(s, f.args[:1])
	if code == NotReady {
		return false, nil
	}
	return code == 0, failure(s, code)
}

func (l *Library) invoke(s symbol, args []uintptr) error { return failure(s, l.result(s, args)) }

func (l *Library) result(s symbol, args []uintptr) Code {
	if l.entries[s] == 0 {
		return CallRequiresNewerDriver
	}
	return Code(callC(l.entries[s], args)) // the register's upper half is undefined
}

func failure(s symbol, code Code) error {
	if code == 0 {
		return nil
	}
	return &Error{Call: symbolNames[s], Code: code}
}
