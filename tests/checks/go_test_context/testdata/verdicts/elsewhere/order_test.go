package elsewhere

import (
	"context"
	"testing"
)

func TestOrder(t *testing.T) {
	t.Cleanup(drop)
	t.Cleanup(func() { Ping(life) })
	teardown := func() {}
	t.Cleanup(teardown)
}

func TestSeeded(t *testing.T) {
	now := context.Background() // want use t.Context()
	later := context.Background()
	seed(t, now, later)
}
