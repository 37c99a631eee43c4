package connect

import (
	"context"
	"hash/maphash"
	"math"
	"sync"
	"sync/atomic"
	"time"

	"github.com/google/uuid"

	"github.com/gsql/gsql/catalog"
	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/base/units"
	"github.com/gsql/gsql/internal/frontend/python"
	pb "github.com/gsql/gsql/internal/frontend/sparkpb"
	"github.com/gsql/gsql/internal/session"
	"github.com/gsql/gsql/sql"
)

type sessionKey struct{ user, id string }

// client is one session of Spark Connect.
type client struct {
	server   *Server
	key      sessionKey
	serverID string
	seed     maphash.Seed
	// turn is held while the engine prepares a statement. A query runs, and a write moves its rows, without it.
	turn   chan struct{}
	engine atomic.Pointer[session.Session]
	python *python.Session
	used   atomic.Bool // the engine has seen a statement

	// The server's lock guards these.
	calls int
	idle  *time.Timer

	mu         sync.Mutex
	ended      bool
	held       int64
	operations map[string]*operation
	commands   map[string]bool // the IDs of all that have been started
	blobs      map[string]*blob
	remote     map[string]*remoteRelation
	caches     map[int64]cache
	created    map[int64]bool // the plans of catalog.createTable that have run
	sites      map[string]*sqlerr.Source
	warned     map[string]bool
	past       []pastVariables
	failures   []longFailure // the latest
}

func (s *Server) newClient(ctx context.Context, key sessionKey) (*client, error) {
	c := &client{
		server: s, key: key, serverID: uuid.NewString(), seed: maphash.MakeSeed(), turn: make(chan struct{}, 1),
		operations: map[string]*operation{}, commands: map[string]bool{}, blobs: map[string]*blob{}, remote: map[string]*remoteRelation{},
		caches: map[int64]cache{}, created: map[int64]bool{},
		sites: map[string]*sqlerr.Source{}, warned: map[string]bool{},
	}
	c.python = python.NewSession(c.setting)
	return c, c.start(ctx, s.options.Session.Warehouse, s.options.Conf)
}

// start gives the session a new engine.
func (c *client) start(ctx context.Context, warehouse string, conf map[string]string) error {
	o := c.server.options.Session
	o.Warehouse, o.Threads, o.MemoryLimit = warehouse, 0, 0 // the pool has those
	o.Writing = func(run func() error) error {
		<-c.turn
		defer func() { c.turn <- struct{}{} }()
		return run()
	}
	o.Functions, o.Filled = c.python, c.reportFill
	engine := session.New(o)
	if err := engine.Catalog().Settings().SetAll(conf); err != nil {
		return err
	}
	c.engine.Store(engine)
	if database := c.server.options.Database; database != "" {
		return engine.Catalog().Use(ctx, []string{database})
	}
	return nil
}

func (c *client) catalog() *catalog.Session { return c.engine.Load().Catalog() }

func (c *client) dialect() sql.Dialect { return c.engine.Load().Dialect() }

// withEngine waits for the session's turn.
func (c *call) withEngine(use func(*session.Session)) {
	select {
	case c.turn <- struct{}{}:
	case <-c.ctx.Done():
		mustDo(c.ctx.Err())
	}
	defer func() { <-c.turn }()
	c.used.Store(true)
	use(c.engine.Load())
}

func (c *client) locked(do func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	do()
}

// enter finds or starts a session, which does not expire until leave. observed is the server's ID for it, if the client has seen one.
func (s *Server) enter(ctx context.Context, key sessionKey, observed string) (*client, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	c := s.sessions[key]
	switch {
	case observed != "" && (c == nil || c.serverID != observed):
		return nil, sqlerr.InvalidHandleSessionChanged.New("The session has ended: it was stopped, or idle for %s, or the server has restarted.",
			s.options.IdleTimeout).Suggest("Start a new session.")
	case c != nil:
		c.idle.Stop()
	case uuid.Validate(key.id) != nil:
		return nil, sqlerr.InvalidHandle.New("The ID of a session must be a UUID.")
	case len(s.sessions) >= MaxSessions:
		return nil, sqlerr.ServerLimitExceeded.New("The server has %d sessions already.", MaxSessions)
	default:
		var err error
		if c, err = s.newClient(ctx, key); err != nil {
			return nil, err
		}
		c.idle = time.AfterFunc(math.MaxInt64, func() { s.expire(c) })
		s.sessions[key] = c
	}
	c.calls++
	return c, nil
}

func (s *Server) leave(c *client) {
	s.mu.Lock()
	defer s.mu.Unlock()
	c.calls--
	if c.calls == 0 && s.sessions[c.key] == c {
		c.idle.Reset(s.options.IdleTimeout)
	}
}

func (s *Server) expire(c *client) {
	s.mu.Lock()
	isIdle := c.calls == 0 && s.sessions[c.key] == c
	if isIdle {
		delete(s.sessions, c.key)
	}
	s.mu.Unlock()
	if isIdle {
		s.end(c)
	}
}

// end forgets a session, and cancels what it runs.
func (s *Server) end(c *client) {
	s.mu.Lock()
	c.idle.Stop()
	if s.sessions[c.key] == c {
		delete(s.sessions, c.key)
	}
	s.mu.Unlock()
	c.locked(func() {
		c.ended = true
		for _, op := range c.operations {
			op.cancel()
		}
		s.held.Add(-c.held)
		c.held = 0
	})
	c.engine.Load().Close()
	c.python.Close()
}

func (c *call) releaseSession(*pb.ReleaseSessionRequest) {
	c.server.end(c.client)
	c.send(&pb.ReleaseSessionResponse{SessionId: c.key.id, ServerSideSessionId: c.serverID})
}

// hold counts bytes that the session keeps, or with a negative number frees them. It fails if all sessions' would pass the limit.
func (c *client) hold(bytes, limit int64) (ok bool) {
	c.locked(func() {
		if c.ended {
			return
		}
		if ok = c.server.held.Add(bytes) <= limit || bytes <= 0; ok {
			c.held += bytes
		} else {
			c.server.held.Add(-bytes)
		}
	})
	return ok
}

func (c *client) free(bytes int64) { c.hold(-bytes, 0) }

// mustHold is hold for rows that cannot be computed again.
func (c *client) mustHold(bytes int64) {
	if limit := c.server.options.Session.MemoryLimit / 2; !c.hold(bytes, limit) {
		panic(sqlerr.ServerLimitExceeded.New("Local data and checkpoints may take %s in all sessions, half of --memory-limit.",
			units.Bytes(float64(limit))).Suggest("Write the rows to files, or raise the limit."))
	}
}
