package physical

import (
	"cmp"
	"math"
	"slices"

	"github.com/gsql/gsql/internal/expr"
	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/internal/value/vector"
	"github.com/gsql/gsql/physical/memory"
	"github.com/gsql/gsql/physical/sorting"
	"github.com/gsql/gsql/physical/spool"
	"github.com/gsql/gsql/physical/threads"
	"github.com/gsql/gsql/physical/window"
)

// windowRun is one run of a windowing.
type windowRun struct {
	*windowing
	holding
	x       *driver
	account *memory.Account
	store   *spool.Store
	types   []*types.Type
	spec    window.Spec
	// The rows are in buckets or, without PARTITION BY, may be in a sort.
	buckets  []*spool.Spool
	sort     *sortJob
	heaviest []int64
}

func (op *windowing) fill(x *driver) (result sinkState, err error) {
	r := &windowRun{windowing: op, x: x, account: x.state(&op.node).account, types: expr.Types(op.stored), heaviest: make([]int64, x.Workers)}
	r.store, r.free = x.newStore(&op.node)
	defer r.releaseUnlessKept(&result)
	produce := func(keep consumer) error { return op.storing(x, r.heaviest, keep) }
	input := op.inputs[0].base()
	switch n := r.bucketsFor(input.estimate.Rows, input.bytes); {
	case isSorted(op.inputs[0]) || n == 1 && (len(op.from.Partition) > 0 || len(op.from.Order) == 0):
		r.buckets = make([]*spool.Spool, 1)
		r.buckets[0], err = x.collect(r.store.New(r.types), isSorted(op.inputs[0]), produce)
	case n == 1:
		r.sort = newSortJob(x, &op.node, r.store, r.types, sortKeys(&node{columns: op.stored}, op.from.Order))
		err = r.sort.take(produce)
	default:
		err = x.shuffle(r.addBuckets(n, 0), produce)
	}
	if err != nil {
		return nil, err
	}
	return r, nil
}

func (op *windowing) run(x *driver, out consumer) error {
	spec, err := op.newSpec(x)
	if err != nil {
		return err
	}
	filled, err := x.filled(op)
	if err != nil {
		return err
	}
	defer filled.release()
	r := filled.(*windowRun)
	r.x = x
	r.spec = spec
	r.spec.HeaviestValue = slices.Max(r.heaviest)
	out = op.picking(x, out)
	if r.sort != nil {
		return r.computeMerged(r.sort, out)
	}
	if len(spec.Keys()) == 0 {
		return r.computeUnsorted(r.buckets[0], out)
	}
	if err := r.splitFurther(); err != nil {
		return err
	}
	return r.compute(out)
}

// bucketsFor returns how many buckets it takes for all workers to have some, and for each to fit the cache, or at least a worker's memory.
func (r *windowRun) bucketsFor(rows, bytes float64) int {
	if len(r.from.Partition) == 0 {
		return 1
	}
	forCache := min(rows/float64(r.x.Thresholds.BucketBatches*r.x.BatchSize), 256)
	forWorkers := min(rows/float64(r.x.BatchSize), float64(4*(r.x.Workers-1)))
	forMemory := 4 * sortingBytes(rows, bytes) * float64(r.x.Workers) / float64(r.account.Share())
	return max(int(min(max(forCache, forWorkers, forMemory), mostPartitions)), 1)
}

// sortingBytes is the memory that sorting a bucket takes.
func sortingBytes[T int64 | float64](rows, bytes T) T { return 2*bytes + rows*sorting.BytesPerRow }

// addBuckets returns an exchange into n new buckets.
func (r *windowRun) addBuckets(n, level int) *exchange {
	const mostBuffered = 16 << 20 // by a worker: it only copies the rows on, so larger buffers gain nothing
	e := r.x.newExchange(&r.node, r.types, indexesIn(r.stored, r.from.Partition), n)
	e.level = level
	e.bufferBytes = min(e.bufferBytes, mostBuffered/2/int64(n))
	r.buckets = append(r.buckets, e.intoSpools(r.store)...)
	return e
}

func (r *windowRun) totals() (rows, bytes int64) {
	for _, bucket := range r.buckets {
		rows += bucket.Rows
		bytes += bucket.Bytes
	}
	return rows, bytes
}

// splitFurther makes up for an estimate of the rows that was far too low.
func (r *windowRun) splitFurther() error {
	const tolerated = 3
	rows, bytes := r.totals()
	large := r.buckets
	parts := r.bucketsFor(float64(rows), float64(bytes)) / len(large)
	if parts <= 1 || parts <= tolerated && len(large) > 1 {
		return nil
	}
	r.buckets = nil
	for _, bucket := range large {
		if err := r.x.split(r.addBuckets(parts, 1), bucket); err != nil {
			return err
		}
	}
	return nil
}

