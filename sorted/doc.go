// Package sorted groups, searches, combines and joins sorted keys, on an NVIDIA GPU or on
// all the CPU's cores. The result is the same on both, bit for bit.
//
//   - [Unique] and [Groups] find the distinct keys, and where each one's copies lie.
//   - [Sum], [Min] and [Max] reduce the values of each such group.
//   - [LowerBound] and [UpperBound] search for many keys at once.
//   - [Intersection], [Union], [Difference] and [SymmetricDifference] combine two multisets.
//   - [Join] lists every pair of equal keys.
//   - [Until] says how far keys are in order.
//
// # Order
//
// Keys must be in the order of package radix, which is that of [cmp.Compare], or in the
// opposite one with [Descending]. Keys are equal if they tie in it: all NaNs are one key,
// and so are the two zeros. A result keeps the bits of the key that it takes. Keys that
// are not sorted give an unspecified result, but never an access out of bounds or a hang.
//
// # Buffers
//
// Each call has a form for [module.Buffer], whose data can stay on the device. It fills
// the caller's arrays, and writes the length of its result to a count: a buffer of one
// int. With [Async] the host waits for nothing, and [Length] lets that count bound the
// input of the next call:
//
//	async := sorted.Async(stream)
//	err = sorted.GroupsBuffer(ctx, users, offsets, count, keys, async)
//	err = sorted.SumBuffer(ctx, totals, amounts, offsets, sorted.Length(count), async)
//	err = radix.TopKBuffer(ctx, top, index, totals, 10, radix.Length(count), radix.Async(stream))
//
// Elements past a result's length stay as they were. If the arrays have too little room,
// the error says how much is needed, and so does the count. Their contents are then
// unspecified, and nothing is written past their ends.
//
// # Back end
//
// Without [On], a call runs on its buffers' engine, or else on [module.Default]. Data on
// the device is worked on there. An automatic engine uploads host data only for large
// searches, sets and joins, because the CPU does the rest in about the time of the
// copies. Host data that the device cannot hold goes to the CPU, on any engine.
//
// # Errors
//
// Inputs are only read. Bad arguments are [module.ErrInvalid]. So are those that only the
// device can see: bad offsets, a bad length and too little room. They are reported when
// the call waits, or with [Async] by [module.Stream.Sync]. Without a GPU the call itself
// reports them, so check both its error and that of Sync.
//
// # Memory
//
// Beyond their results, groups, reductions and sets need less than 1% of their inputs.
// docs/memory.md has the needs of searches and joins.
package sorted
