package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/ptxsort/ptxsort/driver"
	"github.com/ptxsort/ptxsort/internal/engine"
)

// A report is what the doctor found. Scripts read its JSON, so fields are only ever added.
type report struct {
	Driver     string      `json:"driver,omitempty"`  // the version of CUDA that it supports
	Problem    *problem    `json:"problem,omitempty"` // why there are no GPUs
	GPUs       []gpuReport `json:"gpus"`
	Cores      int         `json:"cores"`
	TimedKeys  int         `json:"timed_keys"`
	CPUSeconds float64     `json:"cpu_seconds"`
}

type gpuReport struct {
	Number      int           `json:"number"`
	Name        string        `json:"name,omitempty"`
	Capability  string        `json:"capability,omitempty"`
	MemoryBytes int           `json:"memory_bytes,omitempty"`
	Problem     *problem      `json:"problem,omitempty"`
	Images      []imageReport `json:"images,omitempty"`
	Checks      []checkReport `json:"checks,omitempty"`
	Seconds     float64       `json:"seconds,omitempty"`
}

type imageReport struct {
	File   string `json:"file"`
	Tuning string `json:"tuning"`
}

type checkReport struct {
	Name    string `json:"name"`
	Failure string `json:"failure,omitempty"`
}

type problem struct {
	Reason string `json:"reason"`
	Remedy string `json:"remedy"`
}

var remedies = []struct {
	cause  error
	remedy string
}{
	{driver.ErrNoDriver, "Install NVIDIA's driver. In a container, pass the GPU through, as with docker run --gpus all."},
	{driver.Code(34), "Take the toolkit's stubs folder out of LD_LIBRARY_PATH."},
	{driver.Code(46), "End the process that has the GPU, or run nvidia-smi -c DEFAULT."},
	{driver.NoDevice, "Check CUDA_VISIBLE_DEVICES, access to /dev/nvidia*, and a container's --gpus."},
	{driver.Code(802), "Start NVIDIA's fabric manager on the host."},
	{driver.Code(803), "Reboot after an upgrade of the driver, and keep the driver out of a container's image."},
	{driver.Code(804), "Remove cuda-compat from the container's image."},
	{driver.UnsupportedPTXVersion, "Upgrade the driver."},
	{driver.OutOfMemory, "Free some of the GPU's memory: nvidia-smi shows who holds it."},
	{engine.ErrOldDriver, "Upgrade the driver."},
	{engine.ErrOldGPU, "Use a newer GPU. Calls run on the CPU meanwhile."},
	{engine.ErrProhibited, "Run nvidia-smi -c DEFAULT as root."},
	{engine.ErrDeviceLost, "Look for Xid in the kernel's log."},
}

func explain(err error) *problem {
	for _, r := range remedies {
		if errors.Is(err, r.cause) {
			return &problem{err.Error(), r.remedy}
		}
	}
	return &problem{err.Error(), "Check that nvidia-smi works, and look the code up in docs/service.md."}
}

// failure names what went wrong on the GPUs that could be opened. Having none is no failure.
func (r *report) failure() error {
	var errs []error
	for _, g := range r.GPUs {
		if g.Name != "" && g.Problem != nil {
			errs = append(errs, fmt.Errorf("GPU %d cannot run the kernels", g.Number))
		}
		for _, c := range g.Checks {
			if c.Failure != "" {
				errs = append(errs, fmt.Errorf("GPU %d failed the %s", g.Number, c.Name))
			}
		}
	}
	return errors.Join(errs...)
}

func (r *report) write(w io.Writer, asJSON bool) error {
	if asJSON {
		encoder := json.NewEncoder(w)
		encoder.SetIndent("", "  ")
		return encoder.Encode(r)
	}
	var text strings.Builder
	if r.Driver != "" {
		fmt.Fprintf(&text, "Driver: for CUDA %s\n", r.Driver)
	}
	r.Problem.describe(&text, "No GPU")
	for _, g := range r.GPUs {
		g.describe(&text)
	}
	fmt.Fprintf(&text, "Sorting a slice of %d random uint32, copies included:\n", r.TimedKeys)
	fmt.Fprintf(&text, "  %7.1f ms on %d CPU cores\n", 1000*r.CPUSeconds, r.Cores)
	for _, g := range r.GPUs {
		if g.Problem == nil {
			fmt.Fprintf(&text, "  %7.1f ms on GPU %d\n", 1000*g.Seconds, g.Number)
		}
	}
	_, err := io.WriteString(w, text.String())
	return err
}

func (g *gpuReport) describe(text *strings.Builder) {
	if g.Name != "" {
		fmt.Fprintf(text, "GPU %d: %s, compute capability %s, %.1f GiB\n", g.Number, g.Name, g.Capability, float64(g.MemoryBytes)/(1<<30))
	}
	for _, image := range g.Images {
		fmt.Fprintf(text, "  image   %s, tuning %s\n", image.File, image.Tuning)
	}
	for _, c := range g.Checks {
		if c.Failure == "" {
			fmt.Fprintf(text, "  ok      %s\n", c.Name)
		} else {
			fmt.Fprintf(text, "  FAILED  %s: %s\n", c.Name, c.Failure)
		}
	}
	g.Problem.describe(text, fmt.Sprintf("GPU %d cannot be used", g.Number))
}

func (p *problem) describe(text *strings.Builder, what string) {
	if p != nil {
		fmt.Fprintf(text, "%s: %s\n  %s\n", what, p.Reason, p.Remedy)
	}
}
