// Package ptr reads optional fields. With k8s.io/utils/ptr, each caller would have to spell out
// the zero value of a struct.
package ptr

// OrZero gives what a pointer points to, or the zero value for nil.
func OrZero[T any](pointer *T) (value T) {
	if pointer != nil {
		return *pointer
	}
	return value
}
