package elsewhere

import "context"

var life = context.Background()

func drop() { Ping(context.TODO()) }

func stop() { Ping(life) }

func teardown() { Ping(context.TODO()) } // want pass the test's context in
