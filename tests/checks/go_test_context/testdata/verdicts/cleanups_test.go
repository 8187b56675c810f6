package shop

import (
	"context"
	"testing"
)

var (
	forCleanup = context.Background()
	forTests   = context.Background() // want pass the test's context in
)

func TestCallbacks(t *testing.T) {
	t.Cleanup(func() { Ping(context.TODO()) })
	t.Cleanup(closer(context.TODO()))
	t.Cleanup(teardown)
	t.Cleanup(store.close)
	t.Cleanup(func() { helper() })
	var stop func()
	stop = func() { Ping(context.TODO()) }
	env.t.Cleanup(stop)
	flush := func() { Ping(context.TODO()) }
	t.Cleanup(func() { flush() })
	unused := func() { Ping(context.TODO()) } // want use t.Context()
}

func TestVariables(t *testing.T) {
	direct := context.Background()
	parent := context.Background()
	child := context.WithValue(parent, 1, 2)
	bounded, stop := context.WithCancel(context.Background())
	outCtx := metadata.NewOutgoingContext(context.Background(), md)
	env.life = context.Background()
	client := NewClient(context.Background())             // want use t.Context(), or context.WithoutCancel
	hidden := context.Background()                        // want use t.Context()
	_, cancel := context.WithCancel(context.Background()) // want use t.Context()
	t.Cleanup(cancel)
	t.Cleanup(func() {
		hidden := 1
		Ping(direct, child, bounded, outCtx, env.life, client, hidden, forCleanup)
	})
}

func TestNotCallbacks(t *testing.T) {
	ctx := context.Background() // want use t.Context()
	txn.Cleanup(ctx)
	txn.Cleanup(wrap(ctx))
	txn.Cleanup(context.TODO())                        // want use t.Context()
	txn.Cleanup(func(id int) { Ping(context.TODO()) }) // want use t.Context()
	DeferCleanup(context.TODO())                       // want use t.Context()
}

func teardown() { Ping(context.TODO()) }

func (s *fake) close() { Ping(context.TODO()) }

func helper() { deeper() }

func deeper() { Ping(context.TODO()) }

func newContext(t *testing.T) context.Context { return context.Background() }

func setUp(t *testing.T) (context.Context, func()) {
	ctx := context.Background() // want use t.Context()
	return ctx, func() { Ping(context.TODO()) }
}

func TestResults(t *testing.T) {
	late := newContext(t)
	ctx, tearDown := setUp(t)
	t.Cleanup(tearDown)
	t.Cleanup(func() {
		ctx, cancel := context.WithCancel(late)
		Ping(ctx)
	})
}

func TestRows(t *testing.T) {
	rows := []row{{
		prepare: func() { Ping(context.TODO()) }, // want use t.Context()
		undo:    func() { Ping(context.TODO()) },
	}}
	t.Cleanup(rows[0].undo)
	atEnd := func(ctx context.Context) { t.Cleanup(func() { Ping(ctx) }) }
	atEnd(context.TODO())
}

func begin(t *testing.T) func() {
	Ping(context.TODO()) // want use t.Context()
	return func() { Ping(context.TODO()) }
}

func TestCollected(t *testing.T) {
	t.Cleanup(begin(t))
	var undo []func()
	undo = append(undo, func() { Ping(context.TODO()) })
	t.Cleanup(func() {
		for _, step := range undo {
			step()
		}
	})
}

func TestStoppedOnce(t *testing.T) {
	stop := sync.OnceFunc(func() { Ping(context.Background()) })
	t.Cleanup(stop)
}
