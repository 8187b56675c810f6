package elsewhere

import "testing"

func TestOrder(t *testing.T) {
	t.Cleanup(drop)
	t.Cleanup(func() { Ping(life) })
	teardown := func() {}
	t.Cleanup(teardown)
}
