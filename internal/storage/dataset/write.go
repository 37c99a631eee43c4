package dataset

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/storage/source"
	"github.com/gsql/gsql/internal/storage/store"
	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/internal/value/vector"
)

const (
	// MaxPartitions is the most partitions that one statement writes.
	MaxPartitions = 100_000
	// maxOpenFiles bounds the files that stay open between batches, over all workers.
	maxOpenFiles = 128
	// maxClosingFiles bounds the files that are on their way to the disk.
	maxClosingFiles = 32
	// maxMergedBytes is the most that one worker hands to another at the end.
	maxMergedBytes = 4 << 20
)

// Layout says how rows become files.
type Layout struct {
	Store  store.Store
	Format string
	// Options.Schema is the columns of the files.
	Options source.Options
	// Fixed has the folder names of the leading partition columns, where every row has the same value.
	Fixed []string
	// Partitions are the other partition columns. In a batch they follow those of the files.
	Partitions []types.Field
	// KeepEmpty asks for a file even without rows, so that readers find the columns.
	KeepEmpty bool
	// InPlace makes each file at its Path within the writer's folder, for a caller that commits otherwise than by renaming.
	InPlace bool
	// Streams keeps each partition's file open to the end, whatever memory that takes.
	Streams bool
	// MaxBytes, if not 0, is the size past which a file is ended.
	MaxBytes int64
}

// Check fails if files cannot be written in this layout.
func (l Layout) Check() error {
	if err := CheckFormat(l.Format); err != nil {
		return err
	}
	if _, err := l.maxRecords(); err != nil {
		return err
	}
	o := forFormat(l.Options, l.Options.Schema)
	w, err := formats[l.Format].newWriter(io.Discard, o.Schema, o)
	if err != nil {
		return err
	}
	return w.Close()
}

// maxRecords returns the most rows that a file may have, or 0 for any number.
func (l Layout) maxRecords() (int, error) {
	text, ok := l.Options.Values[OptionMaxRecords]
	if !ok {
		return 0, nil
	}
	n, err := strconv.Atoi(text)
	if err != nil {
		return 0, sqlerr.InvalidOptions.New("The option maxRecordsPerFile must be a whole number, not '%s'.", text)
	}
	return max(n, 0), nil
}

// Staged is a finished file that readers do not see yet.
type Staged struct {
	Name string // in the staging folder; it has no extension, so no pattern for data files matches it
	Path string // where it belongs, relative to the table's folder

	Rows, Bytes int64
	Columns     []source.Summary // nil unless the format tells
}

// Writer turns the batches of several workers into files in a staging folder.
type Writer struct {
	ctx        context.Context
	abandon    context.CancelFunc
	layout     Layout
	format     format
	options    source.Options
	maxRecords int
	stage, id  string
	workers    []*worker

	mu      sync.Mutex
	staged  []Staged
	folders map[string]bool

	bytes   atomic.Int64
	closing errgroup.Group
}

// NewWriter returns a writer whose files have id in their names, and that holds
// about memory bytes at most. The layout has passed its Check. The writer stops when ctx ends.
func NewWriter(ctx context.Context, l Layout, stage, id string, workers int, memory int64) *Writer {
	w := &Writer{
		layout: l, format: formats[l.Format], options: forFormat(l.Options, l.Options.Schema),
		stage: stage, id: id, folders: map[string]bool{},
	}
	w.ctx, w.abandon = context.WithCancel(ctx)
	w.closing.SetLimit(maxClosingFiles)
	w.maxRecords, _ = l.maxRecords()
	for range workers {
		w.workers = append(w.workers, &worker{
			writer: w, budget: min(max(memory/int64(workers), 1<<20), 512<<20), spareFiles: max(1, maxOpenFiles/workers),
			byKey: map[string]*partition{},
		})
	}
	return w
}

// Write adds rows. Calls for different workers may run at the same time.
func (w *Writer) Write(worker int, b *vector.Batch) error {
	if b.Len == 0 {
		return nil
	}
	return writeError(w.workers[worker].write(b))
}

// StartPart ends a worker's files. The names of its next ones sort by the part's number.
func (w *Writer) StartPart(worker, part int) error {
	own := w.workers[worker]
	if err := own.shed(0); err != nil {
		return writeError(err)
	}
	own.part = fmt.Sprintf("%05d-", part)
	return nil
}

// Finish completes the files and returns them. They are on disk for good.
func (w *Writer) Finish() ([]Staged, error) {
	// What the workers still hold of one partition goes to one file.
	byFolder := map[string][]*partition{}
	for _, worker := range w.workers {
		for _, p := range worker.partitions {
			byFolder[p.folder] = append(byFolder[p.folder], p)
		}
	}
	group, running := errgroup.WithContext(w.ctx)
	group.SetLimit(len(w.workers))
	for _, parts := range byFolder {
		if running.Err() != nil {
			break
		}
		first := parts[0]
		for _, p := range parts[1:] {
			if p.worker.part == "" && p.file == nil && p.size < maxMergedBytes {
				first.waiting.take(&p.waiting)
			}
		}
		for _, p := range parts {
			group.Go(func() (err error) {
				defer sqlerr.Recover(&err)
				return p.finish()
			})
		}
	}
	err := cmp.Or(group.Wait(), w.ctx.Err())
	if err == nil && len(w.staged) == 0 && w.layout.KeepEmpty {
		var empty *file
		if empty, err = w.create(filepath.Join(w.layout.Fixed...), "", true); err == nil {
			err = w.close(empty)
		}
	}
	return w.staged, writeError(cmp.Or(err, w.closing.Wait()))
}

