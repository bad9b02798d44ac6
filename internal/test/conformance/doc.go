// Package conformance is one suite of tests that holds every back end to the
// contracts, through the public API alone. See docs/testing.md.
package conformance
