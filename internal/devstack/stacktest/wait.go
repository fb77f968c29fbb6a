package stacktest

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// Timeout bounds every wait. It is there to end a test that hangs, not to measure anything.
const Timeout = 2 * time.Minute

// Eventually waits until done returns true. Unlike testify's, it calls done on the test's own goroutine,
// so done may use the helpers that end a test.
func Eventually(t testing.TB, what string, done func() bool) {
	t.Helper()
	if !poll(done) {
		require.Fail(t, "gave up waiting until "+what)
	}
}

// Repeat is Eventually for a costly step, such as an invocation. Its pauses grow longer, lest it take
// the processor from what it waits for. So it can miss a state that lasts only a moment.
func Repeat(t testing.TB, what string, step func() (done bool)) {
	t.Helper()
	const longestPause = 1500 * time.Millisecond
	if !pollUpTo(longestPause, step) {
		require.Fail(t, "gave up waiting until "+what)
	}
}

// Receive waits for a channel, such as a proxy.Gate's Reached, to deliver or be closed.
func Receive[T any](t testing.TB, what string, channel <-chan T) (value T) {
	t.Helper()
	select {
	case value = <-channel:
	case <-time.After(Timeout):
		require.Fail(t, "gave up waiting until "+what)
	}
	return value
}

// WaitFor waits until an object exists and is as wanted, and returns it.
func (n Namespace) WaitFor(kind, name string, wanted func(*unstructured.Unstructured) bool) *unstructured.Unstructured {
	n.t.Helper()
	var object *unstructured.Unstructured
	if !poll(func() bool {
		object = n.Find(kind, name)
		return object != nil && wanted(object)
	}) {
		require.Failf(n.t, "gave up waiting", "%s %s/%s is:\n%s", kind, n.Name, name, describe(object))
	}
	return object
}

// WaitForCondition waits until an object has a condition with a status, and returns that condition.
func (n Namespace) WaitForCondition(kind, name, conditionType string, status metav1.ConditionStatus) metav1.Condition {
	n.t.Helper()
	return Condition(n.WaitFor(kind, name, func(object *unstructured.Unstructured) bool {
		return Condition(object, conditionType).Status == status
	}), conditionType)
}

// WaitForDeletion waits until an object is gone.
func (n Namespace) WaitForDeletion(kind, name string) {
	n.t.Helper()
	Eventually(n.t, kind+" "+name+" is gone", func() bool { return n.Find(kind, name) == nil })
}

func poll(done func() bool) bool { return pollUpTo(200*time.Millisecond, done) }

func pollUpTo(longestPause time.Duration, done func() bool) bool {
	deadline := time.Now().Add(Timeout)
	for pause := 25 * time.Millisecond; !done(); pause = min(2*pause, longestPause) {
		if time.Now().After(deadline) {
			return false
		}
		time.Sleep(pause)
	}
	return true
}
