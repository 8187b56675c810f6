package shop

import (
	"context"
	"sync"
	"testing"
)

var (
	once   sync.Once
	saved  context.Context
	client *Client
	lazy   *Client
	bound  Client
	queue  = make(chan context.Context, 1)
	next   = make(chan bool)
	result = make(chan error)
)

func TestCaptured(t *testing.T) {
	ctx := context.Background()
	t.Cleanup(func() { must(t, Ping(ctx)) })
}

func drop(t *testing.T) { must(t, Ping(context.Background())) }

func TestHelperInCleanup(t *testing.T) { t.Cleanup(func() { drop(t) }) }

func TestHelperRegisters(t *testing.T) { seed(t, context.Background()) }

func TestClientInCleanup(t *testing.T) { closeAtEnd(t, NewClient(context.Background())) }

func connectFor(t *testing.T) (*Client, error) { return NewClient(context.Background()), nil }

func TestResultInCleanup(t *testing.T) {
	c, _ := connectFor(t)
	t.Cleanup(func() { must(t, c.Ping()) })
}

func TestServerUntilCleanup(t *testing.T) {
	stop, done := make(chan bool), make(chan bool)
	ctx := context.Background()
	go func() {
		defer close(done)
		<-stop
		must(t, Ping(ctx))
	}()
	t.Cleanup(func() { close(stop); <-done })
}

func probe(t *testing.T) error { return Ping(context.Background()) }

func TestOwnHandle(t *testing.T) { must(t, probe(&testing.T{})) }

func TestOnce(t *testing.T) {
	ctx := context.Background()
	once.Do(func() { client = NewClient(ctx) })
}

func connect(ctx context.Context) *Client {
	if lazy == nil {
		lazy = NewClient(ctx)
	}
	return lazy
}

func TestEscapes(t *testing.T) {
	ctx := context.Background()
	saved = context.WithValue(ctx, t, 1)
	queue <- context.Background()
	bound.Bind(context.Background())
	connect(context.Background())
	background := context.Background()
	go func() {
		<-next
		result <- Ping(background)
	}()
}

func TestUsesWhatEscaped(t *testing.T) {
	close(next)
	for _, err := range []error{
		client.Ping(), Ping(saved), Ping(<-queue), bound.Ping(), lazy.Ping(), <-result,
	} {
		must(t, err)
	}
}

func TestEscapesSubtest(t *testing.T) {
	var ctx context.Context
	t.Run("set", func(t *testing.T) { ctx = context.Background() })
	must(t, Ping(ctx))
}

func TestComparison(t *testing.T) {
	if NewClient(context.Background()).ctx != context.Background() {
		t.Error("differs")
	}
}

func TestComparedVariable(t *testing.T) {
	want := context.Background()
	if empty() != want {
		t.Error("differs")
	}
}

func TestComparedInsideAValue(t *testing.T) {
	want := Client{}.WithContext(context.Background())
	if want != (Client{empty()}) {
		t.Error("differs")
	}
}

func TestNeverDone(t *testing.T) {
	if context.Background().Done() != nil {
		t.Error("can be cancelled")
	}
}

func empty() context.Context { return context.Background() }

func TestShadowed(t *testing.T) {
	for _, t := range []int{1} {
		_, _ = t, Ping(context.Background())
	}
}

func FuzzThroughAClosure(f *testing.F) {
	f.Add(1)
	ping := func() error { return Ping(context.Background()) }
	f.Fuzz(func(t *testing.T, n int) { must(t, ping()) })
}

func FuzzUnnamed(f *testing.F) {
	f.Add(1)
	f.Fuzz(func(_ *testing.T, n int) { _ = Ping(context.Background()) })
}
