//go:build linux && soak

package soak

var size = counts{kills: 100, races: 1000, reloads: 30, sockets: 200, tasks: 10_000}
