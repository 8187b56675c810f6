package shop

import (
	"context"
	"testing"
)

var root = context.Background()

func Seed(t *testing.T) {
	go func() { Ping(context.TODO()) }() // want use t.Context()
}

func Cases() func(testing.TB) {
	Ping(context.TODO())
	return func(tb testing.TB) { Ping(context.TODO()) } // want use tb.Context()
}

func (s *orders) Warm() { s.Require().NoError(Ping(context.TODO())) }
