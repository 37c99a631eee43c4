package session

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/expr"
	"github.com/gsql/gsql/internal/value/vector"
)

func mustPrepare(t *testing.T, s *Session, query string) *Statement {
	t.Helper()
	st, err := s.Prepare(t.Context(), &sqlerr.Source{Text: query}, expr.Params{})
	if err != nil {
		t.Fatal(err)
	}
	return st
}

func wantRow(t *testing.T, s *Session, query, want string) {
	t.Helper()
	if got := mustRun(t, s, query).rows; !slices.Equal(got, []string{want}) {
		t.Errorf("%s\n got %.300v\nwant %s", query, got, want)
	}
}

func TestPanicInWorkerFailsOnlyItsStatement(t *testing.T) {
	s := newSession(t, Options{Threads: 4, MemoryLimit: plentyOfMemory})
	for _, query := range []string{
		"SELECT id FROM range(1000000)",
		"SELECT id FROM range(1000000) ORDER BY -id",
		"SELECT /*+ SHUFFLE_HASH(b) */ a.id FROM range(1000000) a JOIN range(1000000) b ON a.id = b.id",
	} {
		rows := 0
		err := mustPrepare(t, s, query).Run(t.Context(), func(b *vector.Batch) error {
			rows += b.Len
			if rows > 200000 { // by now other workers wait for their turn
				panic("a bug")
			}
			return nil
		})
		if e, ok := errors.AsType[*sqlerr.Error](err); !ok || e.Class != "INTERNAL_ERROR" || !strings.Contains(e.Message, "a bug") {
			t.Errorf("%s: got %v", query, err)
		}
		wantRow(t, s, "SELECT count(*) FROM range(1000000)", "[1000000]")
	}
}

func TestBatchesOfLargeValuesHaveFewRows(t *testing.T) {
	const large = "(SELECT id, concat(id %% 10, repeat('x', 49999)) AS s FROM range(%d))"
	s := newSession(t, Options{Threads: 2, MemoryLimit: plentyOfMemory})
	for _, query := range []string{
		"SELECT s FROM " + fmt.Sprintf(large, 600),
		"SELECT s FROM " + fmt.Sprintf(large, 600) + " ORDER BY s",
		"SELECT DISTINCT id, s FROM " + fmt.Sprintf(large, 600),
		"SELECT s FROM " + fmt.Sprintf(large, 1) + " LATERAL VIEW explode(sequence(1, 600)) AS n",
		"SELECT /*+ BROADCAST(b) */ s FROM range(1200) a JOIN " + fmt.Sprintf(large, 3) + " b ON a.id % 3 = b.id AND a.id + length(s) >= 50600",
	} {
		var total, heaviest int64
		err := mustPrepare(t, s, query).Run(t.Context(), func(b *vector.Batch) error {
			total += b.Clone().Weight()
			heaviest = max(heaviest, b.Clone().Weight())
			return nil
		})
		if err != nil || total != 600*50000 || heaviest > 2*vector.HeaviestBatch {
			t.Errorf("%s: %d bytes, %d in one batch, %v", query, total, heaviest, err)
		}
	}
}

func TestLargeValuesAreNotMadeForAWholeBatch(t *testing.T) {
	s := newSession(t, Options{Threads: 1, MemoryLimit: plentyOfMemory})
	for _, query := range []string{
		"SELECT sum(length(concat(id % 2, repeat('x', 49999)))) DIV 50000 FROM range(4000)",
		"SELECT count(*) FROM range(4000) WHERE id < 0 OR concat(id, repeat('x', 50000)) > '0'",
		"SELECT count_if(size(l) = 4000) FROM (SELECT collect_list(id) OVER () AS l FROM range(4000))",
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		wantRow(t, s, query, "[4000]")
		runtime.ReadMemStats(&after)
		if allocated := after.TotalAlloc - before.TotalAlloc; allocated > 64<<20 {
			t.Errorf("%s allocated %d bytes", query, allocated)
		}
	}
}

func TestGrowingStatesStayWithinTheLimit(t *testing.T) {
	const limit = 8 << 20
	s := newSession(t, Options{Threads: 2, MemoryLimit: limit})
	r := mustRun(t, s, "SELECT count(*), sum(size(l)) FROM (SELECT collect_list(id) AS l FROM range(2000000) GROUP BY id % 500)")
	if peak := r.statement.Plan().PeakMemory; r.rows[0] != "[500,2000000]" || peak > limit {
		t.Errorf("got %v with %d bytes", r.rows, peak)
	}
}

