// Package sample uses gen-ptx as a user would, so that tests can run what it writes.
package sample

//go:generate go run ../.. -each FACTOR=1,3 sample.cu
