package shop

import (
	"context"

	"github.com/bsm/ginkgo/v2"
)

var _ = ginkgo.BeforeSuite(func() { Ping(context.TODO()) })

var _ = ginkgo.It("pings", func() {
	Ping(context.TODO()) // want use the spec's context
})
