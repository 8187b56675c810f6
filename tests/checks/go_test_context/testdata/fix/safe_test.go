package shop

import (
	"context"
	"sync"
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

func open(tb testing.TB) *Client {
	tb.Helper()
	c := NewClient(context.Background())
	tb.Cleanup(func() { c.Close() })
	return c
}

func TestBesideACleanup(t *testing.T) {
	must(t, open(t).Ping())
	must(t, Ping(context.Background()))
	t.Cleanup(func() { t.Log("done") })
}

func TestAwaited(t *testing.T) {
	ctx := context.Background()
	var group sync.WaitGroup
	group.Add(1)
	go func() {
		defer group.Done()
		must(t, Ping(ctx))
	}()
	go func() { _ = Ping(ctx) }()
	group.Wait()
}

func TestTable(t *testing.T) {
	for _, row := range []struct {
		ctx context.Context
		run func() error
	}{
		{ctx: context.Background(), run: func() error { return Ping(context.TODO()) }},
	} {
		t.Run("row", func(t *testing.T) {
			must(t, Ping(row.ctx))
			must(t, row.run())
		})
	}
}

var current context.Context

func TestRestored(t *testing.T) {
	previous := current
	current = context.Background()
	t.Cleanup(func() { current = previous })
	must(t, Ping(current))
}
