package shop

import (
	"context"
	"testing"
	"time"
)

var shared = context.Background() // want pass the test's context in

func TestPlain(t *testing.T) {
	Ping(context.Background())                    // want use t.Context()
	Ping((context.TODO)())                        // want use t.Context()
	defer func() { Ping(context.TODO()) }()       // want use t.Context()
	_, stop := context.WithCancel(context.TODO()) // want use t.Context()
	t.Run("inner", func(tt *testing.T) {
		Ping(context.TODO()) // want use tt.Context()
	})
	t.Run("unnamed", func(*testing.T) {
		Ping(context.TODO()) // want use t.Context()
	})
	for _, t := range cases {
		Ping(context.TODO()) // want give the test's handle a name
	}
	Ping(context.TODO()) // want use t.Context()
}

func BenchmarkPlain(b *testing.B) { Ping(context.TODO()) } // want use b.Context()

func TestBlank(_ *testing.T) {
	context.WithCancel(context.TODO()) // want give the test's handle a name
}

func FuzzPlain(f *testing.F) {
	Ping(context.TODO()) // want use f.Context()
	f.Fuzz(func(t *testing.T, n int) {
		Ping(context.TODO()) // want use t.Context()
	})
	f.Fuzz(func(_ *testing.T, n int) {
		Ping(context.TODO()) // want give the test's handle a name
	})
}

func seed[T any](name string, tb testing.TB) {
	Ping(context.TODO()) // want use tb.Context()
}

func withoutHandle(run func(t *testing.T)) {
	context.WithCancel(context.TODO())
	context.WithCancelCause((context.TODO()))
	context.WithTimeoutCause(context.TODO(), time.Second, nil)
	context.WithDeadline(
		// The parent.
		context.TODO(), time.Now())
	context.WithValue(context.TODO(), 1, 2)  // want pass the test's context in
	context.WithCancel(wrap(context.TODO())) // want pass the test's context in
	other.WithCancel(context.TODO())         // want pass the test's context in
}

func init() { Ping(context.TODO()) }

func TestMain(m *testing.M) {
	go func() { Ping(context.TODO()) }()
}

func Example() { Ping(context.TODO()) }

func ExamplePing_twice() { Ping(context.TODO()) }

func Examples() { Ping(context.TODO()) } // want pass the test's context in

func ExampleOrder() Order { return New(context.TODO()) } // want pass the test's context in

func ExampleWith(t *testing.T) { Ping(context.TODO()) } // want use t.Context()

func (o order) init() { Ping(context.TODO()) } // want pass the test's context in

func TestCompared(t *testing.T) {
	_ = got == context.Background() || (context.TODO()) != got
	assert.Equal(t, context.Background(), got)
	differ.Diff(context.TODO(), a, b) // want use t.Context()
	switch got {
	case context.Background(), context.TODO():
	}
	if got, want := find(), context.Background(); got != want {
		t.Errorf("got %v, want %v", got, want)
	}
	if ctx := context.TODO(); Ping(ctx) != nil { // want use t.Context()
	}
	_ = Ping(context.TODO()) == nil                  // want use t.Context()
	assert.Equal(t, nil, Ping(context.Background())) // want use t.Context()
}
