package shop

import (
	"context"

	. "github.com/onsi/ginkgo/v2"
)

var _ = SynchronizedBeforeSuite(func() { Ping(context.TODO()) }, start)

var _ = AfterSuite(func() { Ping(context.TODO()) })

var _ = Describe("orders", func() {
	It("pings", func() {
		Ping(context.TODO()) // want use the spec's context
		context.WithCancel(context.TODO())
		ctx := context.Background()
		DeferCleanup(client.Delete, ctx)
		DeferCleanup(client.Delete, context.TODO())
	})
})

func start(data []byte) { Ping(context.TODO()) }
