package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"

	"github.com/ptxsort/ptxsort/module"
	"github.com/ptxsort/ptxsort/radix"
	"github.com/ptxsort/ptxsort/tools/bench/peer"
)

// A tableCase sorts or moves rows. Unlike other cases, it allocates its own memory.
type tableCase func(r *rig, n, trials int) (result, error)

// parseTableCase returns nil if the operation is no such case's.
func parseTableCase(operation, typ, input string) (tableCase, error) {
	switch name, option, _ := strings.Cut(operation, ","); operation + "/" + typ {
	case "columns/u64+u64", "columns,async/u64+u64":
		first, second, _ := strings.Cut(input, "+")
		major, errMajor := lookUp("first column", peer.Inputs, first)
		minor, errMinor := lookUp("second column", peer.Inputs, second)
		return twoColumns([2]peer.Input{major, minor}, option == "async"), errors.Join(errMajor, errMinor)
	case "strings/text":
		spell, err := lookUp("text", spellers, input)
		return textColumn(spell), err
	case "gather/u32":
		if input != "uniform" {
			return nil, errors.New("want gather/u32/uniform")
		}
		return gather, nil
	default:
		return parseHostTableCase(name, option, typ, input)
	}
}

// race sets our call, which writes n uint32, against a job whose output it must equal.
func (w *workspace) race(ours func(out *module.Buffer[uint32]) error, job peer.Job, prepare func(seed int) error) race {
	n := job.Keys.N
	out, want := alloc[uint32](w, n), alloc[uint32](w, n)
	bytes, err := job.TempNeeded()
	job.Out, job.Temp, job.TempBytes = want.DevicePtr(), alloc[byte](w, bytes+1).DevicePtr(), bytes
	w.err = errors.Join(w.err, err)
	return race{
		ours: side{prepare, func() error { return ours(out) }}, peer: side{prepare, job.Bind(w.cub)}, time: w.time,
		compare: func() error {
			at, err := w.cub.FirstDifference(peer.Array{Addr: out.DevicePtr(), Type: peer.U32, N: n}, want.DevicePtr())
			if err == nil && at != n {
				return fmt.Errorf("our output differs from the peer's, first at index %d of %d", at, n)
			}
			return err
		},
	}
}

func unchanged(int) error { return nil }

func twoColumns(inputs [2]peer.Input, async bool) tableCase {
	return func(r *rig, n, trials int) (result, error) {
		w := &workspace{rig: r}
		major, minor := alloc[uint64](w, n), alloc[uint64](w, n)
		array := func(b *module.Buffer[uint64]) peer.Array {
			return peer.Array{Addr: b.DevicePtr(), Type: peer.U64, N: n}
		}
		text := peer.Array{Addr: r.text.addr, Type: peer.U8, N: r.text.bytes}
		prepare := func(seed int) error {
			return errors.Join(r.cub.Generate(array(major), inputs[0], 2*seed, text), r.cub.Generate(array(minor), inputs[1], 2*seed+1, text))
		}
		var option radix.Option
		if async {
			option = radix.Async(r.stream)
		}
		columns := []radix.Column{radix.Numbers(major), radix.Numbers(minor)}
		job := peer.Job{
			Table: peer.OrderColumns, Keys: array(major), Values: minor.DevicePtr(),
			SpareKeys: alloc[uint64](w, 2*n).DevicePtr(), SpareValues: alloc[uint32](w, n).DevicePtr(),
		}
		return w.measure(w.race(func(index *module.Buffer[uint32]) error {
			return radix.ArgsortColumns(context.Background(), index, columns, option)
		}, job, prepare), trials)
	}
}

func textColumn(spell speller) tableCase {
	return func(r *rig, n, trials int) (result, error) {
		w, text := &workspace{rig: r}, makeText(n, spell)
		if len(text.bytes) > math.MaxUint32 {
			return result{}, errors.New("the text is too long for the peer's 32-bit offsets")
		}
		offsets := allocFrom(w, generate(n+1, func(_ *rand.Rand, i int) uint32 { return uint32(text.offsets[i]) }))
		bytes := allocFrom(w, text.bytes)
		job := peer.Job{Table: peer.OrderText, Keys: peer.Array{Addr: bytes.DevicePtr(), N: n}, Values: offsets.DevicePtr()}
		return w.measure(w.race(func(index *module.Buffer[uint32]) error {
			return radix.ArgsortColumns(context.Background(), index, []radix.Column{radix.Text(offsets, bytes)})
		}, job, unchanged), trials)
	}
}

func gather(r *rig, n, trials int) (result, error) {
	w := &workspace{rig: r}
	src, index := alloc[uint32](w, n), allocFrom(w, generate(n, func(r *rand.Rand, _ int) uint32 { return uint32(r.IntN(n)) }))
	job := peer.Job{Table: peer.Gather, Keys: peer.Array{Addr: src.DevicePtr(), Type: peer.U32, N: n}, Values: index.DevicePtr()}
	return w.measure(w.race(func(dst *module.Buffer[uint32]) error {
		return radix.GatherBuffer(context.Background(), dst, src, index, radix.Async(r.stream))
	}, job, func(int) error { return r.cub.Iota(job.Keys) }), trials)
}
