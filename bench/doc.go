// Package bench times the product through the interfaces that people use. It has benchmarks only.
package bench
