package shop

import (
	"context"
	"testing"
)

func TestMarked(t *testing.T) {
	//nolint:usetesting
	Ping(context.TODO())
	Ping(context.TODO())                        // want use t.Context()
	Ping(context.TODO())                        //nolint:usetesting
	Ping(context.TODO())                        //nolint:errcheck,usetesting // it outlives the test
	Ping(context.TODO())                        //nolint:errcheck // want use t.Context()
	Ping(context.TODO(), "//nolint:usetesting") // want use t.Context()
}

//nolint:usetesting
func TestAllMarked(t *testing.T) {
	Ping(context.TODO())
}
