package physical

import (
	"bytes"
	"cmp"
	"fmt"
	"hash/crc32"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/gsql/gsql/internal/value/cast"
	"github.com/gsql/gsql/internal/value/vector"
	"github.com/gsql/gsql/physical/report"
)

// keySample finds the hottest keys of a join's larger side among some rows of each batch.
// A sampled row counts for all the rows that it stands for, so a key's share does not depend on where in the table it lies.
type keySample struct {
	lock             sync.Mutex
	batches, sampled int
	rows             float64
	rowsByKey        map[string]float64
	hasManyKeys      bool // rare ones have been forgotten
}

const (
	sampledPerBatch = 61
	// Each time that many rows are sampled, batches are taken half as often.
	sampledPerRound = 1 << 14
	// hotShare is the share of the rows from which a key is worth naming.
	hotShare = 0.02
	// keptKeys is how many keys are left at most when the rare ones are forgotten.
	keptKeys = 1 << 10
)

func (k *keySample) observe(indexes []int, zone *time.Location, next consumer) consumer {
	*k = keySample{rowsByKey: map[string]float64{}}
	return func(w *worker, b *vector.Batch) error {
		k.add(b, indexes, zone)
		return next(w, b)
	}
}

func (k *keySample) add(b *vector.Batch, indexes []int, zone *time.Location) {
	k.lock.Lock()
	defer k.lock.Unlock()
	k.batches++
	stride := 1 << (k.sampled / sampledPerRound)
	if k.batches%stride != 0 {
		return
	}
	var key []byte
	n := min(b.Len, sampledPerBatch)
	for i := range n {
		// An index within each stretch that varies keeps a pattern in the rows from biasing the sample.
		from, to := i*b.Len/n, (i+1)*b.Len/n
		row := from + int(uint32(k.sampled+i)*2654435761>>16)%(to-from)
		key = appendKeyText(key[:0], b, indexes, row, zone)
		k.rowsByKey[string(key)] += float64((to - from) * stride)
	}
	k.sampled += n
	k.rows += float64(b.Len * stride)
	if len(k.rowsByKey) > 2*keptKeys {
		maps.DeleteFunc(k.rowsByKey, func(_ string, rows float64) bool { return rows < k.rows/keptKeys })
		k.hasManyKeys = true
	}
}

func appendKeyText(dst []byte, b *vector.Batch, indexes []int, row int, zone *time.Location) []byte {
	for i, index := range indexes {
		if i > 0 {
			dst = append(dst, ", "...)
		}
		if b.Columns[index].IsNull(row) {
			dst = append(dst, "NULL"...)
			continue
		}
		flat, at := b.Columns[index].Entry(row)
		dst = abridge(cast.AppendText(dst, flat, at, zone), len(dst))
	}
	return dst
}

// abridge cuts a long value short, which starts at from. A checksum keeps apart those that start alike.
func abridge(text []byte, from int) []byte {
	const longest = 100
	value := text[from:]
	if len(value) <= longest {
		return text
	}
	return fmt.Appendf(text[:from], "%s...%08x", bytes.ToValidUTF8(value[:longest], nil), crc32.ChecksumIEEE(value))
}

// hottest returns the keys that hold far more than their share of the rows.
func (k *keySample) hottest() (hot []report.HotKey) {
	const shown, fewestRows = 5, 50
	if k.sampled < fewestRows {
		return nil
	}
	// Among few rows, a key that came once would reach hotShare.
	least := max(hotShare, 1.5/float64(k.sampled))
	if !k.hasManyKeys {
		least = max(least, min(2/float64(len(k.rowsByKey)), 0.6))
	}
	for key, rows := range k.rowsByKey {
		if share := rows / k.rows; share >= least {
			hot = append(hot, report.HotKey{Value: key, Share: share})
		}
	}
	slices.SortFunc(hot, func(a, b report.HotKey) int {
		return cmp.Or(cmp.Compare(b.Share, a.Share), strings.Compare(a.Value, b.Value))
	})
	return hot[:min(shown, len(hot))]
}
