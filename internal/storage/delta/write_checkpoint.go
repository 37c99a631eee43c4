package delta

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/storage/parquet"
	"github.com/gsql/gsql/internal/storage/source"
	"github.com/gsql/gsql/internal/storage/store"
	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/internal/value/vector"
)

// writeCheckpoint writes one file under the classic name, which also serves a table of V2 checkpoints.
func (l *Log) writeCheckpoint(ctx context.Context, version int64) error {
	l, err := l.cache.OpenLog(ctx, l.Store, l.Root)
	if err != nil {
		return err
	}
	s, err := l.Snapshot(ctx, version)
	if err != nil {
		return err
	}
	actions := s.checkpointActions()
	file, err := encodeCheckpoint(actions, checkpointType(s.Protocol.has("v2Checkpoint")))
	if err != nil {
		return err
	}
	path := strings.TrimSuffix(CommitPath(l.Root, version), "json") + "checkpoint.parquet"
	if err := l.Store.PutIfAbsent(ctx, path, file); err != nil {
		return err
	}
	// Readers list the log while the hint is away.
	hint := store.Join(l.Root, LogFolder, "_last_checkpoint")
	if err := l.Store.Remove(ctx, hint); err != nil {
		return err
	}
	return l.Store.PutIfAbsent(ctx, hint, fmt.Appendf(nil, `{"version":%d,"size":%d}`, version, len(actions)))
}

func (s *Snapshot) checkpointActions() []any {
	metadata := s.Metadata.normal()
	metadata.Format = Format{Provider: "parquet", Options: orEmpty(s.Metadata.Format.Options)}
	actions := []any{Action{Protocol: s.Protocol}, Action{Metadata: &metadata}}
	if s.Protocol.has("v2Checkpoint") {
		actions = append(actions, object{"checkpointMetadata": object{"version": s.Version}})
	}
	for _, t := range s.Transactions {
		actions = append(actions, Action{Transaction: t})
	}
	for _, d := range s.Domains {
		actions = append(actions, Action{DomainMetadata: d})
	}
	for _, f := range s.Files {
		add := *f.Add
		add.DataChange, add.PartitionValues = false, orEmpty(add.PartitionValues)
		actions = append(actions, Action{Add: &add})
	}
	retention, unknown := s.Metadata.Retention()
	oldest := time.Now().Add(-retention).UnixMilli()
	for _, tombstone := range s.Tombstones {
		if remove := *tombstone; unknown != nil || remove.DeletionTimestamp >= oldest {
			// delta-rs fails on a NULL here, and leaves it out of its own checkpoints.
			remove.DataChange, remove.PartitionValues = false, maps.Clone(remove.PartitionValues)
			maps.DeleteFunc(remove.PartitionValues, func(_ string, value *string) bool { return value == nil })
			actions = append(actions, Action{Remove: &remove})
		}
	}
	return actions
}

func checkpointType(isV2 bool) *types.Type {
	type members = map[string]*types.Type
	of := func(all members) *types.Type {
		var fields []types.Field
		for _, name := range slices.Sorted(maps.Keys(all)) {
			fields = append(fields, types.Field{Name: name, Type: all[name]})
		}
		return types.StructOf(fields...)
	}
	text, long, flag := types.String, types.BigInt, types.Boolean
	texts, textMap := types.ArrayOf(text), types.MapOf(text, text)
	deleted := of(members{"storageType": text, "pathOrInlineDv": text, "offset": types.Int, "sizeInBytes": types.Int, "cardinality": long})
	row := members{
		"protocol": of(members{"minReaderVersion": types.Int, "minWriterVersion": types.Int, "readerFeatures": texts, "writerFeatures": texts}),
		"metaData": of(members{
			"id": text, "name": text, "description": text, "format": of(members{"provider": text, "options": textMap}),
			"schemaString": text, "partitionColumns": texts, "configuration": textMap, "createdTime": long,
		}),
		"txn":            of(members{"appId": text, "version": long, "lastUpdated": long}),
		"domainMetadata": of(members{"domain": text, "configuration": text, "removed": flag}),
		"add": of(members{
			"path": text, "partitionValues": textMap, "size": long, "modificationTime": long, "dataChange": flag, "stats": text,
			"tags": textMap, "deletionVector": deleted, "baseRowId": long, "defaultRowCommitVersion": long, "clusteringProvider": text,
		}),
		"remove": of(members{
			"path": text, "deletionTimestamp": long, "dataChange": flag, "extendedFileMetadata": flag, "partitionValues": textMap,
			"size": long, "deletionVector": deleted, "baseRowId": long, "defaultRowCommitVersion": long,
		}),
	}
	if isV2 {
		row["checkpointMetadata"] = of(members{"version": long, "tags": textMap})
		row["sidecar"] = of(members{"path": text, "sizeInBytes": long, "modificationTime": long, "tags": textMap})
	}
	return of(row)
}

// encodeCheckpoint takes each action through its JSON form, as readParquetActions does.
func encodeCheckpoint(actions []any, row *types.Type) (_ []byte, err error) {
	defer sqlerr.Recover(&err)
	const batchRows = 1024
	var file bytes.Buffer
	w, err := parquet.NewWriter(&file, row.Fields, source.Options{})
	if err != nil {
		return nil, err
	}
	for some := range slices.Chunk(actions, batchRows) {
		text, err := json.Marshal(some)
		decoder := json.NewDecoder(bytes.NewReader(text))
		decoder.UseNumber()
		var decoded any
		if err := cmp.Or(err, decoder.Decode(&decoded)); err != nil {
			return nil, err
		}
		rows := vector.Of(row, box(decoded, types.ArrayOf(row)).([]any)...)
		if err := w.Write(&vector.Batch{Columns: rows.Children, Len: rows.Len}); err != nil {
			return nil, err
		}
	}
	err = w.Close()
	return file.Bytes(), err
}

// box turns decoded JSON into a value of a type.
func box(decoded any, t *types.Type) any {
	boxed := []any{}
	switch value := decoded.(type) {
	case json.Number:
		n, _ := value.Int64() // it was written from one
		if t.Kind != types.KindInt {
			return n
		}
		if n != int64(int32(n)) {
			panic(sqlerr.TaskWriteFailed.New("The log has the number %d where a checkpoint holds an INT.", n))
		}
		return int32(n)
	case []any:
		for _, element := range value {
			boxed = append(boxed, box(element, t.Elem))
		}
	case object:
		if t.Kind == types.KindMap {
			var entries types.Entries
			for key, member := range value {
				entries.Keys, entries.Values = append(entries.Keys, key), append(entries.Values, member)
			}
			return entries
		}
		for _, field := range t.Fields {
			boxed = append(boxed, box(value[field.Name], field.Type))
		}
	default:
		return decoded
	}
	return boxed
}