func (r *windowRun) compute(out consumer) error {
	rows, _ := r.totals()
	room := min(r.account.Share()/int64(min(r.x.Workers, len(r.buckets))), largestTable)
	// One worker would sort such a bucket while the others wait. Several would lose the order of a sorted input among its ties.
	lopsided := max(2*rows/int64(r.x.Workers+1), int64(2*r.x.Thresholds.RangeBatches*r.x.BatchSize))
	if isSorted(r.inputs[0]) {
		lopsided = math.MaxInt64
	}
	isLarge := func(bucket *spool.Spool) bool {
		return sortingBytes(bucket.Rows, bucket.Bytes) > room || bucket.Rows >= lopsided
	}
	sorters := newPerWorker(r.x, func() *bucketSorter {
		return &bucketSorter{Sorter: r.x.newSorter(r.spec.Keys()), loaded: vector.NewBatch(r.types), sorted: vector.NewBatch(r.types)}
	})
	err := r.x.parallel(&r.node, len(r.buckets), func(w *worker, i int) error {
		bucket := r.buckets[i]
		if bucket.Rows == 0 || isLarge(bucket) {
			return nil
		}
		size := sortingBytes(bucket.Rows, bucket.Bytes)
		r.account.Add(size)
		defer r.account.Add(-size)
		sorted, err := sorters.of(w).sort(w, bucket)
		if err != nil {
			return err
		}
		return r.computeSorted(w, r.spec, window.InMemory(sorted, r.spec.ChunkRows()), out)
	})
	for _, bucket := range r.buckets {
		if err == nil && isLarge(bucket) {
			err = r.computeLarge(bucket, out)
		}
	}
	return err
}

// bucketSorter sorts a bucket at a time in one worker's buffers.
type bucketSorter struct {
	*sorting.Sorter
	loaded, sorted *vector.Batch
}

func (s *bucketSorter) sort(w *worker, bucket *spool.Spool) (*vector.Batch, error) {
	s.loaded.Reset()
	if err := bucket.MoveTo(s.loaded, 0, bucket.Chunks(), threads.Inline); err != nil {
		return nil, err
	}
	s.Poll = w.poll
	s.sorted.Reset()
	s.sorted.AppendRows(s.loaded, s.Order(s.loaded))
	return s.sorted, nil
}

// computeLarge sorts on all workers, and on disk if need be, a bucket such as one huge partition.
func (r *windowRun) computeLarge(bucket *spool.Spool, out consumer) error {
	job := newSortJob(r.x, &r.node, r.store, r.types, r.spec.Keys())
	if err := job.take(func(take consumer) error { return r.x.drain(&r.node, bucket, take) }); err != nil {
		return err
	}
	return r.computeMerged(job, out)
}

// computeUnsorted reads the rows where they lie, unless a large constant calls for smaller chunks.
func (r *windowRun) computeUnsorted(bucket *spool.Spool, out consumer) error {
	if r.spec.ChunkRows() == r.x.BatchSize {
		return r.computeSpooled(bucket, out)
	}
	rechunked := r.store.New(r.types)
	err := r.x.drain(&r.node, bucket, inOrder(r.x, func(_ *worker, b *vector.Batch) error {
		return rechunked.AddRows(b, vector.Sequence(nil, 0, b.Len), r.spec.ChunkRows())
	}))
	if err != nil {
		return err
	}
	return r.computeSpooled(rechunked, out)
}

func (r *windowRun) computeMerged(job *sortJob, out consumer) error {
	ranges := make([]*spool.Spool, r.x.mostRanges())
	for i := range ranges {
		ranges[i] = r.store.New(r.types)
	}
	err := job.merge(r.x, func(w *worker, b *vector.Batch, order []uint32) error {
		return cmp.Or(ranges[w.task].AddRows(b, order, r.spec.ChunkRows()), w.check())
	})
	if err != nil {
		return err
	}
	for _, later := range ranges[1:] {
		ranges[0].Take(later)
	}
	return r.computeSpooled(ranges[0], out)
}

func (r *windowRun) computeSpooled(sorted *spool.Spool, out consumer) error {
	defer sorted.Drop(0, sorted.Chunks())
	return r.x.serial(&r.node, func(w *worker) error { return r.computeSorted(w, r.spec, sorted, out) })
}
