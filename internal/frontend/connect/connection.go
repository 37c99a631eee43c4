package connect

import (
	"context"

	"google.golang.org/grpc/stats"

	"github.com/gsql/gsql/internal/frontend/python"
)

// connections ends the idle Python workers of a client when its connection ends, which may be long before its session does.
type connections struct{}

type disconnectKey struct{}

func (connections) TagConn(ctx context.Context, _ *stats.ConnTagInfo) context.Context {
	ctx, disconnect := python.WithConnection(ctx)
	return context.WithValue(ctx, disconnectKey{}, disconnect)
}

func (connections) HandleConn(ctx context.Context, event stats.ConnStats) {
	if _, ended := event.(*stats.ConnEnd); ended {
		ctx.Value(disconnectKey{}).(func())()
	}
}

func (connections) TagRPC(ctx context.Context, _ *stats.RPCTagInfo) context.Context { return ctx }

func (connections) HandleRPC(context.Context, stats.RPCStats) {}
