package main

import (
	"bytes"
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ptxsort/ptxsort/driver"
	"github.com/ptxsort/ptxsort/internal/engine"
	"github.com/ptxsort/ptxsort/internal/test/standin"
)

func doctorOf(d *standin.Driver, checks ...check) *doctor {
	return &doctor{
		load:   func() (*driver.Library, error) { return driver.LoadFrom(d.Path()) },
		config: engine.Config{DriverPath: d.Path(), KeepImages: true, Limits: engine.Limits{SmallTopK: true, CountFrom: 1, FewSegments: 2}},
		checks: checks, sizes: []int{6000}, timedKeys: 100,
	}
}

func examine(t *testing.T, d *doctor) (r *report, text string) {
	t.Helper()
	r, err := d.examine(t.Context())
	require.NoError(t, err)
	var out bytes.Buffer
	require.NoError(t, r.write(&out, false))
	return r, out.String()
}

func TestDoctorChecksEveryFamily(t *testing.T) {
	device := standin.New(t, standin.Config{})
	r, text := examine(t, doctorOf(device, checks...))
	require.NoError(t, r.failure(), text)
	assert.Contains(t, text, "Driver: for CUDA 12.8\nGPU 0: ")
	assert.Equal(t, len(checks), strings.Count(text, "\n  ok  "))
	assert.Contains(t, text, "ms on GPU 0")

	images, err := filepath.Glob("../../ptx/images/*.ptx.zst")
	require.NoError(t, err)
	require.NotEmpty(t, images)
	launches := " " + strings.Join(device.Launches(), " ")
	for _, image := range images {
		family := strings.TrimSuffix(filepath.Base(image), "ptx.zst")
		assert.Contains(t, text, "image   "+family)
		assert.Contains(t, launches, " "+family, "no check launches it")
	}
	assert.Zero(t, device.Usage())
}

func TestDoctorFailsOnAMismatch(t *testing.T) {
	differs := check{"impossible check", func(t *trial) error { keep(t, []byte(t.engine.Stats().GPU)); return nil }}
	r, text := examine(t, doctorOf(standin.New(t, standin.Config{}), differs, checks[0]))
	assert.EqualError(t, r.failure(), "GPU 0 failed the impossible check")
	assert.Contains(t, text, "FAILED  impossible check: the result differs from the CPU's\n  ok  ")

	var out bytes.Buffer
	require.NoError(t, r.write(&out, true))
	var decoded report
	require.NoError(t, json.Unmarshal(out.Bytes(), &decoded))
	assert.Equal(t, *r, decoded)
}

func TestDoctorFailsIfAGPURefusesTheKernels(t *testing.T) {
	device := standin.New(t, standin.Config{})
	device.Fail(standin.Failure{Call: "cuModuleLoadDataEx", Code: driver.InvalidImage, Times: standin.Always})
	r, _ := examine(t, doctorOf(device))
	assert.EqualError(t, r.failure(), "GPU 0 cannot run the kernels")
}

func TestDoctorSaysWhatToDo(t *testing.T) {
	for want, device := range map[string]standin.Config{
		"11.8.*12.0\n  Upgrade the driver": {Version: 11080},
		"7.0.*7.5\n  Use a newer GPU":      {Capability: 70},
		"PROHIBITED\n  Run nvidia-smi":     {ComputeMode: 2},
	} {
		r, text := examine(t, doctorOf(standin.New(t, device)))
		assert.Regexp(t, "GPU 0 cannot be used: .*"+want, text)
		assert.NoError(t, r.failure())
	}

	device := standin.New(t, standin.Config{})
	device.Fail(standin.Failure{Call: "cuInit", Code: driver.NoDevice})
	_, text := examine(t, doctorOf(device))
	assert.Regexp(t, "No GPU: .*NO_DEVICE.*\n  Check CUDA_VISIBLE_DEVICES", text)

	_, text = examine(t, &doctor{load: func() (*driver.Library, error) { return driver.LoadFrom(filepath.Join(t.TempDir(), "none")) }})
	assert.Regexp(t, "No GPU: .*\n  Install NVIDIA's driver", text)
}
