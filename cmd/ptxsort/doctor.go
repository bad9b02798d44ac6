package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/ptxsort/ptxsort/driver"
	"github.com/ptxsort/ptxsort/internal/cli"
	"github.com/ptxsort/ptxsort/internal/engine"
	"github.com/ptxsort/ptxsort/module"
	"github.com/ptxsort/ptxsort/radix"
)

func defineDoctor(flags *flag.FlagSet) cli.Action {
	asJSON := flags.Bool("json", false, "write the report as JSON")
	return func(ctx context.Context, args []string, std cli.Streams) error {
		if len(args) > 0 {
			return cli.Usage(fmt.Errorf("unexpected argument %q", args[0]))
		}
		// The sizes reach one block, a few blocks, and several levels of passes.
		d := doctor{load: driver.Load, checks: checks, sizes: []int{1000, 100_003, 3_000_017}, timedKeys: 1 << 24}
		r, err := d.examine(ctx)
		if err != nil {
			return err
		}
		return errors.Join(r.write(std.Out, *asJSON), r.failure())
	}
}

// A doctor examines a machine.
type doctor struct {
	load      func() (*driver.Library, error)
	config    engine.Config // of each GPU's engine
	checks    []check
	sizes     []int // at which each check runs
	timedKeys int
}

// examine fails only if it is cancelled, or the CPU fails. The rest is in the report.
func (d *doctor) examine(ctx context.Context) (*report, error) {
	cpu, err := module.Open(module.CPU())
	if err != nil {
		return nil, err
	}
	defer cpu.Close()
	r := &report{Cores: runtime.GOMAXPROCS(0), TimedKeys: d.timedKeys, GPUs: []gpuReport{}}
	if r.CPUSeconds, err = d.timeSort(ctx, cpu); err != nil {
		return nil, err
	}
	if err := d.findGPUs(r); err != nil {
		r.Problem = explain(err)
		return r, nil
	}

	expected := make([]digest, len(d.checks))
	for i, c := range d.checks {
		if expected[i], err = c.digest(ctx, cpu, d.sizes); err != nil {
			return nil, err
		}
	}
	var group sync.WaitGroup
	var timing sync.Mutex // the GPUs share the host's memory, so they are timed in turn
	for i := range r.GPUs {
		group.Go(func() {
			g := &r.GPUs[i]
			g.Number = i
			if err := d.examineGPU(ctx, g, expected, &timing); err != nil {
				g.Problem = explain(err)
			}
		})
	}
	group.Wait()
	return r, ctx.Err()
}

// findGPUs gives r the driver's version, and an empty entry for each GPU.
func (d *doctor) findGPUs(r *report) error {
	lib, err := d.load()
	if err != nil {
		return err
	}
	version, err := lib.Version()
	if err != nil {
		return err
	}
	r.Driver = version.String()
	if err := lib.Init(); err != nil {
		return err
	}
	count, err := lib.DeviceCount()
	if err == nil && count == 0 {
		return driver.NoDevice
	}
	r.GPUs = make([]gpuReport, count)
	return err
}

func (d *doctor) examineGPU(ctx context.Context, g *gpuReport, expected []digest, timing *sync.Mutex) error {
	config := d.config
	config.Backend, config.Device = engine.GPU, g.Number
	e, err := engine.Open(config)
	if err != nil {
		return err
	}
	defer e.Close()
	device, err := e.Device()
	if err != nil {
		return err
	}
	g.Name, g.MemoryBytes = device.Name, device.Memory
	g.Capability = fmt.Sprintf("%d.%d", device.Capability/10, device.Capability%10)
	err = e.Warm(ctx)
	for _, image := range e.Images() {
		g.Images = append(g.Images, imageReport(image))
	}
	if err != nil {
		return err
	}

	for i, c := range d.checks {
		result := checkReport{Name: c.name}
		if got, err := c.digest(ctx, (*module.Engine)(e), d.sizes); err != nil {
			result.Failure = err.Error()
		} else if got != expected[i] {
			result.Failure = "the result differs from the CPU's"
		}
		g.Checks = append(g.Checks, result)
	}
	timing.Lock()
	defer timing.Unlock()
	g.Seconds, err = d.timeSort(ctx, (*module.Engine)(e))
	return err
}

// timeSort returns the seconds of the fastest of a few sorts of a slice of random uint32.
func (d *doctor) timeSort(ctx context.Context, e *module.Engine) (float64, error) {
	var seconds [3]float64
	keys := make([]uint32, d.timedKeys)
	for round := range seconds {
		for i := range keys {
			keys[i] = rand.Uint32()
		}
		start := time.Now()
		if err := radix.Sort(ctx, keys, radix.On(e)); err != nil {
			return 0, err
		}
		seconds[round] = time.Since(start).Seconds()
	}
	return slices.Min(seconds[:]), nil
}
