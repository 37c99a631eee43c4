package physical

import (
	"sync"

	"github.com/gsql/gsql/internal/value/vector"
	"github.com/gsql/gsql/logical"
	"github.com/gsql/gsql/physical/spool"
	"github.com/gsql/gsql/physical/threads"
)

// isHot reports whether a partition of the build side holds far more than its share of the rows.
func (r *joining) isHot(partition *spool.Spool, partitions int) bool {
	share := float64(partition.Rows) / float64(r.buildRows)
	return r.x.Workers > 1 && partition.Chunks() > r.x.Workers && share > max(0.1, 2.5/float64(partitions))
}

// blocksOf cuts a spool's chunks into ranges whose tables take about that many bytes. It returns their bounds.
func blocksOf(rows *spool.Spool, size int64) []int {
	bounds, filled := []int{0}, int64(0)
	for chunk := range rows.Chunks() {
		n, bytes := rows.Size(chunk)
		filled += tableBytes(int64(n), bytes)
		if filled >= size && chunk+1 < rows.Chunks() {
			bounds = append(bounds, chunk+1)
			filled = 0
		}
	}
	return append(bounds, rows.Chunks())
}

// joinHot spreads a hot partition of the build side over the workers. Each joins
// a block of it with all the partition's probe rows, which must be far fewer.
func (r *joining) joinHot(build, probe *spool.Spool) error {
	blocks := max(4*int64(r.x.Workers), 16)
	if probe.Rows*blocks > 4*build.Rows {
		return r.joinInBlocks(build, probe)
	}
	defer probe.Drop(0, probe.Chunks())
	bounds := blocksOf(build, min(tableBytes(build.Rows, build.Bytes)/blocks, r.room()/int64(2*r.x.Workers)))
	shared := &sharedMatches{chunks: make([][]bool, probe.Chunks())}
	err := r.x.parallel(&r.node, len(bounds)-1, func(w *worker, i int) error {
		return r.joinBlock(w, build, bounds[i], bounds[i+1], probe, shared)
	})
	if err != nil {
		return err
	}
	// A last round against no rows gives the probe rows that all the blocks together decide.
	return r.x.eachChunk(&r.node, probe, func(w *worker, b *vector.Batch) error {
		none, err := r.newTable(w, build, 0, 0, threads.Inline)
		if err != nil {
			return err
		}
		defer r.freeTable(none)
		return r.probers.of(w).joinRun(w, none, b, &matchHistory{matched: shared.chunks[w.task], isLast: true})
	})
}

func (r *joining) joinBlock(w *worker, build *spool.Spool, from, to int, probe *spool.Spool, shared *sharedMatches) error {
	t, err := r.newTable(w, build, from, to, threads.Inline)
	if err != nil {
		return err
	}
	defer r.freeTable(t)
	r.tasks.add(t.rows.Len - 1)
	p, own := r.probers.of(w), &matchHistory{}
	for chunk := range probe.Chunks() {
		b, err := probe.Read(chunk, &p.chunk)
		if err != nil {
			return err
		}
		own.matched = vector.Extended(own.matched[:0], b.Len)
		if err := p.joinRun(w, t, b, own); err != nil {
			return err
		}
		again := shared.add(chunk, own.matched)
		if again && r.kind == logical.Single && r.probe() == logical.Left {
			return tooManyRows().At(r.Join.Pos)
		}
	}
	for row := 1; row < t.rows.Len && r.reportsBuild() && err == nil; row += r.x.BatchSize {
		err = p.emitBuild(w, t, row, min(row+r.x.BatchSize, t.rows.Len))
	}
	return err
}

// sharedMatches is which probe rows have matched in any block.
type sharedMatches struct {
	lock   sync.Mutex
	chunks [][]bool
}

// add reports whether any of the rows had matched before.
func (s *sharedMatches) add(chunk int, matched []bool) (again bool) {
	s.lock.Lock()
	defer s.lock.Unlock()
	s.chunks[chunk] = vector.Extended(s.chunks[chunk], len(matched))
	for i, match := range matched {
		again = again || (match && s.chunks[chunk][i])
		s.chunks[chunk][i] = match || s.chunks[chunk][i]
	}
	return again
}
