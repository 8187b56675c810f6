package shop

import (
	"context"
	"testing"
)

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Error(err)
	}
}

func pingNow(t *testing.T, ctx context.Context) { must(t, Ping(ctx)) }

func pingAtEnd(t *testing.T, ctx context.Context) { t.Cleanup(func() { pingNow(t, ctx) }) }

func seed(t *testing.T, ctx context.Context) { pingAtEnd(t, ctx) }

func closeAtEnd(t *testing.T, c *Client) { t.Cleanup(func() { must(t, c.Ping()) }) }
