package legacy

import (
	"context"
	"testing"
)

func TestOld(t *testing.T) {
	context.WithTimeout(context.Background(), 1)
	Ping(context.Background()) // want derive a context that the test cancels
}
