package shop

import (
	"context"
	"testing"
	"time"
)

func TestPlain(t *testing.T) {
	ctx := context.Background() // The comments
	must(t, Ping(ctx))          // stay
	pingNow(t, context.TODO())  // in line.
	must(t, NewClient(ctx).Ping())
	defer func() { must(t, Ping(context.Background())) }()
}

func TestBounded(t *testing.T) {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	retry := func() error { return Ping(ctx) }
	must(t, retry())
}

func TestSubtests(outer *testing.T) {
	ctx := context.Background()
	outer.Run("named", func(t *testing.T) {
		t.Parallel()
		must(t, Ping(ctx))
		must(t, Ping(context.Background()))
	})
	outer.Run("unnamed", func(*testing.T) { must(outer, Ping(context.Background())) })
}

func BenchmarkPing(b *testing.B) {
	b.RunParallel(func(pb *testing.PB) {
		for pb.Next() {
			must(b, Ping(context.Background()))
		}
	})
}

func FuzzPing(f *testing.F) {
	f.Add(1)
	must(f, Ping(context.Background()))
	f.Fuzz(func(t *testing.T, n int) { must(t, Ping(context.Background())) })
}

func TestCancelledFirst(t *testing.T) {
	ctx, cancel := context.WithCancel(context.Background())
	// The goroutine may outlive the test, but its context never did.
	defer cancel()
	go func() { <-ctx.Done() }()
}
