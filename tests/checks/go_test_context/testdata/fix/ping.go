package shop

import "context"

func Ping(ctx context.Context) error { return ctx.Err() }

type Client struct{ ctx context.Context }

func NewClient(ctx context.Context) *Client { return &Client{ctx: ctx} }

func (c *Client) Ping() error { return c.ctx.Err() }

func (Client) WithContext(ctx context.Context) Client { return Client{ctx} }

func (c *Client) Bind(ctx context.Context) { c.ctx = ctx }

func (c *Client) Close() error { return c.ctx.Err() }
