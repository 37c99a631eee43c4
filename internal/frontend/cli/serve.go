package cli

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/spf13/pflag"

	advice "github.com/gsql/gsql/internal/frontend/check"
	"github.com/gsql/gsql/internal/frontend/collector"
	spark "github.com/gsql/gsql/internal/frontend/connect"
	"github.com/gsql/gsql/internal/frontend/profile"
	"github.com/gsql/gsql/internal/frontend/shell"
)

const tokenVariable = "SPARK_CONNECT_AUTHENTICATE_TOKEN"

// serving is the part of the command line that only gsql serve and gsql submit have.
type serving struct {
	listen, cert, key string
	idle              time.Duration
	check             bool
	module            string
	program           []string // the file, unless there is a module, and its arguments
}

func (s *serving) addFlags(f *pflag.FlagSet) {
	f.StringVar(&s.listen, "listen", "127.0.0.1:15002", "with serve: listen on `HOST:PORT`")
	f.StringVar(&s.cert, "tls-cert", "", "with serve: the certificate in `FILE`, which any host but loopback needs")
	f.StringVar(&s.key, "tls-key", "", "with serve: its key in `FILE`")
	f.DurationVar(&s.idle, "idle-timeout", spark.DefaultIdleTimeout, "with serve: end a session after this `TIME` without a request")
	f.BoolVar(&s.check, "check", false, "with submit: report what check finds in each query")
	f.StringVarP(&s.module, "module", "m", "", "with submit: run `MODULE`, as python -m does")
}

// parseServing reads what follows serve or submit. As for Python, the flags end at the program's name.
func (c *config) parseServing(f *pflag.FlagSet, command string, args []string) error {
	s := &c.serving
	c.command = command
	isModule := func(arg string) bool { return arg == "-m" || arg == "--module" }
	end := len(args)
	if i := slices.IndexFunc(args, isModule); i >= 0 {
		end = min(i+2, end)
	}
	if err := f.Parse(args[:end]); err != nil {
		return err
	}
	s.program = slices.Concat(f.Args(), args[end:])
	for _, name := range []string{"execute", "file", "init", "format", "verbatim", "define", "hivevar", "param", "fix", "remote"} {
		if f.Changed(name) {
			return fmt.Errorf("--%s does not go with gsql %s", name, command)
		}
	}
	switch {
	case command == "serve" && len(s.program) > 0:
		return errors.New("gsql serve takes no file")
	case (s.cert == "") != (s.key == ""):
		return errors.New("--tls-cert and --tls-key go together")
	case s.idle <= 0:
		return errors.New("--idle-timeout must be above 0")
	case len(s.program) > 0 && s.module == "":
		c.scripts = []script{{path: s.program[0]}} // so that --profile does not overwrite it
	}
	return c.validate(f)
}

// server is a Spark Connect server that reports to the console.
type server struct {
	*spark.Server
	token   string
	profile *profileFile // nil without --profile

	mu       sync.Mutex
	findings []advice.Finding
}

func newServer(c *config, token string, console *shell.Console) (s *server, err error) {
	s = &server{token: cmp.Or(token, rand.Text())}
	o := spark.Options{Conf: c.session.Conf, Database: c.database, Token: s.token, IdleTimeout: c.serving.idle}
	if o.Session, err = c.sessionOptions(); err != nil {
		return nil, err
	}
	if c.serving.cert != "" {
		pair, err := tls.LoadX509KeyPair(c.serving.cert, c.serving.key)
		if err != nil {
			return nil, fmt.Errorf("--tls-cert and --tls-key: %w", err)
		}
		o.TLS = &tls.Config{Certificates: []tls.Certificate{pair}, MinVersion: tls.VersionTLS12}
	}
	o.Warn = inTurn(&s.mu, console.Warn)
	if c.serving.check {
		o.Found = inTurn(&s.mu, func(f advice.Finding) { s.findings = append(s.findings, f) })
	}
	if c.profile != "" {
		s.profile = newProfileFile(c)
		o.Ran = inTurn(&s.mu, func(ran profile.Statement) { s.profile.page.Add(ran) })
	}
	collector.Tune(o.Session.MemoryLimit)
	s.Server, err = spark.NewServer(o)
	return s, err
}

func inTurn[T any](mu *sync.Mutex, do func(T)) func(T) {
	return func(value T) {
		mu.Lock()
		defer mu.Unlock()
		do(value)
	}
}

// finish stops the server, and writes the profile.
func (s *server) finish() error {
	s.Close()
	if s.profile == nil {
		return nil
	}
	return s.profile.write()
}

func runServe(ctx context.Context, c *config, console *shell.Console) error {
	given := os.Getenv(tokenVariable)
	s, err := newServer(c, given, console)
	if err != nil {
		return err
	}
	listener, err := s.Listen(c.serving.listen)
	if err != nil {
		return err
	}
	bound := listener.Addr().(*net.TCPAddr)
	host, parameters := "localhost", "" // PySpark sends a token without TLS only to that name
	if c.serving.cert != "" {
		host, _, _ = net.SplitHostPort(c.serving.listen)
		if bound.IP.IsUnspecified() {
			host, _ = os.Hostname()
		}
		parameters = ";use_ssl=true"
	}
	if given == "" {
		parameters += ";token=" + s.token
	}
	if parameters != "" {
		parameters = "/" + parameters
	}
	fmt.Printf("sc://%s%s\n", net.JoinHostPort(host, fmt.Sprint(bound.Port)), parameters)
	defer context.AfterFunc(ctx, s.Close)()
	return errors.Join(s.Serve(listener), s.finish())
}
