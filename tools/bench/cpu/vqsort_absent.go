//go:build !vqsort

package main

import "errors"

var errNoVqsort = errors.New("this build has no vqsort: see README.md")

func vqsort[K number]([]K, int) error { return errNoVqsort }

func vqargsort(_, _ []uint32, _ []uint64) error { return errNoVqsort }
