//go:build generated

package main

import "github.com/ptxsort/ptxsort/tools/bench/orders"

// The Makefile sets the tag once it has generated these.
func init() { uint32Order, rowOrder = orders.Uint32Order, orders.RowsOrder }
