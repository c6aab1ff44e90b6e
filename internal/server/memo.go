package server

import "sync"

// A memo keeps the value that was made for the latest key. The zero value is empty.
type memo[K comparable, V any] struct {
	mu    sync.Mutex
	key   K
	value func() (V, error)
}

func (m *memo[K, V]) get(key K, build func() (V, error)) (V, error) {
	m.mu.Lock()
	if m.value == nil || m.key != key {
		m.key, m.value = key, sync.OnceValues(build)
	}
	value := m.value
	m.mu.Unlock()
	return value()
}
