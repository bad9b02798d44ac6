package driver_test

import (
	"encoding/binary"
	"fmt"
	"log"

	"github.com/ptxsort/ptxsort/driver"
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func ExampleLoad() {
	cuda, err := driver.Load()
	if err == nil {
		err = cuda.Init()
	}
	if err != nil {
		log.Print("no CUDA here: ", err)
		return
	}
	count, err := cuda.DeviceCount()
	check(err)
	log.Print(count, " GPUs")
	// Output:
}

// Without a GPU there is nothing to launch on.
func ExampleLibrary_Launch() {
	const store = `
		.version 7.0
		.target sm_75
		.address_size 64
		.visible .entry store(.param .u64 to, .param .u32 value) {
			.reg .u64 %to;
			.reg .u32 %value;
			ld.param.u64 %to, [to];
			ld.param.u32 %value, [value];
			st.u32 [%to], %value;
			ret;
		}`
	cuda, err := driver.Load()
	if err != nil || cuda.Init() != nil {
		return
	}
	device, err := cuda.Device(0)
	check(err)
	primary, err := cuda.RetainContext(device)
	check(err)
	defer func() { check(cuda.ReleaseContext(device)) }()
	check(cuda.Enter(primary))
	defer func() { check(cuda.Leave()) }()

	module, err := cuda.LoadModule([]byte(store))
	check(err)
	defer func() { check(cuda.UnloadModule(module)) }()
	kernel, err := cuda.Function(module, "store")
	check(err)
	stream, err := cuda.CreateStream()
	check(err)
	defer func() { check(cuda.DestroyStream(stream)) }()
	addr, err := cuda.Alloc(4)
	check(err)
	defer func() { check(cuda.Free(addr)) }()
	result, err := cuda.AllocPinned(4)
	check(err)
	defer func() { check(cuda.FreePinned(result)) }()

	params := binary.NativeEndian.AppendUint64(nil, uint64(addr))
	params = binary.NativeEndian.AppendUint32(params, 42)
	one := [3]uint32{1, 1, 1}
	check(cuda.Launch(kernel, driver.LaunchConfig{Grid: one, Block: one}, stream, params))
	check(cuda.CopyToHost(result, addr, stream))
	check(cuda.SyncStream(stream))
	if stored := binary.NativeEndian.Uint32(result); stored != 42 {
		fmt.Println("the kernel stored", stored)
	}
	// Output:
}
