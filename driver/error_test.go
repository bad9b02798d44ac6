package driver_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/ptxsort/ptxsort/driver"
)

func TestErrorText(t *testing.T) {
	assert.EqualError(t, &driver.Error{Call: "cuMemAlloc_v2", Code: 2}, "cuMemAlloc_v2: CUDA_ERROR_OUT_OF_MEMORY (2)")
	assert.EqualError(t, &driver.Error{Call: "cuModuleLoadDataEx", Code: 218, Log: "line 3"}, "cuModuleLoadDataEx: CUDA_ERROR_INVALID_PTX (218): line 3")
	assert.EqualError(t, driver.Code(12345), "CUDA error 12345")
}

func TestStickyCodes(t *testing.T) {
	var sticky []driver.Code
	for code := range driver.Code(1000) {
		if code.Sticky() {
			sticky = append(sticky, code)
		}
	}
	assert.Equal(t, []driver.Code{214, 226, 700, 702, 709, 710, 714, 715, 716, 717, 718, 719, 721, 810, 911, 999}, sticky)
}
