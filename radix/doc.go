// Package radix sorts integers and floats by their bits, on an NVIDIA GPU or on
// all the CPU's cores. The result is the same on both, bit for bit.
//
// [Sort], [SortPairs] and [Argsort] take Go slices. Each has a form for
// [module.Buffer], whose data can stay on the device. Options follow the
// arguments:
//
//	err := radix.SortPairs(ctx, scores, ids, radix.Descending(), radix.On(engine))
//
// [SortBy] sorts structs by several keys, among them strings and times, and
// [SortStrings] sorts strings and byte slices. [ArgsortBy] only finds the order of
// rows, and [ArgsortColumns] that of a table in buffers; [Gather] applies either.
//
// With [Segments], one call sorts many stretches of an array, each on its own.
// [TopK] and [BottomK] find only the first k keys, and [TopKSegments] and
// [BottomKSegments] those of each stretch. [Select] finds medians and percentiles.
// These too have forms for buffers.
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
// On the device, keys and a single value array of 1, 2, 4 or 8 bytes an
// element, aligned to that size, move together. They need scratch for one more
// copy of each, plus 10% and a few MiB. With any other values, all of them are
// fetched by index afterwards: in place of their copies, that needs two indices
// a key and one copy of the widest array. An index takes 4 bytes, or 8 beyond
// 2^32 keys. An argsort needs two copies of the keys and one of its index. Host
// arrays also need room for their own copy on the device. Scratch comes from
// the engine's pool unless the call has [Scratch]. [Segments] adds a byte for
// every 8 keys and every 100 segments, and a copy of offsets that are on the host.
//
// Host arrays that the device's free memory or the engine's limit cannot hold
// are sorted in pieces, on the GPU and with the same result. That needs one more
// copy of each array on the host, and for an argsort a second copy of the keys.
// [Progress] follows such a long call.
//
// Values that hold Go pointers never reach the device. An index travels in
// their place, and the host then permutes them, through one copy of the widest.
//
// On the CPU, keys and a single array of 4- or 8-byte values need one more copy
// of each, and about 1 MiB a core. Any other sort needs at most two copies of
// the keys, four indices a key and one copy of each value array. The garbage
// collector takes that memory back once it is idle.
//
// On the device, a top-k of n keys needs 32 bytes for each of 3k + 4√n candidates,
// and one of segments 1.3 bytes a key. For a large k, and for short segments, it
// runs an argsort, and needs that one's memory and an index. On the CPU it needs an
// argsort's memory, and 40 bytes more, for each candidate.
//
// # Implementation
//
// The schedulers that launch the kernels are under internal/gpu, beginning with
// internal/gpu/radix, and the CPU's algorithms are under internal/cpu.
// docs/architecture.md follows a sort from the call to its kernels.
package radix
