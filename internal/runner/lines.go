package runner

import (
	"bytes"
)

// lineWriter cuts a stream into lines, so that a secret is masked whole.
type lineWriter struct {
	log     *runLog
	line    []byte
	tooLong bool
}

func (w *lineWriter) Write(p []byte) (int, error) {
	for piece := range bytes.Lines(p) {
		if w.tooLong = w.tooLong || len(w.line)+len(piece) > maxLine; !w.tooLong {
			w.line = append(w.line, piece...)
		}
		if bytes.HasSuffix(piece, []byte("\n")) {
			w.flush()
		}
	}
	return len(p), nil
}

func (w *lineWriter) flush() {
	if w.tooLong {
		w.line = []byte("(a line too long to keep)")
	}
	w.log.add(bytes.TrimSuffix(w.line, []byte("\n")))
	w.line, w.tooLong = w.line[:0], false
}