func TestSpilledListsKeepTheirOrder(t *testing.T) {
	s := newSession(t, Options{Threads: 3, MemoryLimit: 64 << 10, BatchSize: 256})
	wantRow(t, s, `SELECT count_if(l = sequence(19900 + k, k, -100))
		FROM (SELECT id % 100 AS k, collect_list(id) AS l FROM (SELECT id FROM range(20000) ORDER BY id DESC) GROUP BY k)`, "[100]")
}

func TestInListWithNullsUnderADictionary(t *testing.T) {
	s := newSession(t, Options{Threads: 1, MemoryLimit: plentyOfMemory})
	mustRun(t, s, "CREATE TABLE t USING parquet AS SELECT if(id % 4 = 0, NULL, string(id % 4)) AS c FROM range(1000)")
	wantRow(t, s, "SELECT count_if('1' IN (c, '1')), count('1' IN (c, '9')), count(c IN ('1', '9')) FROM t", "[1000,750,750]")
}

func TestLimitHidesErrorsOfLaterTasks(t *testing.T) {
	s := newSession(t, Options{Threads: 4, MemoryLimit: plentyOfMemory, BatchSize: 16})
	for range 20 {
		wantRow(t, s, "SELECT 1000 DIV (1000 - id) FROM range(100000) LIMIT 1 OFFSET 900", "[10]")
	}
}

// allocations returns how many objects a run of the query allocates, planning aside.
func allocations(ctx context.Context, st *Statement) (count int64, err error) {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	err = st.Run(ctx, func(*vector.Batch) error { return nil })
	runtime.ReadMemStats(&after)
	return int64(after.Mallocs - before.Mallocs), err
}

func TestHeadlinePipelineAllocatesNothingPerBatch(t *testing.T) {
	const batchSize, few, many = 64, 20000, 100000
	s := newSession(t, Options{Threads: 1, MemoryLimit: plentyOfMemory, BatchSize: batchSize})
	mustRun(t, s, `CREATE TABLE stores USING parquet AS
		SELECT int(id) AS store_id, concat('Store ', id) AS store_name, string(id % 5) AS region FROM range(350)`)
	counts := map[int]int64{}
	for _, rows := range []int{few, many} {
		mustRun(t, s, fmt.Sprintf(`CREATE TABLE t%d USING parquet AS
			SELECT int(id %% 350) AS store_id, double(id %% 977) AS amount FROM range(%[1]d)`, rows))
		var err error
		counts[rows], err = allocations(t.Context(), mustPrepare(t, s, fmt.Sprintf(`
			SELECT /*+ BROADCAST(s) */ s.store_name, s.region, sum(t.amount) AS total
			FROM t%d t JOIN stores s ON t.store_id = s.store_id GROUP BY s.store_name, s.region ORDER BY total DESC`, rows)))
		if err != nil {
			t.Fatal(err)
		}
	}
	// Pages and row groups allocate a little, and there are far fewer of those.
	more := counts[many] - counts[few]
	batches := int64((many - few) / batchSize)
	if more > batches/5 {
		t.Errorf("%d more batches took %d more allocations", batches, more)
	}
}

func TestSlidingPercentile(t *testing.T) {
	for _, limit := range []int64{plentyOfMemory, 64 << 10} {
		wantRow(t, newSession(t, Options{Threads: 2, MemoryLimit: limit, BatchSize: 512}), `SELECT count_if(m = (id + greatest(id - 1000, 0)) / 2)
			FROM (SELECT id, percentile(id, 0.5) OVER (ORDER BY id ROWS 1000 PRECEDING) AS m FROM range(2000))`, "[2000]")
	}
}

func TestGroupsInKeyOrderAreWholeAcrossWorkers(t *testing.T) {
	s := newSession(t, Options{Threads: 4, MemoryLimit: plentyOfMemory})
	// No task ends where a group does, and the second query has a group that spans several tasks.
	wantRow(t, s, `SELECT count(*), min(n), max(n), count_if(total = 49 * k + 21), count_if(size(ids) = 7)
		FROM (SELECT id div 7 AS k, count(*) AS n, sum(id) AS total, collect_list(id) AS ids FROM range(2100000) GROUP BY 1)`,
		"[300000,7,7,300000,300000]")
	wantRow(t, s, `SELECT count(*), max(n), sum(n)
		FROM (SELECT if(id BETWEEN 500000 AND 999999, 500000, id), count(*) AS n FROM range(2000000) GROUP BY 1)`,
		"[1500001,500000,2000000]")
}
