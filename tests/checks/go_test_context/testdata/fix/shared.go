package shop

import (
	"context"
	"sync"
)

var (
	connecting sync.Once
	shared     *Client

	root context.Context
)

var registry = struct{ byName map[string]context.Context }{map[string]context.Context{}}

func Shared(ctx context.Context) *Client {
	connecting.Do(func() { shared = NewClient(ctx) })
	return shared
}

func Configure(name string, ctx context.Context) { setRoot(ctx) }

func setRoot(ctx context.Context) {
	root = context.WithValue(ctx, &root, 1)
}

func (*Client) Register(ctx context.Context) {
	registry.byName["a"] = ctx
}
