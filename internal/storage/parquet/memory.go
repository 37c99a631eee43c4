package parquet

import (
	pq "github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
)

const (
	// readerShare is the part of the memory limit, one in so many, above which a reader reads in stripes.
	readerShare = 4
	// usualPage is the size at which most writers end a page.
	usualPage = 1 << 20
	// usualBatchRows stands for the batch size, which metadata does not know.
	usualBatchRows = 4096
	// batchCopies is how often a batch is held: as levels and codes, as values, and as the selected ones.
	batchCopies = 3
)

// leafBuffers is what decides the memory that reading a leaf takes.
type leafBuffers struct {
	dictionary  int64
	page        body // the largest
	byteStreams bool // its values are read from all over the page
}

// held returns the bytes that one of so many leaves keeps from batch to batch.
func (b leafBuffers) held(leaves int) int64 {
	const gzipState = 96 << 10
	switch {
	case b.byteStreams || !b.page.isStreamed(leaves):
		return b.dictionary + int64(b.page.rawSize)
	case b.page.codec == compress.Codecs.Zstd || b.page.codec == compress.Codecs.Brotli:
		return b.dictionary + maxWholeWithHistory
	case b.page.codec == compress.Codecs.Gzip:
		return b.dictionary + int64(streamBuffer(leaves)) + gzipState
	}
	return b.dictionary + int64(streamBuffer(leaves))
}

// buffers describes the leaves of a column in the row group where it is largest.
func (t *table) buffers(column int) []leafBuffers {
	facts := t.columns[column]
	facts.buffersOnce.Do(func() {
		var largest []chunk
		var file int
		for i, s := range t.spans(column) {
			if s.node == nil {
				continue
			}
			from, to := s.node.leafRange()
			if chunks := t.groups[i].chunks[from:to]; rawSize(chunks) > rawSize(largest) {
				largest, file = chunks, t.groups[i].file
			}
		}
		for i := range largest {
			facts.buffers = append(facts.buffers, t.chunkBuffers(file, &largest[i]))
		}
	})
	return facts.buffers
}

func rawSize(chunks []chunk) (size int64) {
	for i := range chunks {
		size += chunks[i].rawSize
	}
	return size
}

func (t *table) chunkBuffers(file int, c *chunk) leafBuffers {
	b := leafBuffers{page: body{codec: c.codec, rawSize: int(min(c.rawSize, usualPage))}}
	if c.rawSize > minWholePage { // else not worth a read
		dictionary, first := t.firstPages(file, c)
		b.dictionary = int64(dictionary.rawSize)
		b.page.rawSize = max(b.page.rawSize, dictionary.rawSize, first.rawSize)
		b.page.hasChecksum = first.hasChecksum
		b.byteStreams = first.encoding == pq.Encodings.ByteStreamSplit
	}
	return b
}

// memoryPlan says how a reader of some columns uses memory.
type memoryPlan struct {
	bytes int64
	// stripeBytes is 0 if every column keeps its page and dictionary. Otherwise the columns
	// take turns: each decodes many batches, of this size in all, and then gives its buffers up.
	stripeBytes int64
}

func (t *table) planMemory(columns []int) memoryPlan {
	var leaves int
	for _, column := range columns {
		leaves += len(t.buffers(column))
	}
	var all, largest int64
	var rowBytes float64
	for _, column := range columns {
		var held int64
		for _, b := range t.buffers(column) {
			held += b.held(leaves)
		}
		all += held
		largest = max(largest, held)
		rowBytes += t.width(column)
	}
	// The largest column counts once more, for its page before decompression.
	shared := largest + batchCopies*int64(max(min(rowBytes*float64(min(t.rows, usualBatchRows)), maxBatchBytes), rowBytes))
	if t.readerBudget == 0 || all <= t.readerBudget+largest {
		return memoryPlan{bytes: shared + all}
	}
	return memoryPlan{bytes: shared + largest + t.readerBudget, stripeBytes: t.readerBudget * 3 / 4} // vectors have spare capacity
}

// width returns the mean size of a column's values in memory.
func (t *table) width(column int) float64 {
	if width := t.schema[column].Type.Width(); width > 0 {
		return float64(width)
	}
	return t.ColumnStats(column).Width
}

func (t *table) ReaderMemory(columns []int) int64 {
	return t.planMemory(columns).bytes + t.prefetchMemory(columns)
}
