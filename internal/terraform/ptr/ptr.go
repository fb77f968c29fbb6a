// Package ptr reads optional fields.
package ptr

// OrZero gives what a pointer points to, or the zero value for nil.
func OrZero[T any](pointer *T) (value T) {
	if pointer != nil {
		return *pointer
	}
	return value
}
