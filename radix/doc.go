// Package radix sorts numbers, strings and rows by the bits of their keys, on an NVIDIA
// GPU or on all the CPU's cores. The result is the same on both, bit for bit.
//
//   - [Sort] and [SortPairs] sort numbers in place, and [Argsort] only finds their order.
//     With [Segments], one call sorts many stretches of an array, each on its own.
//   - [SortStrings] sorts strings and byte slices.
//   - [SortBy] sorts rows of any type by several keys, among them strings and times.
//     [ArgsortBy] only finds their order, and [ArgsortColumns] that of a table in buffers.
//   - [TopK] and [BottomK] find only the first k keys, and [TopKSegments] and
//     [BottomKSegments] those of each segment.
//   - [Select] finds medians and percentiles.
//   - [Gather] applies the positions that an argsort or a top-k has found.
//
// The calls on numbers take Go slices, and each has a form for [module.Buffer], whose
// data can stay on the device. Options follow the arguments:
//
//	err := radix.SortPairs(ctx, scores, ids, radix.Descending(), radix.On(engine))
//
// # Order
//
// The order is that of [cmp.Compare]: NaNs first, −0 equal to +0, subnormals
// distinct. [Descending] is the opposite order, NaNs last. Every key keeps its
// bits. Keys that tie keep their input order in both directions, with one
// exception, which [Sort] describes.
//
// # Back end
//
// Without [On], a call runs on its buffers' engine, or else on
// [module.Default]. An automatic engine sorts small host arrays on the CPU, and
// large ones on the GPU if there is one. Once those add up to a few million keys,
// it starts CUDA in the background; [module.Engine.Warm] starts it at once.
//
// # Errors
//
// Arguments are checked before anything is written. Arrays of different
// lengths, arrays that overlap, buffers of different engines and options that
// do not apply are [module.ErrInvalid]; a closed buffer, stream or engine is
// [module.ErrClosed].
//
// After any error or a cancellation, slices hold all their elements, in some
// order, with values still beside their keys, and the device no longer touches
// them. The one exception is [module.ErrWriteBack].
//
// # Memory
//
// A sort needs about one more copy of its arrays, on whichever side it runs. On the
// device that comes from the engine's pool, unless the call has [Scratch]. Host arrays
// that the device cannot hold are sorted in pieces, with the same result, and [Progress]
// follows such a long call. docs/memory.md has the needs of each call.
//
// # Implementation
//
// The schedulers that launch the kernels are under internal/gpu, beginning with
// internal/gpu/radix, and the CPU's algorithms are under internal/cpu.
// docs/architecture.md follows a sort from the call to its kernels.
package radix
