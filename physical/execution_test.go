package physical

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gsql/gsql/internal/expr"
	"github.com/gsql/gsql/internal/function"
	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/internal/value/vector"
	"github.com/gsql/gsql/logical"
)

// unionOfSums returns a plan with several pipelines that do not depend on each other.
func unionOfSums(t *testing.T, c Config, rng *rand.Rand) (plan *Plan, want []row) {
	union := &logical.Union{}
	for range 4 {
		root, columns, rows := sumsByKey(t, randomTable(rng, 600, 200))
		union.Branches = append(union.Branches, logical.Plan{Root: root, Columns: columns})
		union.Columns = expr.Map(columns, (*expr.Column).Twin)
		want = append(want, rows...)
	}
	return mustPlan(t, c, union, union.Columns...), want
}

func TestPlanRunsAgainAndConcurrently(t *testing.T) {
	eachConfig(t, func(t *testing.T, c Config, rng *rand.Rand) {
		plan, want := unionOfSums(t, c, rng)
		var group sync.WaitGroup
		for range 3 {
			group.Go(func() {
				check(t, "first run", plan, want, false)
				check(t, "second run", plan, want, false)
			})
		}
		group.Wait()
	})
}

// observed is an input that calls visit for each batch, on the worker's thread.
type observed struct {
	operator
	visit func()
}

func (o observed) run(x *driver, out consumer) error {
	return o.operator.run(x, func(w *worker, b *vector.Batch) error {
		o.visit()
		return out(w, b)
	})
}

// observeAggregates calls visit with the index of each branch of a union of aggregates that reads a batch.
func observeAggregates(plan *Plan, visit func(branch int)) {
	for i, branch := range plan.root.inputs[0].base().inputs {
		inputs := branch.base().inputs
		inputs[0] = observed{inputs[0], func() { visit(i) }}
	}
}

// Run one after the other, these pipelines would wait until the test's timeout.
func TestIndependentPipelinesRunTogether(t *testing.T) {
	plan, want := unionOfSums(t, newConfig(t, 8, plentyOfMemory), rand.New(rand.NewPCG(1, 0)))
	started := make(chan struct{})
	start := sync.OnceFunc(func() { close(started) })
	observeAggregates(plan, func(branch int) {
		if branch == 0 {
			<-started
		} else {
			start()
		}
	})
	check(t, "union", plan, want, false)
}

func TestQueriesStayWithinThePoolsThreads(t *testing.T) {
	const size = 2
	c := newConfig(t, size, plentyOfMemory)
	var running atomic.Int64
	var group sync.WaitGroup
	for seed := range uint64(6) {
		plan, want := unionOfSums(t, c, rand.New(rand.NewPCG(seed, 0)))
		observeAggregates(plan, func(int) {
			defer running.Add(-1)
			if n := running.Add(1); n > size {
				t.Errorf("%d tasks run at once", n)
			}
			runtime.Gosched()
		})
		group.Go(func() { check(t, "union", plan, want, false) })
	}
	group.Wait()
}

// sortOfNumbers returns a plan that keeps 8 bytes for each row.
func sortOfNumbers(t *testing.T, c Config, count uint64) *Plan {
	input := numbersUpTo(count)
	keys := []logical.SortKey{{Column: input.Column, SortOrder: function.SortOrder{Descending: true}}}
	return mustPlan(t, c, &logical.Sort{Input: input, Keys: keys}, input.Column)
}

func TestQueriesStayWithinThePoolsMemory(t *testing.T) {
	const limit = 4 << 20
	c := newConfig(t, 3, limit)
	c.BatchSize = 256
	plan := sortOfNumbers(t, c, limit/8)
	var group sync.WaitGroup
	for range 6 {
		group.Go(func() {
			if err := plan.NewExecution().Discard(t.Context()); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	if c.Memory.Peak() > limit || c.Memory.Used() != 0 {
		t.Errorf("the pool held %d bytes at most, and %d in the end", c.Memory.Peak(), c.Memory.Used())
	}
}

func TestUnreadResultHoldsUpNoOtherQuery(t *testing.T) {
	eachConfig(t, func(t *testing.T, c Config, rng *rand.Rand) {
		endless := numbersUpTo(1 << 50)
		for _, unread := range []*Plan{sortOfNumbers(t, c, 2000), mustPlan(t, c, endless, endless.Column)} {
			other, want := unionOfSums(t, c, rng)
			enough := errors.New("enough")
			err := unread.NewExecution().Run(t.Context(), func(*vector.Batch) error {
				check(t, "other query", other, want, false)
				return enough
			})
			if !errors.Is(err, enough) {
				t.Error(err)
			}
		}
	})
}

func TestLowLimitLowersTheWorkers(t *testing.T) {
	for limit, want := range map[int64]int{1 << 20: 4, 256 << 20: 10, 4 << 30: 64} {
		if got := sortOfNumbers(t, newConfig(t, 64, limit), 1).NewExecution().Workers; got != want {
			t.Errorf("a limit of %d bytes gives %d workers, want %d", limit, got, want)
		}
	}
}

func TestKeySampleAbridgesLargeKeys(t *testing.T) {
	keys := vector.New(types.String)
	for i := range 60 {
		keys.AppendText(strings.Repeat("x", 10000) + fmt.Sprint(i/50))
	}
	sample := keySample{rowsByKey: map[string]float64{}}
	sample.add(&vector.Batch{Columns: []*vector.Vector{keys}, Len: keys.Len}, []int{0}, time.UTC)
	if hot := sample.hottest(); len(hot) != 1 || len(hot[0].Value) > 200 || hot[0].Share > 0.95 {
		t.Errorf("got %.300s", fmt.Sprint(hot))
	}
}

func TestKeySampleWeighsEarlyAndLateRowsAlike(t *testing.T) {
	const batches, batchRows, hotBatches = 5000, 1000, 500
	for _, firstHot := range []int{0, batches - hotBatches} {
		sample, keys := keySample{rowsByKey: map[string]float64{}}, vector.New(types.BigInt)
		for batch := range batches {
			keys.Reset()
			for row := range batchRows {
				isHot := batch >= firstHot && batch < firstHot+hotBatches
				vector.Append(keys, int64((batch*batchRows+row)*vector.Bit(!isHot)))
			}
			sample.add(&vector.Batch{Columns: []*vector.Vector{keys}, Len: keys.Len}, []int{0}, time.UTC)
		}
		if hot := sample.hottest(); len(hot) != 1 || hot[0].Value != "0" || math.Abs(hot[0].Share-0.1) > 0.01 {
			t.Errorf("a tenth of the rows, from batch %d on, gave %v", firstHot, hot)
		}
	}
}