// Close releases the files of a write that failed. Removing the staging folder is up to the caller.
func (w *Writer) Close() {
	w.abandon()
	_ = w.closing.Wait() // their contents are thrown away, unless Finish has waited
	for _, worker := range w.workers {
		for _, p := range worker.partitions {
			if p.file != nil {
				_ = p.file.disk.Close() // its contents are thrown away
			}
		}
	}
}

// folderOf names the folder for row i of the partition columns.
func (w *Writer) folderOf(columns []*vector.Vector, i int) (string, error) {
	names := slices.Clone(w.layout.Fixed)
	for c, column := range columns {
		name, err := FolderName(w.layout.Partitions[c].Name, column, i, w.options.Zone)
		if err != nil {
			return "", err
		}
		names = append(names, name)
	}
	folder := filepath.Join(names...)
	w.mu.Lock()
	defer w.mu.Unlock()
	w.folders[folder] = true
	if len(w.folders) > MaxPartitions {
		return "", sqlerr.Unsupported("writing more than %d partitions in one statement", MaxPartitions).
			Suggest("Partition by a column with fewer values.")
	}
	return folder, nil
}

// file is a data file being written.
type file struct {
	source.Writer
	buffer *bufio.Writer
	disk   io.WriteCloser
	rows   int
	bytes  int64
	index  int // among the staged
}

// Bytes returns the size of the files so far.
func (w *Writer) Bytes() int64 { return w.bytes.Load() }

// Paths returns those of the files that have been begun. No write may be running.
func (w *Writer) Paths() (paths []string) {
	for _, staged := range w.staged {
		paths = append(paths, store.Join(w.stage, staged.Name))
	}
	return paths
}

type counter struct {
	file  *file
	total *atomic.Int64
}

func (c counter) Write(p []byte) (int, error) {
	c.total.Add(int64(len(p)))
	c.file.bytes += int64(len(p))
	return c.file.disk.Write(p)
}

func (w *Writer) create(folder, part string, atOnce bool) (*file, error) {
	w.mu.Lock()
	name := fmt.Sprintf("part-%s%05d-%s", part, len(w.staged), w.id)
	staged := Staged{Name: name, Path: filepath.Join(folder, name+w.format.extension(w.options))}
	if w.layout.InPlace {
		staged.Name = staged.Path
	}
	f := &file{index: len(w.staged)}
	w.staged = append(w.staged, staged)
	w.mu.Unlock()
	disk, err := w.layout.Store.Create(w.ctx, store.Join(w.stage, staged.Name))
	if err != nil {
		return nil, err
	}
	f.disk, f.buffer = disk, bufio.NewWriterSize(counter{f, &w.bytes}, 32<<10)
	options := w.options
	options.WrittenAtOnce = atOnce
	if f.Writer, err = w.format.newWriter(f.buffer, options.Schema, options); err != nil {
		return nil, errors.Join(err, disk.Close())
	}
	return f, nil
}

// close completes a file. The wait for the disk is left to the background, and Finish tells how it ended.
func (w *Writer) close(f *file) error {
	for _, step := range []func() error{f.Close, f.buffer.Flush} {
		if err := step(); err != nil {
			_ = f.disk.Close() // the first error is the one to report
			return err
		}
	}
	w.closing.Go(f.disk.Close)
	w.mu.Lock()
	defer w.mu.Unlock()
	staged := &w.staged[f.index]
	staged.Rows, staged.Bytes = int64(f.rows), f.bytes
	if summarizer, ok := f.Writer.(source.Summarizer); ok {
		staged.Columns = summarizer.Summaries()
	}
	return nil
}

func writeError(err error) error {
	if isReportable(err) {
		return err
	}
	return sqlerr.TaskWriteFailed.New("Cannot write a data file: %w.", err)
}

// Partition returns the partition that the file belongs to.
func (s Staged) Partition() Partition {
	folder := filepath.Dir(s.Path)
	if folder == "." {
		return Partition{}
	}
	return Partition{Folder: folder, Names: strings.Split(filepath.ToSlash(folder), "/")}
}

// PartitionValues returns the text of each partition column's value, and "" for NULL.
func (s Staged) PartitionValues() (values []string) {
	for _, a := range assignments(filepath.Dir(s.Path)) {
		if a.text == nullFolder {
			a.text = ""
		}
		values = append(values, a.text)
	}
	return values
}
