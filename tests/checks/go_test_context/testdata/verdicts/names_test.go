package shop

import (
	"context"
	stdctx "context"
	. "golang.org/x/net/context"
	check "testing"

	ui "example.com/shop/context"
)

func TestMain(t *check.T) {
	Ping(stdctx.Background()) // want use t.Context()
	Ping(TODO())              // want use t.Context()
	Ping(ui.Background(), theme.Background(), app.context.Background(), context.Background)
	Background := func() {}
	Background()
}

func TestShadows(t *check.T) {
	{
		context := context.Background() // want use t.Context()
		context.Background()
	}
	if context := theme(); ok {
		context.Background()
	} else {
		context.Background()
	}
	for context := range themes {
		context.Background()
	}
	for context := first(); ; context.Background() {
		context.Background()
	}
	switch context := theme.(type) {
	case dark:
		context.Background()
	}
	select {
	case context := <-themes:
		context.Background()
	default:
		context.Background() // want use t.Context()
	}
	func(context theme) { context.Background() }(dark)
	func() (context theme) { context.Background() }()
	func() {
		var (
			size, context = 1, dark
		)
		context.Background()
	}()
	context.Background() // want use t.Context()
}

func (context theme) paint() { context.Background() }
