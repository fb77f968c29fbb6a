package apptest

import (
	"strings"
	"sync"
)

// Log takes the log of invocations that overlap. The zero value is ready.
type Log struct {
	mu   sync.Mutex
	text strings.Builder
}

func (l *Log) Write(line []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.Write(line)
}

func (l *Log) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.String()
}

// Tail is as much of the end as is worth showing when a test fails.
func (l *Log) Tail() string {
	const length = 6000
	text := l.String()
	return text[max(0, len(text)-length):]
}
