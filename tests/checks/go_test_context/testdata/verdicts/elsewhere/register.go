package elsewhere

import (
	"context"
	"testing"
)

func register(t *testing.T, ctx context.Context) {
	t.Cleanup(func() {
		purge(t)
		Ping(ctx)
	})
}
