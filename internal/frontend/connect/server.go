// Package connect serves Spark Connect, so that PySpark programs run on gsql. It translates
// their DataFrames into syntax trees, which a session binds and runs as it does SQL.
package connect

import (
	"cmp"
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"crypto/tls"
	"errors"
	"fmt"
	"maps"
	"net"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/gsql/gsql"
	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/frontend/check"
	"github.com/gsql/gsql/internal/frontend/profile"
	pb "github.com/gsql/gsql/internal/frontend/sparkpb"
	"github.com/gsql/gsql/internal/session"
)

// The limits of a server.
const (
	// MaxMessageBytes is the largest request, which is also PySpark's own limit.
	MaxMessageBytes = 128 << 20
	// MaxPlanDepth is the longest chain of DataFrames.
	MaxPlanDepth = 2000
	// MaxSessions is the most sessions at a time.
	MaxSessions = 1000
	// MaxOperations is the most that one session runs at a time.
	MaxOperations = 256
	// DefaultIdleTimeout is how long a session outlives its last request.
	DefaultIdleTimeout = time.Hour
)

// Options configure a server.
type Options struct {
	// Session is what each session starts from. All share the threads and the memory that it names.
	Session  session.Options
	Conf     map[string]string
	Database string
	// Token is what every request must carry.
	Token string
	// TLS is needed to listen anywhere but on loopback.
	TLS         *tls.Config
	IdleTimeout time.Duration

	// These are called from many goroutines. Any may be nil. Without Found, no query is checked.
	Warn  func(session.Warning)
	Found func(check.Finding)
	Ran   func(profile.Statement)
}

// Server serves Spark Connect.
type Server struct {
	options Options
	grpc    *grpc.Server
	// held counts the rows that sessions keep: local data, caches and checkpoints.
	held *atomic.Int64

	mu       sync.Mutex
	sessions map[sessionKey]*client
}

// NewServer returns a server that does not listen yet.
func NewServer(o Options) (*Server, error) {
	if o.Token == "" {
		return nil, errors.New("a Spark Connect server needs a token")
	}
	o.IdleTimeout = cmp.Or(o.IdleTimeout, DefaultIdleTimeout)
	o.Session.MemoryLimit = cmp.Or(o.Session.MemoryLimit, gsql.DefaultMemoryLimit())
	o.Session.Pool = o.Session.Pool.With(o.Session.Threads, o.Session.MemoryLimit)
	s := &Server{options: o, sessions: map[sessionKey]*client{}, held: o.Session.Pool.Kept()}
	if _, err := s.newClient(context.Background(), sessionKey{}); err != nil { // a bad setting is better refused now
		return nil, err
	}
	options := []grpc.ServerOption{
		grpc.MaxRecvMsgSize(MaxMessageBytes),
		grpc.WaitForHandlers(true),
		grpc.StatsHandler(connections{}),
		grpc.KeepaliveParams(keepalive.ServerParameters{Time: time.Minute, Timeout: 5 * time.Minute}),
		grpc.KeepaliveEnforcementPolicy(keepalive.EnforcementPolicy{MinTime: time.Second, PermitWithoutStream: true}),
	}
	if o.TLS != nil {
		options = append(options, grpc.Creds(credentials.NewTLS(o.TLS)))
	}
	s.grpc = grpc.NewServer(options...)
	s.grpc.RegisterService(s.service(), nil)
	return s, nil
}

// Listen opens an address for Serve. It refuses any but a loopback address unless the server has TLS.
func (s *Server) Listen(address string) (net.Listener, error) {
	resolved, err := net.ResolveTCPAddr("tcp", address)
	if err != nil {
		return nil, err
	}
	if !s.options.allows(resolved.IP) {
		return nil, fmt.Errorf("%s is not a loopback address, so it needs --tls-cert and --tls-key", address)
	}
	return net.ListenTCP("tcp", resolved)
}

