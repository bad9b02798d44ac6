package driver_test

import (
	"fmt"

	"github.com/ptxsort/ptxsort/driver"
)

func ExampleLoad() {
	lib, err := driver.Load()
	if err == nil {
		err = lib.Init()
	}
	if err != nil {
		fmt.Println("no CUDA here:", err)
		return
	}
	fmt.Println(lib.DeviceCount())
}
