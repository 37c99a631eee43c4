// Package physical turns a logical plan into operators and runs them.
//
// A Plan is immutable. Its operators form pipelines, each from a source up to an operator that
// keeps all its rows: a join's build side, an aggregate, a sort or a window. An Execution holds
// all the state of one run. Within a pipeline an operator's run method hands its rows, a batch at a
// time, to a consumer, which each worker runs as plain calls.
package physical

import (
	"sync"
	"time"

	"github.com/gsql/gsql/internal/expr"
	"github.com/gsql/gsql/logical"
	"github.com/gsql/gsql/optimizer"
	"github.com/gsql/gsql/physical/memory"
	"github.com/gsql/gsql/physical/threads"
	"github.com/gsql/gsql/physical/threshold"
)

// Config is the resources and settings of one query.
type Config struct {
	Threads *threads.Pool
	Memory  *memory.Pool
	TempDir string
	// BatchSize is the most rows of a batch.
	BatchSize          int
	Thresholds         *threshold.Set // nil for the defaults
	Zone               *time.Location
	BroadcastThreshold int64
	Adaptive           bool
	Partitions         int  // 0 lets the data decide
	LocalPartitions    int  // that Spark would make of the rows that a query holds
	Measure            bool // time each operator, and sample join keys
}

// Plan is a query's operators.
type Plan struct {
	config     Config
	query      *logical.Query
	estimator  *optimizer.Estimator
	estimating sync.Mutex
	root       *subplan
	subplans   map[int]*subplan
	joins      []*join
	nodes      int // operators are numbered from 0
	// pipelines holds, by an operator's number, the pipeline that ends in it.
	pipelines []*pipeline
	// runtimeFilters holds, by a scan's number, the filters that joins hand down to it.
	runtimeFilters map[int][]filteredColumn
	tasks          int64 // of all scans and ranges
}

// Joins returns the joins in the order that EXPLAIN numbers them.
func (p *Plan) Joins() []optimizer.JoinChoice {
	return expr.Map(p.joins, func(j *join) optimizer.JoinChoice { return j.JoinChoice })
}

// Verdicts judges every hint.
func (p *Plan) Verdicts() []optimizer.Verdict {
	return optimizer.Verdicts(p.query.Hints, p.Joins(), optimizer.GSQL)
}
