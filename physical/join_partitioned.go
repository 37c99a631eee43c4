package physical

import (
	"slices"

	"github.com/gsql/gsql/internal/expr"
	"github.com/gsql/gsql/internal/value/vector"
	"github.com/gsql/gsql/logical"
	"github.com/gsql/gsql/physical/spool"
	"github.com/gsql/gsql/physical/threads"
)

// A partitioned join splits both sides by key. As many partitions of the build
// side as fit become tables at once. A worker joins the probe rows that it has
// gathered for one of those whenever its buffer fills, so a hot key is spread
// over all workers. The other partitions wait in spools for later waves, and
// one that is hot on the build side comes last (join_hot.go).

func (r *joining) partitionCount(rows *spool.Spool) int {
	switch size := tableBytes(rows.Rows, rows.Bytes); {
	case len(r.nullSafe) == 0:
		return 1
	case r.x.Partitions > 0:
		return r.x.Partitions
	default:
		forCache := min(size/r.x.Thresholds.PartitionBytes, 64)
		forMemory := 2 * int64(r.x.Workers) * ceilDiv(size, r.room())
		return int(min(max(forCache, forMemory), mostPartitions))
	}
}

func (r *joining) newExchange(side logical.Side, partitions int) *exchange {
	e := r.x.newExchange(&r.node, expr.Types(r.side(side).columns), r.side(side).indexes(r.keys[side]), partitions)
	for i, index := range e.keys {
		if !r.nullSafe[i] {
			e.loose = append(e.loose, index)
		}
	}
	return e
}

func (r *joining) partitioned(rows *spool.Spool) error {
	partitions := r.partitionCount(rows)
	r.tasks.partitions = partitions
	builds := []*spool.Spool{rows}
	if partitions > 1 {
		e := r.newExchange(r.build, partitions)
		builds = e.intoSpools(r.store)
		if err := r.x.split(e, rows); err != nil {
			return err
		}
	}
	var waiting, hot []int
	for i, partition := range builds {
		if r.isHot(partition, partitions) {
			hot = append(hot, i)
		} else {
			waiting = append(waiting, i)
		}
	}
	tables, waiting, err := r.loadWave(builds, waiting)
	if err != nil {
		return err
	}
	e := r.newExchange(r.probe(), partitions)
	probes := e.intoSpools(r.store)
	e.deliver = func(w *worker, partition int, b *vector.Batch) error {
		if t := tables[partition]; t != nil {
			return r.probers.of(w).joinRun(w, t, b, nil)
		}
		return probes[partition].Add(b)
	}
	whole := tables
	if len(waiting)+len(hot) > 0 {
		whole = nil
	}
	err = r.x.shuffle(e, func(send consumer) error { return r.pullProbe(whole, send) })
	for err == nil {
		err = r.endWave(tables)
		if err != nil || len(waiting) == 0 {
			break
		}
		tables, waiting, err = r.nextWave(builds, probes, waiting)
	}
	for i := 0; i < len(hot) && err == nil; i++ {
		err = r.joinHot(builds[hot[i]], probes[hot[i]])
	}
	return err
}

// loadWave makes tables of those waiting partitions that fit in memory together, and returns the others.
func (r *joining) loadWave(builds []*spool.Spool, waiting []int) (tables []*joinTable, later []int, err error) {
	var wave []int
	room := r.room()
	if total := totalTableBytes(builds, waiting); total > room {
		room -= r.account.Used() + room/4 // the rows of the later waves stay, and the exchange needs buffers
	}
	for _, partition := range waiting {
		if size := tableBytes(builds[partition].Rows, builds[partition].Bytes); size <= room {
			wave = append(wave, partition)
			room -= size
		} else {
			later = append(later, partition)
		}
	}
	tables = make([]*joinTable, len(builds))
	err = r.x.parallel(&r.node, len(wave), func(w *worker, i int) (err error) {
		r.tasks.add(int(builds[wave[i]].Rows))
		tables[wave[i]], err = r.newTable(w, builds[wave[i]], 0, builds[wave[i]].Chunks(), threads.Inline)
		return err
	})
	return tables, later, err
}

func totalTableBytes(builds []*spool.Spool, partitions []int) (total int64) {
	for _, partition := range partitions {
		total += tableBytes(builds[partition].Rows, builds[partition].Bytes)
	}
	return total
}

func (r *joining) endWave(tables []*joinTable) error {
	loaded := slices.DeleteFunc(slices.Clone(tables), func(t *joinTable) bool { return t == nil })
	err := r.emitBuild(loaded)
	for _, t := range loaded {
		r.freeTable(t)
	}
	return err
}

func (r *joining) freeTable(t *joinTable) {
	r.account.Add(-t.size)
	*t = joinTable{} // workers still point at it
}

// nextWave joins some waiting partitions with the probe rows that were kept for them.
func (r *joining) nextWave(builds, probes []*spool.Spool, waiting []int) (tables []*joinTable, later []int, err error) {
	if !r.kind.Preserves(r.build) {
		waiting = slices.DeleteFunc(waiting, func(partition int) bool { return probes[partition].Rows == 0 })
	}
	tables, later, err = r.loadWave(builds, waiting)
	if err != nil || len(waiting) == 0 {
		return tables, later, err
	}
	if len(later) == len(waiting) {
		return tables, later[1:], r.joinInBlocks(builds[later[0]], probes[later[0]])
	}
	type piece struct{ partition, chunk int }
	var pieces []piece
	for partition, t := range tables {
		for chunk := 0; t != nil && chunk < probes[partition].Chunks(); chunk++ {
			pieces = append(pieces, piece{partition, chunk})
		}
	}
	return tables, later, r.x.parallel(&r.node, len(pieces), func(w *worker, i int) error {
		p, rows, chunk := r.probers.of(w), probes[pieces[i].partition], pieces[i].chunk
		b, err := rows.Read(chunk, &p.chunk)
		rows.Drop(chunk, chunk+1)
		if err != nil {
			return err
		}
		return p.joinRun(w, tables[pieces[i].partition], b, nil)
	})
}

// joinInBlocks joins a partition that does not fit, such as one huge key, a block
// of build rows at a time. Probe rows remember from block to block whether they matched.
func (r *joining) joinInBlocks(build, probe *spool.Spool) error {
	defer probe.Drop(0, probe.Chunks())
	history := make([]matchHistory, probe.Chunks())
	bounds := blocksOf(build, r.room()/2)
	for i, to := range bounds[1:] {
		from := bounds[i]
		tables := make([]*joinTable, 1)
		err := r.x.serial(&r.node, func(w *worker) (err error) {
			tables[0], err = r.newTable(w, build, from, to, threads.Inline)
			return err
		})
		if err == nil {
			err = r.x.eachChunk(&r.node, probe, func(w *worker, b *vector.Batch) error {
				h := &history[w.task]
				h.matched = vector.Extended(h.matched, b.Len)
				h.isLast = to == build.Chunks()
				return r.probers.of(w).joinRun(w, tables[0], b, h)
			})
		}
		if err == nil {
			err = r.endWave(tables)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// matchHistory is which rows of a chunk matched in the blocks so far.
type matchHistory struct {
	matched []bool
	isLast  bool
}