func (o *Options) allows(ip net.IP) bool { return ip.IsLoopback() || o.TLS != nil }

// Serve answers the connections of a listener until Close.
func (s *Server) Serve(l net.Listener) error {
	if err := s.grpc.Serve(l); !errors.Is(err, grpc.ErrServerStopped) {
		return err
	}
	return nil
}

// Close cancels what runs, waits for it, and ends every session.
func (s *Server) Close() {
	s.grpc.Stop()
	s.mu.Lock()
	all := slices.Collect(maps.Values(s.sessions))
	s.mu.Unlock()
	for _, c := range all {
		s.end(c)
	}
}

// service declares every method as a stream, which looks the same on the wire, so that no message is read before the token is checked.
func (s *Server) service() *grpc.ServiceDesc {
	handlers := map[string]func(grpc.ServerStream) error{
		"ExecutePlan":       method(s, (*call).executePlan),
		"AnalyzePlan":       method(s, (*call).analyzePlan),
		"Config":            method(s, (*call).config),
		"AddArtifacts":      method(s, (*call).addArtifacts),
		"ArtifactStatus":    method(s, (*call).artifactStatus),
		"Interrupt":         method(s, (*call).interrupt),
		"ReattachExecute":   method(s, (*call).reattachExecute),
		"ReleaseExecute":    method(s, (*call).releaseExecute),
		"ReleaseSession":    method(s, (*call).releaseSession),
		"FetchErrorDetails": method(s, (*call).fetchErrorDetails),
		"CloneSession":      method(s, func(*call, *pb.CloneSessionRequest) { panic(sqlerr.Unsupported("cloneSession")) }),
	}
	desc := &grpc.ServiceDesc{ServiceName: pb.Service}
	for name, handle := range handlers {
		desc.Streams = append(desc.Streams, grpc.StreamDesc{
			StreamName: name, ServerStreams: true, ClientStreams: true,
			Handler: func(_ any, stream grpc.ServerStream) error { return handle(stream) },
		})
	}
	return desc
}

func (s *Server) isAuthorized(ctx context.Context) bool {
	given := sha256.Sum256([]byte(strings.Join(metadata.ValueFromIncomingContext(ctx, "authorization"), ",")))
	wanted := sha256.Sum256([]byte("Bearer " + s.options.Token))
	return subtle.ConstantTimeCompare(given[:], wanted[:]) == 1
}

// request is what the first message of every method has.
type request[T any] interface {
	*T
	proto.Message
	GetSessionId() string
	GetUserContext() *pb.UserContext
}

// call is one request in its session. Its methods, and all that they call, fail by a panic with an *sqlerr.Error.
type call struct {
	*client
	ctx    context.Context
	stream grpc.ServerStream
}

func method[T any, R request[T]](s *Server, handle func(*call, R)) func(grpc.ServerStream) error {
	return func(stream grpc.ServerStream) error {
		if !s.isAuthorized(stream.Context()) {
			return status.Error(codes.Unauthenticated, "The token is missing or wrong. Set SPARK_CONNECT_AUTHENTICATE_TOKEN.")
		}
		first := R(new(T))
		if err := stream.RecvMsg(first); err != nil {
			return err
		}
		observed := ""
		if r, ok := any(first).(interface{ GetClientObservedServerSideSessionId() string }); ok {
			observed = r.GetClientObservedServerSideSessionId()
		}
		c, err := s.enter(stream.Context(), sessionKey{first.GetUserContext().GetUserId(), first.GetSessionId()}, observed)
		if err != nil {
			return statusOf(err)
		}
		defer s.leave(c)
		return c.statusWithDetails(attempt(func() { handle(&call{client: c, ctx: stream.Context(), stream: stream}, first) }))
	}
}

func (c *call) send(response proto.Message) {
	mendText(response.ProtoReflect())
	mustDo(c.stream.SendMsg(response))
}
