//go:build linux && !soak

package soak

var size = counts{kills: 4, races: 40, reloads: 3, sockets: 20, tasks: 1000}
