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

var _ = Describe("stored", Ordered, func() {
	var (
		kept context.Context
		db   *DB
	)
	BeforeAll(func() { db = Open(context.TODO()) })
	BeforeEach(prepare)
	BeforeEach(func() {
		base := context.Background()
		kept = context.WithValue(base, 1, 2)
		made = makeContext()
		go manager.Start(context.TODO())
		Ping(context.TODO()) // want use the spec's context
	})
	It("stores", func() {
		kept = context.TODO() // want use the spec's context
	})
})
