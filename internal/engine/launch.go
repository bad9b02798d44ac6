package engine

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"reflect"
	"unsafe"

	"github.com/ptxsort/ptxsort/driver"
)

// Grid is module.Grid, which documents it.
type Grid struct {
	Blocks, Threads    int
	BlocksY, BlocksZ   int
	ThreadsY, ThreadsZ int
	SharedBytes        int
}

// A signature is what the driver knows about how a kernel may be launched.
type signature struct {
	maxThreads, maxShared int
	params                []param
	paramsKnown           bool // drivers before CUDA 12.4 do not tell
}

type param struct{ offset, size int }

// Launch is LaunchPacked with everything checked that can be. An argument is
// a *Buffer, or a value without Go pointers.
func (k *Kernel) Launch(s *Stream, grid Grid, args []any) error {
	return k.use(s, func(g *gpu) error {
		sig, err := k.describe(g)
		if err != nil {
			return err
		}
		config, err := sig.shape(grid)
		if err != nil {
			return err
		}
		for _, arg := range args { // no Close may slip in before the launch is queued
			if b, ok := arg.(*Buffer); ok && b.lifetime().enter("") == nil {
				defer b.resource.leave()
			}
		}
		params, err := sig.pack(s, args)
		if err != nil {
			return err
		}
		return k.launch(g, s, config, params)
	})
}

func (k *Kernel) describe(g *gpu) (*signature, error) {
	if sig := k.signature.Load(); sig != nil {
		return sig, nil
	}
	threads, err := g.lib.FunctionAttribute(k.handle, driver.MaxThreadsPerBlock)
	if err != nil {
		return nil, err
	}
	static, err := g.lib.FunctionAttribute(k.handle, driver.StaticSharedBytes)
	if err != nil {
		return nil, err
	}
	sig := &signature{maxThreads: threads, maxShared: g.SharedBytes - static}
	for err == nil {
		var p param
		if p.offset, p.size, err = g.lib.Param(k.handle, len(sig.params)); err == nil {
			sig.params = append(sig.params, p)
		}
	}
	sig.paramsKnown = errors.Is(err, driver.InvalidValue) // past the last one
	if !sig.paramsKnown && !errors.Is(err, driver.CallRequiresNewerDriver) {
		return nil, err
	}
	k.signature.Store(sig)
	return sig, nil
}

func (sig *signature) shape(g Grid) (driver.LaunchConfig, error) {
	var c driver.LaunchConfig
	for _, field := range [...]struct {
		name        string
		value       int
		least, most int
		to          *uint32
	}{
		{"Blocks", g.Blocks, 0, math.MaxInt32, &c.Grid[0]},
		{"BlocksY", cmp.Or(g.BlocksY, 1), 1, math.MaxUint16, &c.Grid[1]},
		{"BlocksZ", cmp.Or(g.BlocksZ, 1), 1, math.MaxUint16, &c.Grid[2]},
		{"Threads", g.Threads, 1, sig.maxThreads, &c.Block[0]},
		{"ThreadsY", cmp.Or(g.ThreadsY, 1), 1, sig.maxThreads, &c.Block[1]},
		{"ThreadsZ", cmp.Or(g.ThreadsZ, 1), 1, 64, &c.Block[2]},
		{"SharedBytes", g.SharedBytes, 0, sig.maxShared, &c.SharedBytes},
	} {
		if field.value < field.least || field.value > field.most {
			return c, Invalidf("Grid.%s is %d, and must be from %d to %d", field.name, field.value, field.least, field.most)
		}
		*field.to = uint32(field.value)
	}
	if threads := int(c.Block[0] * c.Block[1] * c.Block[2]); threads > sig.maxThreads {
		return c, Invalidf("a block has %d threads, and the kernel takes at most %d", threads, sig.maxThreads)
	}
	return c, nil
}

func (sig *signature) pack(s *Stream, args []any) ([]byte, error) {
	if sig.paramsKnown && len(args) != len(sig.params) {
		return nil, Invalidf("%d arguments for %d parameters", len(args), len(sig.params))
	}
	var packed []byte
	for i, arg := range args {
		value, align, err := encode(s, arg)
		if err != nil {
			return nil, fmt.Errorf("argument %d: %w", i+1, err)
		}
		offset := (len(packed) + align - 1) &^ (align - 1)
		if sig.paramsKnown {
			if want := sig.params[i].size; len(value) != want {
				return nil, Invalidf("argument %d has %d bytes, and its parameter has %d", i+1, len(value), want)
			}
			offset = sig.params[i].offset
		}
		if offset+len(value) > driver.MaxParamBytes {
			return nil, Invalidf("the arguments take more than %d bytes", driver.MaxParamBytes)
		}
		packed = append(append(packed, make([]byte, offset-len(packed))...), value...)
	}
	return packed, nil
}

// encode returns the bytes that a kernel receives for arg, and their alignment.
func encode(s *Stream, arg any) (value []byte, align int, err error) {
	switch a := arg.(type) {
	case *Buffer:
		if arg, err = s.Address(a); err != nil {
			return nil, 0, err
		}
	case nil:
		return nil, 0, Invalidf("nil has no type; a null pointer is driver.DevicePtr(0)")
	case int, uint:
		return nil, 0, Invalidf("Go's %T is not C's: convert it to the parameter's width, such as int32", arg)
	}
	t := reflect.TypeOf(arg)
	if HasPointers(t) {
		return nil, 0, Invalidf("%v holds Go pointers, which cannot go to the GPU", t)
	}
	copied := reflect.New(t)
	copied.Elem().Set(reflect.ValueOf(arg))
	return unsafe.Slice((*byte)(copied.UnsafePointer()), t.Size()), t.Align(), nil
}
