// Package orders holds comparators for the tests of gen-ptx -compare.
//
// Each order costs a run of nvcc, and two images. So one order, byCase, carries
// the whole table of cases, and two more vary the element.
package orders

//go:generate go run ../.. -arch 90 -compare byCase
//go:generate go run ../.. -arch 90 -compare byColor
//go:generate go run ../.. -arch 90 -compare byName
