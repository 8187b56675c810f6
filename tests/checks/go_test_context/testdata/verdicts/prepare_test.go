package shop

import "context"

func prepare() { prepared = context.Background() }

func makeContext() context.Context { return context.Background() }
