// Package orders holds comparators for the tests of gen-ptx -compare.
//
// Each order costs a run of nvcc for every architecture, and six images. So one
// order, byCase, carries the whole table of cases, and two more vary the element.
package orders

//go:generate go run ../.. -compare byCase
//go:generate go run ../.. -compare byColor
//go:generate go run ../.. -compare byName
