// Package arrowsort sorts Apache Arrow arrays, chunked arrays, record batches,
// tables and streams, on the GPU or on all CPU cores.
//
// Its functions have the names, the sort keys and the order of those in Arrow's
// compute package, but positions come as an [array.Uint64], with no assertion to
// make. They follow Arrow's conventions: the input is only read, the result comes
// from the allocator of [compute.WithAllocator], and the caller releases it.
//
// [SortStream] and [MergeStreams] take more rows than memory holds. Package filesort
// puts them to work on files.
//
// # Order
//
// Sorts are stable. Nulls go where the key's NullPlacement says, in either
// direction. NaNs tie, and lie between the nulls and the numbers, and −0 equals
// +0, unless the key asks for FloatTotalOrder. Strings are ordered by their
// bytes, dictionary columns by their values, and extension types as their storage.
//
// # Errors
//
// A key may have any type that is not nested or run-end encoded. Another is an
// error that names the column, and matches both [module.ErrInvalid] and
// [arrow.ErrNotImplemented]. Other bad arguments match module.ErrInvalid.
package arrowsort
