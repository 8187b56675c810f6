package elsewhere

import (
	"context"
	"testing"
)

var life = context.Background()

func drop() { Ping(context.TODO()) }

func stop() { Ping(life) }

func teardown() { Ping(context.TODO()) } // want pass the test's context in

func purge(t *testing.T) { Ping(context.TODO()) }

func seed(t *testing.T, now, later context.Context) { register(t, later) }
