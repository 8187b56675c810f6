package shop

import (
	"context"
	"sync"
	"testing"
	"time"
)

// Each test here lets a context out by another route, and TestUsesWhatLeft then needs them all.
var (
	left    []context.Context
	clients []*Client
	checks  []func() error
	byName  sync.Map
	late    = make(chan error)
	keepOne = func(ctx context.Context) { left = append(left, ctx) }
)

type hooks struct{}

func (hooks) add(check func() error) { checks = append(checks, check) }

func addCheck(check func() error) { checks = append(checks, check) }

func keepClient(c *Client) { clients = append(clients, c) }

func keepAll(all ...context.Context) { left = append(left, all...) }

func keepAny[T any](value T) { left = append(left, any(value).(context.Context)) }

func (c *Client) pingAtEnd(t *testing.T) { t.Cleanup(func() { must(t, c.Ping()) }) }

func TestThroughFunctions(t *testing.T) {
	keepClient(NewClient(context.Background()))
	keepAll(empty(), context.Background())
	keepAny(context.Background())
	keepAny[context.Context](context.Background())
	NewClient(context.Background()).pingAtEnd(t)
	byName.Store("ctx", context.Background())
}

func TestThroughClosures(t *testing.T) {
	keep := func(ctx context.Context) { left = append(left, ctx) }
	keep(context.Background())
	keepOne(context.Background())
	func(ctx context.Context) { left = append(left, ctx) }(context.Background())
	left = append(left, func() context.Context { return context.Background() }())
	hooked, timed := context.Background(), context.Background()
	addCheck(func() error { return Ping(hooked) })
	faked := context.Background()
	hooks{}.add(func() error { return Ping(faked) })
	time.AfterFunc(0, func() { late <- nil; must(t, Ping(timed)); close(late) })
}

func TestThroughExpressions(t *testing.T) {
	var boxed any = context.Background()
	left = append(left, boxed.(context.Context))
	clients = append(clients, []*Client{NewClient(context.Background())}[:1]...)
	for _, c := range []*Client{NewClient(context.Background())} {
		client = c
	}
}

func TestThroughTheCodeUnderTest(t *testing.T) {
	must(t, Shared(context.Background()).Ping())
	Configure("a", context.Background())
	new(Client).Register(context.Background())
}

func TestUsesWhatLeft(t *testing.T) {
	for range late {
	}
	named, _ := byName.Load("ctx")
	for _, ctx := range append(left, named.(context.Context)) {
		must(t, Ping(ctx))
	}
	for _, c := range append(clients, client) {
		must(t, c.Ping())
	}
	for _, check := range checks {
		must(t, check())
	}
	must(t, Shared(t.Context()).Ping())
	must(t, Ping(root))
	must(t, Ping(registry.byName["a"]))
}

func TestCleanupAsAValue(t *testing.T) {
	register, ctx := t.Cleanup, context.Background()
	register(func() { must(t, Ping(ctx)) })
}

func TestAlsoAHelper(t *testing.T) { must(t, Ping(context.Background())) }

func TestCallsATest(t *testing.T) { t.Cleanup(func() { TestAlsoAHelper(t) }) }

func TestAsAKey(t *testing.T) {
	if !map[context.Context]bool{empty(): true}[context.Background()] {
		t.Error("missing")
	}
}

func TestDoneInAVariable(t *testing.T) {
	if done := context.Background().Done(); done != nil {
		t.Error("can be cancelled")
	}
}
