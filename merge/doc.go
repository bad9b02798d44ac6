// Package merge orders by comparison, on an NVIDIA GPU or on all the CPU's cores.
// The result is the same on both, bit for bit.
//
//   - [Slices] merges two sorted slices of numbers, and [Runs] any number of them. [Limit]
//     has a merge stop after its first elements.
//   - [Sort], [SlicesBy] and [RunsBy] take elements of your own type, and an [Order]: an
//     ordinary Go function that gen-ptx has also compiled for the GPU.
//   - [SortFunc] and [RunsFunc] take any function, and run on the CPU.
//
// All but the last two have a form for [module.Buffer], whose data can stay on the device.
// Options follow the arguments:
//
//	err := merge.Slices(ctx, dst, a, b, merge.Descending(), merge.On(engine))
//
// # Order
//
// Numbers are in the order of [cmp.Compare]: NaNs first, −0 equal to +0. Every
// element keeps its bits. Elements that tie keep their input order, in both
// directions, and a merge prefers its earlier input.
//
// If a merge's inputs are not sorted, or a comparison is not a strict weak
// ordering, the result is some permutation of the input, with values still beside
// their keys. The comparison is only ever given elements of the input.
//
// # Back end
//
// Without [On], a call runs on its buffers' engine, or else on [module.Default].
// An automatic engine works on the GPU if an array is already there. Once it has
// started CUDA, it sends host arrays there from the size at which that is faster: a
// few hundred elements for a sort, and some thousands for most merges.
//
// # Errors
//
// Arguments are checked before anything is written. Lengths that do not match, an
// output that overlaps another array, buffers of different engines and options
// that do not apply are [module.ErrInvalid]. Inputs may overlap each other.
//
// A merge never changes its inputs; after an error, its output is unspecified.
// After an error, a cancellation or a panic in the comparison, a slice that was
// being sorted holds all its elements, in some order, with values still beside
// their keys. The one exception is [module.ErrWriteBack]. A panic is raised again
// on the calling goroutine. On the GPU, a comparison that would panic is a tie.
//
// # Memory
//
// A merge of two runs needs next to no memory beyond its arrays. A sort, or a merge of
// many runs, needs about one more copy of them. A call on host arrays that the device
// cannot hold runs on the GPU in pieces, which [Progress] can follow. docs/memory.md has
// the needs of each call.
//
// # Implementation
//
// The scheduler that launches the kernels is in internal/gpu/merge, and the CPU's
// algorithms are in internal/cpu/merge. docs/architecture.md is the map.
package merge
