package dataset

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/storage/store"
)

// sinkLog is what a streaming job has committed: the names in each folder, by the folder's path within the output.
// The job leaves other files behind when it redoes a batch.
type sinkLog map[string]map[string]bool

// committed returns the entries of a folder that the log lists, and fails if it lists others.
func (l sinkLog) committed(folder owner, entries []store.Entry) ([]store.Entry, error) {
	var kept []store.Entry
	for _, name := range slices.Sorted(maps.Keys(l[folder.within])) {
		entry, found := entryNamed(entries, name)
		if !found {
			return nil, sqlerr.FailedReadFile.New("%s is missing, but the streaming job's log in %s lists it.",
				store.Join(folder.root, folder.within, name), store.Join(folder.root, sinkMarker))
		}
		kept = append(kept, entry)
	}
	return kept, nil
}

func (b *browser) readSinkLog(root string) (sinkLog, error) {
	batches, err := b.sinkBatches(store.Join(root, sinkMarker))
	if err != nil {
		return nil, err
	}
	files := map[string]bool{}
	for _, batch := range batches {
		text, err := store.File{Entry: batch, Store: b.store}.ReadAll(b.ctx)
		if err != nil {
			return nil, readError(err)
		}
		if err := applyBatch(files, text); err != nil {
			return nil, sqlerr.FailedReadFile.New("Cannot read the streaming job's log %s: %w.", batch.Path, err)
		}
	}
	top, err := b.store.List(b.ctx, root)
	if err != nil {
		return nil, readError(err)
	}
	columns := map[string]bool{}
	for _, entry := range top {
		for _, a := range assignments(entry.Name()) {
			columns[a.column] = true
		}
	}
	log := sinkLog{}
	for file := range files {
		log.add(withinOutput(file, columns))
	}
	return log, nil
}

func (l sinkLog) add(names []string) {
	folder := ""
	for _, name := range names {
		if l[folder] == nil {
			l[folder] = map[string]bool{}
		}
		l[folder][name] = true
		folder = filepath.Join(folder, name)
	}
}

// withinOutput returns a logged file's partition folders and name. The log has the paths of the time of writing,
// and the output may have moved since, so they start at the folder for a column that the output's top level has.
func withinOutput(file string, topColumns map[string]bool) []string {
	names := strings.Split(path.Clean(file), "/")
	start := len(names) - 1
	for i := start - 1; i >= 0 && isPartitionFolder(names[i]); i-- {
		if topColumns[assignments(names[i])[0].column] {
			return names[i:]
		}
	}
	return names[start:]
}

// sinkBatches returns the log's files in order, from the last compact one, which repeats all before it.
func (b *browser) sinkBatches(folder string) ([]store.Entry, error) {
	entries, err := b.store.List(b.ctx, folder)
	if err != nil {
		return nil, readError(err)
	}
	byNumber := map[int]store.Entry{}
	first, last := 0, -1
	for _, entry := range entries {
		digits, compact := strings.CutSuffix(entry.Name(), ".compact")
		n, err := strconv.Atoi(digits)
		if err != nil {
			continue // a checksum, or a file that is being written
		}
		byNumber[n] = entry
		last = max(last, n)
		if compact {
			first = max(first, n)
		}
	}
	var batches []store.Entry
	for n := first; n <= last; n++ {
		batch, ok := byNumber[n]
		if !ok {
			return nil, sqlerr.FailedReadFile.New("The streaming job's log in %s lacks batch %d.", folder, n)
		}
		batches = append(batches, batch)
	}
	return batches, nil
}

// applyBatch adds to files the paths that one file of the log lists.
func applyBatch(files map[string]bool, text []byte) error {
	version, records, _ := bytes.Cut(text, []byte("\n"))
	if string(bytes.TrimSpace(version)) != "v1" {
		return fmt.Errorf("it starts with %.20q and not with v1", version)
	}
	for decoder := json.NewDecoder(bytes.NewReader(records)); ; {
		var record struct{ Path, Action string }
		if err := decoder.Decode(&record); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		file, err := url.PathUnescape(record.Path)
		switch {
		case err != nil:
			return err
		case record.Action == "delete":
			delete(files, file)
		default:
			files[file] = true
		}
	}
}

// IsStreamed reports whether a folder is the output of a streaming job, whose log lists its files.
func IsStreamed(ctx context.Context, s store.Store, folder string) bool {
	_, err := s.Stat(ctx, store.Join(folder, sinkMarker))
	return err == nil
}
