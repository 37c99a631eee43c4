package remote_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/frontend/connect"
	"github.com/gsql/gsql/internal/frontend/remote"
	"github.com/gsql/gsql/internal/frontend/sizes"
	"github.com/gsql/gsql/internal/session"
)

// startServe runs the server of gsql serve, and returns the address that it listens on.
func startServe(t *testing.T, listen string) (*connect.Server, string) {
	t.Setenv("SPARK_CONNECT_AUTHENTICATE_TOKEN", "")
	s, err := connect.NewServer(connect.Options{Token: "t0ken", Session: session.Options{Warehouse: t.TempDir(), TempDir: t.TempDir()}})
	if err != nil {
		t.Fatal(err)
	}
	l, err := s.Listen(listen)
	if err != nil {
		t.Fatal(err)
	}
	ended := make(chan error)
	go func() { ended <- s.Serve(l) }()
	t.Cleanup(func() {
		s.Close()
		remote.Want(t, "the server's error", <-ended, nil)
	})
	return s, l.Addr().String()
}

func TestAgainstServe(t *testing.T) {
	_, address := startServe(t, "127.0.0.1:0")
	_, err := remote.Dial(t.Context(), "sc://"+address+"/;token=wrong", remote.Options{})
	remote.WantIn(t, remote.WantClass(t, err, "UNAUTHENTICATED").Suggestion, "token")

	conf := map[string]string{"spark.sql.session.timeZone": "Asia/Kolkata"}
	c := remote.MustDial(t, "sc://"+address+"/;token=t0ken", remote.Options{Conf: conf})
	remote.Want(t, "columns", remote.MustQuery(t, c, "CREATE TABLE t USING parquet AS SELECT id FROM range(1000000)").Schema(), nil)
	remote.Want(t, "rows", len(remote.Rows(t, remote.MustQuery(t, c, "SELECT * FROM t"))), 1000000)
	values := &sqlerr.Source{Text: "SELECT :p, 1.50, array(map(1, 2)), timestamp_seconds(0)"}
	r, err := c.Query(t.Context(), values, map[string]string{"p": "é"})
	if err != nil {
		t.Fatal(err)
	}
	remote.Want(t, "values", remote.Rows(t, r)[0], "é|1.50|[{1 -> 2}]|1970-01-01 05:30:00")
	remote.WantIn(t, remote.Rows(t, remote.MustQuery(t, c, "EXPLAIN SELECT * FROM t"))[0], "== Physical Plan ==")
	remote.Want(t, "SQLSTATE", remote.Failure(t, c, "SELECT 1 / (id - 7) FROM t", "DIVIDE_BY_ZERO").SQLState, "22012")
	unresolved := remote.Failure(t, c, "SELECT\n id, nope FROM t", "UNRESOLVED_COLUMN.WITH_SUGGESTION")
	remote.Want(t, "position", remote.Blamed(unresolved), "nope FROM t")
	long := strings.Repeat("x", 5000) + " end"
	remote.WantIn(t, remote.Failure(t, c, "SELECT raise_error('"+long+"')", "USER_RAISED_EXCEPTION").Message, long)
	remote.WantIn(t, remote.Failure(t, c, "SELECT '\xff'", "REMOTE_ERROR").Message, "UTF-8")

	const hinted = "SELECT /*+ BROADCAST(a) */ count(*) FROM range(3) a %s JOIN t ON a.id = t.id"
	remote.Want(t, "warnings", len(remote.MustQuery(t, c, fmt.Sprintf(hinted, "INNER")).Warnings()), 0)
	remote.WantIn(t, remote.MustQuery(t, c, fmt.Sprintf(hinted, "FULL")).Warnings()[0].Message, "not applied")

	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	_, err = c.Query(ctx, &sqlerr.Source{Text: "SELECT sum(hash(id)) FROM range(10000000000000)"}, nil)
	remote.Want(t, "interrupted", errors.Is(err, context.DeadlineExceeded), true)
	remote.Want(t, "the next statement", remote.Rows(t, remote.MustQuery(t, c, "SELECT 2"))[0], "2")
}

func TestSizesAreThoseOfTheFiles(t *testing.T) {
	_, address := startServe(t, "127.0.0.1:0")
	c := remote.MustDial(t, "sc://"+address+"/;token=t0ken", remote.Options{})
	cluster := sizes.Cluster(func(_ context.Context, statement string) (table [][]string, _ error) {
		for _, row := range remote.Rows(t, remote.MustQuery(t, c, statement)) {
			table = append(table, strings.Split(row, "|"))
		}
		return table, nil
	})
	for name, layout := range map[string]string{"plain": "parquet", "split": "parquet PARTITIONED BY (p)", "logged": "delta", "rows": "csv"} {
		remote.MustQuery(t, c, "CREATE TABLE "+name+" USING "+layout+" AS SELECT id, nullif(id % 3, 0) AS p FROM range(10000)")
		files := "SELECT sum(file_size) FROM (SELECT DISTINCT _metadata.file_path, _metadata.file_size FROM " + name + ")"
		want := "totalSize' = '" + remote.Rows(t, remote.MustQuery(t, c, files))[0] + "'"
		for _, before := range []string{"REFRESH TABLE " + name, "ANALYZE TABLE " + name + " COMPUTE STATISTICS"} {
			remote.MustQuery(t, c, before)
			script, err := cluster.Sizes(t.Context(), []string{name})
			remote.Want(t, "error", err, nil)
			remote.WantIn(t, script, want)
		}
	}
}

func TestRestartedServerIsFoundAtOnce(t *testing.T) {
	first, address := startServe(t, "127.0.0.1:0")
	c, err := remote.Dial(t.Context(), "sc://"+address+"/;token=t0ken", remote.Options{})
	if err != nil {
		t.Fatal(err)
	}
	first.Close()
	_, _ = c.Query(t.Context(), &sqlerr.Source{Text: "SELECT 1"}, nil) // it may be sent before the client sees the end
	remote.WantIn(t, remote.Failure(t, c, "SELECT 1", "CONNECTION_FAILED").Suggestion, "is running")
	startServe(t, address)
	remote.WantIn(t, remote.Failure(t, c, "SELECT 1", "INVALID_HANDLE.SESSION_CHANGED").Suggestion, "are gone")
	remote.Want(t, "close", c.Close(), nil)
}
